#!/usr/bin/env python3
"""Time warplint.analyze on candidate kernels, as a program that writes them would call it, beside nvcc.

    WARPLINT=build/bin/warplint PYTHONPATH=analyzer/tools/python candidates.py

No two candidates are alike, so only the CUDA headers come from the cache.
"""
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import warplint

CANDIDATES = {
    "a transpose through a tile": """
__global__ void transpose(const float *in, float *out, int n) {
  __shared__ float tile[32][33];
  for (int y = threadIdx.y; y < 32; y += blockDim.y) tile[y][threadIdx.x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y) out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][y];
}
void run(const float *in, float *out) { transpose<<<dim3(SIZE / 32, SIZE / 32), dim3(32, 8)>>>(in, out, SIZE); }""",
    "an RMS norm in bfloat16": """
#include <cuda_bf16.h>
__global__ void norm(const __nv_bfloat16 *in, __nv_bfloat16 *out, int n) {
  __shared__ float sums[8];
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 256) { float value = __bfloat162float(in[blockIdx.x * n + i]); sum += value * value; }
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(~0U, sum, lanes);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  sum = 0;
  for (int warp = 0; warp < 8; ++warp) sum += sums[warp];
  for (int i = threadIdx.x; i < n; i += 256)
    out[blockIdx.x * n + i] = __float2bfloat16(__bfloat162float(in[blockIdx.x * n + i]) * rsqrtf(sum / n));
}
void run(const __nv_bfloat16 *in, __nv_bfloat16 *out) { norm<<<4096, 256>>>(in, out, SIZE); }""",
    "a tiled product": """
__global__ void product(const float *a, const float *b, float *c, int n) {
  __shared__ float left[32][32], right[32][32];
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  float sum = 0;
  for (int start = 0; start < n; start += 32) {
    left[threadIdx.y][threadIdx.x] = a[y * n + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + x];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[y * n + x] = sum;
}
void run(const float *a, const float *b, float *c) { product<<<dim3(SIZE / 32, SIZE / 32), dim3(32, 32)>>>(a, b, c, SIZE); }""",
}


def main() -> None:
    if not shutil.which("nvcc"):
        sys.exit("There is no nvcc to compare with.")
    with tempfile.TemporaryDirectory() as top:
        os.makedirs(folder := Path(top, "tuner"))
        os.chdir(folder)  # away from this project's compile database
        for title, pattern in CANDIDATES.items():
            ours, theirs = [], []
            for size in random.sample(range(2048, 8192, 32), 7):
                source = pattern.replace("SIZE", str(size))
                Path(folder, "a.cu").write_text(source)
                start = time.perf_counter()
                warplint.analyze(source, gpu="h100")
                middle = time.perf_counter()
                subprocess.run(["nvcc", "-O3", "-arch=sm_90", "-c", "a.cu"], cwd=folder, check=True)
                ours.append(middle - start)
                theirs.append(time.perf_counter() - middle)
            print(f"from Python, {title}: {statistics.median(ours) / statistics.median(theirs):.3f} "
                  f"of nvcc's {statistics.median(theirs):.1f} s")


if __name__ == "__main__":
    main()
