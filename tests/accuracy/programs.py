#!/usr/bin/env python3
"""Score warplint on the whole public programs whose counters are in test-inputs/public/.

    programs.py build/bin/warplint SOURCES [--misses]

SOURCES holds a checkout of each repository below, under its own name. A program gets its source files, its flags and
its command line, and nothing else. The table in docs/accuracy.md is rewritten.
"""
import argparse
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median
from typing import Iterator, Optional

import score
from score import Json, Metrics, Row

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = ROOT / "test-inputs/public"
SETS = {"survey": ["survey"], "survey, `--nvcc`": ["survey", "--nvcc"], "tensor": ["tensor"], "polybench": ["polybench"]}
REGISTERS = "launch__registers_per_thread"
REPOSITORIES = {"zjin-lcf/HeCBench": "f27000a51", "Bruce-Lee-LY/cuda_hgemm": "0d26c2e4", "pranjalssh/fast.cu": "38eb642e",
                "xlite-dev/LeetCUDA": "cb6a0497", "gau-nernst/learn-cuda": "1454f8b7", "NVIDIA/cutlass": "7107b055",
                "NVIDIA/cuda-samples": "c94ff366", "sgrauerg/polybenchGpu": "5584aaa"}
TITLES = {"shape": "launches with the right grid and block",
          "global": score.TITLES["global"], "global_close": "global memory totals within 10%",
          "shared": score.TITLES["shared"], "shared_close": "shared memory totals within 10%",
          "local": score.TITLES["local"], "registers": "register count exactly right",
          "exact": "counts marked `exact` that are right", "claimed": "right counts that are marked `exact`",
          "noticed": "heavy waste that gets a warning or a remark", "silent": score.TITLES["silent"],
          **{figure: f"{score.TITLES[figure]}: mean, median" for figure in score.ERRORS}}


def launches_of(warplint: str, sources: Path, program: Json, options: list[str]) -> list[Json]:
    files = [*program["sources"], *([PUBLIC / program["driver"]] if "driver" in program else [])]
    arguments = ["--args=" + " ".join(program["arguments"])] if program["arguments"] else []
    report = subprocess.run([warplint, "report", "--gpu=h100", "--format=json", "-j1", *options, *files, *arguments,
                             "--", *program["flags"]],
                            cwd=sources / program["folder"], capture_output=True).stdout
    return list(json.loads(report)["launches"]) if report else []


def without_parameters(kernel: str) -> str:
    """The profiler gives a whole signature, with parentheses among the template arguments too."""
    kernel = re.sub(r"^void |<?unnamed>::|\(anonymous namespace\)::", "", kernel)
    ends = (at for at, letter in enumerate(kernel) if letter == "(" and kernel.count("<", 0, at) == kernel.count(">", 0, at))
    return kernel[:next(ends, len(kernel))].replace(" ", "")


def own_name(kernel: str) -> str:
    return without_parameters(kernel).split("<")[0].split("::")[-1]


def counterpart(measured: Json, launches: list[Json]) -> Optional[Json]:
    """Of the launches of that kernel, the first that is most like it."""
    def numbers(name: str) -> list[str]:
        return [{"true": "1", "false": "0"}.get(word, word) for word in re.findall(r"\b(?:\d+|true\b|false\b)", name)]

    def likeness(launch: Json) -> tuple[int, ...]:
        name = without_parameters(launch["kernel"])
        return (name == wanted, numbers(name) == numbers(wanted), sum(word in name for word in re.findall(r"\w+", wanted)),
                launch["block"] == measured["block"], launch["grid"] == measured["grid"])

    wanted = without_parameters(measured["kernel"])
    namesakes = [launch for launch in launches if own_name(launch["kernel"]) == own_name(wanted)]
    return max(namesakes, key=likeness) if namesakes else None


def within_a_tenth(names: list[str], predicted: Metrics, measured: Metrics) -> bool:
    """The requests as one sum, and the rest as another."""
    sums = [[sum(metrics.get(name, 0) for name in names if ("_requests_" in name) == are_requests) for metrics in (predicted, measured)]
            for are_requests in (True, False)]
    return all(abs(ours - theirs) <= theirs / 10 for ours, theirs in sums)


def rows_of(truth: Json, launch: Optional[Json]) -> Iterator[Row]:
    """A launch that the report lacks is wrong in every count."""
    found = launch or {"metrics": {}, "metric_basis": {}, "findings": []}
    predicted = found["metrics"]
    measured = {**truth["metrics"], score.SHARED: sum(line.get("wavefronts", 0) for line in truth["lines"])}
    yield "shape", all(found.get(part) == truth[part] for part in ("grid", "block")), f"{truth['grid']}, {truth['block']}"
    yield "registers", predicted.get(REGISTERS) == truth["launch"][REGISTERS], f"{predicted.get(REGISTERS)}"
    for space, is_right, detail in score.count_rows(truth, predicted):
        yield space, is_right, detail
        if names := {"global": score.GLOBAL_COUNTS, "shared": [score.SHARED]}.get(space):
            yield space + "_close", within_a_tenth(names, predicted, measured), detail
            is_claimed = launch is not None and {found["metric_basis"].get(name, "exact") for name in names} == {"exact"}
            yield from [("exact", is_right, detail)] * is_claimed + [("claimed", is_claimed, space)] * bool(is_right)
    if launch and within_a_tenth(score.GLOBAL_COUNTS, predicted, measured):
        yield from score.cache_rows(truth, predicted)
    for verdict, is_right, rule in score.verdict_rows(truth, launch, False):
        if verdict == "warned":
            yield "noticed", any(finding["rule"] in (rule, "data-dependent-access") for finding in found["findings"]), rule
        elif launch:
            yield verdict, is_right, rule


def is_miss(figure: str, value: float) -> bool:
    return value > 25 if figure in score.ERRORS else not value


def values_of(args: argparse.Namespace, name: str, *options: str) -> dict[str, list[float]]:
    programs = json.loads((PUBLIC / f"{name}.json").read_text(encoding="utf-8"))["programs"]
    values: dict[str, list[float]] = defaultdict(list)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = pool.map(lambda program: launches_of(args.warplint, args.sources, program, list(options)), programs.values())
        for (title, program), launches in zip(programs.items(), reports):
            for truth in program["launches"]:
                for figure, value, detail in rows_of(truth, counterpart(truth, launches)):
                    values[figure].append(value)
                    if args.misses and is_miss(figure, value):
                        print(f"{figure}: {title} {own_name(truth['kernel'])}: {detail}")
    return values


def table_of(columns: dict[str, dict[str, list[float]]]) -> str:
    def cell(figure: str, values: list[float]) -> str:
        if values and figure in score.ERRORS:
            return f"{mean(values):.1f}, {median(values):.1f}{score.ERRORS[figure].replace('pp', ' pp')}"
        return f"{sum(values)} of {len(values)}" if values else ""

    rows = [["Figure", *map(str.capitalize, columns)], ["---"] * (1 + len(columns)),
            *([title, *(cell(figure, column[figure]) for column in columns.values())] for figure, title in TITLES.items())]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warplint", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("sources", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the launches that are wrong, or far off")
    args = parser.parse_args()
    missing = [f"  github.com/{name} at {commit}" for name, commit in REPOSITORIES.items()
               if not (args.sources / name.split("/")[1]).is_dir()]
    if missing:
        sys.exit("\n".join([f"Check these out into {args.sources}:", *missing]))
    table = table_of({title: values_of(args, *words) for title, words in SETS.items()})
    print(table)
    score.fill(ROOT / "docs/accuracy.md", "programs", table)


if __name__ == "__main__":
    main()
