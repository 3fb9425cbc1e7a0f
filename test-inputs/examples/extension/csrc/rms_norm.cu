#include <ATen/ATen.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>

// A warp takes a row.
template <class T>
__global__ void rmsNorm(T *out, const T *in, const T *gain, int width, long pitch, float epsilon) {
  const T *row = in + blockIdx.x * pitch;
  const int share = width / 32;
  float sum = 0;
  for (int k = 0; k < share; ++k) {
    const float value = row[threadIdx.x * share + k];
    sum += value * value;
  }
  for (int lanes = 16; lanes > 0; lanes /= 2)
    sum += __shfl_xor_sync(~0U, sum, lanes);
  const float scale = rsqrtf(sum / width + epsilon);
  for (int i = threadIdx.x; i < width; i += 32)
    out[(long)blockIdx.x * width + i] = T(float(row[i]) * float(gain[i]) * scale);
}

at::Tensor rmsNormOnGpu(const at::Tensor &x, const at::Tensor &gain, double epsilon) {
  TORCH_CHECK(gain.size(0) == x.size(-1) && x.size(-1) % 32 == 0 && x.stride(-1) == 1);
  const at::cuda::CUDAGuard guard(x.device());
  const at::Tensor rows = x.view({-1, x.size(-1)});
  at::Tensor out = at::empty(rows.sizes(), x.options());
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "rms_norm", [&] {
    rmsNorm<<<rows.size(0), 32, 0, at::cuda::getCurrentCUDAStream()>>>(
        out.data_ptr<scalar_t>(), rows.data_ptr<scalar_t>(), gain.data_ptr<scalar_t>(),
        rows.size(1), rows.stride(0), epsilon);
  });
  return out.view_as(x);
}
