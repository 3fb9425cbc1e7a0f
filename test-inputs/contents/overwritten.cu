// Contents last until something may have written them.
#include <cstdio>
#include <cstdlib>

#define GATHER(name) __global__ void name(const int *index, const float *in, float *out)
#define INDEX int place = index[blockIdx.x * 256 + threadIdx.x]

GATHER(first) {
  INDEX;
  out[threadIdx.x] = in[place]; //! load transactions_per_request=1 basis=exact
}
GATHER(afterReader) {
  INDEX;
  out[threadIdx.x] = in[place]; //! load transactions_per_request=1 basis=exact
}
GATHER(afterWriter) {
  INDEX;
  // What `write` has left: 32 sectors for each of 8 warps, and one for each of the other 24.
  out[threadIdx.x] = in[place]; //! load transactions_per_request=8.75 basis=exact
}
GATHER(afterIndirectWriter) {
  INDEX;
  out[threadIdx.x] = in[place]; //! load basis=estimated needs_contents~index
}
GATHER(afterUnseenCall) {
  INDEX;
  out[threadIdx.x] = in[place]; //! load basis=estimated needs_contents~index
}
GATHER(afterFile) {
  INDEX;
  out[threadIdx.x] = in[place]; //! load basis=estimated needs_contents~index
}
GATHER(inRounds) {
  INDEX;
  out[threadIdx.x] = in[place]; //! load basis=estimated reason~"changes from launch to launch"
}
__global__ void write(int *index) { index[threadIdx.x] = 64 * threadIdx.x; }
__global__ void writeThrough(int **table) { table[0][threadIdx.x] = 64 * threadIdx.x; }
void elsewhere(int *onDevice);

int main() {
  int *index, **table;
  float *in, *out;
  cudaMalloc(&index, 4096);
  cudaMalloc(&table, 8);
  cudaMalloc(&in, 1 << 20);
  cudaMalloc(&out, 4096);
  cudaMemset(index, 0, 4096);
  first<<<4, 256>>>(index, in, out);
  afterReader<<<4, 256>>>(index, in, out);
  write<<<1, 256>>>(index);
  afterWriter<<<4, 256>>>(index, in, out);

  cudaMemset(index, 0, 4096);
  cudaMemcpy(table, &index, 8, cudaMemcpyHostToDevice);
  writeThrough<<<1, 256>>>(table);
  afterIndirectWriter<<<4, 256>>>(index, in, out);

  cudaMemset(index, 0, 4096);
  elsewhere(index);
  afterUnseenCall<<<4, 256>>>(index, in, out);

  int *host = (int *)calloc(1024, sizeof(int));
  fread(host, sizeof(int), 1024, stdin);
  cudaMemcpy(index, host, 4096, cudaMemcpyHostToDevice);
  afterFile<<<4, 256>>>(index, in, out);

  cudaMemset(index, 0, 4096);
  for (int round = 0; round < 1000; ++round) {
    inRounds<<<4, 256>>>(index, in, out);
    write<<<1, 256>>>(index);
  }
}
