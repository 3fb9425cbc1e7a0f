// Texture and surface objects.
#pragma once

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
typedef struct cudaArray *cudaArray_t;

#define cudaTextureType1D 1
#define cudaTextureType2D 2
#define cudaTextureType3D 3
#define cudaTextureType2DLayered 0xF2
#define cudaSurfaceType2D 2

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat
};
enum cudaResourceType {
  cudaResourceTypeArray,
  cudaResourceTypeMipmappedArray,
  cudaResourceTypeLinear,
  cudaResourceTypePitch2D
};
enum cudaTextureAddressMode {
  cudaAddressModeWrap,
  cudaAddressModeClamp,
  cudaAddressModeMirror,
  cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum { cudaArrayDefault, cudaArrayLayered, cudaArraySurfaceLoadStore };

struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};
struct cudaExtent {
  size_t width, height, depth;
};
struct cudaResourceDesc {
  cudaResourceType resType;
  union {
    struct {
      cudaArray_t array;
    } array;
    struct {
      void *devPtr;
      cudaChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void *devPtr;
      cudaChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
};
struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  int normalizedCoords;
};

cudaChannelFormatDesc cudaCreateChannelDesc(int, int, int, int, cudaChannelFormatKind);
template <class T, class = void> struct __warplint_texel {
  using Channel = T;
};
template <class T> struct __warplint_texel<T, decltype(void(T::x))> {
  using Channel = decltype(T::x);
};
template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() {
  using Channel = typename __warplint_texel<T>::Channel;
  constexpr int bits = 8 * sizeof(Channel), channels = 8 * sizeof(T) / bits;
  return cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                               channels > 3 ? bits : 0,
                               !__is_integral(Channel) ? cudaChannelFormatKindFloat
                               : __is_signed(Channel)  ? cudaChannelFormatKindSigned
                                                       : cudaChannelFormatKindUnsigned);
}
inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}
struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void *ptr;
  size_t pitch, xsize, ysize;
};
struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t width, size_t height) {
  return {start, pitch, width, height};
}
cudaError_t cudaMalloc3D(cudaPitchedPtr *, cudaExtent);
cudaError_t cudaMemset3D(cudaPitchedPtr, int, cudaExtent);
cudaError_t cudaMemset3DAsync(cudaPitchedPtr, int, cudaExtent, cudaStream_t = 0);
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *);
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *, cudaStream_t = 0);
cudaError_t cudaMallocArray(cudaArray_t *, const cudaChannelFormatDesc *, size_t, size_t = 0,
                            unsigned = 0);
cudaError_t cudaMalloc3DArray(cudaArray_t *, const cudaChannelFormatDesc *, cudaExtent,
                              unsigned = 0);
cudaError_t cudaMemcpy2DToArray(cudaArray_t, size_t, size_t, const void *, size_t, size_t, size_t,
                                cudaMemcpyKind);
cudaError_t cudaMemcpyToArray(cudaArray_t, size_t, size_t, const void *, size_t, cudaMemcpyKind);
cudaError_t cudaFreeArray(cudaArray_t);
cudaError_t cudaCreateTextureObject(cudaTextureObject_t *, const cudaResourceDesc *,
                                    const cudaTextureDesc *, const void *);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *, const cudaResourceDesc *);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t);

// Each channel comes in a word of its own.
template <class Channel> __device__ Channel __warplint_channel(unsigned word) {
  Channel channel = {};
  __builtin_memcpy(&channel, &word, sizeof(Channel) < 4 ? sizeof(Channel) : 4);
  return channel;
}
#define WARPLINT_FETCH(INSTRUCTION, ...)                                                           \
  unsigned words[4];                                                                               \
  asm(INSTRUCTION : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) : __VA_ARGS__); \
  using Channel = typename __warplint_texel<T>::Channel;                                           \
  const Channel channels[4] = {                                                                    \
      __warplint_channel<Channel>(words[0]), __warplint_channel<Channel>(words[1]),                \
      __warplint_channel<Channel>(words[2]), __warplint_channel<Channel>(words[3])};               \
  T texel;                                                                                         \
  __builtin_memcpy(&texel, channels, sizeof(T));                                                   \
  return texel

template <class T> __device__ T tex1Dfetch(cudaTextureObject_t texture, int x) {
  WARPLINT_FETCH("tex.1d.v4.u32.s32 {%0,%1,%2,%3}, [%4, {%5}];", "l"(texture), "r"(x));
}
template <class T> __device__ T tex1D(cudaTextureObject_t texture, float x) {
  WARPLINT_FETCH("tex.1d.v4.u32.f32 {%0,%1,%2,%3}, [%4, {%5}];", "l"(texture), "f"(x));
}
template <class T> __device__ T tex2D(cudaTextureObject_t texture, float x, float y) {
  WARPLINT_FETCH("tex.2d.v4.u32.f32 {%0,%1,%2,%3}, [%4, {%5,%6}];", "l"(texture), "f"(x), "f"(y));
}
template <class T> __device__ T tex3D(cudaTextureObject_t texture, float x, float y, float z) {
  WARPLINT_FETCH("tex.3d.v4.u32.f32 {%0,%1,%2,%3}, [%4, {%5,%6,%7}];", "l"(texture), "f"(x), "f"(y),
                 "f"(z));
}
template <class T>
__device__ T tex2DLayered(cudaTextureObject_t texture, float x, float y, int layer) {
  WARPLINT_FETCH("tex.a2d.v4.u32.f32 {%0,%1,%2,%3}, [%4, {%5,%6,%7}];", "l"(texture), "r"(layer),
                 "f"(x), "f"(y));
}
#undef WARPLINT_FETCH

// `x` is in bytes.
#define WARPLINT_SURFACE(ACCESS)                                                                   \
  if (sizeof(T) == 16)                                                                             \
    ACCESS("v4.b32");                                                                              \
  else if (sizeof(T) == 8)                                                                         \
    ACCESS("v2.b32");                                                                              \
  else if (sizeof(T) == 4)                                                                         \
    ACCESS("b32");                                                                                 \
  else if (sizeof(T) == 2)                                                                         \
    ACCESS("b16");                                                                                 \
  else                                                                                             \
    ACCESS("b8")
#define WARPLINT_READ(TYPE)                                                                        \
  asm volatile("suld.b.2d." TYPE " {%0}, [%1, {%2,%3}];"                                           \
               : "=r"(words[0])                                                                    \
               : "l"(surface), "r"(x), "r"(y))
#define WARPLINT_WRITE(TYPE)                                                                       \
  asm volatile("sust.b.2d." TYPE " [%0, {%1,%2}], {%3};" ::"l"(surface), "r"(x), "r"(y),           \
               "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]))

template <class T>
__device__ T surf2Dread(cudaSurfaceObject_t surface, int x, int y,
                        cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) {
  unsigned words[4];
  WARPLINT_SURFACE(WARPLINT_READ);
  words[1] = words[2] = words[3] = words[0];
  T texel;
  __builtin_memcpy(&texel, words, sizeof(T));
  return texel;
}
template <class T>
__device__ void surf2Dwrite(T texel, cudaSurfaceObject_t surface, int x, int y,
                            cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) {
  unsigned words[4] = {};
  __builtin_memcpy(words, &texel, sizeof(T));
  WARPLINT_SURFACE(WARPLINT_WRITE);
}
template <class T>
__device__ void surf2Dread(T *texel, cudaSurfaceObject_t surface, int x, int y,
                           cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) {
  *texel = surf2Dread<T>(surface, x, y);
}
#undef WARPLINT_SURFACE
#undef WARPLINT_READ
#undef WARPLINT_WRITE
