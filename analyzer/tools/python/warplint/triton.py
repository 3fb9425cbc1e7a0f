"""Triton's kernels: compiled for any GPU on a machine that has none, analyzed, and their configurations ranked.

Arguments are those of a launch. A tensor may be one of PyTorch's on any device, or a `warplint.Tensor`."""
from __future__ import annotations

import json
import re
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Union

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from warplint._analyze import CompiledKernel, Options, checked, input_of
from warplint._program import Error, Input
from warplint._result import Result
from warplint._tensors import TYPES, Tensor, tensor_of

__all__ = ["Ranked", "analyze", "compile", "pruner", "rank"]

Grid = Union[Sequence[int], Callable[[dict[str, Any]], Sequence[int]]]
# Triton tells its compiler of pointers and integers that are multiples of this.
SPECIAL_MULTIPLE = 16


def default_gpu() -> str:
    """The one that PyTorch is using, and else the program's own default."""
    torch = sys.modules.get("torch")
    if torch is None or not torch.cuda.is_available():
        return "h100"
    device = re.sub(r"[^a-z0-9]", "", torch.cuda.get_device_name().lower())
    architecture = "sm_{}{}".format(*torch.cuda.get_device_capability())
    known = re.findall(rf"^(\S+) +{architecture} ", Input().run("gpus").stdout, flags=re.M)
    return str(max((name for name in known if name.replace("-", "") in device), key=len, default=architecture))


def target_of(gpu: str) -> Any:
    return GPUTarget("cuda", int(re.findall(r" sm_(\d+) ", Input((gpu,)).run("gpus").stdout)[0]), 32)


def place_of(value: Any) -> tuple[int, int, int]:
    """A number for its memory, its offset in that, and the memory's bytes."""
    if isinstance(value, Tensor):
        return id(value), 0, value.bytes
    memory = value.untyped_storage()
    identity = memory.data_ptr() or id(value if value._base is None else value._base)
    return identity, value.storage_offset() * value.element_size(), memory.nbytes()


class Call:
    """A kernel with its arguments, specialized as Triton's launcher would."""

    def __init__(self, kernel: Any, arguments: Sequence[Any], named: Mapping[str, Any]) -> None:
        self.values = {**dict(zip(kernel.arg_names, arguments)), **named}
        while not isinstance(kernel, triton.JITFunction):
            if hasattr(kernel, "values"):  # of triton.heuristics
                for name, heuristic in kernel.values.items():
                    self.values[name] = heuristic(self.values)
            kernel = kernel.fn
        self.kernel = kernel
        self.signature: dict[str, str] = {}
        self.multiples: list[int] = []
        for parameter in kernel.params:
            if parameter.name not in self.values and not parameter.has_default:
                raise Error(f"{kernel.__name__} lacks its argument '{parameter.name}'")
            self.signature[parameter.name] = self.specialize(parameter, self.values.setdefault(parameter.name, parameter.default))

    def specialize(self, parameter: Any, value: Any) -> str:
        if parameter.is_constexpr or value is None:
            return "constexpr"
        tensor, is_integer = tensor_of(value), type(value) is int
        if tensor is None and not isinstance(value, (int, float)):
            raise Error(f"'{parameter.name}' is a {type(value).__name__}, and only tensors and numbers can be analyzed")
        if not parameter.do_not_specialize:
            if is_integer and value == 1 and not parameter.annotation_type:
                return "constexpr"
            if (tensor or is_integer) and not parameter.do_not_specialize_on_alignment:
                self.multiples += [] if (place_of(value)[1] if tensor else value) % SPECIAL_MULTIPLE else [parameter.num]
        if tensor:
            return "*" + ("k" if parameter.is_const else "") + TYPES[tensor.key][1]
        usual = "u1" if isinstance(value, bool) else "fp32" if not is_integer else "i32" if -1 << 31 <= value < 1 << 31 else "i64"
        return parameter.annotation_type or usual

    def compile(self, target: Any) -> CompiledKernel:
        constants = {name: self.values[name] for name, kind in self.signature.items() if kind == "constexpr"}
        source = ASTSource(self.kernel, self.signature, constants,
                           {(index,): [["tt.divisibility", SPECIAL_MULTIPLE]] for index in self.multiples})
        options = {name: value for name, value in self.values.items() if name not in self.signature and value is not None}
        compiled: CompiledKernel = triton.compile(source, target, options)
        return compiled

    def workload(self, compiled: CompiledKernel, grid: Grid) -> dict[str, Any]:
        allocations: dict[int, tuple[str, int]] = {}
        arguments = []
        for name, kind in self.signature.items():
            value = self.values[name]
            if kind.startswith("*"):
                memory, offset, size = place_of(value)
                arguments.append(f"{allocations.setdefault(memory, (f'a{len(allocations)}', size))[0]}+{offset}")
            elif kind != "constexpr":
                arguments.append("?" if isinstance(value, float) else str(int(value)))
        # Triton adds pointers to scratch memory, and may add warps of its own.
        entry = compiled.asm["ptx"].split(".entry", 1)[1]
        arguments += ["0"] * (entry.split(")", 1)[0].count(".param") - len(arguments))
        return {"version": 1, "allocations": dict(allocations.values()),
                "launches": [{"kernel": compiled.metadata.name,
                              "grid": [int(size) for size in (grid(self.values) if callable(grid) else grid)],
                              "block": [32 * compiled.metadata.num_warps], "shared_bytes": compiled.metadata.shared,
                              "arguments": arguments}]}

    def analyze(self, compiled: CompiledKernel, grid: Grid, options: Options) -> Result:
        folder = TemporaryDirectory(prefix="warplint")
        (path := Path(folder.name, "launch.workload")).write_text(json.dumps(self.workload(compiled, grid)))
        options = options.copy()
        options["workload"] = path
        return checked(Result(input_of(compiled, options, folder)))


def compile(kernel: Any, /, *arguments: Any, gpu: str | None = None, **named: Any) -> CompiledKernel:
    """`named` may also have Triton's options, such as num_warps."""
    return Call(kernel, arguments, named).compile(target_of(gpu or default_gpu()))


def analyze(kernel: Any, /, *arguments: Any, grid: Grid, gpu: str | None = None, assume: Mapping[str, object] | None = None,
            **named: Any) -> Result:
    """Predict `kernel[grid](*arguments, **named)`. `assume` may give the contents of a tensor of indices."""
    gpu, call = gpu or default_gpu(), Call(kernel, arguments, named)
    return call.analyze(call.compile(target_of(gpu)), grid, {"gpu": gpu, "assume": assume or {}})


@dataclass(frozen=True)
class Ranked:
    config: Any
    result: Result | None = None
    why_not: str = ""  # it does not compile, or the GPU cannot launch it

    @property
    def nanoseconds(self) -> float:
        return self.result.launches[0]["nanoseconds"] if self.result else float("inf")


def rank(kernel: Any, configs: Sequence[Any], /, *arguments: Any, grid: Grid, gpu: str | None = None,
         assume: Mapping[str, object] | None = None, **named: Any) -> list[Ranked]:
    """Each `triton.Config` with its prediction, the fastest first."""
    options: Options = {"gpu": (gpu := gpu or default_gpu()), "assume": assume or {}}
    target, ranked = target_of(gpu), []
    for config in configs:
        call = Call(kernel, arguments, {**named, **config.all_kwargs()})
        try:
            ranked.append(Ranked(config, call.analyze(call.compile(target), grid, options)))
        except (Error, triton.TritonError, RuntimeError) as error:
            ranked.append(Ranked(config, why_not=str(error)))
    return sorted(ranked, key=lambda one: one.nanoseconds)


def pruner(kernel: Any, keep: int = 5, *, gpu: str | None = None, assume: Mapping[str, object] | None = None) -> Callable[..., list[Any]]:
    """For `triton.autotune(..., prune_configs_by={"early_config_prune": pruner(kernel)})`, which then times only `keep` configurations.

    Where the prediction cannot tell, it warns and keeps them all."""
    def prune(configs: Sequence[Any], positional: Mapping[str, Any], /, *, grid: Grid, warmup: bool = False, **named: Any) -> list[Any]:
        if len(configs) <= keep:
            return list(configs)
        try:
            ranked = rank(kernel, configs, grid=grid, gpu=gpu, assume=assume, **{**positional, **named})
            results = [one.result for one in ranked if one.result]
            if not results:
                raise Error(ranked[0].why_not)
            for access in (access for result in results for access in result.launches[0]["accesses"]):
                if access["basis"] == "unknown":
                    raise Error(f"the access at line {access['line']} is unknown: {access['reason']}")
        except Error as error:
            warnings.warn(f"warplint keeps all {len(configs)} configurations: {error}", stacklevel=2)
            return list(configs)
        return [one.config for one in ranked[:keep] if one.result]

    return prune
