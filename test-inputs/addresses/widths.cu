// Widths and redundant accesses. The expectations are read off the SASS of nvcc 13.0 -O3 for sm_90.
// options: --grid 1 --block 32 --assume n=10 --checks=-*
#include <cuda_fp16.h>
#define T threadIdx.x

__global__ void threeOfFour(float4 *a, float *out) {
  out[T] = a[T].x + a[T].y + a[T].z; //! load bytes=16 requests=1
}

__global__ void twoApart(float4 *a, float *out) {
  float4 v = a[T]; //! load bytes=4 requests=2
  out[T] = v.x + v.z;
}

__global__ void lastThreeOfACopy(float4 *a, float *out) {
  float4 v = a[T]; //! load bytes=16 requests=1
  out[T] = v.y + v.z + v.w;
}

__global__ void storesAllOfACopy(float4 *a) {
  float4 v = a[T]; //! load bytes=16 requests=1
  v.x += 1;
  a[T] = v; //! store bytes=16 requests=1
}

__global__ void storesThreeFields(float4 *a) {
  a[T].x = 1, a[T].y = 2, a[T].z = 3; //! store bytes=8
  //! store bytes=4
}

struct Mixed { double a; int b, c; };

__global__ void copiesByAlignment(Mixed *a, Mixed *out, float3 *b) {
  out[T] = a[T]; //! load bytes=8 requests=2
  b[T] = b[T + 32]; //! store bytes=4 requests=3
}

__global__ void plainPointersDoNotFuse(float *a, float *out) {
  out[T] = a[2 * T] + a[2 * T + 1]; //! load bytes=4 requests=1
}

__global__ void typesDoNotTellPointersApart(int *a, float *out) {
  for (int k = 0; k < 2; ++k) out[T + 32 * k] = a[T]; //! load requests=2
}

__global__ void restrictKeepsASumInARegister(const float *__restrict__ a, float *__restrict__ out, int n) {
  for (int k = 0; k < n; ++k)
    out[T] += a[k]; //! store requests=1
}

__global__ void unrollingSharesLoads(float *a, float *out) {
  float sum = 0;
  for (int j = 0; j < 7; ++j)
    for (int k = 0; k < 7; ++k) sum += a[int(T) + j + k]; //! load requests=13
  out[T] = sum;
}

__global__ void sharedRowsFuse(float *out) {
  __shared__ float row[128];
  __shared__ short narrow[128];
  __shared__ float odd[33], behindOdd[128];
  row[T] = narrow[T] = odd[T] = behindOdd[T] = out[T];
  __syncthreads();
  out[T] = row[4 * T] + row[4 * T + 1] + row[4 * T + 2] + row[4 * T + 3] + //! load bytes=16 requests=1
           narrow[2 * T] + narrow[2 * T + 1] + //! load bytes=2
           odd[T] + behindOdd[2 * T] + behindOdd[2 * T + 1]; //! load bytes=4
}

__global__ void sharedLoopsFuseByFour(float *out, int n) {
  extern __shared__ float values[];
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += values[k]; //! load bytes=16 requests=2
  //! load bytes=4 requests=2
#pragma unroll 1
  for (int k = 0; k < n; ++k) sum *= values[k]; //! load bytes=4 requests=10
  out[T] = sum;
}

__global__ void smallArraysStayInRegisters(float *a, float *out) {
  float few[8], many[64];
  for (int k = 0; k < 8; ++k) few[k] = a[32 * k + T]; //! store none
  for (int k = 0; k < 64; ++k) many[k] = a[32 * k + T + 1]; //! store none
  __syncthreads();
  for (int k = 0; k < 64; ++k) out[32 * k + T] = many[63 - k] + few[T % 8]; //! load none
}

__global__ void wrappingAtomics(unsigned *a) {
  atomicInc(a, 17); //! atomic sectors=32
  atomicMax(a + 8, T); //! atomic sectors=1
}

__global__ void scopedAtomics(int *a) {
  atomicAdd_system(a, T); //! atomic operation=atomic sectors=1
}

__global__ void diagonal(int *a) {
  __shared__ int tile[40][17];
  tile[0][T] = a[T];
  __syncthreads();
  a[T] = tile[32 - T][T] * tile[32 - T][T + 1]; //! load object=tile bytes=4
}

__global__ void acrossAsm(float2 *a, float x) {
  a[T].x = x; //! store bytes=4
  asm("ex2.approx.f32 %0, %0;" : "+f"(x));
  a[T].y = x; //! store bytes=4
}

__global__ void acrossConversion(half2 *a, float x) {
  a[T].x = __float2half(x);     //! store bytes=2
  a[T].y = __float2half(x + 1); //! store bytes=2
}

__global__ void acrossShuffle(float2 *a, float x) {
  a[T].x = x;                          //! store bytes=4
  a[T].y = __shfl_xor_sync(~0U, x, 1); //! store bytes=4
}

// nvcc fills the array anew in each thread. A static one is read where it lies.
__global__ void ownTable(char *a) {
  const char digits[] = "0123456789abcdef"; //! store space=local bytes=1 requests=17
  a[T] = digits[T % 17];                    //! load space=local
}

__global__ void staticTable(char *a) {
  static const char digits[] = "0123456789abcdef";
  a[T] = digits[T % 16]; //! load space=global
}
