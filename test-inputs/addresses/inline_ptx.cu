// Comments, labels, branches and operands of inline PTX. One warp runs each kernel.
// options: --checks=-* --grid 1 --block 32
__global__ void comments(float *a) {
  asm volatile("/* one; */ st.global.f32 [%0], 0f00000000;" ::"l"(a + 8 * threadIdx.x)); //! store sectors=32
  asm volatile("// two; three\n here: st.global.f32 [%0], 0f00000000;" ::"l"(a + threadIdx.x)); //! store sectors=4
}

__global__ void skipsAhead(float *a) {
  asm volatile("{ .reg .pred p; setp.hs.u32 p, %1, 5; @p bra PAST%=; st.global.b32 [%0], 0; PAST%=: st.global.b16 [%0], 0; }" //! store bytes=4 sectors=5
               //! store bytes=2 sectors=32
               ::"l"(a + 8 * threadIdx.x), "r"(threadIdx.x));
}

__global__ void loops(float *a, int n) {
  asm volatile("{ .reg .pred p; AGAIN: st.global.b32 [%1], 0; sub.s32 %0, %0, 1; setp.gt.s32 p, %0, 0; @p bra AGAIN; }" //! store requests=5
               : "+r"(n = 5) : "l"(a));
}

__global__ void unlisted(float *a, unsigned long long descriptor) {
  asm volatile("tcgen05.cp.cta_group::1.128x256b [%0], %1;" ::"r"(0), "l"(descriptor)); //! unknown reason~tcgen05.cp
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], 256;" ::"l"(descriptor)); //! unknown reason~prefetch
  asm volatile("wgmma.fence.sync.aligned; fence.sc.gpu; griddepcontrol.wait;"); //! unknown none
}

__global__ void operands(float *a) {
  unsigned low;
  asm("cvt.u8.u32 %0, %1;" : "=r"(low) : "r"(128 * threadIdx.x));
  a[low] = 0; //! store sectors=2
  float *moving = a + threadIdx.x;
  asm volatile("add.u64 %0, %0, 4;" : "+l"(moving));
  *moving = 1; //! store sectors=5 basis=exact
}

__global__ void ignoredSource(const float4 *a) {
  __shared__ float4 tile[32];
  const unsigned to = __cvta_generic_to_shared(tile + threadIdx.x);
  asm volatile("{ .reg .pred p; setp.ge.u32 p, %2, 8; cp.async.cg.shared.global [%0], [%1], 16, p; }" //! load sectors=4
               ::"r"(to), "l"(a + threadIdx.x), "r"(threadIdx.x));
}
