// Each array first holds neighbouring indices, of 4 sectors, and is then changed by another way.
// options: --checks=-*
template <int Turn> __global__ void probe(const int *index, int *out) {
  if (Turn == 1) out[index[threadIdx.x]] = 1; //! store transactions=32 basis=exact
  if (Turn == 2) out[index[threadIdx.x]] = 2; //! store basis=estimated
}

__device__ int table[32];
__global__ void probeTable(int *out) { out[table[threadIdx.x]] = 0; } //! store transactions=32 basis=exact

__device__ int refilled[32];
__global__ void refill() { refilled[threadIdx.x] = 32 * threadIdx.x; }

namespace north { __constant__ int steps[32]; }
namespace south { __constant__ int steps[32] = {0}; }
__global__ void probeSouth(int *out) { out[south::steps[threadIdx.x]] = 0; } //! store transactions=1 basis=exact

__global__ void fillInTurn(int *one, int *other, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    one[threadIdx.x] = threadIdx.x * 32;
    int *next = other;
    other = one;
    one = next;
  }
}

int main() {
  int near[32], far[32], *copied, *swapped, *spare, *out, *alias;
  for (int i = 0; i < 32; ++i) near[i] = i, far[i] = 32 * i;
  cudaMalloc(&copied, 128), cudaMalloc(&swapped, 128), cudaMalloc(&spare, 128), cudaMalloc(&out, 4096);

  cudaMemcpy(copied, near, 128, cudaMemcpyHostToDevice);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(far, 128, 32, 1);
  copy.dstPtr = make_cudaPitchedPtr(copied, 128, 32, 1);
  copy.extent = make_cudaExtent(128, 1, 1);
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  probe<1><<<1, 32>>>(copied, out);

  cudaMemcpy(swapped, near, 128, cudaMemcpyHostToDevice);
  fillInTurn<<<1, 32>>>(spare, swapped, 2);
  probe<1><<<1, 32>>>(swapped, out);

  cudaGetSymbolAddress((void **)&alias, table);
  cudaMemcpyToSymbol(table, near, 128);
  cudaMemcpy(alias, far, 128, cudaMemcpyHostToDevice);
  probeTable<<<1, 32>>>(out);

  int *later;
  cudaGetSymbolAddress((void **)&later, refilled);
  cudaMemcpyToSymbol(refilled, near, 128);
  refill<<<1, 32>>>();
  cudaMemcpy(copied, later, 128, cudaMemcpyDeviceToDevice);
  probe<2><<<1, 32>>>(copied, out);

  cudaMemcpyToSymbol(north::steps, far, 128);
  probeSouth<<<1, 32>>>(out);
}
