// Device variables that kernels write. The counts were measured on an H100.
// options: --checks=-*
__device__ int stride = 1;
__device__ int places[64];
__device__ int taken;
__device__ int counted;
__constant__ int half[32];

__global__ void beforeChange(float *out) {
  out[stride * threadIdx.x] = 0; //! store sectors=4 basis=exact
}
__global__ void change(int to) { stride = to; }
__global__ void afterChange(float *out) {
  out[stride * threadIdx.x] = 0; //! store sectors=16 basis=exact
}
__global__ void afterReset(float *out) {
  out[stride * threadIdx.x] = 0; //! store sectors=8 basis=exact
}

__global__ void fill() { places[32 * blockIdx.x + threadIdx.x] = (blockIdx.x + 2) * threadIdx.x; }
// The first block has a stride of 2, and the second of 3.
__global__ void afterFill(float *out) {
  out[places[32 * blockIdx.x + threadIdx.x]] = 0; //! store sectors=20 basis=exact
}

__global__ void take() {
  if (threadIdx.x % 8 == 0) atomicAdd(&taken, 1);
}
// Three blocks have taken four each, after the host's five.
__global__ void afterTaking(float *out) {
  if (threadIdx.x < taken) out[8 * threadIdx.x] = 0; //! store sectors=17 basis=exact
}

__global__ void count() { atomicAdd(&counted, 1); }
// It starts at zero, and six threads have counted.
__global__ void afterCounting(float *out) {
  if (threadIdx.x < counted) out[8 * threadIdx.x] = 0; //! store sectors=6 basis=exact
}
// The host sets the first 16 to 8, 16, ... 128, and the others stay zero.
__global__ void partlySet(float *out) {
  out[half[threadIdx.x]] = 0; //! store sectors=17 basis=exact
}

__global__ void load(const int *unknown) { stride = *unknown; }
__global__ void afterLoad(float *out) {
  out[stride * threadIdx.x] = 0; //! store basis=estimated
}

int main() {
  float *out;
  int *unknown;
  cudaMalloc(&out, 1 << 16), cudaMallocManaged(&unknown, 4);
  beforeChange<<<1, 32>>>(out);
  change<<<1, 1>>>(4);
  afterChange<<<1, 32>>>(out);
  const int two = 2, five = 5;
  cudaMemcpyToSymbol(stride, &two, sizeof two);
  afterReset<<<1, 32>>>(out);
  fill<<<2, 32>>>();
  afterFill<<<2, 32>>>(out);
  cudaMemcpyToSymbol(taken, &five, sizeof five);
  take<<<3, 32>>>();
  afterTaking<<<1, 32>>>(out);
  count<<<2, 3>>>();
  afterCounting<<<1, 32>>>(out);
  int multiples[16];
  for (int i = 0; i < 16; ++i) multiples[i] = 8 * i + 8;
  cudaMemcpyToSymbol(half, multiples, sizeof multiples);
  partlySet<<<1, 32>>>(out);
  load<<<1, 1>>>(unknown);
  afterLoad<<<1, 32>>>(out);
  cudaDeviceSynchronize();
}
