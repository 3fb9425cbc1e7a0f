// Where a kernel needs them, the host's longer loops are followed for what they leave in arrays.
// options: --checks=-*
#include <algorithm>
#include <numeric>
#include <vector>

constexpr int N = 2048;
struct Edge { double weight, cost; int to; };

// Row r has r % 4 entries, so each warp loops three times.
__global__ void rows(const int *starts, float *values) {
  const int row = blockIdx.x * 256 + threadIdx.x;
#pragma unroll 1
  for (int at = starts[row]; at < starts[row + 1]; ++at)
    values[at] = 0; //! store requests=192 basis=exact
}
__global__ void sorted(const int *index, float *out) {
  out[index[blockIdx.x * 256 + threadIdx.x]] = 0; //! store transactions_per_request=4 basis=exact
}
__global__ void derived(const int *index, float *out) {
  out[index[blockIdx.x * 256 + threadIdx.x]] = 0; //! store transactions_per_request=8 basis=exact
}
__global__ void fields(const Edge *edges, float *out) {
  out[edges[blockIdx.x * 256 + threadIdx.x].to] = 0; //! store transactions_per_request=8 basis=exact
}

template <class T> T *upload(const std::vector<T> &host) {
  T *device;
  cudaMalloc(&device, host.size() * sizeof(T));
  cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

int main() {
  float *out;
  cudaMalloc(&out, 1 << 20);
  std::vector<int> starts(N + 1), index(N), doubled(N);
  std::vector<Edge> edges(N);
  for (int row = 0; row < N; ++row) starts[row + 1] = starts[row] + row % 4;
  rows<<<N / 256, 256>>>(upload(starts), out);
  for (int i = 0; i < N; ++i) index[i] = i * 37 % N;
  std::sort(index.begin(), index.end());
  sorted<<<N / 256, 256>>>(upload(index), out);
  for (int i = 0; i < N; ++i) doubled[i] = 2 * index[i];
  derived<<<N / 256, 256>>>(upload(doubled), out);
  for (int i = 0; i < N; ++i) edges[i].to = doubled[i];
  fields<<<N / 256, 256>>>(upload(edges), out);
}
