"""Every small edit that the generated run may draw."""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

_SWAPS = {
    **{"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "and": "or"},
    **{"or": "and", "is": "is not", "is not": "is", "in": "not in", "not in": "in"},
    **{"+": "-", "-": "+", "*": "/", "/": "*", "//": "/", "%": "/", "**": "*"},
    **{"&": "|", "|": "&", "^": "&", "<<": ">>", ">>": "<<"},
}
_OPERATOR = re.compile(rb"(?m)^[ )]*(is not|not in|[a-z]+|[=!<>]=|[-+*/%&|^<>]+)")
_TYPES_ONLY = re.compile(r"TYPE_CHECKING|__all__|cast|TypeVar|ParamSpec|NewType|Literal")

Edit = tuple[int, int, str]


class Mutant(NamedTuple):
    """Whole lines of a file from `line` on, before and after."""

    path: str
    line: int
    old: str
    new: str

    def applied(self, source: str) -> str:
        lines = source.split("\n")
        lines[self.line - 1 : self.line + self.old.count("\n")] = [self.new]
        return "\n".join(lines)


def generate(path: str, source: str) -> Iterator[Mutant]:
    text = source.encode()  # The columns of a syntax tree count bytes.
    starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]

    def span(node: ast.AST) -> tuple[int, int]:
        at = vars(node)
        first, last = starts[at["lineno"] - 1], starts[at["end_lineno"] - 1]
        return first + at["col_offset"], last + at["end_col_offset"]

    def swaps(*operands: ast.AST) -> Iterator[Edit]:
        for left, right in pairwise(operands):
            start = span(left)[1]
            found = _OPERATOR.search(text[start : span(right)[0]])
            if found and (new := _SWAPS.get(found[1].decode())):
                yield start + found.start(1), start + found.end(1), new

    def edits(node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Constant(bool(value)):
                yield *span(node), str(not value)
            case ast.Constant(int(number) | float(number)):
                yield *span(node), str(number + 1)
            case ast.Constant(str() | bytes()):
                literal = text[slice(*span(node))].decode()
                if quoted := re.fullmatch(r"""(?s)(\w*["'])(?!"")(.*)(.)""", literal):
                    yield *span(node), "{}XX{}XX{}".format(*quoted.groups())
            case ast.Compare():
                yield from swaps(node.left, *node.comparators)
            case ast.BoolOp():
                yield from swaps(*node.values)
            case ast.BinOp():
                yield from swaps(node.left, node.right)
            case ast.AugAssign():
                yield from swaps(node.target, node.value)
            case ast.UnaryOp(op):
                yield span(node)[0], span(node)[0] + (4 if isinstance(op, ast.Not) else 1), ""
            case ast.If(test) | ast.IfExp(test):
                yield *span(test), "False"
            case ast.Break() | ast.Continue():
                yield *span(node), "continue" if isinstance(node, ast.Break) else "break"
            case ast.Expr(ast.Call()) | ast.Raise():
                yield *span(node), "pass"
            case ast.Assign(value=ast.expr() as given) | ast.Return(ast.expr() as given):
                yield *span(given), "None"
            case ast.Call():
                for argument in node.args + [each.value for each in node.keywords if each.arg]:
                    if not isinstance(argument, ast.Starred | ast.GeneratorExp):
                        yield *span(argument), "None"

    for node in _walk(ast.parse(source)):
        for start, stop, new in edits(node):
            first, last = text.rfind(b"\n", 0, start) + 1, (text + b"\n").index(b"\n", stop)
            old = text[first:last].decode()
            new = text[first:start].decode() + new + text[stop:last].decode()
            if new != old:
                yield Mutant(path, text.count(b"\n", 0, first) + 1, old, new)


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """Leaves out docstrings, f-strings and what the type checker guards."""
    match node:
        case ast.Expr(ast.Constant()) | ast.JoinedStr():
            return
        case (
            ast.If(ast.Name(name))
            | ast.Assign([ast.Name(name)])
            | ast.Call(ast.Name(name))
            | ast.Subscript(ast.Name(name))
        ) if _TYPES_ONLY.fullmatch(name):
            return
    yield node
    annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from _walk(child)
