// ptxas 13.0 gives it 39 registers, so one block fits. But DRAM bounds it: with 32 it is 16% slower on an H200.
__global__ void normalize(const float *in, float *out) {
  __shared__ float sums[32];
  float x[12], sum = 0;
  for (int k = 0; k < 12; ++k) x[k] = in[(blockIdx.x * 12 + k) * 1024 + threadIdx.x];
  for (int k = 0; k < 12; ++k) sum += x[k] = expf(x[k]);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  sum = sums[threadIdx.x % 32];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  for (int k = 0; k < 12; ++k) out[(blockIdx.x * 12 + k) * 1024 + threadIdx.x] = x[k] / sum;
}

void launch(const float *in, float *out) {
  normalize<<<4096, 1024>>>(in, out);
}
