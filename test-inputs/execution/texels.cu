// Indices that come out of textures. The counts were measured on an H100.
// options: --checks=-*
#include <vector>

constexpr int Side = 64;

// Texel i holds 2 * i, so a warp covers 256 bytes.
__global__ void words(cudaTextureObject_t edges, float *out) {
  out[tex1Dfetch<int>(edges, threadIdx.x)] = 0; //! store sectors=8 basis=exact
}
// Past its 8 texels a texture gives zeros, whatever lies there.
__global__ void pastTheEnd(cudaTextureObject_t edges, float *out) {
  out[tex1Dfetch<int>(edges, threadIdx.x)] = 0; //! store sectors=2 basis=exact
}
// Byte i holds i, so the last channel is 3, 7, ... 127.
__global__ void channels(cudaTextureObject_t bytes, float *out) {
  out[tex1Dfetch<uchar4>(bytes, threadIdx.x).w] = 0; //! store sectors=16 basis=exact
}
// Bytes 112 to 143 are 112 to 127 and -128 to -113, of which 8 share a sector.
__global__ void signedBytes(cudaTextureObject_t bytes, float *out) {
  out[max(0, tex1Dfetch<signed char>(bytes, 112 + threadIdx.x))] = 0; //! store sectors=3 basis=exact
}
// 31 / 255 * 1,000 is 121.6.
__global__ void fractions(cudaTextureObject_t bytes, float *out) {
  out[int(1000 * tex1Dfetch<float>(bytes, threadIdx.x))] = 0; //! store sectors=16 basis=exact
}
// A column's texels are 128 apart. Rows 48 to 63 are there, and the later ones repeat the last.
__global__ void column(cudaTextureObject_t image, float *out) {
  out[tex2D<int>(image, 3.5f, 48 + threadIdx.x)] = 0; //! store sectors=16 basis=exact
}
// Every other texel of a row.
__global__ void normalized(cudaTextureObject_t image, float *out) {
  out[tex2D<int>(image, (2 * threadIdx.x + 0.5f) / Side, 0.1f)] = 0; //! store sectors=16 basis=exact
}
__global__ void pitched(cudaTextureObject_t image, float *out) {
  out[tex2D<int>(image, threadIdx.x % 8, threadIdx.x / 8)] = 0; //! store sectors=8 basis=exact
}
// Only clamping is followed.
__global__ void beyondBorder(cudaTextureObject_t image, float *out) {
  out[tex2D<int>(image, 3.5f, 48 + threadIdx.x)] = 0; //! store reason~"random indices"
}
__global__ void paint(cudaSurfaceObject_t image) { surf2Dwrite(0, image, 4 * threadIdx.x, 0); }
__global__ void afterPaint(cudaTextureObject_t image, float *out) {
  out[tex2D<int>(image, threadIdx.x, 0)] = 0; //! store reason~"random indices"
}

template <class T> T *upload(const std::vector<T> &host) {
  T *device;
  cudaMalloc(&device, host.size() * sizeof(T));
  cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

cudaTextureObject_t textureOf(const cudaResourceDesc &resource, cudaTextureDesc sampling = {}) {
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  return texture;
}

template <class Texel> cudaResourceDesc linear(void *start, size_t texels) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = start;
  resource.res.linear.desc = cudaCreateChannelDesc<Texel>();
  resource.res.linear.sizeInBytes = texels * sizeof(Texel);
  return resource;
}

int main() {
  std::vector<int> even(Side * Side);
  std::vector<unsigned char> counting(256);
  for (int i = 0; i < Side * Side; ++i) even[i] = 2 * i;
  for (int i = 0; i < 256; ++i) counting[i] = i;
  int *edges = upload(even);
  unsigned char *bytes = upload(counting);
  float *out;
  cudaMalloc(&out, 1 << 16);
  words<<<1, 32>>>(textureOf(linear<int>(edges, Side * Side)), out);
  pastTheEnd<<<1, 32>>>(textureOf(linear<int>(edges, 8)), out);
  channels<<<1, 32>>>(textureOf(linear<uchar4>(bytes, 64)), out);
  signedBytes<<<1, 32>>>(textureOf(linear<signed char>(bytes, 256)), out);
  cudaTextureDesc asFractions = {}, byFractions = {}, withBorder = {};
  asFractions.readMode = cudaReadModeNormalizedFloat;
  fractions<<<1, 32>>>(textureOf(linear<unsigned char>(bytes, 256), asFractions), out);

  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc array = {}, rows = {};
  array.resType = cudaResourceTypeArray;
  cudaMallocArray(&array.res.array.array, &format, Side, Side);
  cudaMemcpy2DToArray(array.res.array.array, 0, 0, even.data(), 4 * Side, 4 * Side, Side, cudaMemcpyHostToDevice);
  column<<<1, 32>>>(textureOf(array), out);
  byFractions.normalizedCoords = 1;
  normalized<<<1, 32>>>(textureOf(array, byFractions), out);
  withBorder.addressMode[1] = cudaAddressModeBorder;
  beyondBorder<<<1, 32>>>(textureOf(array, withBorder), out);
  rows.resType = cudaResourceTypePitch2D;
  rows.res.pitch2D = {edges, format, 8, Side, 4 * Side};
  pitched<<<1, 32>>>(textureOf(rows), out);

  const cudaTextureObject_t painted = textureOf(array);
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &array);
  cudaMemcpy2DToArray(array.res.array.array, 0, 0, even.data(), 4 * Side, 4 * Side, Side, cudaMemcpyHostToDevice);
  paint<<<1, 32>>>(surface);
  afterPaint<<<1, 32>>>(painted, out);
  cudaDeviceSynchronize();
}
