// Where nvcc puts things, as its PTX and ptxas -v show. One warp runs each kernel.
// options: --checks=-* --grid 1 --block 32
__constant__ int asked[32] = {1, 2};
static const __device__ int plain[32] = {1, 2};
static __device__ int counts[32];
__global__ void tables() {
  const int first = asked[threadIdx.x]; //! load space=constant
  const int second = plain[threadIdx.x]; //! load space=global object=plain sectors=4
  counts[threadIdx.x] = first + second; //! store object=counts
}

struct Weights { float values[32]; };
__device__ __noinline__ float byAddress(const Weights &weights, int i) { return weights.values[i]; } //! load space=local
__global__ void copied(Weights weights, float *out) { out[0] = byAddress(weights, threadIdx.x); }

__device__ __noinline__ float inPlace(const Weights &weights, int i) { return weights.values[i]; } //! load space=constant
__global__ void fixed(const __grid_constant__ Weights weights, float *out) { out[0] = inPlace(weights, threadIdx.x); }

__device__ float byValue(Weights weights, int i) { return weights.values[i]; } //! load space=local
__global__ void passedOn(Weights weights, float *out) { out[0] = byValue(weights, threadIdx.x); }

struct Cell { Cell() {} float value; };
__global__ void constructed(float *out) {
  __shared__ Cell cells[32][32];
  out[0] = cells[threadIdx.x][0].value; //! load space=shared wavefronts=32
}

__global__ void buffers(float *out, int turn) {
  __shared__ float front[32], back[32];
  float *both[2] = {front, back};
  both[turn & 1][threadIdx.x] = 1; //! unknown reason~"pointers to shared"
  __syncthreads();
  out[0] = front[0] + back[0];
}

// ptxas keeps to 65,536 / (8 * 256) registers.
__global__ void __launch_bounds__(256, 8) bounded(float *a) { //! launch launch__registers_per_thread=32
  float held[48];
#pragma unroll
  for (int k = 0; k < 48; ++k) held[k] = a[k];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < 48; ++k) a[64 + k] = held[k];
}

// Stores to two arrays stay apart.
__global__ void twoArms(float *even, float *odd) {
  if (threadIdx.x % 2 == 0)
    even[threadIdx.x] = 1; //! store object=even requests=1 sectors=4
  else
    odd[threadIdx.x] = 2; //! store object=odd requests=1 sectors=4
}

// Within the outer loop the inner one surely runs, so its load leaves both.
__global__ void nested(const float *scale, float *out, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      sum += sqrtf(*scale * (i + j)); //! load requests=1
  out[threadIdx.x] = sum;
}
