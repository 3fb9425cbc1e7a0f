// options: --grid=1 --block=32 --assume=n=64
// nvcc 13.0 unrolls the loop by four, and loads only in the first of each four iterations.
__global__ void sweeps(float *w, int n) {
  for (int k = 1; k < n; ++k)
    w[threadIdx.x + n * (k + 1)] = 1 / w[threadIdx.x + n * k]; //! load basis=estimated
}
