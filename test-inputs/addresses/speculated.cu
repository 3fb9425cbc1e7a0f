// nvcc loads a shared variable ahead of a short branch, so both warps do, and not only the first.
// options: --checks=-* --grid 1 --block 64
__device__ float total(float own, float *sums) {
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x == 0) own += sums[1]; //! load requests=2 basis=estimated reason~"ahead of its test"
  return own;
}

__global__ void twoWarps(float *out) {
  __shared__ float sums[2];
  const float sum = total(out[threadIdx.x], sums);
  if (threadIdx.x == 0) out[0] = sum;
}
