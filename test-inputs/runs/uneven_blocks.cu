// options: --checks=-*
// Block 0 has all 4,096 rows, and waits for each one's load from DRAM: about 450 ns, so 1.8 ms.
// Idle blocks beside it change nothing.
__global__ void rows(const float *in, float *out, int count, int perBlock) {
  const int end = min((blockIdx.x + 1) * perBlock, count);
  for (int row = blockIdx.x * perBlock; row < end; ++row) {
    out[row * 256 + threadIdx.x] = 2 * in[row * 256 + threadIdx.x];
    __syncthreads();
  }
}

void launch(const float *in, float *out) {
  rows<<<1, 256>>>(in, out, 4096, 4096);    //! launch nanoseconds=1800000+-25%
  rows<<<2, 256>>>(in, out, 4096, 4096);    //! launch nanoseconds=1800000+-25%
  rows<<<1000, 256>>>(in, out, 4096, 4096); //! launch nanoseconds=1800000+-25%
}

// A value from shared memory may differ from block to block, but that is no use of blockIdx.y.
__global__ void unlaunched(const int *indices, float *out) { //! launch grid=[1024,1,1]
  __shared__ int chosen[256];
  chosen[threadIdx.x] = indices[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  out[chosen[255 - threadIdx.x]] = 0;
}
