// What a warp waits for when it is nearly alone, and what wide integers and a row of stores cost.
#include "buffers.h"

#include <cstdint>

// ptxas unrolls a very short loop further than nvcc's four times.
template <int Steps> __global__ void shortLoop(float *out, float x, int n) {
  for (int i = 0; i < n; ++i)
#pragma unroll
    for (int step = 0; step < Steps; ++step) x = x * x + 0.25f;
  out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

// Four independent products in each iteration.
template <class Word> __global__ void multiplyWords(Word *out, Word factor, int n) {
  Word values[4] = {threadIdx.x, threadIdx.x + 1, threadIdx.x + 2, threadIdx.x + 3};
#pragma unroll 4
  for (int i = 0; i < n; ++i)
#pragma unroll
    for (Word &value : values) value *= value + factor;
  out[blockIdx.x * blockDim.x + threadIdx.x] = values[0] ^ values[1] ^ values[2] ^ values[3];
}

__constant__ float table[512];

__global__ void readTableAlone(float *out, int mask, int n) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i) sum += table[(i & 255) + (threadIdx.x & mask)];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void allocate(void **blocks) { blocks[blockIdx.x * blockDim.x + threadIdx.x] = malloc(64); }
__global__ void release(void **blocks) { free(blocks[blockIdx.x * blockDim.x + threadIdx.x]); }

template <int Fields> __global__ void writeFields(float *out, float x) {
#pragma unroll
  for (int field = 0; field < Fields; ++field) out[(blockIdx.x * blockDim.x + threadIdx.x) * Fields + field] = x + field;
}

// The terms differ, so the compiler cannot add up a warp's first.
template <class Sum> __global__ void sumOnce(Sum *out) {
  __shared__ Sum sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, Sum(threadIdx.x + 1));
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

int main() {
  float *out = zeros<float>(1 << 25);
  void **blocks = zeros<void *>(1 << 14);
  shortLoop<1><<<1, 32>>>(out, 0.5f, 32768);
  shortLoop<2><<<1, 32>>>(out, 0.5f, 16384);
  shortLoop<4><<<1, 32>>>(out, 0.5f, 8192);
  shortLoop<16><<<1, 32>>>(out, 0.5f, 2048);
  multiplyWords<<<1, 32>>>((uint32_t *)out, 3U, 8192);
  multiplyWords<<<1, 32>>>((uint64_t *)out, uint64_t{3}, 8192);
  multiplyWords<<<1056, 256>>>((uint32_t *)out, 3U, 1024);
  multiplyWords<<<1056, 256>>>((uint64_t *)out, uint64_t{3}, 1024);
  readTableAlone<<<1, 32>>>(out, 0, 2048);
  readTableAlone<<<1, 32>>>(out, 3, 2048);
  readTableAlone<<<1, 32>>>(out, 31, 2048);
  readTableAlone<<<1, 128>>>(out, 31, 2048);
  allocate<<<1, 1>>>(blocks);
  release<<<1, 1>>>(blocks);
  allocate<<<1, 32>>>(blocks);
  release<<<1, 32>>>(blocks);
  allocate<<<32, 128>>>(blocks);
  release<<<32, 128>>>(blocks);
  writeFields<3><<<16384, 256>>>(out, 1);
  writeFields<4><<<16384, 256>>>(out, 1);
  writeFields<5><<<16384, 256>>>(out, 1);
  writeFields<6><<<16384, 256>>>(out, 1);
  writeFields<7><<<16384, 256>>>(out, 1);
  writeFields<8><<<16384, 256>>>(out, 1);
  sumOnce<<<8192, 64>>>(out);
  sumOnce<<<8192, 128>>>(out);
  sumOnce<<<8192, 256>>>(out);
  sumOnce<<<2048, 1024>>>(out);
  sumOnce<<<8192, 32>>>((double *)out);
  sumOnce<<<8192, 256>>>((double *)out);
  return finish();
}
