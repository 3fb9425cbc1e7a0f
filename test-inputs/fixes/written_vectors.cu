__global__ void spread(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[4 * i] = in[i];
  out[4 * i + 1] = in[i] + 1;
  out[4 * i + 2] = in[i] + 2;
  out[4 * i + 3] = in[i] + 3;
}

void launch(const float *in, float *out) {
  spread<<<65536, 256>>>(in, out);
}
