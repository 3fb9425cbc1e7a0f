// What an earlier kernel has written is found by running it, or the blocks of it that are needed.
// options: --checks=-*
__global__ void number(int *index, int step) { index[blockIdx.x * 256 + threadIdx.x] = threadIdx.x * step; }
__global__ void twice(int *index) { index[blockIdx.x * 256 + threadIdx.x] *= 2; }
__global__ void count(int *total) { atomicAdd(total, 1); }
__global__ void numberTiles(int *index, int width) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  index[y * width + x] = x % 32 * 2;
}

__global__ void afterOne(const int *index, float *out) {
  out[index[blockIdx.x * 256 + threadIdx.x]] = 0; //! store transactions_per_request=8 basis=exact
}
__global__ void afterTwo(const int *index, float *out) {
  out[index[blockIdx.x * 256 + threadIdx.x]] = 0; //! store transactions_per_request=16 basis=exact
}
// The writer ran five times, and each run changed what the next one read.
__global__ void afterRepeats(const int *index, float *out) {
  out[index[threadIdx.x]] = 0; //! store reason~"random indices"
}
__global__ void afterCopy(const int *index, float *out) {
  out[index[threadIdx.x]] = 0; //! store reason~"random indices"
}
__global__ void afterAtomics(const int *total, float *out) {
  for (int i = 0; i < *total; i += 100)
    out[i] = 0; //! store requests=7
}
// Neither grid is run whole.
__global__ void afterTiles(const int *index, float *out) {
  out[index[blockIdx.x * 256 + threadIdx.x]] = 0; //! store transactions_per_request=8 reason~"of its blocks"
}
// The loop's count is open, but each of its iterations runs the writer first.
__global__ void untilDone(const int *index, float *out, int *goesOn) {
  out[index[threadIdx.x]] = 0; //! store transactions_per_request=12
  *goesOn = 0;
}

int main() {
  int *index, *other, *total, *tiles;
  float *out;
  cudaMalloc(&index, 4096), cudaMalloc(&other, 4096), cudaMalloc(&total, 4), cudaMalloc(&tiles, 1 << 28), cudaMalloc(&out, 1 << 20);
  number<<<4, 256>>>(index, 2);
  afterOne<<<4, 256>>>(index, out);
  twice<<<4, 256>>>(index);
  afterTwo<<<4, 256>>>(index, out);
  number<<<4, 256>>>(other, 1);
  for (int round = 0; round < 5; ++round) twice<<<4, 256>>>(index);
  afterRepeats<<<1, 256>>>(index, out);
  cudaMemcpy(other, index, 4096, cudaMemcpyDeviceToDevice);
  afterCopy<<<1, 256>>>(other, out);
  cudaMemset(total, 0, 4);
  count<<<10, 64>>>(total);
  afterAtomics<<<1, 32>>>(total, out);
  numberTiles<<<dim3(256, 1024), dim3(32, 8)>>>(tiles, 8192);
  afterTiles<<<262144, 256>>>(tiles, out);
  int goesOn;
  do {
    number<<<4, 256>>>(other, 3);
    untilDone<<<1, 256>>>(other, out, total);
    cudaMemcpy(&goesOn, total, 4, cudaMemcpyDeviceToHost);
  } while (goesOn);
}
