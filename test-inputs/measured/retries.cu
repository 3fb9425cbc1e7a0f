// Loops around a compare-and-swap, from a word for each thread to one word for all.
#include "buffers.h"

__global__ void addBySwap(unsigned *words, int count) {
  unsigned *word = words + (blockIdx.x * blockDim.x + threadIdx.x) % count;
  unsigned seen = *word, expected;
  do {
    expected = seen;
    seen = atomicCAS(word, expected, __float_as_uint(__uint_as_float(expected) + 1));
  } while (seen != expected);
}

// One lane of each block, as after a reduction.
__global__ void addOnceABlock(unsigned long long *word) {
  if (threadIdx.x != 0) return;
  unsigned long long seen = *word, expected;
  do {
    expected = seen;
    seen = atomicCAS(word, expected, __double_as_longlong(__longlong_as_double(expected) + 1));
  } while (seen != expected);
}

// Most swaps leave the word as it was, so they make no other one fail.
__global__ void raiseBySwap(int *word, const int *values) {
  float value = values[blockIdx.x * blockDim.x + threadIdx.x];
  int seen = *word, expected;
  do {
    expected = seen;
    seen = atomicCAS(word, expected, __float_as_int(fmaxf(value, __int_as_float(expected))));
  } while (seen != expected);
}

int main() {
  unsigned *words = zeros<unsigned>(4 << 20);
  addBySwap<<<1, 32>>>(words, 1);
  addBySwap<<<1, 256>>>(words, 1);
  addBySwap<<<4, 256>>>(words, 1);
  addBySwap<<<16, 256>>>(words, 1);
  addBySwap<<<64, 256>>>(words, 1);
  addBySwap<<<64, 256>>>(words, 32);
  addBySwap<<<256, 256>>>(words, 32);
  addBySwap<<<256, 256>>>(words, 1024);
  addBySwap<<<1024, 256>>>(words, 1024);
  addBySwap<<<4096, 256>>>(words, 1024);
  addBySwap<<<4096, 256>>>(words, 16384);
  addBySwap<<<16384, 256>>>(words, 65536);
  addBySwap<<<16384, 256>>>(words, 4 << 20);
  unsigned long long *sum = zeros<unsigned long long>(1);
  addOnceABlock<<<128, 256>>>(sum);
  addOnceABlock<<<1024, 256>>>(sum);
  addOnceABlock<<<8192, 256>>>(sum);
  int *values = randomIndices(1 << 18, 1 << 20);
  raiseBySwap<<<64, 256>>>(zeros<int>(1), values);
  raiseBySwap<<<1024, 256>>>(zeros<int>(1), values);
  return finish();
}
