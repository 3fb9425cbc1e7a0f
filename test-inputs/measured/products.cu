// Matrix products whose operands outgrow L2, in waves of many and of few blocks.
#include "buffers.h"

// A thread has Each x Each results, and a block a square of 16 times that.
template <int Each> __global__ void tiled(const float *a, const float *b, float *c, int columns, int depth) {
  constexpr int Side = 16 * Each;
  __shared__ float left[Side][17], right[16][Side];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * Side + y, column = blockIdx.x * Side + x;
  float sums[Each][Each] = {};
  for (int start = 0; start < depth; start += 16) {
#pragma unroll
    for (int part = 0; part < Side; part += 16) {
      left[y + part][x] = a[(row + part) * depth + start + x];
      right[y][x + part] = b[(start + y) * columns + column + part];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
#pragma unroll
      for (int i = 0; i < Each * Each; ++i) sums[i / Each][i % Each] += left[y + i / Each * 16][k] * right[k][x + i % Each * 16];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < Each * Each; ++i) c[(row + i / Each * 16) * columns + column + i % Each * 16] = sums[i / Each][i % Each];
}

__global__ void plain(const float *a, const float *b, float *c, int columns, int depth) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * columns + column];
  c[row * columns + column] = sum;
}

int main() {
  float *a = zeros<float>(64 << 20), *b = zeros<float>(64 << 20), *c = zeros<float>(64 << 20);
  const dim3 square(16, 16);
  tiled<1><<<dim3(128, 128), square>>>(a, b, c, 2048, 2048);
  tiled<1><<<dim3(160, 160), square>>>(a, b, c, 2560, 2560);
  tiled<1><<<dim3(192, 192), square>>>(a, b, c, 3072, 3072);
  tiled<1><<<dim3(256, 4), square>>>(a, b, c, 4096, 4096);
  tiled<1><<<dim3(256, 8), square>>>(a, b, c, 4096, 4096);
  tiled<1><<<dim3(256, 16), square>>>(a, b, c, 4096, 4096);
  tiled<1><<<dim3(256, 64), square>>>(a, b, c, 4096, 4096);
  tiled<1><<<dim3(256, 256), square>>>(a, b, c, 4096, 4096);
  tiled<1><<<dim3(64, 256), square>>>(a, b, c, 1024, 16384);
  tiled<1><<<dim3(512, 32), square>>>(a, b, c, 8192, 8192);
  tiled<2><<<dim3(96, 96), square>>>(a, b, c, 3072, 3072);
  tiled<2><<<dim3(128, 128), square>>>(a, b, c, 4096, 4096);
  tiled<4><<<dim3(48, 48), square>>>(a, b, c, 3072, 3072);
  tiled<4><<<dim3(64, 64), square>>>(a, b, c, 4096, 4096);
  tiled<4><<<dim3(128, 128), square>>>(a, b, c, 8192, 8192);
  tiled<8><<<dim3(32, 32), square>>>(a, b, c, 4096, 4096);
  tiled<8><<<dim3(64, 64), square>>>(a, b, c, 8192, 8192);
  plain<<<dim3(64, 256), dim3(32, 8)>>>(a, b, c, 2048, 2048);
  plain<<<dim3(96, 384), dim3(32, 8)>>>(a, b, c, 3072, 3072);
  plain<<<dim3(128, 128), dim3(32, 8)>>>(a, b, c, 4096, 4096);
  plain<<<dim3(128, 128), dim3(32, 32)>>>(a, b, c, 4096, 4096);
  return finish();
}
