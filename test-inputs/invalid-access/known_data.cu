#include <cstdlib>

// Running a kernel on known data shows who first leaves an array.
__global__ void scatter(const int *index, float *out) {
  __shared__ int staged[64];
  staged[threadIdx.x] = index[blockIdx.x * 64 + threadIdx.x];
  __syncthreads();
  // Entry 100 leads outside, and thread 27 of block 1 has it.
  out[staged[63 - threadIdx.x] == 100 ? 1000 : 0] = 0; //! warning rule=invalid-access message~"thread (27,0,0) of block (1,0,0)"
}

// A draw is only one of the arrays that the program may have.
__global__ void drawn(const int *index, float *out) {
  __shared__ int staged[64];
  staged[threadIdx.x] = index[threadIdx.x];
  __syncthreads();
  out[staged[63 - threadIdx.x] % 2000] = 0;
}

int main() {
  int *index, *random;
  float *out;
  cudaMallocManaged(&index, 512), cudaMallocManaged(&random, 4 << 20), cudaMalloc(&out, 4000);
  for (int i = 0; i < 128; ++i) index[i] = i;
  for (int i = 0; i < 1 << 20; ++i) random[i] = drand48() * 1e6;
  scatter<<<2, 64>>>(index, out);
  drawn<<<1, 64>>>(random, out);
}
