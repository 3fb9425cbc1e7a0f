#include <torch/extension.h>

at::Tensor rmsNormOnGpu(const at::Tensor &x, const at::Tensor &gain, double epsilon);

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("rms_norm", &rmsNormOnGpu, py::arg("input"), py::arg("weight"), py::arg("eps") = 1e-6);
}
