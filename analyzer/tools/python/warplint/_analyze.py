"""From Python's values to the program's command line."""
from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, Union

from warplint._program import Error, Input
from warplint._result import Result
from warplint._schema import Ranking

if TYPE_CHECKING:
    from typing_extensions import Unpack


class CompiledKernel(Protocol):
    """What Triton's launch or `triton.compile` returns."""
    asm: Any
    metadata: Any


Source = Union[str, "os.PathLike[str]", Sequence[Union[str, "os.PathLike[str]"]], CompiledKernel]
Shape = Union[int, Sequence[int]]


class Options(TypedDict, total=False):
    """Each is the option of that name on the command line."""
    gpu: str | Sequence[str]
    kernel: str | Sequence[str]
    calls: str | Sequence[str]
    grid: Shape
    block: Shape
    assume: Mapping[str, object]
    workload: str | os.PathLike[str]
    flags: Sequence[str]  # the compiler's
    options: Sequence[str]  # any others of ours


def several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Sequence) and not isinstance(value, str) else [value]


def words_of(options: Options) -> list[str]:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown option '{min(unknown)}'; these are {', '.join(Options.__annotations__)}")
    given: Mapping[str, Any] = {name: value for name, value in options.items() if value is not None}
    words = [f"--{name.rstrip('s')}={value}" for name in ("gpu", "kernel", "calls", "workload") for value in several(given.get(name, []))]
    words += [f"--{name}={','.join(map(str, several(given[name])))}" for name in ("grid", "block") if name in given]
    words += [f"--assume={name}={int(value) if isinstance(value, bool) else value}" for name, value in given.get("assume", {}).items()]
    return [*words, *several(given.get("options", [])), *(["--", *several(given["flags"])] if "flags" in given else [])]


def write_compiled(kernel: Any, folder: Path) -> Path:
    """As Triton's cache has it."""
    facts, path = kernel.metadata, folder / "kernel.ptx"
    if "ptx" not in kernel.asm:
        raise Error(f"{facts.name} is not compiled for an NVIDIA GPU")
    path.write_text(kernel.asm["ptx"], encoding="utf-8")
    path.with_suffix(".ttir").write_text(kernel.asm["ttir"], encoding="utf-8")
    path.with_suffix(".cubin").write_bytes(kernel.asm["cubin"])
    path.with_suffix(".json").write_text(json.dumps(
        {"num_warps": facts.num_warps, "num_ctas": facts.num_ctas, "shared": facts.shared, "target": {"arch": facts.target.arch}}))
    return path


def input_of(source: Source, options: Options, folder: TemporaryDirectory[str] | None = None) -> Input:
    words = words_of(options)
    if hasattr(source, "asm"):
        folder = folder or TemporaryDirectory(prefix="warplint")
        return Input((str(write_compiled(source, Path(folder.name))), *words), folder=folder)
    if isinstance(source, str) and ("\n" in source or "__global__" in source):
        if ".entry" not in source or "__global__" in source:
            return Input(("-", *words), source)
        # ptxas reads only a saved file, and gives the registers.
        folder = TemporaryDirectory(prefix="warplint")
        (path := Path(folder.name, "module.ptx")).write_text(source, encoding="utf-8")
        return Input((str(path), *words), folder=folder)
    if hasattr(source, "arg_names"):
        raise Error("a Triton kernel needs its arguments; use warplint.triton.analyze")
    # A path that begins with a dash would be taken for an option.
    return Input((*(os.path.join("." if path.startswith("-") else "", path) for path in map(os.fspath, several(source))), *words))


def checked(result: Result) -> Result:
    """A candidate that lacks a kernel must not pass for a fast one."""
    if result.errors or not result.launches:
        raise Error("\n".join(result.errors) or result.notes.strip())
    return result


def analyze(source: Source, *, partial: bool = False, **options: Unpack[Options]) -> Result:
    """Predict the launches of CUDA or PTX text, of files or folders, or of a compiled Triton kernel.

    It raises an Error if a kernel or a launch could not be analyzed, or if there is none. With `partial` it gives the rest."""
    result = Result(input_of(source, options))
    return result if partial else checked(result)


def sweep(source: Source, *, macros: Mapping[str, Sequence[object]] | None = None, templates: Mapping[str, Sequence[object]] | None = None,
          values: Mapping[str, Sequence[object]] | None = None, blocks: Sequence[Shape] | None = None,
          **options: Unpack[Options]) -> list[Ranking]:
    """Rank the variants of each launch, as `warplint sweep` does."""
    varied = [f"{flag}={name}={','.join(map(str, choices))}"
              for flag, names in (("--vary-macro", macros), ("--vary-template", templates), ("--vary", values))
              for name, choices in (names or {}).items()]
    if blocks:
        varied.append("--blocks=" + ",".join("x".join(map(str, several(block))) for block in blocks))
    done = input_of(source, options).run("sweep", "--format=json", *varied)
    rankings: list[Ranking] = json.loads(done.stdout)["rankings"]
    if not rankings:
        raise Error(done.stderr.strip())
    return rankings
