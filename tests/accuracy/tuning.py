#!/usr/bin/env python3
"""Score the ranking of Triton's configurations, against their times in test-inputs/triton/tuned.json.

    WARPLINT=build/bin/warplint PYTHONPATH=analyzer/tools/python tuning.py [--measure]

It needs Triton. With --measure it needs a GPU and PyTorch too, and first writes the times anew: each is the median of
triton.testing.do_bench, which clears L2 before each run.
"""
import itertools
import json
import runpy
import sys
from pathlib import Path
from typing import Any

import warplint
import warplint.triton

FOLDER = Path(__file__).resolve().parents[2] / "test-inputs/triton"
CASES = runpy.run_path(str(FOLDER / "tuned.py"))["CASES"]
KEPT = 5
GAPS = 1.0, 1.05, 1.1, 1.25, 1.5, float("inf")


def measure() -> None:
    import torch
    import triton

    def nanoseconds(kernel: Any, arguments: list[Any], grid: Any, config: Any) -> int | None:
        try:
            milliseconds = triton.testing.do_bench(lambda: kernel[grid](*arguments, **config.all_kwargs()), return_mode="median")
            return round(1e6 * float(milliseconds))
        except triton.OutOfResources:
            return None

    times = {}
    for kernel, given, grid, configs in CASES:
        arguments = [torch.rand(one[1], device="cuda").to(getattr(torch, one[0])) if isinstance(one, tuple) else one for one in given]
        times[kernel.__name__] = [nanoseconds(kernel, arguments, grid, config) for config in configs]
    (FOLDER / "tuned.json").write_text(json.dumps({"board": torch.cuda.get_device_name(), "nanoseconds": times}) + "\n")


def main() -> None:
    if "--measure" in sys.argv:
        measure()
    measured = json.loads((FOLDER / "tuned.json").read_text())["nanoseconds"]
    pairs = []
    print("| Kernel | Configurations | The first is slower than the best by | The best of the first five by |\n|---|---|---|---|")
    for kernel, given, grid, configs in CASES:
        arguments = [warplint.Tensor(one[0], (one[1],)) if isinstance(one, tuple) else one for one in given]
        times = measured[kernel.__name__]
        ranked = [(one.nanoseconds, times[configs.index(one.config)] or float("inf"))
                  for one in warplint.triton.rank(kernel, configs, *arguments, grid=grid, gpu="h200") if one.result]
        best = min(time for time in times if time)
        print(f"| {kernel.__name__} | {len(configs)} | {ranked[0][1] / best - 1:.0%} "
              f"| {min(time for _, time in ranked[:KEPT]) / best - 1:.0%} |")
        pairs += [(second[0] / first[0], first[1] <= second[1]) for first, second in itertools.combinations(ranked, 2)]
    for low, high in itertools.pairwise(GAPS):
        orders = [is_right for ratio, is_right in pairs if low <= ratio < high]
        print(f"pairs whose predicted times differ by a factor of {low} to {high}: {sum(orders)} of {len(orders)} in the right order")


if __name__ == "__main__":
    main()
