// ptxas 13.0 gives it 40 registers, and two blocks would fit with 32.
__global__ void mix(const float *in, float *out, int rounds) {
  __shared__ float sums[32];
  float state[18] = {};
  for (int round = 0; round < rounds; ++round) {
    const float value = in[(blockIdx.x * rounds + round) * 1024 + threadIdx.x];
    float sum = expf(value);
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
    __syncthreads();
    for (int k = 0; k < 18; ++k) state[k] += value * sums[k];
    __syncthreads();
  }
  for (int k = 0; k < 18; ++k) out[(blockIdx.x * 18 + k) * 1024 + threadIdx.x] = state[k];
}

void launch(const float *in, float *out) {
  mix<<<1056, 1024>>>(in, out, 64);
}
