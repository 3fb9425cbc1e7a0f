"""C++ host code for a launch in Python, and a stated call for a call of an extension's function.

What the file does not settle becomes a parameter of the C++ function, under its name in Python. So a grid
and an argument that come from one size stay consistent, and --assume can give it."""
from __future__ import annotations

import ast
import math
import re
from typing import NamedTuple

from constant_values import Constants, line_directive
from module_names import NotPlain, argument, called_name, last_name

# By the names of NumPy and PyTorch: the name in a stated call, and the bytes.
ELEMENTS = {"float32": ("f32", 4), "float16": ("f16", 2), "half": ("f16", 2), "bfloat16": ("bf16", 2), "float64": ("f64", 8),
            "double": ("f64", 8), "int8": ("i8", 1), "uint8": ("u8", 1), "int16": ("i16", 2), "uint16": ("u16", 2), "int32": ("i32", 4),
            "uint32": ("u32", 4), "int64": ("i64", 8), "long": ("i64", 8), "uint64": ("u64", 8), "bool": ("b8", 1), "bool_": ("b8", 1),
            "complex64": ("c64", 8), "complex128": ("c128", 16)}
FACTORIES = {"empty", "zeros", "ones", "full", "rand", "randn"}
SAME_ARRAY = {"asarray", "to_gpu", "In", "Out", "InOut", "cuda", "contiguous", "copy", "clone", "data_ptr"}
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Mod: "%", ast.LShift: "<<", ast.RShift: ">>"}


class Array(NamedTuple):
    sizes: list[ast.expr]
    element: str | None  # a key of ELEMENTS


class Arrays:
    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.names = constants.names

    def element_of(self, written: ast.expr) -> str | None:
        node = self.names.resolve(written)
        if isinstance(node, ast.Attribute) and node.attr == "dtype":
            other = self.array(node.value)
            return other.element if other else None
        name = str(node.value) if isinstance(node, ast.Constant) else last_name(node)
        name = "float32" if name == "float" and isinstance(node, ast.Attribute) and last_name(node.value) == "torch" else name
        return name if name in ELEMENTS else None

    def array(self, written: ast.expr) -> Array | None:
        node = self.names.resolve(written)
        if isinstance(node, ast.Attribute) and node.attr in ("gpudata", "data", "ptr"):
            return self.array(node.value)
        if not isinstance(node, ast.Call):
            return None
        name = called_name(node)
        owner = node.func.value if isinstance(node.func, ast.Attribute) else None
        stated = argument(node, None, "dtype")
        if name in FACTORIES and node.args:
            return self.made(node, name, owner)
        if name.endswith("_like") or name in SAME_ARRAY:
            model = (self.array(owner) if owner else None) or (self.array(node.args[0]) if node.args else None)
            return model and Array(model.sizes, self.element_of(stated) if stated else model.element)
        model = self.array(owner) if owner and name in ("astype", "half", "bfloat16", "float") else None
        return model and Array(model.sizes, self.element_of(node.args[0]) if node.args else {"float": "float32"}.get(name, name))

    def made(self, call: ast.Call, name: str, owner: ast.expr | None) -> Array:
        is_torch = owner is not None and last_name(owner) == "torch"
        is_spread = name != "full" and (is_torch or name.startswith("rand")) and len(call.args) > 1
        stated = argument(call, None if is_torch or name.startswith("rand") else 2 if name == "full" else 1, "dtype")
        usual = None if name == "full" else "float32" if is_torch else "float64"
        return Array(call.args if is_spread else self.sizes(call.args[0]), self.element_of(stated) if stated else usual)

    def sizes(self, written: ast.expr) -> list[ast.expr]:
        node = self.names.resolve(written)
        other = self.array(node.value) if isinstance(node, ast.Attribute) and node.attr == "shape" else None
        return other.sizes if other else self.names.items(written)

    def is_plain_shape(self, array: Array) -> bool:
        """One size that is not known may as well be a tuple of them."""
        try:
            return len(array.sizes) > 1 or isinstance(self.constants.value(array.sizes[0]), int)
        except NotPlain:
            return False

    def stated_call(self, function: str, call: ast.Call) -> str:
        def stated(node: ast.expr) -> str:
            array = self.array(node)
            values = [self.constants.plain(item) for item in (array.sizes if array else [node])]
            if (array and not array.element) or not all(isinstance(value, (int, float)) for value in values):
                raise NotPlain(node)
            return f"{ELEMENTS[array.element][0]}{values}" if array and array.element else str(values[0])

        return f"{function}({', '.join([*map(stated, call.args), *(f'{item.arg}={stated(item.value)}' for item in call.keywords)])})"


class Launch:
    """One function of C++, whose launch stands at the line and the column of the call in Python."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.names = arrays.names
        self.open: dict[str, None] = {}
        self.allocations: dict[ast.expr, tuple[str, str]] = {}

    def code(self, path: str, call: ast.Call, kernel: str, grid: ast.expr, block: ast.expr, shared: ast.expr | None,
             arguments: list[ast.expr]) -> str:
        shape = ", ".join([self.shape(grid), self.shape(block), self.integer(shared) if shared else "0"])
        passed = ", ".join(map(self.passed, arguments))
        arrays = "".join(f"const warplint_python::Array {name}({size}); " for name, size in self.allocations.values())
        parameters = ", ".join(f"long {name}" for name in self.open)
        at_call = line_directive(call.lineno, path)
        return (f"{at_call}\nvoid python_line_{call.lineno}_{call.col_offset}({parameters}) {{ {arrays}\n"
                f"{at_call}\n{' ' * call.col_offset}{kernel}<<<{shape}>>>({passed}); }}")

    def shape(self, node: ast.expr) -> str:
        value = self.names.resolve(node)
        if isinstance(value, (ast.Tuple, ast.List)):
            return f"dim3({', '.join(map(self.integer, value.elts))})"
        return f"dim3({', '.join(self.opened(node, '_' + axis) for axis in 'xyz')})"

    def opened(self, node: ast.expr, ending: str = "") -> str:
        name = re.sub(r"\W+", "_", ast.unparse(node), flags=re.ASCII).strip("_")[:40] + ending
        name = name if re.match("[a-zA-Z]", name) and name not in CXX_WORDS else "value_" + name
        self.open[name] = None
        return name

    def integer(self, written: ast.expr) -> str:
        try:
            value = self.arrays.constants.value(written)
            if isinstance(value, int) and abs(value) < 1 << 63:
                return f"{int(value)}L"
        except NotPlain:
            pass
        node = self.names.resolve(written)
        if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
            return f"({self.integer(node.left)} {OPERATORS[type(node.op)]} {self.integer(node.right)})"
        return self.extent(node) or (isinstance(node, ast.Call) and self.result(node)) or self.opened(written)

    def extent(self, node: ast.expr) -> str | None:
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, int):
            sizes = self.arrays.sizes(node.value)
            return self.integer(sizes[node.slice.value]) if sizes != [node.value] and node.slice.value < len(sizes) else None
        whole = node.func if isinstance(node, ast.Call) and not node.args else node
        array = self.arrays.array(whole.value) if isinstance(whole, ast.Attribute) and whole.attr in ("size", "numel") else None
        return f"({' * '.join(map(self.integer, array.sizes))})" if array and self.arrays.is_plain_shape(array) else None

    def result(self, call: ast.Call) -> str | None:
        name, first = called_name(call), self.names.resolve(call.args[0]) if call.args else None
        if name == "ceil" and isinstance(first, ast.BinOp) and isinstance(first.op, ast.Div):
            return f"(({self.integer(first.left)} + {self.integer(first.right)} - 1) / {self.integer(first.right)})"
        if name in ("min", "max") and len(call.args) == 2:
            return f"{name}({self.integer(call.args[0])}, {self.integer(call.args[1])})"
        array = self.arrays.array(first) if name == "len" and first else None
        if array and self.arrays.is_plain_shape(array):
            return self.integer(array.sizes[0])
        if not re.fullmatch("u?int(8|16|32|64|c|p)?", name) or len(call.args) != 1:
            return None
        # `n = int(input())` is open as n.
        inner = call.args[0]
        return self.extent(inner) or self.result(inner) if isinstance(inner, ast.Call) else self.integer(inner)

    def passed(self, written: ast.expr) -> str:
        array, node = self.arrays.array(written), self.names.resolve(written)
        if array and array.element and self.arrays.is_plain_shape(array):
            size = " * ".join([*map(self.integer, array.sizes), str(ELEMENTS[array.element][1])])
            return self.allocations.setdefault(node, (f"warplint_array_{len(self.allocations)}", size))[0]
        number = node.args[0] if isinstance(node, ast.Call) and called_name(node) in ELEMENTS and node.args else written
        try:
            value = self.arrays.constants.value(number)
        except NotPlain:
            value = None
        if isinstance(value, float) and math.isfinite(value):
            return f"warplint_python::Number<double>{{{value!r}}}"
        return f"warplint_python::Number<long>{{{self.opened(written) if array else self.integer(written)}}}"


# Those that make likely names in Python.
CXX_WORDS = {"auto", "bool", "case", "char", "const", "default", "delete", "double", "dim3", "float", "int", "long", "max", "min", "new",
             "register", "short", "signed", "static", "struct", "switch", "template", "this", "union", "void"}
