// Tables whose values are in the source. A warp reads 32 floats: 4 sectors in order, 32 at a stride.
__constant__ int turn[4] = {1, 2, 3, 0};
__constant__ int stride;
__constant__ int replaced[2] = {1, 1};
__device__ int spread[2] = {0, 1024};
__device__ int changed[2] = {0, 1024};

__global__ void turned(const float *in, float *out) {
  int i = blockIdx.x * 256 + threadIdx.x;
  float value = in[(i & ~3) + turn[i & 3]];
  //! load space=constant
  //! load space=global transactions_per_request=4 basis=exact
  out[i] = value;
}

__global__ void fromHost(const float *in, float *out) {
  int step = stride + replaced[1];
  out[threadIdx.x] = in[threadIdx.x * step]; //! load transactions_per_request=8 basis=exact
}

// Even and odd lanes read 16 floats each, in two places.
__global__ void fromDevice(const float *in, float *out) {
  int start = spread[threadIdx.x & 1];
  out[threadIdx.x] = in[start + threadIdx.x / 2]; //! load transactions_per_request=4 basis=exact
}

__global__ void change() { changed[1] = 7; }

// Elements 0 and 7 share a sector.
__global__ void afterChange(const float *in, float *out) {
  int start = changed[threadIdx.x & 1];
  out[threadIdx.x] = in[start]; //! load sectors=1 basis=exact
}

__global__ void fromList(const int *index, const float *in, float *out) {
  int place = index[threadIdx.x % 4];
  out[threadIdx.x] = in[place]; //! load transactions_per_request=3 basis=exact
}

int main() {
  float *in, *out;
  int *index;
  cudaMalloc(&in, 4 << 20);
  cudaMalloc(&out, 4 << 20);
  cudaMalloc(&index, 16);
  turned<<<4096, 256>>>(in, out);
  int two = 2, zero = 0;
  cudaMemcpyToSymbol(stride, &two, sizeof(two));
  cudaMemcpyToSymbol(replaced, &zero, sizeof(zero), sizeof(int));
  fromHost<<<1, 32>>>(in, out);
  fromDevice<<<1, 32>>>(in, out);
  change<<<1, 1>>>();
  afterChange<<<1, 32>>>(in, out);
  const int places[] = {0, 7, 8, 100};
  cudaMemcpy(index, places, sizeof(places), cudaMemcpyHostToDevice);
  fromList<<<1, 32>>>(index, in, out);
}
