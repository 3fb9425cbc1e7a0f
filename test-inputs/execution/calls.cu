// Recursion, function pointers and virtual functions. The counts were measured on an H100.
// Where a call stays a call, lanes may not rejoin as we take them to, so no count is exact.
// options: --checks=-*
#include <vector>

constexpr int Count = 1024;

// nvcc turns a call at the very end into a loop.
__device__ int rootOf(const int *parent, int node) {
  const int next = parent[node]; //! load requests=8 sectors=32 basis=exact
  return next == node ? node : rootOf(parent, next);
}
__global__ void tailCall(const int *parent, int *out) {
  out[rootOf(parent, threadIdx.x) + threadIdx.x] = 0; //! store sectors=4 basis=exact
}

__device__ int search(const int *sorted, int low, int high, int key) {
  if (high - low <= 1) return low;
  const int middle = (low + high) / 2;
  if (sorted[middle] <= key) return search(sorted, middle, high, key); //! load requests=10 sectors=129 basis=exact
  return search(sorted, low, middle, key);
}
__global__ void twoTailCalls(const int *sorted, int *out) {
  out[search(sorted, 0, Count, 8 * threadIdx.x)] = 0; //! store sectors=32 basis=exact
}

__device__ int rootNoting(const int *parent, int *roots, int node) {
  const int next = parent[node]; //! load requests=8 sectors=144 basis=estimated
  if (next == node) return node;
  const int root = rootNoting(parent, roots, next); //! store space=local basis=unknown
  //! load space=local basis=unknown
  roots[node] = root; //! store requests=7 sectors=112 basis=estimated
  return root + 1;
}
__global__ void deepCall(const int *parent, int *roots, int *out) {
  out[8 * rootNoting(parent, roots, 8 * threadIdx.x + threadIdx.x % 8)] = 0; //! store sectors=32 basis=estimated
}

__device__ float pairwiseSum(const float *values, int count) {
  if (count == 1) return values[threadIdx.x]; //! load requests=12 sectors=48 basis=estimated
  const float first = pairwiseSum(values, count / 2); //! store space=local basis=unknown
  //! load space=local basis=unknown
  return first + pairwiseSum(values + 32 * (count / 2), count - count / 2); //! store space=local basis=unknown
  //! load space=local basis=unknown
}
__global__ void twoCalls(const float *values, int count, float *out) {
  out[threadIdx.x] = pairwiseSum(values, count);
}

// Lane t sums the subtree of node t, in a heap of 63 nodes. On the GPU the loads took 170 sectors,
// and the store ran four times.
__device__ int sumBelow(const int *values, int node) {
  if (node >= 63) return 0;
  const int own = values[node]; //! load requests=63 sectors=170+-15% basis=estimated
  return own + sumBelow(values, 2 * node + 1) + sumBelow(values, 2 * node + 2);
}
__global__ void tree(const int *values, int *out) {
  out[threadIdx.x] = sumBelow(values, threadIdx.x); //! store basis=estimated reason~rejoin
}

using Reader = float (*)(const float *);
__device__ float readRow(const float *values) { return values[threadIdx.x]; } //! load sectors=4 basis=estimated
__device__ float readColumn(const float *values) { return values[32 * threadIdx.x]; } //! load sectors=8 basis=estimated
__device__ Reader readers[] = {readRow, readColumn};
__global__ void fromTable(const int *kinds, const float *values, float *out) {
  const Reader reader = readers[kinds[threadIdx.x] % 4 == 0];
  const float value = reader(values); //! store space=local basis=unknown
  //! load space=local basis=unknown
  // The GPU ran this store twice.
  out[threadIdx.x] = value; //! store basis=estimated reason~rejoin
}

struct Layout {
  __device__ virtual int place(const int *starts) const = 0;
  __device__ virtual int other(const int *starts) const { return starts[64 * threadIdx.x]; } //! load none
};
struct Dense : Layout {
  __device__ int place(const int *starts) const override { return starts[threadIdx.x]; } //! load requests=6 sectors=24 basis=estimated
};
struct Sparse : Layout {
  __device__ int place(const int *starts) const override { return starts[16 * threadIdx.x]; } //! load requests=2 sectors=64 basis=estimated
};
__global__ void virtualCall(const int *sorted, int *out) {
  const Dense dense;
  const Sparse sparse;
  const Layout *layout = sorted[blockIdx.x] % 4 == 0 ? (const Layout *)&sparse : &dense;
  const int place = layout->place(sorted); //! load space=global sectors=8
  //! store space=local basis=unknown
  //! load space=local basis=unknown
  out[place] = 0; //! store requests=8 sectors=88
}

// Nothing here says what the pointer may lead to.
__global__ void fromCaller(Reader reader, const float *values, float *out) {
  out[threadIdx.x] = reader(values); //! unknown reason~"target is not known"
}

// Nor how deep this goes, so it counts one level.
__device__ int compress(int *parent, int node) {
  const int next = parent[node]; //! load transactions_per_request=4 reason~"not made"
  if (next == node) return node;
  const int root = compress(parent, next); //! unknown reason~"may go deeper"
  return parent[node] = root;
}
__global__ void onUnknownData(int *parent) { compress(parent, threadIdx.x); }

template <class T> T *upload(const std::vector<T> &host) {
  T *device;
  cudaMalloc(&device, host.size() * sizeof(T));
  cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

int main() {
  // Chains of eight nodes, whose first is the root.
  std::vector<int> chains(Count), numbers(Count);
  for (int i = 0; i < Count; ++i) chains[i] = i % 8 == 0 ? i : i - 1, numbers[i] = i;
  int *parent = upload(chains), *sorted = upload(numbers), *out, *roots;
  float *values, *sums;
  cudaMalloc(&out, 1 << 16), cudaMalloc(&roots, 4 * Count);
  cudaMalloc(&values, 4 * Count), cudaMalloc(&sums, 128);
  tailCall<<<1, 32>>>(parent, out);
  twoTailCalls<<<1, 32>>>(sorted, out);
  deepCall<<<1, 32>>>(parent, roots, out);
  twoCalls<<<1, 32>>>(values, 12, sums);
  tree<<<1, 32>>>(out + 64, out);
  fromTable<<<1, 32>>>(sorted, values, sums);
  virtualCall<<<8, 32>>>(upload(numbers), out);
  cudaDeviceSynchronize();
}
