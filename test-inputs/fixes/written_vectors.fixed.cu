__global__ void spread(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  alignas(16) float outPart[4];
  outPart[0] = in[i];
  outPart[1] = in[i] + 1;
  outPart[2] = in[i] + 2;
  outPart[3] = in[i] + 3;
  *reinterpret_cast<float4 *>(&out[4 * i]) = *reinterpret_cast<const float4 *>(outPart);
}

void launch(const float *in, float *out) {
  spread<<<65536, 256>>>(in, out);
}
