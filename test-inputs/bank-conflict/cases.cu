// options: --grid 4096 --block 32,8
#define I (blockIdx.x * 256 + threadIdx.y * 32 + threadIdx.x)
#define COLUMN(tile) tile[threadIdx.x][threadIdx.y]

template <int Padding> __global__ void transpose(float *a) {
  __shared__ float tile[32][32 + Padding];
  tile[threadIdx.y][threadIdx.x] = a[I];
  __syncthreads();
  a[I] = COLUMN(tile); //! warning rule=bank-conflict kernel=transpose<0> message~32-way message~"pad each row of 'tile' from 32 to 33 elements"
}
template __global__ void transpose<0>(float *);
template __global__ void transpose<1>(float *);

extern __shared__ float4 storage[];

__global__ void swizzled(float *a) { a[I] = ((float *)storage)[threadIdx.x * 32 + (threadIdx.x ^ threadIdx.y)]; }
__global__ void wideButDense(float4 *a) { a[I] = storage[threadIdx.x]; }
__global__ void wideWithIdleLanes(float4 *a) { if (threadIdx.x % 8 == 0) storage[threadIdx.x] = a[0]; }
__global__ void everyOtherShort(short *a) { a[I] = ((short *)storage)[2 * threadIdx.x]; }
__global__ void histogram(const unsigned char *a) { atomicAdd((int *)storage + a[I], 1); }

__global__ void everyOtherDouble(double *a) {
  double sum = 0;
  for (int k = 0; k < 64; ++k)
    sum += ((double *)storage)[2 * threadIdx.x + 64 * k]; //! warning message~"2-way bank conflicts (4 wavefronts per request, ideal 2)"
  a[I] = sum;
}

__global__ void unanalyzable(float *a) {
  a[I] = ((float *)storage)[int(100 * erff(threadIdx.x))]; //! load basis=unknown
}

// Each round pairs given elements, so its lanes cannot be renumbered as a reduction's can.
// warplint: grid=4096 block=256
__global__ void exchangeNetwork(float *a) {
  __shared__ float keys[512];
  keys[threadIdx.x] = keys[threadIdx.x + 256] = a[I];
  for (unsigned stride = blockDim.x / 16; stride > 0; stride /= 2) {
    __syncthreads();
    const unsigned at = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
    const float low = fminf(keys[at], keys[at + stride]), high = fmaxf(keys[at], keys[at + stride]);
    keys[at] = low; //! remark rule=bank-conflict message~"swizzle the index"
    keys[at + stride] = high;
  }
  __syncthreads();
  a[I] = keys[threadIdx.x];
}
