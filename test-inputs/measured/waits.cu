// What warps wait for beside bandwidth: each other's atomics, their instructions, the same cold
// misses, and their own short chains.
#include "buffers.h"

#include <cuda_fp16.h>

// Shared memory has no atomic for floats, so each is a loop around a compare-and-swap.
template <class Sum> __global__ void sumInShared(Sum *out, int mask, int rounds) {
  __shared__ Sum sums[1024];
  sums[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) atomicAdd(&sums[threadIdx.x & mask], Sum(round));
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

// Every warp adds to each element of one row.
template <class Sum> __global__ void sumInRow(Sum *row, Sum term, int width, int rows) {
#pragma unroll 1
  for (int r = 0; r < rows; ++r)
#pragma unroll 1
    for (int i = threadIdx.x % 32; i < width; i += 32) atomicAdd(row + i, term);
}

// Each instruction runs once in a warp, so each must be fetched.
template <int Rounds> __global__ void straightCode(float *out, float x) {
  float sums[8] = {};
#pragma unroll
  for (int round = 0; round < Rounds; ++round)
#pragma unroll
    for (int i = 0; i < 8; ++i) sums[i] = sums[i] * x + (round * 8 + i);
  out[blockIdx.x * blockDim.x + threadIdx.x] = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}

// All blocks read the same weights at the same time.
__global__ void weighRows(const float *weights, float *out, int n) {
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[blockIdx.x * n + i] = weights[i];
}

__global__ void sumAlone(const float *terms, float *out, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += terms[i];
  *out = sum;
}

__global__ void runningSum(const float *terms, float *sums, int n) {
  for (int i = 1; i < n; ++i) sums[i] = sums[i - 1] + terms[i];
}

// Each thread fills its own copy, byte by byte. ptxas moves the wider tables to constant memory.
template <class Entry> __global__ void ownTable(Entry *out) {
  const Entry table[33] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4, 3, 3, 8, 3, 2, 7, 9, 5, 1};
  out[blockIdx.x * blockDim.x + threadIdx.x] = table[blockIdx.x % 33];
}

int main() {
  float *in = zeros<float>(1 << 22), *out = zeros<float>(1 << 24);
  sumInShared<<<132, 32>>>(out, 0, 64);
  sumInShared<<<132, 128>>>(out, 0, 64);
  sumInShared<<<132, 256>>>(out, 0, 64);
  sumInShared<<<132, 1024>>>(out, 0, 16);
  sumInShared<<<1056, 32>>>(out, 0, 64);
  sumInShared<<<1056, 256>>>(out, 0, 16);
  sumInShared<<<33792, 256>>>(out, 0, 1);
  sumInShared<<<1056, 256>>>(out, 3, 64);
  sumInShared<<<132, 32>>>(out, 31, 1024);
  sumInShared<<<132, 256>>>(out, 31, 1024);
  sumInShared<<<132, 1024>>>(out, 31, 256);
  sumInShared<<<1056, 256>>>(out, 31, 256);
  sumInShared<<<1056, 256>>>(out, 127, 256);
  sumInShared<<<1056, 256>>>(out, 255, 256);
  sumInShared<<<1056, 256>>>((double *)out, 0, 16);
  sumInShared<<<1056, 256>>>((double *)out, 255, 256);

  sumInRow<<<1056, 256>>>(out, 1.0f, 32, 16);
  sumInRow<<<1056, 256>>>(out, 1.0f, 128, 8);
  sumInRow<<<1056, 256>>>(out, 1.0f, 768, 2);
  sumInRow<<<8192, 32>>>(out, 1.0f, 768, 2);
  sumInRow<<<1056, 256>>>(out, 1.0f, 4096, 1);
  sumInRow<<<1056, 256>>>(out, 1.0f, 32768, 1);
  sumInRow<<<1056, 256>>>((int *)out, 3, 32, 16);
  sumInRow<<<1056, 256>>>((int *)out, 3, 768, 2);
  sumInRow<<<1056, 256>>>((int *)out, 3, 4096, 1);
  sumInRow<<<1056, 256>>>((__half2 *)out, __half2(), 32, 16);
  sumInRow<<<1056, 256>>>((__half2 *)out, __half2(), 768, 2);
  sumInRow<<<1056, 256>>>((__half *)out, __half(), 32, 1);
  sumInRow<<<1056, 256>>>((__half *)out, __half(), 768, 1);
  sumInRow<<<1056, 256>>>((__half *)out, __half(), 8192, 1);

  straightCode<16><<<132, 128>>>(out, 0.5f);
  straightCode<64><<<132, 128>>>(out, 0.5f);
  straightCode<256><<<132, 128>>>(out, 0.5f);
  straightCode<512><<<132, 128>>>(out, 0.5f);
  straightCode<768><<<132, 128>>>(out, 0.5f);
  straightCode<1024><<<132, 128>>>(out, 0.5f);
  straightCode<1024><<<1, 32>>>(out, 0.5f);
  straightCode<1024><<<132, 1024>>>(out, 0.5f);

  weighRows<<<1, 256>>>(in, out, 32768);
  weighRows<<<2, 256>>>(in, out, 32768);
  weighRows<<<8, 256>>>(in, out, 32768);
  weighRows<<<64, 256>>>(in, out, 32768);
  weighRows<<<132, 256>>>(in, out, 32768);

  sumAlone<<<1, 1>>>(in, out, 2048);
  sumAlone<<<1, 1>>>(in, out, 32768);
  runningSum<<<1, 1>>>(in, out, 8192);

  ownTable<<<8192, 256>>>((char *)out);
  ownTable<<<8192, 256>>>((short *)out);
  ownTable<<<8192, 256>>>((int *)out);
  return finish();
}
