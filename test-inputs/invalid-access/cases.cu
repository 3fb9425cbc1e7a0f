// options: --checks=-*,invalid-access
#include <cstdio>

__global__ void onePast(float *a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) a[i] = 0; //! warning message~"thread (232,0,0) of block (3,0,0) is at byte 4000 of 4000"
}
__global__ void guarded(float *a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = 0;
}
__global__ void before(float *a) {
  const int i = threadIdx.y * 8 + threadIdx.x;
  if (threadIdx.y > 0) a[i - 9] = 0; //! warning message~"thread (0,1,0) of block (0,0,0) is at byte -4"
}
__global__ void lastRound(float *a, int rounds) {
  for (int k = 0; k < rounds; ++k) a[k * 32 + threadIdx.x] = k; //! warning message~"thread (8,0,0)"
}
__global__ void halo(float *out) {
  __shared__ float tile[32];
  tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x + 1]; //! warning message~"thread (31,0,0) of block (0,0,0) is at byte 128 of 128"
}
__global__ void dynamic() {
  extern __shared__ volatile float room[];
  room[threadIdx.x] = 1; //! warning message~"at byte 32 of 32"
}
__global__ void wide(float *a) { ((float4 *)a)[threadIdx.x] = {}; } //! warning message~"not aligned to its 16 bytes"
__global__ void wideAligned(float *a) { ((float4 *)a)[threadIdx.x] = {}; }

// Nothing is proved by unknown data, by an assumed size or about memory from elsewhere.
__global__ void gather(float *a, const int *index) { a[index[threadIdx.x] + 5000] = 0; }
__global__ void onData(float *a, const float *b) { if (b[0] > 0) a[5000] = 0; }
__global__ void open(float *a, int n) { a[n + threadIdx.x] = 0; }
__global__ void foreign(float *a) { a[threadIdx.x + 5000] = 0; }
float *elsewhere();

int main() {
  float *a;
  cudaMalloc(&a, 4000);
  onePast<<<4, 256>>>(a, 1000);
  guarded<<<4, 256>>>(a, 1000);
  before<<<1, dim3(8, 4)>>>(a);
  lastRound<<<1, 32>>>(a, 32);
  halo<<<1, 32>>>(a);
  dynamic<<<1, 32, 32>>>();
  wide<<<1, 32>>>(a + 1);
  wideAligned<<<1, 32>>>(a + 4);
  gather<<<1, 32>>>(a, (int *)elsewhere());
  onData<<<1, 32>>>(a, elsewhere());
  open<<<1, 32>>>(a, getchar());
  foreign<<<1, 32>>>(elsewhere());
}
