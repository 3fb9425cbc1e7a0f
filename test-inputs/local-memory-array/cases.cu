// options: --grid 8192 --block 128 --assume n=100
#define I (blockIdx.x * blockDim.x + threadIdx.x)

template <int Size> __global__ void window(float *out, int n) {
  float values[Size];
  for (int k = 0; k < Size; ++k) values[k] = k * out[0];
  for (int k = 0; k < n; ++k) values[k % Size] += 1; //! warning rule=local-memory-array kernel=window<64> message~"256 bytes a thread"
  out[I] = values[n % Size];
}
template __global__ void window<64>(float *, int);
template __global__ void window<2>(float *, int);

__global__ void constantIndices(float *out) {
  float values[16];
  for (int k = 0; k < 16; ++k) values[k] = out[k];
  out[I] = values[3] * values[12]; //! remark none
}

// A loop that may also end early is unrolled all the same, as in PyTorch's elementwise kernels.
__device__ void loadSome(const float *in, float *values, int remaining) {
  for (int k = 0, index = threadIdx.x; k < 4; ++k, index += 128) {
    if (index >= remaining) return;
    values[k] = in[index]; //! store none
  }
}
__global__ void endsEarly(const float *in, float *out, int n) {
  float values[4] = {};
  loadSome(in, values, n);
  out[I] = values[0] * values[1] + values[2] * values[3]; //! load none
}
