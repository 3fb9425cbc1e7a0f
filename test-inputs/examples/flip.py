import cupy

flip = cupy.RawKernel(r"""
extern "C" __global__ void flip(const float *in, float *out, int n) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  out[x * n + y] = in[y * n + x];
}
""", "flip")
n = 4096
image = cupy.zeros((n, n), cupy.float32)
flip((n // 32, n // 8), (32, 8), (image, cupy.empty_like(image), cupy.int32(n)))
