#!/usr/bin/env python3
"""Time warplint on PTX beside ptxas and, if it is on the PATH, cuxray. It needs a CUDA toolkit.

    ptx.py build/bin/warplint
"""
import os
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from peers import ROOT, empty_cache, median_after, run

KERNELS = ROOT / "test-inputs/triton/fitted"


def triton_kernels(warplint: str) -> None:
    """Our time includes our own run of ptxas."""
    ratios = {}
    for module in sorted(KERNELS.glob("*.ptx")):
        peers = median_after(empty_cache, "ptxas", "-arch=sm_90a", "-lineinfo", str(module), "-o", "k.cubin", runs=3)
        if shutil.which("cuxray"):
            peers += median_after(empty_cache, "cuxray", "report", "--no-cache", "k.cubin", runs=3)
        ours = median_after(empty_cache, warplint, "report", str(module), f"--workload={module.with_suffix('.workload')}", runs=3)
        ratios[module.stem] = ours / peers
    worst = max(ratios, key=lambda name: ratios[name])
    print(f"a Triton kernel: a median of {statistics.median(ratios.values()):.2f} of the time of ptxas"
          f"{' and cuxray' * bool(shutil.which('cuxray'))}, and at most {ratios[worst]:.2f} ({worst})")


def growth(warplint: str) -> None:
    """No two kernels are alike, so that none is predicted for another."""
    head, kernel = (KERNELS / "layer-norm.ptx").read_text(encoding="utf-8").split(".visible .entry ")
    name = kernel.split("(")[0]
    kernel = re.sub(r"\.loc\s.*", "", kernel.split("\t.file")[0])
    seconds = []
    for megabytes in 1, 10:
        copies = (".visible .entry " + re.sub(r"(mov.u32\s+(%r\d+), %ctaid.x;)", rf"\1 add.u32 \2, \2, {index};", kernel)
                  .replace(name, f"k{index}") for index in range(megabytes * 10**6 // len(kernel)))
        Path("large.ptx").write_text(head + "".join(copies), encoding="utf-8")
        seconds.append(run(warplint, "--cuda-path=none", "--grid=1024", "large.ptx")[0])
    print(f"a module of 10 MB: {seconds[1]:.0f} s, which is {seconds[1] / seconds[0]:.1f} times that of 1 MB")


def main() -> None:
    warplint = str(Path(sys.argv[1]).resolve())
    if not shutil.which("ptxas"):
        sys.exit("There is no ptxas to compare with.")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["WARPLINT_CACHE"] = folder + "/cache"
        triton_kernels(warplint)
        growth(warplint)


if __name__ == "__main__":
    main()
