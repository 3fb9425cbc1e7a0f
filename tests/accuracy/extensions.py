#!/usr/bin/env python3
"""Score --call on three public extensions, against their counters on an H200.

    extensions.py build/bin/warplint SOURCES [OPTION...]

SOURCES holds a checkout of each repository in test-inputs/public/extensions.json, under its own name. The active Python needs
PyTorch and apache-tvm-ffi, and the machine a CUDA toolkit.
"""
import json
import subprocess
import sys
from pathlib import Path

MEASURED = Path(__file__).resolve().parents[2] / "test-inputs/public/extensions.json"
TIME = "gpu__time_duration.sum"


def main() -> None:
    warplint, sources, *options = sys.argv[1:]
    print("| Project | Call | Assumptions | Worst global count | Time on the GPU | Predicted |\n|---|---|---|---|---|---|")
    for project in json.loads(MEASURED.read_text(encoding="utf-8"))["projects"]:
        name = project["repository"].split("/")[1]
        report = subprocess.run([Path(warplint).resolve(), "report", "--gpu=h200", "--format=json", *options, *project["sources"],
                                 *(f"--call={call['call']}" for call in project["calls"]), "--", *project["flags"]],
                                cwd=Path(sources, name), stdout=subprocess.PIPE, check=True).stdout
        for call, launch in zip(project["calls"], json.loads(report)["launches"], strict=True):
            errors = {metric: launch["metrics"][metric] / value - 1 for metric, value in call["metrics"].items()}
            time_error = errors.pop(TIME)
            print(f"| {name} | {call['title']} | {len(launch['assumptions'])} | {max(abs(error) for error in errors.values()):.1%} "
                  f"| {call['metrics'][TIME] / 1000:,.0f} µs | {time_error:+.0%} |")


if __name__ == "__main__":
    main()
