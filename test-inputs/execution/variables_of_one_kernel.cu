// A kernel that is not analyzed may have written any variable that is not constant. With a budget,
// --kernel would analyze the writer too.
// options: --checks=-* --kernel reader --execution-budget=0
__device__ int stride = 1;
__device__ int reset = 1;
__device__ const int fixed[2] = {0, 64};

__global__ void writer() { stride = reset = 4; }
__global__ void reader(float *first, float *second, float *third) {
  first[stride * threadIdx.x] = 0; //! store basis=estimated
  second[reset * threadIdx.x] = 0; //! store sectors=8 basis=exact
  third[fixed[threadIdx.x % 2]] = 0; //! store sectors=2 basis=exact
}

int main() {
  float *first, *second, *third;
  cudaMalloc(&first, 4096), cudaMalloc(&second, 4096), cudaMalloc(&third, 4096);
  writer<<<1, 1>>>();
  const int two = 2;
  cudaMemcpyToSymbol(reset, &two, sizeof two);
  reader<<<1, 32>>>(first, second, third);
}
