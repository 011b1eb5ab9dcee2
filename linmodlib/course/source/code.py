"""What a cell's code says, without running it: the files that it may name, and its variables."""

import ast
import builtins
import re
import shlex
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

ANY = "*"  # stands for the part of a name that is known only when the code runs

_QUOTED = re.compile(r"""(?=(["'])([^"'\n]{1,200})\1)""")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[sd]")
_MAGICS = ("run_line_magic", "run_cell_magic", "system", "getoutput")
_LISTINGS = ("listdir", "scandir", "iterdir", "walk")


@lru_cache(maxsize=256)
def file_names(*cells: str) -> frozenset[str]:
    """Every text in these cells that could be a path, and the files of the modules they import."""
    folders, names = _WithFolders(), set[str]()
    for code in cells:
        if tree := syntax_tree(code):
            names.update(_names(folders.visit(tree)))
        else:  # another language
            names.update(match[2] for match in _QUOTED.finditer(code))
    return frozenset(name for name in names if name.strip(ANY) and "\0" not in name)


@lru_cache(maxsize=4096)
def variables(code: str) -> tuple[set[str], set[str]]:
    """The names that the code defines, and those that it uses."""
    defined, used = set[str](), set[str]()
    for node in ast.walk(syntax_tree(code) or ast.Pass()):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else defined).add(node.id)
        elif isinstance(node, ast.arg):
            defined.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler):
            defined.add(node.name or "")
        elif isinstance(node, ast.alias):
            defined.add(node.asname or node.name.partition(".")[0])
    return defined, used - {*dir(builtins)}


class _WithFolders(ast.NodeTransformer):
    """After `DATA = Path("data")`, reads `DATA / name` as `"data" / name`."""

    def __init__(self) -> None:
        self.folders: dict[str, str] = {}

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(target := node.targets[0], ast.Name):
            is_path = isinstance(node.value, ast.Call | ast.BinOp)
            self.folders[target.id] = _text(node.value) if is_path else ANY
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        text = self.folders.get(node.id, ANY) if isinstance(node.ctx, ast.Load) else ANY
        return node if ANY in text else ast.Constant(text)


def syntax_tree(code: str) -> ast.Module | None:
    """A cell's code as IPython reads it, or None if it is not Python."""
    with warnings.catch_warnings(action="ignore"):
        with suppress(SyntaxError, ValueError):
            return ast.parse(code)
        from IPython.core.inputtransformer2 import TransformerManager  # slow to import

        with suppress(SyntaxError, ValueError):
            return ast.parse(TransformerManager().transform_cell(code))
    return None


def _names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield from _module_files(node)
    elif isinstance(node, ast.Call) and _called(node) in _MAGICS:
        for text in map(_text, node.args):
            yield from file_names(text) if _called(node).startswith("run_") else ()
            with suppress(ValueError):
                yield from (word + end for word in shlex.split(text) for end in ("", ".py"))
        return
    elif isinstance(node, ast.Call) and _called(node) in _LISTINGS:
        folder = node.args[0] if node.args else getattr(node.func, "value", node.func)
        yield f"{_text(folder)}/{ANY}"
    elif isinstance(node, ast.expr):
        yield _text(node)
        if isinstance(node, ast.Constant):
            yield _PLACEHOLDER.sub(ANY, _text(node))
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.JoinedStr) and isinstance(child, ast.Constant)):
            yield from _names(child)


def _text(node: ast.AST) -> str:
    """The text or path that an expression gives, as far as that can be told."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(map(_text, parts))
        case ast.BinOp(op=ast.Add()):
            return _text(node.left) + _text(node.right)
        case ast.BinOp(op=ast.Div()):
            return f"{_text(node.left)}/{_text(node.right)}"
        case ast.Call(args=[_, *_]) if _called(node) in ("Path", "join"):
            return "/".join(map(_text, node.args))
    return ANY


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def _module_files(node: ast.Import | ast.ImportFrom) -> Iterator[str]:
    up, package = "", []
    if isinstance(node, ast.ImportFrom):
        up, package = "../" * (node.level - 1), node.module.split(".") if node.module else []
    for alias in node.names:
        parts = [*package, *alias.name.split(".")]
        for count in range(1, len(parts) + (alias.name != "*")):
            yield from (up + "/".join(parts[:count]) + end for end in (".py", "/__init__.py"))
