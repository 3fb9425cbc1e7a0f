// Lanes whose angles lie in one quadrant read one polynomial, whatever way the angle has come.
// options: --checks=-* --grid 1 --block 32
__global__ void throughShared(double *out) {
  __shared__ double angles[32];
  angles[threadIdx.x] = threadIdx.x / 64.0;
  __syncthreads();
  const double angle = angles[31 - threadIdx.x];
  out[threadIdx.x] = sin(angle); //! load requests=3 sectors=3
}
