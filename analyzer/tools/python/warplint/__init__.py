"""Predicts the memory traffic and the time of CUDA kernels, without a GPU.

    result = warplint.analyze("scale.cu", gpu="h100")
    print(result.nanoseconds, result.warnings)

`warplint.triton` does the same for Triton's kernels. docs/python.md is the manual."""
from warplint._analyze import analyze, sweep
from warplint._program import Error
from warplint._result import Result
from warplint._schema import Access, Finding, Launch, Ranking, Variant
from warplint._tensors import Tensor, call

__all__ = ["Access", "Error", "Finding", "Launch", "Ranking", "Result", "Tensor", "Variant", "analyze", "call", "sweep"]
