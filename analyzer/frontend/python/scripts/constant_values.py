"""The numbers and strings that a Python file makes of its own literals. Nothing of it is run.

A string with several lines carries marks that say where each piece is written. They pass through
`+`, `%`, `format` and `replace` as other characters do, and become #line directives at the end."""
from __future__ import annotations

import ast
import io
import operator
import re
import string
import tokenize
from typing import Any, Callable

from module_names import Names, NotPlain, called_name, last_name

MARK = re.compile("\0([0-9]+):([0-9]+)\0")
LONGEST_VALUE = 1 << 22
OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv, ast.Div: operator.truediv,
    ast.Mod: operator.mod, ast.LShift: operator.lshift, ast.RShift: operator.rshift, ast.Pow: operator.pow}
FUNCTIONS: dict[str, Callable[..., Any]] = {"str": str, "int": int, "min": min, "max": max, "dict": dict, "Template": string.Template}
METHODS = {"format", "replace", "join", "substitute", "safe_substitute"}
# They change nothing that a compiler would see.
IDENTITIES = {"encode", "decode", "strip", "lstrip", "rstrip", "dedent", "cleandoc"}


def unmarked(text: str) -> str:
    return MARK.sub("", text)


def with_line_directives(text: str, path: str) -> str:
    """Each line stands at the line and column of its first piece."""
    lines: list[str] = []
    expected = 0
    for line in text.split("\n"):
        mark = MARK.search(line)
        continues = bool(lines) and lines[-1].endswith("\\")
        if mark and int(mark[1]) != expected and not continues:
            expected = int(mark[1])
            lines.append(line_directive(expected, path))
        lines.append(" " * (int(mark[2]) if mark and mark.start() == 0 and not continues else 0) + unmarked(line))
        expected += 1
    return "\n".join(lines) + "\n"


def line_directive(line: int, path: str) -> str:
    name = "".join(chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"
                   for byte in path.encode("utf-8", "surrogateescape"))
    return f'#line {line} "{name}"'


class Constants:
    def __init__(self, source: str, names: Names) -> None:
        self.source = source
        self.names = names

    def value(self, written: ast.expr) -> Any:
        node = self.names.resolve(written)
        try:
            value = self.evaluate(node)
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError, MemoryError, RecursionError) as error:
            raise NotPlain(node) from error
        if isinstance(value, str) and len(value) > LONGEST_VALUE:
            raise NotPlain(node)
        return value

    def plain(self, written: ast.expr) -> Any:
        value = self.value(written)
        return unmarked(value) if isinstance(value, str) else value

    def evaluate(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Constant):
            return self.literal(node) if isinstance(node.value, (str, bytes)) else node.value
        if isinstance(node, ast.JoinedStr):
            return self.formatted(node)
        if isinstance(node, (ast.Tuple, ast.List)):
            return tuple(self.value(item) for item in node.elts)
        if isinstance(node, ast.Dict):
            return {self.plain(key): self.value(value) for key, value in zip(node.keys, node.values) if key}
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return -self.value(node.operand)
        if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
            left, right = self.value(node.left), self.value(node.right)
            grows_fast = isinstance(node.op, (ast.Pow, ast.LShift)) and (right > 64 or abs(left) > 1 << 64)
            if grows_fast or (isinstance(node.op, ast.Mult) and not all(isinstance(side, (int, float)) for side in (left, right))):
                raise NotPlain(node)
            return OPERATORS[type(node.op)](left, right)
        if isinstance(node, ast.Call):
            return self.result(node)
        raise NotPlain(node)

    def result(self, call: ast.Call) -> Any:
        name = called_name(call)
        owner = call.func.value if isinstance(call.func, ast.Attribute) else None
        if name in IDENTITIES:
            return self.value(call.args[0] if owner is None or last_name(owner) in ("str", "textwrap", "inspect") else owner)
        if name not in FUNCTIONS and (name not in METHODS or owner is None):
            raise NotPlain(call)
        arguments = [self.value(item) for item in call.args]
        keywords: dict[str, Any] = {}
        for keyword in call.keywords:
            keywords.update({keyword.arg: self.value(keyword.value)} if keyword.arg else self.value(keyword.value))
        if name == "replace":
            arguments[0] = unmarked(arguments[0])
        return (FUNCTIONS[name] if name in FUNCTIONS or owner is None else getattr(self.value(owner), name))(*arguments, **keywords)

    def literal(self, node: ast.Constant) -> str:
        """A mark goes at the start of each line of each token, and Python itself reads the escapes."""
        text = node.value.decode("utf-8") if isinstance(node.value, bytes) else str(node.value)
        if "\n" not in text and "__global__" not in text:
            return text
        segment = ast.get_source_segment(self.source, node) or ""
        marked = ""
        for token in tokenize.generate_tokens(io.StringIO(f"({segment})").readline):
            if token.type == tokenize.STRING:
                row, column = token.start
                marked += self.marked_token(token.string, node.lineno + row - 1, column + (node.col_offset - 1 if row == 1 else 0))
        return marked

    @staticmethod
    def marked_token(token: str, line: int, column: int) -> str:
        opening = re.match("[a-zA-Z]*('{3}|\"{3}|.)", token)
        start = opening.end() if opening else 0
        # A literal cannot hold a zero, so the marks have a character for private use until it is read.
        rows = [f"\ue000{line + index}:{0 if index else column + start}\ue000{row}" for index, row in enumerate(token[start:].split("\n"))]
        value = ast.literal_eval(token[:start].replace("b", "").replace("B", "") + "\n".join(rows))
        return repeated_after_escapes(value.replace("\ue000", "\0"))

    def formatted(self, node: ast.JoinedStr) -> str:
        """Before Python 3.12 the parts of an f-string have no places, so its lines are counted."""
        text, line = f"\0{node.lineno}:0\0", node.lineno
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                form = self.plain(part.format_spec) if part.format_spec else ""
                text += format(self.value(part.value), form)
            elif isinstance(part, ast.Constant):
                first, *rows = str(part.value).split("\n")
                text += first
                for row in rows:
                    line = min(line + 1, node.end_lineno or line)
                    text += f"\n\0{line}:0\0{row}"
        return text


def repeated_after_escapes(text: str) -> str:
    """A line that begins after an escaped line end is still on the same line of the file."""
    rows, line = [], "1"
    for row in text.split("\n"):
        rows.append(row if not row or row.startswith("\0") else f"\0{line}:0\0{row}")
        line = (MARK.findall(row) or [(line,)])[-1][0]
    return "\n".join(rows)
