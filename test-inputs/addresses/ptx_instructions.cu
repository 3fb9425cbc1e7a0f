// options: --grid=1 --block=32
#define INDEXED(name, text) __global__ void name(float *out) { unsigned i; asm(text : "=r"(i) : "r"(threadIdx.x)); out[i] = 1; }
INDEXED(field, "bfe.u32 %0, %1, 1, 4;") //! store sectors=2
INDEXED(neighbour, "shfl.sync.bfly.b32 %0, %1, 1, 31, 0xffffffff;") //! store sectors=4
INDEXED(widened, "{ .reg .u64 w; mul.wide.u32 w, %1, 2U; cvt.u32.u64 %0, w; }") //! store sectors=8
INDEXED(counted, "{ .reg .u32 m; mov.u32 m, %%lanemask_le; popc.b32 %0, m; }") //! store sectors=5

__global__ void namesARegister(float *out) {
  unsigned i = threadIdx.x;
  asm("{ .reg .pred %over; setp.ge.u32 %over, %0, 16; @%over sub.u32 %0, %0, 16; }" : "+r"(i));
  out[i] = 1; //! store sectors=2
}

__global__ void looksBack(float *out) {
  asm volatile("st.global.b32 [%0+%1], 0;" ::"l"(out + threadIdx.x + 1), "n"(-4)); //! store sectors=4
}

// Lanes 0 and 1 read 16 bytes, and lane 2 reads 4. The others only fill in zeros.
__global__ void copiesATail(const float4 *in) {
  __shared__ float4 tile[32];
  const int bytes = max(0, min(16, 36 - 16 * int(threadIdx.x)));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" //! load sectors=2
               ::"r"(unsigned(__cvta_generic_to_shared(tile + threadIdx.x))), "l"(in + threadIdx.x), "r"(bytes));
}
