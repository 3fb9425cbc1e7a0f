from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(name="norms", cmdclass={"build_ext": BuildExtension},
      ext_modules=[CUDAExtension("norms", ["csrc/bindings.cpp", "csrc/rms_norm.cu"])])
