// Tiled matrix products whose operands take from a fraction of L2 to several times its size.
#include "buffers.h"

// A thread for each element of the result.
template <int Side> __global__ void smallTiles(const float *a, const float *b, float *c, int n, int depth) {
  __shared__ float left[Side][Side], right[Side][Side];
  const int row = blockIdx.y * Side + threadIdx.y, column = blockIdx.x * Side + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < depth; start += Side) {
    left[threadIdx.y][threadIdx.x] = a[row * depth + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < Side; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// 256 threads, each with Each x Each elements in its registers.
template <int Each> __global__ void registerTiles(const float *a, const float *b, float *c, int n, int depth) {
  constexpr int Side = 16 * Each, Depth = 16;
  __shared__ float left[Side][Depth + 1], right[Depth][Side];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  const int row = blockIdx.y * Side, column = blockIdx.x * Side;
  float sums[Each][Each] = {};
  for (int start = 0; start < depth; start += Depth) {
#pragma unroll
    for (int i = 0; i < Each; ++i) {
      left[16 * i + y][x] = a[(row + 16 * i + y) * depth + start + x];
      right[y][16 * i + x] = b[(start + y) * n + column + 16 * i + x];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < Depth; ++k)
#pragma unroll
      for (int i = 0; i < Each; ++i)
#pragma unroll
        for (int j = 0; j < Each; ++j) sums[i][j] += left[16 * i + y][k] * right[k][16 * j + x];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < Each; ++i)
#pragma unroll
    for (int j = 0; j < Each; ++j) c[(row + 16 * i + y) * n + column + 16 * j + x] = sums[i][j];
}

int main() {
  float *a, *b, *c;
  cudaMalloc(&a, 1 << 28), cudaMalloc(&b, 1 << 28), cudaMalloc(&c, 1 << 28);
  smallTiles<16><<<dim3(128, 128), dim3(16, 16)>>>(a, b, c, 2048, 2048);
  smallTiles<32><<<dim3(64, 64), dim3(32, 32)>>>(a, b, c, 2048, 2048);
  registerTiles<4><<<dim3(32, 32), 256>>>(a, b, c, 2048, 2048);
  registerTiles<8><<<dim3(16, 16), 256>>>(a, b, c, 2048, 2048);
  smallTiles<16><<<dim3(144, 144), dim3(16, 16)>>>(a, b, c, 2304, 2304);
  smallTiles<32><<<dim3(72, 72), dim3(32, 32)>>>(a, b, c, 2304, 2304);
  registerTiles<4><<<dim3(36, 36), 256>>>(a, b, c, 2304, 2304);
  registerTiles<8><<<dim3(18, 18), 256>>>(a, b, c, 2304, 2304);
  smallTiles<16><<<dim3(160, 160), dim3(16, 16)>>>(a, b, c, 2560, 2560);
  smallTiles<32><<<dim3(80, 80), dim3(32, 32)>>>(a, b, c, 2560, 2560);
  registerTiles<4><<<dim3(40, 40), 256>>>(a, b, c, 2560, 2560);
  registerTiles<8><<<dim3(20, 20), 256>>>(a, b, c, 2560, 2560);
  smallTiles<16><<<dim3(176, 176), dim3(16, 16)>>>(a, b, c, 2816, 2816);
  smallTiles<32><<<dim3(88, 88), dim3(32, 32)>>>(a, b, c, 2816, 2816);
  registerTiles<4><<<dim3(44, 44), 256>>>(a, b, c, 2816, 2816);
  registerTiles<8><<<dim3(22, 22), 256>>>(a, b, c, 2816, 2816);
  smallTiles<16><<<dim3(192, 192), dim3(16, 16)>>>(a, b, c, 3072, 3072);
  smallTiles<32><<<dim3(96, 96), dim3(32, 32)>>>(a, b, c, 3072, 3072);
  registerTiles<4><<<dim3(48, 48), 256>>>(a, b, c, 3072, 3072);
  registerTiles<8><<<dim3(24, 24), 256>>>(a, b, c, 3072, 3072);
  smallTiles<16><<<dim3(256, 256), dim3(16, 16)>>>(a, b, c, 4096, 4096);
  smallTiles<32><<<dim3(128, 128), dim3(32, 32)>>>(a, b, c, 4096, 4096);
  registerTiles<4><<<dim3(64, 64), 256>>>(a, b, c, 4096, 4096);
  registerTiles<8><<<dim3(32, 32), 256>>>(a, b, c, 4096, 4096);
  smallTiles<16><<<dim3(512, 64), dim3(16, 16)>>>(a, b, c, 8192, 1024);
  smallTiles<32><<<dim3(256, 32), dim3(32, 32)>>>(a, b, c, 8192, 1024);
  registerTiles<4><<<dim3(128, 16), 256>>>(a, b, c, 8192, 1024);
  registerTiles<8><<<dim3(64, 8), 256>>>(a, b, c, 8192, 1024);
  smallTiles<16><<<dim3(256, 256), dim3(16, 16)>>>(a, b, c, 4096, 1536);
  smallTiles<32><<<dim3(128, 128), dim3(32, 32)>>>(a, b, c, 4096, 1536);
  registerTiles<4><<<dim3(64, 64), 256>>>(a, b, c, 4096, 1536);
  registerTiles<8><<<dim3(32, 32), 256>>>(a, b, c, 4096, 1536);
  return finish();
}
