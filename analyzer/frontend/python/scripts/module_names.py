"""What the names in a Python file stand for, as far as its text says."""
from __future__ import annotations

import ast
from collections import defaultdict

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
# A name may be made of another many times over, and so grow without bound.
MOST_STEPS = 20_000


class NotPlain(Exception):
    """The value is known only when the program runs. The argument is the node that says so."""


def called_name(node: ast.AST) -> str:
    """`zeros` of `cupy.zeros(...)`, and nothing for what is no call."""
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def argument(call: ast.Call, position: int | None, name: str) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


class Names:
    """A name has a value if its function, its class or the module binds it exactly once."""

    def __init__(self, tree: ast.Module) -> None:
        self.parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        self.bindings: dict[tuple[ast.AST, str], list[ast.expr | None]] = defaultdict(list)
        self.steps = 0
        for node in ast.walk(tree):
            if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Store):
                self.bindings[self.keys_of(node)[0]].append(self.assigned_to(node))
            elif isinstance(node, ast.arg):
                self.bindings[self.scopes_of(node)[0], node.arg].append(None)
            elif isinstance(node, (ast.Global, ast.Nonlocal)):
                for name in node.names:
                    for scope in self.scopes_of(node):
                        self.bindings[scope, name].append(None)

    def scopes_of(self, node: ast.AST) -> list[ast.AST]:
        """From the innermost."""
        scopes: list[ast.AST] = []
        while node in self.parents:
            node = self.parents[node]
            if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Module)):
                scopes.append(node)
        return scopes

    def keys_of(self, node: ast.Name | ast.Attribute) -> list[tuple[ast.AST, str]]:
        scopes = self.scopes_of(node)
        if isinstance(node, ast.Name):
            return [(scope, node.id) for scope in scopes]
        classes = [scope for scope in scopes if isinstance(scope, ast.ClassDef)]
        if classes and last_name(node.value) in ("self", "cls"):
            return [(classes[0], node.attr)]
        return [(scopes[0], ast.dump(node.value) + node.attr)]

    def assigned_to(self, target: ast.expr) -> ast.expr | None:
        parent = self.parents[target]
        if isinstance(parent, (ast.Assign, ast.AnnAssign, ast.NamedExpr)):
            return parent.value
        whole = self.assigned_to(parent) if isinstance(parent, (ast.Tuple, ast.List)) else None
        if whole is None or not isinstance(parent, (ast.Tuple, ast.List)) or any(isinstance(part, ast.Starred) for part in parent.elts):
            return None
        return ast.copy_location(ast.Subscript(whole, ast.Constant(parent.elts.index(target)), ast.Load()), target)

    def bound_to(self, node: ast.AST) -> list[ast.expr | None]:
        """All that a name is given, with None for what no expression gives."""
        keys = self.keys_of(node) if isinstance(node, (ast.Name, ast.Attribute)) and node in self.parents else []
        return next((self.bindings[key] for key in keys if self.bindings.get(key)), [])

    def resolve(self, node: ast.expr) -> ast.expr:
        """The expression behind a name, or behind an item of a tuple. Else the node itself."""
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise NotPlain(node)
        values = self.bound_to(node)
        if len(values) == 1 and values[0] is not None:
            return self.resolve(values[0])
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, int):
            whole = self.resolve(node.value)
            if isinstance(whole, (ast.Tuple, ast.List)) and node.slice.value < len(whole.elts):
                return self.resolve(whole.elts[node.slice.value])
        return node

    def items(self, node: ast.expr) -> list[ast.expr]:
        """Those of a tuple or a list. Anything else is the only one."""
        value = self.resolve(node)
        return value.elts if isinstance(value, (ast.Tuple, ast.List)) else [node]
