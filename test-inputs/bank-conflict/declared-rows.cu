// options: --grid 4096 --block 16,16 --checks=-*,bank-conflict
// A warp reads two rows that are 32 words apart. To pad every second row would part them too, but
// no declaration can say that.
__global__ void everyOtherRow(float *out) {
  __shared__ float tile[64][16];
  for (int row = threadIdx.y; row < 64; row += 16) tile[row][threadIdx.x] = row;
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int step = 0; step < 256; ++step)
    sum += tile[2 * threadIdx.y + threadIdx.x % 2 + step % 32][threadIdx.x]; //! warning message~"from 16 to 24 elements"
  out[(blockIdx.x * 16 + threadIdx.y) * 16 + threadIdx.x] = sum;
}
