// C++ and CUDA that hide an address.
// options: --grid 1 --block 32 --assume view.stride=8 --assume n=64 --checks=-*
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#define T threadIdx.x

template <class E> struct View {
  E *data;
  int stride;
  __device__ E &operator[](int i) const { return data[i * stride]; }
};

__global__ void throughStruct(View<float> view) {
  view[T] = 0; //! store sectors=32 address="view.data + 4*view.stride*threadIdx.x"
}

__global__ void changesItsArgument(View<float> view) {
  view.data += 1;
  view.stride = 1;
  view[T] = 0; //! store space=global sectors=5
}

template <class F> __device__ void twice(F f) { f(0), f(32); }

__global__ void throughLambda(double *a) {
  twice([=](int start) { a[start + T] = 0; }); //! store bytes=8 requests=1 sectors=8 copies=1
}

__global__ void throughGroups(half *a) {
  auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  a[tile.meta_group_rank() * 64 + tile.thread_rank()] = half(0.0f); //! store bytes=2 sectors=4
}

__global__ void throughShuffle(float *a) {
  a[__shfl_xor_sync(~0u, T, 1) * 2] = 0; //! store sectors=8
  a[__shfl_sync(~0u, T * 64, 0, 16)] = 1; //! store sectors=2
}

__global__ void throughFloats(float *a, int n) {
  a[int(floorf(T * 0.25f)) + min(n, 8)] = 0; //! store sectors=1
}

__device__ constexpr int log2Of(int n) { return n < 2 ? 0 : 1 + log2Of(n / 2); }

__global__ void throughRecursionOnConstants(float *a) {
  int four = 4;
  a[T << log2Of(four)] = 0; //! store sectors=16
}

__global__ void throughPtx(const float *in, float *out) {
  float x, y;
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %3, 8; @p ld.global.v2.f32 {%0,%1}, [%2+8]; }" //! load bytes=8 sectors=3
               : "=f"(x), "=f"(y) : "l"(in + 2 * T), "r"(T));
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  __stcs(out + lane, x + y + __ldcg(in + lane)); //! store sectors=4
  //! load sectors=4
}

__constant__ float table[64];
__device__ float results[64];

__global__ void otherSpaces(cudaTextureObject_t texture, const int *at) {
  float scratch[64];
  for (int k = 0; k < 64; ++k) scratch[k] = k;
  results[T] = //! store space=global sectors=4 object=results
      table[T % 4] + //! load space=constant addresses=4
      scratch[blockIdx.x] + //! load space=local sectors=4
      tex1Dfetch<float>(texture, T); //! load space=texture requests=4 address="texture(threadIdx.x)"
}

__device__ float walk(const float *p, int depth) { return depth == 0 ? *p : walk(p + 1, depth - 1) * walk(p + 2, depth - 1); } //! unknown reason~recursive

__global__ void throughRecursion(float *a, int n) { a[T] = walk(a, n); }

__global__ void throughPointer(void (*function)(float *), float *a) {
  function(a); //! unknown reason~indirect
}

__global__ void throughSine(float *a) {
  a[int(100 * erff(T))] = 0; //! store basis=unknown reason~erff
}
