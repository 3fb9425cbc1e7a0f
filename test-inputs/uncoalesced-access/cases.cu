#define AT(array, row, column) array[(row) * 1024 + (column)]
#define I (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void column(float *a) {
  AT(a, threadIdx.x, blockIdx.x) = 0; //! warning rule=uncoalesced-access message~"32 sectors per request, ideal 4" message~"steps by 1024 elements (4096 bytes)"
}

template <class T, int Stride> __global__ void strided(T *a) {
  a[I * Stride] = 0; //! warning kernel="strided<double, 2>" message~"16 sectors per request, ideal 8"
}
template __global__ void strided<double, 2>(double *);
template __global__ void strided<double, 1>(double *);

__global__ void misaligned(float *a) { a[I + 1] = 0; }
__global__ void misalignedBytes(char *a) { a[I + 1] = 0; }
__global__ void broadcast(const float *a, float *b) { b[I] = a[blockIdx.x * 1024]; }
__global__ void oneLane(float *a) { if (threadIdx.x == 0) a[blockIdx.x * 1024] = 0; }
__global__ void gather(const float *a, const int *at, float *b) { b[I] = a[at[I]]; }

__global__ void usesTheRestOfEachSector(const float3 *a, float3 *b) {
  b[I] = a[I]; //! remark rule=uncoalesced-access message~"like the store of 'b'"
}

__global__ void smallShareOfTheTraffic(const float *a, float *b) {
  float sum = 0;
  for (int k = 0; k < 1000; ++k) sum += a[k * 1024 + threadIdx.x];
  b[I * 32] = sum; //! remark rule=uncoalesced-access
}

// Scattered for a size of 1,024, which is assumed, but dense for 1,000.
__global__ void restsOnAnAssumedSize(float *a, int n) {
  a[threadIdx.x * (n % 32 == 0 ? 32 : 1)] = 0; //! remark notes~"not a warning if"
}

__global__ void unanalyzable(float *a) {
  a[int(1e6f * erff(I))] = 0; //! store basis=unknown
}

struct Particle { float position[3], velocity[3], mass, charge; };

__global__ void arrayOfStructures(const Particle *particles, float *masses) {
  masses[I] = particles[I].mass; //! warning message~"array of 32-byte Particle structures"
}

__global__ void chunkPerThread(const float *a, float *sums, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[I * n + k]; //! warning message~"chunk of its own" message~"the loop over k"
  sums[I] = sum;
}

// warplint: grid=2048,64 block=2,128
__global__ void narrowBlock(float *a) {
  a[(blockIdx.y * blockDim.y + threadIdx.y) * 4096 + I] = 0; //! warning message~"blockDim.x is 2"
}

__global__ void swappedAxes(float *a, int width) {
  a[I * width + blockIdx.y * blockDim.y + threadIdx.y] = 0; //! warning message~"steps by width elements" message~"swap the roles of x and y"
}

__global__ void oneFindingForAllCopies(float *a) {
  a[I * 64] = 0; //! warning rule=uncoalesced-access
  a[I * 64 + 32] = 0; //! warning none
}

// Sharing chunks among the same 16 blocks was 12% slower on an H100, and a warp for each 20 times faster.
// warplint: grid=16 block=256 n=4096
__global__ void chunkPerThreadOfFewBlocks(const float *a, float *sums, int n) { //! warning rule=small-launch
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[I * n + k]; //! warning message~"launch a warp for each chunk"
  sums[I] = sum;
}

// Each sector is used up by the thread's other stores, as the argument shows. It gained nothing on an H100.
// warplint: grid=40000 block=256 stride=1
__global__ void triples(double *out, int stride) {
  for (int part = 0; part < 3; ++part) out[3 * I + part * stride] = part; //! warning none
}

// warplint: grid=40000 block=256 scale=8
__global__ void shrink(const float *in, float *out, float scale) {
  out[I] = in[int(I * scale)]; //! remark message~uncoalesced
}
