// options: --checks=-*
// Loops around a compare-and-swap. The counts of the first are an H100's, from measured/retries.cu.

template <class Update> __device__ void update(int *word, Update next) {
  int seen = *word, expected;
  do {
    expected = seen;
    seen = atomicCAS(word, expected, next(expected));
  } while (seen != expected);
}

__global__ void sum(int *word) {
  update(word, [](int old) { return __float_as_int(__int_as_float(old) + 1); }); //! atomic requests=113481+-25% basis=assumed
}

// The 4,096 values set ln 4096 + 0.58 = 9 records, in each of 128 warps.
__global__ void greatest(int *word, const int *values) {
  int value = values[blockIdx.x * blockDim.x + threadIdx.x];
  update(word, [=](int old) { return max(old, value); }); //! atomic requests=1152
}

__global__ void wordEach(int *words) {
  update(words + blockIdx.x * blockDim.x + threadIdx.x, [](int old) { return old + 1; }); //! atomic requests=128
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
