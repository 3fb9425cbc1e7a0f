// What never ends keeps the closed form's estimate, and says why.
// options: --checks=-* --execution-budget=1
__global__ void endless(const int *next, int *out) {
  int node = 0;
  while (node >= 0)
    node = next[node]; //! load basis=assumed reason~"did not end within 1,000,000 operations"
  *out = node;
}

// The lane that has the lock waits behind the loop for the others.
__global__ void locked(int *lock, int *sum) {
  while (atomicCAS(lock, 0, 1) != 0) {} //! atomic basis=assumed reason~"did not end"
  *sum += 1;
  atomicExch(lock, 0);
}

__global__ void neverMeets(const int *zeros, int *out) {
  __shared__ int index[64];
  index[threadIdx.x] = zeros[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32) asm volatile("bar.sync 1;"); else asm volatile("bar.sync 2;");
  out[index[63 - threadIdx.x]] = 0; //! store reason~"never got to a barrier"
}

// One warp waits for another's flag, which comes.
__global__ void handsOver(int *out) {
  __shared__ volatile int flag;
  flag = 0;
  __syncthreads();
  if (threadIdx.x == 32) flag = 8;
  if (threadIdx.x < 32) {
    while (flag == 0) {}
    out[threadIdx.x * flag] = 0; //! store transactions_per_request=32
  }
}

// Eight warps outlast the budget and one does not. Each makes 20,000 requests.
__global__ void longWarps(volatile int *out) {
  for (int step = 0; step < 20000; step += __popc(__ballot_sync(~0U, threadIdx.x % 32 == step * step % 32)))
    out[threadIdx.x] = step; //! store requests=160000 basis=estimated reason~"its first warp stands for the others"
}

int main() {
  int *zeros, *lock, *out;
  cudaMalloc(&zeros, 256), cudaMalloc(&lock, 4), cudaMalloc(&out, 4096);
  cudaMemset(zeros, 0, 256), cudaMemset(lock, 0, 4);
  endless<<<1, 32>>>(zeros, out);
  locked<<<1, 32>>>(lock, out);
  neverMeets<<<1, 64>>>(zeros, out);
  handsOver<<<1, 64>>>(out);
  longWarps<<<1, 256>>>(out);
}
