// Variables that a later round of a loop finds changed, or whose writer may run at any time.
// options: --checks=-*
__device__ int doubled = 1;
__device__ int uploaded = 1;
__device__ int anyTime = 1;

__global__ void doubles() { doubled *= 2; }
__global__ void beforeKernel(float *out) {
  out[doubled * threadIdx.x] = 0; //! store basis=estimated
}
__global__ void beforeCopy(float *out) {
  out[uploaded * threadIdx.x] = 0; //! store basis=estimated
}
__global__ void sets() { anyTime = 8; }
__global__ void afterMaybe(float *out) {
  out[anyTime * threadIdx.x] = 0; //! store basis=estimated
}

bool isWanted();

int main() {
  float *out;
  cudaMalloc(&out, 1 << 16);
  for (int round = 2; round < 6; ++round) {
    beforeKernel<<<1, 32>>>(out);
    doubles<<<1, 1>>>();
    beforeCopy<<<1, 32>>>(out);
    cudaMemcpyToSymbol(uploaded, &round, sizeof round);
  }
  if (isWanted()) sets<<<1, 1>>>();
  afterMaybe<<<1, 32>>>(out);
}
