// options: --checks=-*
// An H100's DRAM gives 92% of 3,352 GB/s, so 64 MiB take 21.8 us. A launch adds 2.4 us.
#define I (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void dense(const float4 *in, float *out) {
  const float4 value = in[I];
  if (value.x + value.y + value.z + value.w == -1) *out = 0;
}

// It uses an eighth of the 64 MiB that it moves: 2.7 us.
__global__ void strided(const volatile float *in) { [[maybe_unused]] const float value = in[8 * I]; }

// 524,288 blocks take 0.58 ns each to start. An SM holds 32 of them.
__global__ void nothing(float *out) { out[I] = 0; }

__global__ void eightLanes(float *out, int steps) {
  if (threadIdx.x % 32 >= 8) return;
  float value = 0;
  for (int step = 0; step < steps; ++step) value = value * value + 0.25f;
  out[I] = value;
}

void launch(const float *in, float *out) {
  dense<<<16384, 256>>>((const float4 *)in, out); //! launch floor_nanoseconds=24200+-2% peak_dram_gb_per_second=3352+-1 occupancy_limit=warps
  strided<<<8192, 256>>>(in);                     //! launch floor_nanoseconds=5100+-3% bottleneck=DRAM
  nothing<<<524288, 32>>>(out);                   //! launch bottleneck="block starts" nanoseconds=306500+-1% occupancy_limit=blocks
  eightLanes<<<4096, 256>>>(out, 4096);           //! launch active_lanes=8+-0.2
}
