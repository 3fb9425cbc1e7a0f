// Arrays that a kernel finds through pointers which the host has stored.
// options: --checks=-*
#include <vector>

constexpr int Count = 4096;
struct Graph {
  int *edges;
  float *values;
};
__constant__ Graph fixedGraph;

// Each edge is twice its place, so a warp covers 256 bytes.
__global__ void inStructure(const Graph *graph, float *out) {
  const int edge = graph->edges[threadIdx.x];
  const float *values = graph->values;
  out[threadIdx.x] = values[edge]; //! load sectors=8 basis=exact
}
__global__ void inVariable(float *out) {
  const int edge = fixedGraph.edges[threadIdx.x];
  out[edge] = 0; //! store sectors=8 basis=exact
}
// Row r starts r elements into a sector, so only the first of 8 takes four sectors.
__global__ void inTable(float **rows) {
  rows[blockIdx.x][threadIdx.x] = 0; //! store sectors=39 basis=exact
}
__global__ void inLongTable(float **rows) {
  rows[blockIdx.x * 512][threadIdx.x] = 0; //! store sectors=40 basis=exact
}
// Each row is an allocation of its own, and a lane has one each.
__global__ void inOwnRows(float **rows) {
  rows[threadIdx.x * 100][0] = 0; //! store sectors=32
}
// As a running sum, the edges are 0, 0, 2, 2, 4, 4 and so on.
__global__ void afterSum(const Graph *graph, float *out) {
  out[graph->edges[threadIdx.x]] = 0; //! store sectors=4 basis=exact
}
__global__ void scatter(Graph *graph, const int *unknown) { graph->edges[threadIdx.x] = unknown[threadIdx.x]; }
__global__ void afterStore(const Graph *graph, float *out) {
  out[graph->edges[threadIdx.x]] = 0; //! store reason~"random indices"
}
// The host does not see that the second structure comes to lead to the same edges.
__global__ void copyPointer(const Graph *from, Graph *to) { to->edges = from->edges; }
__global__ void copyBytes(const char *from, char *to) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void afterBytes(const int *edges, float *out) {
  out[edges[threadIdx.x]] = 0; //! store reason~"random indices"
}
__global__ void afterCopy(const int *edges, float *out) {
  out[edges[threadIdx.x]] = 0; //! store reason~"random indices"
}

// A variable is written through a pointer that the host has passed, or that a kernel has taken.
__device__ int passed[2] = {0, 64}, taken[2] = {0, 64};
__global__ void keepPassed(Graph *graph, int *edges) { graph->edges = edges; }
__global__ void keepTaken(Graph *graph) { graph->edges = taken; }
__global__ void afterKeeping(float *out, float *other) {
  out[passed[threadIdx.x % 2]] = 0; //! store reason~"random indices"
  other[taken[threadIdx.x % 2]] = 0; //! store reason~"random indices"
}

template <class T> T *upload(const T *host, size_t count) {
  T *device;
  cudaMalloc(&device, count * sizeof(T));
  cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

int main() {
  std::vector<int> edges(Count);
  for (int i = 0; i < Count; ++i) edges[i] = 2 * i % Count;
  float *out;
  int *unknown;
  Graph graph = {upload(edges.data(), Count)};
  cudaMalloc(&graph.values, 4 * Count), cudaMalloc(&out, 1 << 24), cudaMalloc(&unknown, 128);
  Graph *onDevice = upload(&graph, 1);
  inStructure<<<1, 32>>>(onDevice, out);
  cudaMemcpyToSymbol(fixedGraph, &graph, sizeof graph);
  inVariable<<<1, 32>>>(out);
  scatter<<<1, 32>>>(onDevice, unknown);
  afterStore<<<1, 32>>>(onDevice, out);

  for (int i = 1; i < Count; ++i) edges[i] = edges[i - 1] + (i % 2 == 0 ? 2 : 0);
  graph.edges = upload(edges.data(), Count);
  afterSum<<<1, 32>>>(upload(&graph, 1), out);

  static float *rows[Count];
  for (int row = 0; row < 8; ++row) rows[row] = out + 65 * row;
  inTable<<<8, 32>>>(upload(rows, 8));
  for (int row = 0; row < Count; ++row) rows[row] = out + 64 * row + 1;
  inLongTable<<<8, 32>>>(upload(rows, Count));
  for (int row = 0; row < Count; ++row) cudaMalloc(&rows[row], 256);
  inOwnRows<<<1, 32>>>(upload(rows, Count));

  const int few[32] = {0, 2, 4};
  const Graph own = {upload(few, 32)}, empty = {};
  Graph *second = upload(&empty, 1);
  copyPointer<<<1, 1>>>(upload(&own, 1), second);
  scatter<<<1, 32>>>(second, unknown);
  afterCopy<<<1, 32>>>(own.edges, out);
  const Graph other = {upload(few, 32)};
  Graph *third = upload(&empty, 1);
  copyBytes<<<1, sizeof(Graph)>>>((char *)upload(&other, 1), (char *)third);
  scatter<<<1, 32>>>(third, unknown);
  afterBytes<<<1, 32>>>(other.edges, out);

  int *address;
  cudaGetSymbolAddress((void **)&address, passed);
  keepPassed<<<1, 1>>>(second, address);
  keepTaken<<<1, 1>>>(third);
  cudaMemcpy(address, few, 8, cudaMemcpyHostToDevice);
  scatter<<<1, 2>>>(second, unknown);
  scatter<<<1, 2>>>(third, unknown);
  afterKeeping<<<1, 32>>>(out, graph.values);
}
