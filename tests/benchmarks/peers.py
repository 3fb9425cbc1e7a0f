#!/usr/bin/env python3
"""Time warplint beside nvcc and clang-tidy, in one run. It needs a CUDA toolkit.

    peers.py build/bin/warplint [--cutlass DIR] [--ggml DIR] [--torch DIR]

Each option adds a large file, from a checkout of NVIDIA/cutlass or ggml-org/ggml, or with PyTorch's include folder.
"""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import Callable

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/integration"))
from client import Client  # noqa: E402
from growing import GROWING, call_tree  # noqa: E402
import random_host  # noqa: E402

MEASURED = ROOT / "test-inputs/measured"
NVCC = ["nvcc", "-O3", "-arch=sm_90", "-c", "-o", "out.o"]
TIDY_FLAGS = ["--", "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-Wno-unknown-cuda-version"]
EDITS = 100


def run(*words: str) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    # To warplint, 1 means warnings.
    if os.waitstatus_to_exitcode(status) not in ((0,) if words[0] == "nvcc" else (0, 1)):
        sys.exit(f"{' '.join(words)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def median_after(prepare: Callable[[], object], *words: str, runs: int = 5) -> float:
    times = []
    for _ in range(runs):
        prepare()
        times.append(run(*words)[0])
    return statistics.median(times)


def editor(file: str, old: str) -> Callable[[], object]:
    """Each call adds one to an index of one kernel, and moves all that follows by a line."""
    path = Path(file)
    if old not in path.read_text(encoding="utf-8"):
        sys.exit(f"{file} has no '{old}' to edit")
    return lambda: path.write_text(path.read_text(encoding="utf-8").replace(old, old + "\n + 1", 1), encoding="utf-8")


def empty_cache() -> None:
    shutil.rmtree("cache", ignore_errors=True)


def large_file(warplint: str, source: Path, flags: list[str], *indices: str) -> None:
    """The last edit adds a small kernel."""
    shutil.copy(source, source.name)
    nvcc = run(*NVCC, source.name, *flags)[0]
    check = [warplint, source.name, "--", *NVCC[1:3], *flags]
    first = median_after(empty_cache, *check, runs=1)
    edits = [f"{median_after(editor(source.name, index), *check, runs=1) / nvcc:.2f}" for index in indices]
    with open(source.name, "a", encoding="utf-8") as file:
        print("__global__ void added(float *out) {\n  out[threadIdx.x] = 0;\n}", file=file)
    print(f"{source.name}: nvcc takes {nvcc:.0f} s, a first check {first / nvcc:.2f} of that, "
          f"after an edit {' and '.join(edits)}, with another kernel {run(*check)[0] / nvcc:.2f}", flush=True)


def large_files(args: argparse.Namespace) -> None:
    usual = ["-std=c++17", "--expt-relaxed-constexpr"]
    if root := args.cutlass:
        large_file(args.warplint, root / "examples/cute/tutorial/sgemm_sm80.cu",
                   [*usual, f"-I{root}/include", f"-I{root}/tools/util/include"], "int k_tile_next = 0")
    if root := args.torch:
        folders = root, root / "torch/csrc/api/include", sysconfig.get_path("include")
        large_file(args.warplint, MEASURED / "extension/segments.cu",
                   [*usual, "-DTORCH_EXTENSION_NAME=segments", *(f"-I{folder}" for folder in folders)], "offsets[row + 1")
    if root := args.ggml:
        # The first edit is in a kernel with 23 instantiations, and the second in one with 271.
        large_file(args.warplint, root / "src/ggml-cuda/mmvq.cu",
                   [*usual, "-DNDEBUG", "--use_fast_math", *(f"-I{root}/{folder}" for folder in ("include", "src", "src/ggml-cuda"))],
                   "c_rows_per_block*blockIdx.x", "rows_per_cuda_block*blockIdx.x")


def one_file(warplint: str) -> float:
    edit = editor("caches.cu", "blockIdx.x * blockDim.x + threadIdx.x")
    nvcc = median_after(edit, *NVCC, "caches.cu")
    tidy = median_after(edit, "clang-tidy-22", "--checks=-*,performance-*", "caches.cu", *TIDY_FLAGS)
    first = median_after(empty_cache, warplint, "check", "caches.cu")
    print(f"caches.cu: nvcc takes {nvcc:.2f} s, clang-tidy {tidy / nvcc:.2f} of that, a first check {first / nvcc:.2f}")
    for command in ["check"], ["report"], ["wrap", *NVCC]:
        print(f"  {command[0]} after an edit: {median_after(edit, warplint, *command, 'caches.cu') / nvcc:.2f}")
    return tidy


def server(warplint: str, tidy: float) -> None:
    path = Path("caches.cu").resolve()
    text = path.read_text(encoding="utf-8")
    client = Client(warplint, "lsp")
    client.open(path, text)
    client.diagnostics()
    times, sizes = [], []
    for version in range(1, EDITS + 1):
        start = time.perf_counter()
        client.change(path, version, text.replace("blockDim.x + threadIdx.x", f"blockDim.x + threadIdx.x + {version}", 1))
        client.diagnostics(version)
        times.append(time.perf_counter() - start)
        sizes.append(int(Path(f"/proc/{client.process.pid}/statm").read_text().split()[1]) / 256)
    client.close()
    print(f"lsp: an edit takes {statistics.median(times) / tidy:.2f} of clang-tidy's time; "
          f"{sizes[9]:.0f} MB after 10 edits, {sizes[-1]:.0f} MB after {EDITS}")


def write_kernels(name: str, kernels: int, accesses: int = 1) -> str:
    body = "".join(f"  out[i + {k} * n] = in[(i * (N % 7 + 1) + N + {k} * threadIdx.y) % ({k} + n)];\n" for k in range(accesses))
    launches = "".join(f"  k<{n}><<<4096, 256>>>(in, out, 1 << 20);\n" for n in range(kernels))
    Path(name).write_text("template <int N> __global__ void k(const float *in, float *out, int n) {\n"
                          f"  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n{body}}}\n"
                          f"void run(const float *in, float *out) {{\n{launches}}}\n", encoding="utf-8")
    return name


def growth(warplint: str) -> None:
    seconds, megabytes = run(warplint, write_kernels("many.cu", 1000))
    print(f"1,000 template kernels: {seconds / run(*NVCC, 'many.cu')[0]:.2f} of nvcc's time, in {megabytes:.0f} MB")
    ratios = {"kernels": seconds / run(warplint, write_kernels("fewer.cu", 100))[0]}
    for kind, (count, program) in GROWING.items():
        times = []
        for size in count, 10 * count:
            Path(f"growing{size}.cu").write_text(program(size), encoding="utf-8")
            times.append(run(warplint, "-j1", f"growing{size}.cu")[0])
        ratios[f"{count} {kind}"] = times[1] / times[0]
    print("ten times as many take this many times as long:", json.dumps({name: round(each, 1) for name, each in ratios.items()}))
    Path("tree.cu").write_text(call_tree(30), encoding="utf-8")
    print("a call tree of a billion leaves: {:.1f} s, in {:.0f} MB".format(*run(warplint, "tree.cu")))


def host_programs(warplint: str) -> None:
    times = []
    for seed in range(200):
        Path("host.cu").write_text(random_host.program(seed), encoding="utf-8")
        times.append(run(warplint, "-j1", "host.cu")[0])
    median = statistics.median(times)
    print(f"200 random host programs: a median of {median:.2f} s; seed {times.index(max(times))} takes {max(times) / median:.1f} of that")


def project(warplint: str) -> None:
    os.mkdir("project")
    text = (MEASURED / "indirect.cu").read_text(encoding="utf-8")
    for index in range(100):
        Path(f"project/file{index}.cu").write_text(f"{text}\nint file{index};\n", encoding="utf-8")
    first, second = (run(warplint, "project", "--", "-I.")[0] for _ in range(2))
    print(f"100 files: {first:.0f} s, and {second / first:.3f} of that again")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warplint", type=lambda path: str(Path(path).resolve()))
    for name in "--cutlass", "--ggml", "--torch":
        parser.add_argument(name, metavar="DIR", type=lambda path: Path(path).resolve())
    args = parser.parse_args()
    warplint = args.warplint
    if not shutil.which("nvcc"):
        sys.exit("There is no nvcc to compare with.")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["WARPLINT_CACHE"] = folder + "/cache"
        for name in "caches.cu", "buffers.h":
            shutil.copy(MEASURED / name, name)
        server(warplint, one_file(warplint))
        growth(warplint)
        host_programs(warplint)
        project(warplint)
        large_files(args)


if __name__ == "__main__":
    main()
