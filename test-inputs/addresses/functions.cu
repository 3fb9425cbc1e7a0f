// options: --checks=-*
// Elementary functions in an index, and unknown floats that become one.

// The cosine of a quarter turn in 32 steps falls from 1 to 0.05: lanes read elements 0 to 7.
__global__ void wave(const float *in, float *out) {
  out[threadIdx.x] = in[int(7.9f * cosf(threadIdx.x * 3.14159f / 64))]; //! load sectors=1 basis=exact
}

// Lanes lie on a half circle, at angles of 0 to pi. That is element 0 to 31, and so four sectors.
__global__ void angle(const float *in, float *out) {
  float sine, cosine;
  sincosf(threadIdx.x * 0.1f, &sine, &cosine);
  out[threadIdx.x] = in[int(10.1f * atan2f(sine, cosine))]; //! load sectors=4 basis=exact
}

// One to 32 have two orders of magnitude.
__global__ void digits(const float *in, float *out) {
  out[threadIdx.x] = in[8 * int(log10f(threadIdx.x + 1))]; //! load sectors=2 basis=exact
}

__global__ void inCell(const float *positions, const float *cells, float *out) {
  float position = positions[threadIdx.x];
  out[threadIdx.x] = cells[int(floorf(position))]; //! load sectors=32+-1 basis=estimated
}

// A share of the bins stays within them.
__global__ void inBin(const float *shares, const float *bins, float *out) {
  float share = shares[threadIdx.x];
  out[threadIdx.x] = bins[int(share * 8)]; //! load sectors=1 basis=estimated
}

void launch(float *a, float *b, float *out) {
  wave<<<1, 32>>>(a, out);
  angle<<<1, 32>>>(a, out);
  digits<<<1, 32>>>(a, out);
  inCell<<<1, 32>>>(a, b, out);
  inBin<<<1, 32>>>(a, b, out);
}
