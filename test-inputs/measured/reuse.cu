// Reads of what the launch itself wrote, stacks that outgrow the caches, and places that data chooses.
#include "buffers.h"

// Each block fills a slice of its own, and reads it back in another order.
__global__ void throughScratch(float *scratch, float *out, int steps) {
  float *slice = scratch + size_t(blockIdx.x) * steps * 256;
  for (int step = 0; step < steps; ++step) slice[step * 256 + threadIdx.x] = step;
  __syncthreads();
  float sum = 0;
  for (int step = 0; step < steps; ++step) sum += slice[step * 256 + (threadIdx.x ^ 128)];
  out[blockIdx.x * 256 + threadIdx.x] = sum;
}

// The same with a row for each thread, whose sectors are written word by word.
__global__ void throughRows(float *scratch, float *out, int length) {
  int row = blockIdx.x * 256 + threadIdx.x;
  for (int column = 0; column < length; ++column) scratch[row * length + column] = column;
  __syncthreads();
  float sum = 0;
  for (int column = 0; column < length; ++column) sum += scratch[row * length + column];
  out[row] = sum;
}

__global__ void normalizeInPlace(const float *in, float *out, int length) {
  size_t start = size_t(blockIdx.x) * length;
  float sum = 0;
  for (int column = threadIdx.x; column < length; column += 256) sum += out[start + column] = in[start + column] + 1;
  __syncthreads();
  for (int column = threadIdx.x; column < length; column += 256) out[start + column] /= sum;
}

// A block reads what another wrote `lag` elements earlier, or will write if that is negative.
__global__ void trail(float *data, int lag) {
  int i = blockIdx.x * 256 + threadIdx.x;
  data[i] = data[i - lag] + 1;
}

// Each row follows from the one that the same thread wrote `back` steps earlier.
__global__ void march(float *rows, int width, int steps, int back) {
  int x = blockIdx.x * 256 + threadIdx.x;
  for (int step = back; step < steps; ++step) rows[step * width + x] = rows[(step - back) * width + x] + 1;
}

template <int Words> __global__ void lookUpOnStack(float *out, int reads) {
  int i = blockIdx.x * 256 + threadIdx.x;
  float table[Words];
  for (int word = 0; word < Words; ++word) table[word] = word + i;
  float sum = 0;
  for (int read = 0; read < reads; ++read) sum += table[(blockIdx.x * 37 + read * 13) % Words];
  out[i] = sum;
}

__global__ void search(const int *sorted, const int *keys, int *out, int count) {
  int i = blockIdx.x * 256 + threadIdx.x, key = keys[i], low = 0;
  for (int step = count / 2; step > 0; step /= 2)
    if (sorted[low + step] <= key) low += step;
  out[i] = low;
}

// A warp for each row of a table.
__global__ void sumRows(const float *table, const int *rows, float *out, int length) {
  int i = blockIdx.x * 256 + threadIdx.x;
  const float *row = table + size_t(rows[i / 32]) * length;
  float sum = 0;
  for (int column = threadIdx.x % 32; column < length; column += 32) sum += row[column];
  out[i] = sum;
}

// One wave of blocks, each with a list of pages.
__global__ void walkPages(const float4 *pages, const int *lists, float *out, int length) {
  float sum = 0;
  for (int entry = 0; entry < length; ++entry) {
    float4 value = pages[lists[blockIdx.x * length + entry] * 256 + threadIdx.x];
    sum += value.x + value.y + value.z + value.w;
  }
  out[blockIdx.x * 256 + threadIdx.x] = sum;
}

__global__ void chooseByData(const float *first, const float *second, const int *flags, float *out, int length) {
  int i = blockIdx.x * 256 + threadIdx.x;
  const float *source = flags[i] ? first : second;
  out[i] = source[i % length];
}

__global__ void concatenate(const float *first, const float *second, float *out, int left, int right) {
  int i = blockIdx.x * 256 + threadIdx.x, row = i / (left + right), column = i % (left + right);
  out[i] = column < left ? first[row * left + column] : second[row * right + column - left];
}

// Data moves each read by a little.
__global__ void displace(const float *in, const int *shifts, float *out, int stride) {
  int i = blockIdx.x * 256 + threadIdx.x;
  out[i] = in[i + shifts[i] * stride];
}

// All blocks write a few bytes of each sector.
__global__ void interleaveBytes(char *out, int ways, int length) {
  int group = blockIdx.x / ways, way = blockIdx.x % ways;
  for (int column = threadIdx.x; column < length; column += 256) out[(group * length + column) * ways + way] = column;
}

int *ascending(int count) {
  std::vector<int> host(count);
  for (int i = 0; i < count; ++i) host[i] = i;
  return upload(host);
}

int main() {
  float *a = zeros<float>(256 << 20), *b = zeros<float>(64 << 20), *out = zeros<float>(64 << 20);
  throughScratch<<<16384, 256>>>(a, out, 8);
  throughScratch<<<8192, 256>>>(a, out, 20);
  throughScratch<<<8192, 256>>>(a, out, 32);
  throughScratch<<<4096, 256>>>(a, out, 48);
  throughScratch<<<4096, 256>>>(a, out, 64);
  throughScratch<<<2048, 256>>>(a, out, 256);
  throughScratch<<<64, 256>>>(a, out, 384);
  throughRows<<<4096, 256>>>(a, out, 13);
  throughRows<<<4096, 256>>>(a, out, 29);
  throughRows<<<2048, 256>>>(a, out, 45);
  throughRows<<<2048, 256>>>(a, out, 101);
  throughRows<<<256, 256>>>(a, out, 101);
  normalizeInPlace<<<8192, 256>>>(a, out, 4096);
  normalizeInPlace<<<4096, 256>>>(a, out, 8192);
  normalizeInPlace<<<2048, 256>>>(a, out, 32000);
  trail<<<131072, 256>>>(a + (32 << 20), 1 << 20);
  trail<<<131072, 256>>>(a + (32 << 20), 3 << 20);
  trail<<<131072, 256>>>(a + (32 << 20), 16 << 20);
  trail<<<131072, 256>>>(a + (32 << 20), -(1 << 20));
  march<<<1024, 256>>>(a, 262144, 128, 2);
  march<<<1024, 256>>>(a, 262144, 128, 12);
  march<<<1024, 256>>>(a, 262144, 128, 48);
  lookUpOnStack<20><<<16384, 256>>>(out, 4);
  lookUpOnStack<32><<<16384, 256>>>(out, 4);
  lookUpOnStack<48><<<16384, 256>>>(out, 4);
  lookUpOnStack<96><<<8192, 256>>>(out, 4);
  lookUpOnStack<256><<<4096, 256>>>(out, 4);
  lookUpOnStack<48><<<8192, 256>>>(out, 48);
  lookUpOnStack<96><<<4096, 256>>>(out, 96);
  lookUpOnStack<256><<<4096, 256>>>(out, 256);
  lookUpOnStack<256><<<132, 256>>>(out, 256);
  int *sorted = ascending(32 << 20), *found = (int *)out;
  search<<<16384, 256>>>(sorted, randomIndices(4 << 20, 2 << 20), found, 2 << 20);
  search<<<16384, 256>>>(sorted, randomIndices(4 << 20, 8 << 20), found, 8 << 20);
  search<<<16384, 256>>>(sorted, randomIndices(4 << 20, 32 << 20), found, 32 << 20);
  sumRows<<<32768, 256>>>(a, randomIndices(262144, 16384), out, 256);
  sumRows<<<32768, 256>>>(a, randomIndices(262144, 32768), out, 256);
  sumRows<<<32768, 256>>>(a, randomIndices(262144, 65536), out, 256);
  sumRows<<<32768, 256>>>(a, randomIndices(262144, 262144), out, 256);
  walkPages<<<512, 256>>>((float4 *)a, randomIndices(512 * 128, 4096), out, 128);
  walkPages<<<512, 256>>>((float4 *)a, randomIndices(512 * 128, 8192), out, 128);
  walkPages<<<512, 256>>>((float4 *)a, randomIndices(512 * 128, 16384), out, 128);
  walkPages<<<512, 256>>>((float4 *)a, randomIndices(512 * 128, 65536), out, 128);
  int *flags = randomIndices(8 << 20, 2), *shifts = randomIndices(8 << 20, 16);
  chooseByData<<<32768, 256>>>(a, b, flags, out, 8 << 20);
  chooseByData<<<32768, 256>>>(a, b, flags, out, 100000);
  concatenate<<<65536, 256>>>(a, b, out, 192, 64);
  concatenate<<<65536, 256>>>(a, b, out, 1000, 24);
  displace<<<32768, 256>>>(a, shifts, out, 1);
  displace<<<32768, 256>>>(a, shifts, out, 4096);
  interleaveBytes<<<1024, 256>>>((char *)out, 16, 4096);
  interleaveBytes<<<8192, 256>>>((char *)out, 16, 8192);
  return finish();
}
