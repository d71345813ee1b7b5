"""Writes the definitions that Python's own parser sees in the files named on stdin."""

import ast
import json
import sys
from collections.abc import Iterator


def emit(path: str, kind: str, name: str, node: ast.stmt) -> None:
    print(json.dumps({"path": path, "kind": kind, "name": name, "line": node.lineno, "end": node.end_lineno}))


def names(target: ast.expr, of_self: bool) -> Iterator[str]:
    if isinstance(target, (ast.Tuple, ast.List)):
        for element in target.elts:
            yield from names(element, of_self)
    elif isinstance(target, ast.Starred):
        yield from names(target.value, of_self)
    elif isinstance(target, ast.Name) and not of_self:
        yield target.id
    elif isinstance(target, ast.Attribute) and of_self and getattr(target.value, "id", "") == "self":
        yield target.attr


def visit(path: str, parent: ast.AST, scope: str, assigned: set[str]) -> None:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.ClassDef):
            emit(path, "class", node.name, node)
            visit(path, node, "class", set())
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            emit(path, "function", node.name, node)
            visit(path, node, "init" if scope == "class" and node.name == "__init__" else "function", assigned)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)) and scope != "function":
            for target in getattr(node, "targets", None) or [node.target]:
                for name in names(target, scope == "init"):
                    if name not in assigned:
                        assigned.add(name)
                        emit(path, "variable", name, node)
        else:
            visit(path, node, scope, assigned)


for source in sys.stdin.read().splitlines():
    try:
        with open(source, "rb") as file:
            tree = ast.parse(file.read())
    except (SyntaxError, ValueError):
        continue
    print(json.dumps({"path": source, "kind": "file"}))
    visit(source, tree, "module", set())
