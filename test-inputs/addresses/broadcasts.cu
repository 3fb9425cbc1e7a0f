// A value that one thread hands to its block through shared memory. 64 of 128 threads store, in two
// warps, wherever that value is followed.
__global__ void plain(float *out, int n) {
  __shared__ volatile int count;
  if (threadIdx.x == 0)
    count = n - 128 * blockIdx.x;
  __syncthreads();
  if (threadIdx.x < count)
    out[threadIdx.x] = 0; //! store requests=2 sectors=8 basis=exact
}

// Tiles of 128, 128 and 64 elements.
__global__ void inLoop(float *out, int n) {
  __shared__ volatile int count;
  for (int start = 0; start < n; start += 128) {
    __syncthreads();
    if (threadIdx.x == 0)
      count = n - start;
    __syncthreads();
    if (threadIdx.x < count)
      out[start + threadIdx.x] = 0; //! store requests=10 sectors=40
  }
}

// Two warps send, and either may be the later one.
__global__ void ownValue(float *out, int n) {
  __shared__ volatile int count;
  if (threadIdx.x == 0 || threadIdx.x == 70)
    count = n - threadIdx.x;
  __syncthreads();
  if (threadIdx.x < count)
    out[threadIdx.x] = 0; //! store basis=estimated reason~order
}

// No thread of the first block sends.
__global__ void unsent(float *out, int n) {
  __shared__ volatile int count;
  if (threadIdx.x == 0 && blockIdx.x > 0)
    count = n;
  __syncthreads();
  if (threadIdx.x < count)
    out[threadIdx.x] = 0; //! store basis=assumed
}

int main() {
  float *out;
  cudaMalloc(&out, 4096);
  plain<<<1, 128>>>(out, 64);
  inLoop<<<1, 128>>>(out, 320);
  ownValue<<<1, 128>>>(out, 64);
  unsent<<<1, 128>>>(out, 64);
}
