// options: --checks=-*
// Loops around a compare-and-swap. The counts of the first are an H100's, from measured/retries.cu.

#define UPDATE(word, next) \
  for (int old = *(word), seen; (seen = atomicCAS(word, old, next)) != old; old = seen) {}

__global__ void sum(int *word) {
  UPDATE(word, __float_as_int(__int_as_float(old) + 1)) //! atomic requests=113481+-25% basis=assumed
}

// The 4,096 values set ln 4096 + 0.58 = 9 records, in each of 128 warps.
__global__ void greatest(int *word, const int *values) {
  int value = values[blockIdx.x * blockDim.x + threadIdx.x];
  UPDATE(word, max(old, value)) //! atomic requests=1152
}

__global__ void wordEach(int *words) {
  UPDATE(words + blockIdx.x * blockDim.x + threadIdx.x, old + 1) //! atomic requests=128
}

__global__ void lock(int *word) {
  while (atomicCAS(word, 0, 1) != 0) {} //! atomic requests=128 reason~"ends on data"
}

void launch(int *words, const int *values) {
  sum<<<16, 256>>>(words);
  greatest<<<16, 256>>>(words, values);
  wordEach<<<16, 256>>>(words);
  lock<<<16, 256>>>(words);
}
