"""Tensors by type and shape, and calls that are made of them."""
from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from warplint._program import Error

# By its name in a call: the type's name in PyTorch and NumPy, its name in Triton, and its bytes.
TYPES = {"f32": ("float32", "fp32", 4), "f16": ("float16", "fp16", 2), "bf16": ("bfloat16", "bf16", 2), "f64": ("float64", "fp64", 8),
         "f8e4m3fn": ("float8_e4m3fn", "fp8e4nv", 1), "f8e5m2": ("float8_e5m2", "fp8e5", 1), "b8": ("bool", "u1", 1),
         "c64": ("complex64", "", 8), "c128": ("complex128", "", 16),
         **{f"{sign}{bits}": (f"{word}{bits}", f"{sign}{bits}", bits // 8)
            for sign, word in (("i", "int"), ("u", "uint")) for bits in (8, 16, 32, 64)}}


@dataclass(frozen=True, eq=False)
class Tensor:
    """It stands for a tensor that need not exist: Tensor("bf16", (4096, 8192))."""
    type: str
    sizes: Sequence[int]
    strides: Sequence[int] | None = None

    @property
    def key(self) -> str:
        name = re.sub(r"^torch\.", "", self.type)
        for key, (usual, _, _) in TYPES.items():
            if name in (key, usual):
                return key
        raise Error(f"'{self.type}' is no type of tensor; these are {', '.join(TYPES)}")

    @property
    def bytes(self) -> int:
        """From its first element to its last."""
        span = 1 + sum((size - 1) * stride for size, stride in zip(self.sizes, self.strides)) if self.strides else math.prod(self.sizes)
        return (span if all(self.sizes) else 0) * TYPES[self.key][2]

    def __str__(self) -> str:
        return f"{self.key}{list(self.sizes)}{list(self.strides) if self.strides else ''}"


def tensor_of(value: Any) -> Tensor | None:
    """One of PyTorch's may be on any device, `meta` too."""
    if isinstance(value, Tensor):
        return value
    return Tensor(str(value.dtype), tuple(value.shape), value.stride()) if hasattr(value, "storage_offset") else None


def stated(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(stated, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}={stated(member)}" for name, member in value.items()) + "}"
    return repr(value) if isinstance(value, str) else str(tensor_of(value) or value)


def call(function: str, /, *arguments: Any, **named: Any) -> str:
    """The text of a call, for `analyze(calls=...)`. Its tensors are taken to be on the GPU."""
    return f"{function}({', '.join([*map(stated, arguments), *(f'{name}={stated(value)}' for name, value in named.items())])})"
