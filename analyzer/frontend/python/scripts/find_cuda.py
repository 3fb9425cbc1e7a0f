"""Write the CUDA in a Python file as sources of its own, and say what cannot be checked. The file is never run.

    find_cuda.py ANSWER.json FILE.py
"""
from __future__ import annotations

import ast
import json
import re
import sys
import tokenize
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from constant_values import Constants, line_directive, with_line_directives
from launch_code import Arrays, Launch
from module_names import Names, NotPlain, argument, called_name, last_name

# Each function that compiles CUDA: the position and the name of its source, and of its flags.
COMPILERS = {"RawKernel": ((0, "code"), (2, "options")), "RawModule": ((None, "code"), (None, "options")),
             "SourceModule": ((0, "source"), (2, "options")), "DynamicSourceModule": ((0, "source"), (2, "options")),
             "load_inline": ((2, "cuda_sources"), (None, "extra_cuda_cflags")), "nvrtcCreateProgram": ((0, "src"), (None, ""))}
# What torch.utils.cpp_extension.load_inline adds.
INLINE_HEADERS = "#include <torch/types.h>\n#include <cuda.h>\n#include <cuda_runtime.h>\n"
INLINE_FLAGS = [f"-D__CUDA_NO_{name}__" for name in ("HALF_OPERATORS", "HALF_CONVERSIONS", "BFLOAT16_CONVERSIONS", "HALF2_OPERATORS")]
GENERATED = {"ElementwiseKernel", "ReductionKernel", "InclusiveScanKernel", "ExclusiveScanKernel"}
KERNEL_NAME = re.compile(r"[\w:]+(<[\w:<>, *-]*>)?")
# A string may be a part of these.
PARTS_OF_TEXT = (ast.BinOp, ast.JoinedStr, ast.FormattedValue)


@dataclass
class Source:
    text: str
    flags: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)


class Finder:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.lines = text.split("\n")
        tree = ast.parse(text)
        self.nodes = sorted((node for node in ast.walk(tree) if isinstance(node, (ast.expr, ast.stmt))),
                            key=lambda node: (node.lineno, node.col_offset))
        self.names = Names(tree)
        self.constants = Constants(text, self.names)
        self.arrays = Arrays(self.constants)
        self.sources: dict[ast.expr, Source] = {}  # by the call that compiles it, or by the string itself
        self.unchecked: list[dict[str, Any]] = []
        self.taken: set[ast.AST] = set()  # the strings that are spoken for

    def run(self) -> None:
        for step in self.add_compiled, self.add_loose, self.add_launch, self.add_calls:
            for node in self.nodes:
                self.names.steps = 0
                step(node)

    def refuse(self, node: ast.expr | ast.stmt, why: str) -> None:
        if "NOLINT" not in self.lines[node.lineno - 1]:
            self.unchecked.append({"line": node.lineno, "column": node.col_offset + 1, "message": why})

    def text_of(self, node: ast.expr) -> str | None:
        self.take(node)
        try:
            parts = [self.constants.value(item) for item in self.names.items(node)]
            if not all(isinstance(part, str) for part in parts):
                raise NotPlain(node)
        except NotPlain as error:
            cause = ast.unparse(error.args[0]).split("\n")[0][:40]
            self.refuse(node, f"this CUDA is unchecked, as it is built at run time from `{cause}`; "
                              "pass the finished text to warplint.analyze")
            return None
        return "".join(with_line_directives(part if "\0" in part else f"\0{node.lineno}:0\0{part}", self.path) for part in parts)

    def take(self, node: ast.AST) -> None:
        for part in ast.walk(node):
            if part not in self.taken:
                self.taken.add(part)
                for value in filter(None, self.names.bound_to(part)):
                    self.take(value)

    def words(self, node: ast.expr | None) -> list[str]:
        """Those that are plain to see."""
        found = []
        for item in self.names.items(node) if node else []:
            try:
                found.append(self.constants.plain(item))
            except NotPlain:
                continue
        return [word for word in found if isinstance(word, str)]

    def add_compiled(self, call: ast.expr | ast.stmt) -> None:
        name = called_name(call)
        if isinstance(call, ast.FunctionDef) and any(ast.unparse(mark).split("(")[0].endswith("triton.jit")
                                                     for mark in call.decorator_list):
            self.refuse(call, f"Triton's kernel '{call.name}' is unchecked, as only its arguments say how it is compiled; "
                              "give them to warplint.triton.analyze, or run it once and name Triton's cache")
        if name in GENERATED:
            self.refuse(call, f"this {name} is unchecked, as its kernel is written at run time")
        if not isinstance(call, ast.Call) or name not in COMPILERS or (code := argument(call, *COMPILERS[name][0])) is None:
            return
        if (text := self.text_of(code)) is None:
            return
        source = self.sources[call] = Source(text, self.words(argument(call, *COMPILERS[name][1])))
        if name == "load_inline":
            source.text = INLINE_HEADERS + text
            folders = self.words(argument(call, None, "extra_include_paths"))
            source.flags = INLINE_FLAGS + source.flags + ["-I" + folder for folder in folders]
            if wrappers := argument(call, 1, "cpp_sources"):
                self.take(wrappers)
        for index, kernel in enumerate(self.words(argument(call, None, "name_expressions"))):
            if KERNEL_NAME.fullmatch(kernel):
                source.text += f"{line_directive(call.lineno, self.path)}\nauto *warplint_instance_{index} = &{kernel};\n"

    def add_loose(self, node: ast.expr | ast.stmt) -> None:
        """A string with a kernel that goes to a compiler that we do not know, or through a function of the user's."""
        if not isinstance(node, ast.Constant) or node in self.taken or not re.search(r"__global__[^;]*\([^;]*\{", str(node.value)):
            return
        whole: ast.expr = node
        while True:
            parent = self.names.parents[whole]
            if isinstance(parent, ast.Attribute) and isinstance(caller := self.names.parents[parent], ast.Call):
                whole = caller
            elif isinstance(parent, PARTS_OF_TEXT):
                whole = parent
            else:
                break
        if not isinstance(parent, ast.Expr) and (text := self.text_of(whole)) is not None:
            self.sources[whole] = Source(text)

    def kernel_of(self, written: ast.expr) -> tuple[Source, str] | None:
        node = self.names.resolve(written)
        if not isinstance(node, ast.Call):
            return None
        if called_name(node) == "get_function" and isinstance(node.func, ast.Attribute):
            source, name = self.sources.get(self.names.resolve(node.func.value)), argument(node, 0, "name")
        else:
            source, name = self.sources.get(node) if called_name(node) == "RawKernel" else None, argument(node, 1, "name")
        names = self.words(name)
        return (source, names[0]) if source and names and KERNEL_NAME.fullmatch(names[0]) else None

    def add_launch(self, call: ast.expr | ast.stmt) -> None:
        """CuPy's is kernel(grid, block, arguments), and PyCUDA's kernel(*arguments, block=..., grid=...)."""
        if not isinstance(call, ast.Call):
            return
        try:
            if (found := self.kernel_of(call.func)) is None:
                return
            source, kernel = found
            if called_name(next(maker for maker, made in self.sources.items() if made is source)).startswith("Raw"):
                grid, block, packed = argument(call, 0, "grid"), argument(call, 1, "block"), argument(call, 2, "args")
                arguments = self.names.items(packed) if packed else []
                is_plain = packed is not None and arguments != [packed]
            else:
                grid, block = argument(call, None, "grid") or ast.Tuple([ast.Constant(1)]), argument(call, None, "block")
                arguments, is_plain = call.args, True
            if is_plain and grid and block and not any(isinstance(item, ast.Starred) for item in arguments):
                shared = argument(call, None, "shared_mem") or argument(call, None, "shared")
                code = Launch(self.arrays).code(self.path, call, kernel, grid, block, shared, arguments)
                source.text += f"#include <warplint_python.h>\n{code}\n"
        except (NotPlain, RecursionError):
            return  # its kernel is then analyzed without a launch, and the report says so

    def add_calls(self, maker: ast.expr | ast.stmt) -> None:
        """Of an extension's functions, if the file calls each of them, and only with arguments that are plain to see."""
        if not isinstance(maker, ast.Call) or called_name(maker) != "load_inline" or maker not in self.sources:
            return
        try:
            calls = [node for node in self.nodes
                     if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and self.is_named_by(node.func.value, maker)]
            if {last_name(call.func) for call in calls} >= set(self.words(argument(maker, None, "functions"))):
                self.sources[maker].calls = [self.arrays.stated_call(last_name(call.func), call) for call in calls]
        except (NotPlain, RecursionError):
            return

    def is_named_by(self, node: ast.expr, maker: ast.Call) -> bool:
        self.names.steps = 0
        return self.names.resolve(node) is maker


def answer_for(path: str) -> dict[str, Any]:
    try:
        with tokenize.open(path) as file:
            finder = Finder(path, file.read())
    except SyntaxError as error:
        return {"unchecked": [{"line": error.lineno or 1, "column": error.offset or 1, "message": f"Python cannot parse it: {error.msg}"}]}
    except (OSError, ValueError, RecursionError) as error:
        sys.exit(f"error: cannot read it: {error}")
    finder.run()
    return {"sources": [vars(source) for source in finder.sources.values()],
            "unchecked": sorted(finder.unchecked, key=lambda problem: problem["line"])}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(answer_for(sys.argv[2])))
