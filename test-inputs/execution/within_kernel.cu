// Data is followed through shared memory, votes, atomics and carried values.
__global__ void throughShared(const int *order, const float *in, float *out) {
  __shared__ int index[64];
  index[threadIdx.x] = order[threadIdx.x];
  __syncthreads();
  const int place = index[63 - threadIdx.x];
  // order[i] = 8i, so each lane has a sector of its own.
  out[threadIdx.x] = in[place]; //! load requests=4 transactions_per_request=32 basis=exact reason~"all 2 blocks"
}

__global__ void byVote(const int *order, float *out) {
  // Only the second warp has an entry past 300.
  if (__any_sync(~0U, order[threadIdx.x] > 300))
    out[threadIdx.x] = 1; //! store requests=1 basis=exact
}

__global__ void lastToArrive(unsigned *tickets, float *out) {
  __shared__ bool isLast;
  if (threadIdx.x == 0) isLast = atomicAdd(tickets, 1) == gridDim.x - 1;
  __syncthreads();
  if (isLast)
    out[threadIdx.x] = 0; //! store requests=2 basis=estimated reason~"another order"
}

// The blocks that a sample leaves out have drawn their tickets too.
__global__ void lastOfMany(unsigned *tickets, float *out) {
  __shared__ bool isLast;
  if (threadIdx.x == 0) isLast = atomicInc(tickets, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (isLast)
    out[threadIdx.x] = 0; //! store requests=2 basis=estimated reason~"of its blocks"
}

// The list runs 0, 1, ... 9, so lane l takes 9 - l steps, and the warp those of its first lane.
__global__ void walk(const int *next, int *out) {
  int node = threadIdx.x;
  while (node < 9)
    node = next[node]; //! load requests=9
  out[threadIdx.x] = node;
}

// A sample stands for a grid that is too large to run.
__global__ void sampled(const int *order, float *out) {
  __shared__ int step;
  if (threadIdx.x == 5) step = order[1];
  __syncthreads();
  out[(blockIdx.x % 64 * 64 + threadIdx.x) * step] = 0; //! store requests=2000000 transactions_per_request=32 basis=estimated reason~"of its blocks"
}

// What is unknown stays so, and takes nothing from what is known beside it.
__global__ void partlyKnown(const int *order, const int *unknown, float *out) {
  __shared__ int index[32];
  index[threadIdx.x] = order[threadIdx.x];
  __syncthreads();
  if (unknown[threadIdx.x] > 0)
    out[threadIdx.x] = 0;                      //! store basis=assumed reason~"condition on data"
  out[1024 + index[31 - threadIdx.x] / 8] = 0; //! store transactions_per_request=4 basis=exact
}

// A branch that was skipped may have changed what it stores to.
__global__ void perhapsChanged(const int *order, const int *unknown, float *out) {
  __shared__ int index[32];
  index[threadIdx.x] = order[threadIdx.x];
  if (unknown[threadIdx.x] > 0) index[threadIdx.x] = 0;
  __syncthreads();
  out[index[31 - threadIdx.x]] = 0; //! store reason~"random indices"
}

int main() {
  int *order, *next, *unknown;
  unsigned *tickets;
  float *in, *out;
  cudaMallocManaged(&order, 256), cudaMallocManaged(&next, 256), cudaMalloc(&unknown, 256), cudaMalloc(&tickets, 4);
  cudaMalloc(&in, 1 << 20), cudaMalloc(&out, 1 << 20), cudaMemset(tickets, 0, 4);
  for (int i = 0; i < 64; ++i) order[i] = 8 * i, next[i] = i + 1;
  throughShared<<<2, 64>>>(order, in, out);
  byVote<<<1, 64>>>(order, out);
  lastToArrive<<<100, 64>>>(tickets, out);
  cudaMemset(tickets, 0, 4);
  lastOfMany<<<2000000, 64>>>(tickets, out);
  walk<<<1, 32>>>(next, (int *)out);
  sampled<<<1000000, 64>>>(order, out);
  partlyKnown<<<1, 32>>>(order, unknown, out);
  perhapsChanged<<<1, 32>>>(order, unknown, out);
}
// options: --checks=-*
