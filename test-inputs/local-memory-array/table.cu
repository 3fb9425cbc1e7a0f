// options: --checks=-*,local-memory-array
__global__ void toHex(const unsigned char *in, char *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const char digits[] = "0123456789abcdef";
  out[i] = digits[in[i] % 16]; //! warning message~"declare it static const"
}

__global__ void toHexFromStatic(const unsigned char *in, char *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  static const char digits[] = "0123456789abcdef";
  out[i] = digits[in[i] % 16];
}

void launch(const unsigned char *in, char *out) {
  toHex<<<65536, 256>>>(in, out);
  toHexFromStatic<<<65536, 256>>>(in, out);
}
