// Each thread sums an N by N tile of outer products. With N = 16, ptxas 13.0 spills in the loop.
template <int N> __global__ void __launch_bounds__(256) outer(const float *a, const float *b, float *c, int steps) {
  const int row = blockIdx.y * 16 * N + threadIdx.x / 16, column = blockIdx.x * 16 * N + threadIdx.x % 16;
  float sums[N * N] = {};
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int k = 0; k < N * N; ++k) sums[k] += a[step * 4096 + row + k / N * 16] * b[step * 4096 + column + k % N * 16];
  }
#pragma unroll
  for (int k = 0; k < N * N; ++k) c[(row + k / N * 16) * 4096 + column + k % N * 16] = sums[k];
}

void launch(const float *a, const float *b, float *c) {
  outer<8><<<dim3(32, 32), 256>>>(a, b, c, 1024);
  outer<16><<<dim3(16, 16), 256>>>(a, b, c, 1024);
}
