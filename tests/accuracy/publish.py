#!/usr/bin/env python3
"""Rewrite the table and the plot of docs/accuracy.md, and the gain on each rule's page.

    publish.py build/bin/warplint
"""
import argparse
import json
import os
import pathlib
import statistics
import sys
import tempfile
from typing import Callable, Iterator, Optional

import matplotlib.pyplot as plt

import advice
import check
import score

DOCS = os.path.join(score.MEASURED, "..", "..", "docs")
Metrics = score.Metrics
Reading = Callable[[Metrics], Optional[float]]


def above(name: str, least: float, unit: float) -> Reading:
    return lambda metrics: metrics[name] / unit if metrics.get(name, 0) >= least else None


PANELS: list[tuple[str, str, Reading]] = [
    ("L1 hit rate (%)", "linear", lambda metrics: metrics.get(score.L1_HIT)),
    ("L2 hit rate (%)", "linear", lambda metrics: score.own_l2_hit_rate(metrics) if score.own_l2_traffic(metrics) >= 100_000 else None),
    ("DRAM reads (MiB)", "log", above(score.DRAM_READ, 2 * score.MIB, score.MIB)),
    ("Duration (µs)", "log", above(score.DURATION, 1, 1000)),
]


def label(truth_name: str) -> str:
    return truth_name.removesuffix(".json").removeprefix("h100").removeprefix("-") or "main"


def cell(figure: str, values: list[float]) -> str:
    if not values:
        return ""
    if figure in score.SHARES:
        return f"{sum(values)} of {len(values)}"
    return f"{statistics.mean(values):.1f}" + (" pp" if score.ERRORS[figure] == "pp" else "%")


def table(warplint: str) -> str:
    columns = {label(name): score.collect(argparse.Namespace(warplint=warplint, truth=os.path.join(score.MEASURED, name),
                                                             programs=score.MEASURED, gpu=check.gpu_of(name), only=None, options=[]))
               for name in check.BARS}
    lines = ["| Figure | " + " | ".join(columns) + " |", "|---" * (len(columns) + 1) + "|"]
    for figure in [*score.SHARES, *score.ERRORS]:
        cells = [cell(figure, [row[1] for row in rows if row[0] == figure]) for rows in columns.values()]
        lines.append(f"| {score.TITLES[figure]} | " + " | ".join(cells) + " |")
    return "\n".join(lines)


def measured_and_predicted(warplint: str, truth_name: str) -> Iterator[tuple[Metrics, Metrics]]:
    with open(os.path.join(score.MEASURED, truth_name), encoding="utf-8") as file:
        programs = json.load(file)["programs"]
    for program, truths in programs.items():
        launches = score.predict(warplint, check.gpu_of(truth_name), os.path.join(score.MEASURED, program), [])
        for truth in truths:
            yield truth["metrics"], score.find_launch(truth, launches)["metrics"]


def plot(warplint: str) -> None:
    figure, panels = plt.subplots(2, 2, figsize=(9, 8.5), layout="constrained")
    shown = [name for name in check.BARS if check.gpu_of(name) == "h100" and label(name) not in ("edges", "fragments")]
    for truth_name, marker in zip(shown, "ox^s+vD12*", strict=True):
        pairs = list(measured_and_predicted(warplint, truth_name))
        for panel, (title, scale, read) in zip(panels.flat, PANELS):
            points = [(read(measured), read(predicted)) for measured, predicted in pairs]
            panel.plot(*zip(*(point for point in points if None not in point)), marker, markersize=4, alpha=0.7, label=label(truth_name))
            panel.set(title=title, xlabel="measured", ylabel="predicted", xscale=scale, yscale=scale)
    for panel in panels.flat:
        panel.axline((10, 10), (100, 100), color="grey", linewidth=0.6)
    panels[0, 0].legend()
    figure.savefig(os.path.join(DOCS, "accuracy.png"), dpi=80)


def gain_of(warplint: str, gpu: str, page: pathlib.Path, times: dict[str, float]) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as source:
        print(advice.examples_of(page)[0], file=source, flush=True)
        options = ["--nvcc"] if advice.examples_of(page)[0].startswith("// --nvcc") else []
        findings = [finding for launch in score.predict(warplint, gpu, source.name, options) for finding in launch["findings"]]
    gains = [finding["gain"] for finding in findings if finding["rule"] == page.stem and "gain" in finding]
    before, after = times["before_ns"], times["after_ns"]
    predicted = f"{max(gains):.0%}" if gains else "none is claimed"
    return (f"| On an {gpu.upper()} | Before | After | Measured gain | Predicted gain |\n|---|---|---|---|---|\n"
            f"| median of {advice.REPEATS} runs | {before / 1000:,.0f} µs | {after / 1000:,.0f} µs "
            f"| {round(100 - 100 * after / before)}% | {predicted} |")


def main() -> None:
    warplint = sys.argv[1]
    if not check.has_cub(warplint):
        sys.exit("The published figures include launches that use CUB, so they need a CUDA toolkit.")
    score.fill(pathlib.Path(DOCS, "accuracy.md"), "table", table(warplint))
    for gpu in "h200", "h100":
        times = json.loads(pathlib.Path(score.MEASURED, f"{gpu}-advice.json").read_text(encoding="utf-8"))
        for page in pathlib.Path(DOCS, "rules").glob("*.md"):
            if page.stem in times:  # a rule about correctness has no gain
                score.fill(page, "gain", gain_of(warplint, gpu, page, times[page.stem]))
    plot(warplint)


if __name__ == "__main__":
    main()
