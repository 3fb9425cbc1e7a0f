// A constructor sets bit-fields one by one, in a byte that nothing has written before.
struct Options {
  Options() : isWide(true), isPadded(false) {}
  bool isWide : 1;
  bool isPadded : 1;
};

__global__ void clear(float *out) { out[threadIdx.x] = 0; }

int main() {
  float *out;
  cudaMalloc(&out, 4096);
  const Options options;
  clear<<<1, (options.isWide ? 256 : 64) + (options.isPadded ? 32 : 0)>>>(out); //! launch block=[256,1,1] assumptions=[]
}
