#!/usr/bin/env python3
"""Score warplint on the Triton kernels in test-inputs/triton/, and hold it to its bars.

    triton_kernels.py build/bin/warplint [--misses] [--publish]

Without a ptxas the registers are estimates, so only the counts have bars then.
"""
import argparse
import json
import shutil
import sys
from collections import defaultdict
from statistics import mean

import programs
import score

SETS = programs.ROOT / "test-inputs/triton"
# Each lies just past the figure in docs/accuracy.md.
BARS = {"fitted": "global=100 shared=100 exact=100 noticed=100 silent=100 registers=100 l2_hit=1.6 dram_read=7 duration=13.3",
        "later": "global=97 shared=95 exact=98 noticed=100 silent=100 registers=100 l2_hit=1.9 dram_read=3.6 duration=12"}
COUNTS = {"global", "shared", "exact"}


def values_of(name: str, args: argparse.Namespace) -> dict[str, list[float]]:
    values: dict[str, list[float]] = defaultdict(list)
    folder = SETS / name
    for title, program in json.loads((folder / "counters.json").read_text(encoding="utf-8"))["programs"].items():
        launch, = score.predict(args.warplint, "h200", str(folder / program["sources"][0]), [f"--workload={folder / program['workload']}"])
        truth, = program["launches"]
        for figure, value, detail in programs.rows_of(truth, launch):
            values[figure].append(value)
            if args.misses and programs.is_miss(figure, value):
                print(f"{figure}: {title}: {detail}")
    return values


def holds(figure: str, value: float, bound: float) -> bool:
    return value <= bound if figure in score.ERRORS else 100 * value >= bound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warplint")
    parser.add_argument("--misses", action="store_true", help="list the launches that are wrong, or far off")
    parser.add_argument("--publish", action="store_true", help="rewrite the table in docs/accuracy.md")
    args = parser.parse_args()
    columns = {name: values_of(name, args) for name in BARS}
    table = programs.table_of(columns)
    print(table)
    if args.publish:
        score.fill(programs.ROOT / "docs/accuracy.md", "triton", table)
    short = [f"{name}: {figure} needs {bound}"
             for name, bars in BARS.items() for figure, bound in (bar.split("=") for bar in bars.split())
             if (figure in COUNTS or shutil.which("ptxas")) and not holds(figure, mean(columns[name][figure]), float(bound))]
    print(*short, sep="\n")
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main())
