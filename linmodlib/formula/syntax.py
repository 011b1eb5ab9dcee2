"""Read R's formula syntax into a tree that remembers where each part came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from linmodlib.errors import FormulaError
from linmodlib.guesses import INSTEAD

MAX_TOKENS = 20_000
MAX_DEPTH = 100

# R's operators, loosest first. A run such as a + b + c is one node, so a long one is not deep.
GRAMMAR = r"""
    ?start:      bar | bar? "~" bar                                  -> operator
    ?bar:        sum | bar ("|" | "||") sum                          -> operator
    ?sum:        difference | difference ("+" product)+              -> operator
    ?difference: product | sum "-" product                           -> operator
    ?product:    cross | product ("*" | "/") cross                   -> operator
    ?cross:      signed | cross ":" signed                           -> operator
    ?signed:     power | ("+" | "-") signed                          -> sign
    ?power:      atom | atom ("^" | "**") signed                     -> operator
    ?atom:       name | number | call | "(" bar ")"                  -> operator
    call:        NAME "(" bar ("," bar)* ")"
    name:        NAME
    number:      NUMBER
    NUMBER.2:    /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?(?![\w.])/
    NAME.1:      /`[^`]+`|([\w.]|[^\x00-\x7f\s])+/
    %ignore /\s+/
"""
ADVICE = dict.fromkeys("<>=!&", "Make a column for a condition, or for a recoded factor. ") | {
    "%": "Write b %in% a as a:b. ",
    "$": "Name the column alone. ",
}


@dataclass(frozen=True)
class Node:
    """A name, a number, the constant pi, a call, or an operator with its arguments."""

    kind: str
    text: str
    args: tuple["Node", ...] = ()
    source: str = field(default="", compare=False)
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)

    def error(self, message: str) -> FormulaError:
        """An error that underlines this part of the formula."""
        return _error(self.source, self.start, self.end, message)

    @property
    def label(self) -> str:
        """The expression spaced as R prints it."""
        parts = [arg.label for arg in self.args]
        if self.kind in ("call", "("):
            return f"{self.text if self.kind == 'call' else ''}({', '.join(parts)})"
        if len(parts) > 1:
            return (self.text if self.text in "^/:" else f" {self.text} ").join(parts)
        return self.text + "".join(parts)

    def names(self) -> Iterator["Node"]:
        """Every column name that the expression mentions."""
        if self.kind == "name":
            yield self
        for arg in self.args:
            yield from arg.names()


@lru_cache(maxsize=256)
def parse(formula: str, constant_pi: bool = True) -> Node:
    """The syntax tree of a formula. Its root is the ``~``."""
    source = re.sub(r"[\r\n\t]", " ", formula)

    def convert(tree: Any, depth: int) -> Node:
        symbol = next(child for child in tree.children if isinstance(child, Token))
        text = "^" if symbol == "**" else symbol.strip("`")
        kind = text if tree.data == "operator" else str(tree.data)
        kind = "pi" if constant_pi and (kind, text) == ("name", "pi") else kind
        place = (source, tree.meta.start_pos, tree.meta.end_pos)
        if depth > MAX_DEPTH:
            raise _error(*place, f"The formula is nested over {MAX_DEPTH} deep. Simplify it.")
        args = (
            convert(child, depth + 1) for child in tree.children if not isinstance(child, Token)
        )
        return Node(kind, text, tuple(args), *place)

    try:
        if any(islice(_parser().lex(source), MAX_TOKENS, None)):
            raise FormulaError(
                f"The formula has over {MAX_TOKENS:,} parts. Use '.' for all columns."
            )
        tree = convert(_parser().parse(source), depth=0)
    except UnexpectedCharacters as error:
        raise _stray(source, error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        raise _misplaced(source, error) from None
    if tree.kind != "~":
        raise tree.error("A formula needs a ~ between the response and the terms, as in 'y ~ x'.")
    return tree


@cache
def _parser() -> Lark:
    return Lark(
        GRAMMAR, parser="lalr", lexer="basic", keep_all_tokens=True, propagate_positions=True
    )


def _stray(source: str, position: int) -> FormulaError:
    """The error for a character that cannot stand where it does."""
    if call := re.search(r"\b(relevel|Treatment)(?=\s*\()", source[:position]):
        return _error(
            source, *call.span(), f"A formula cannot order levels. Use {INSTEAD['relevel']}."
        )
    message = (
        f"{source[position]!r} cannot be used here. {ADVICE.get(source[position], '')}"
        "If it is part of a column's name, put the name in `back-ticks`."
    )
    return _error(source, position, position + 1, message)


def _misplaced(source: str, error: UnexpectedToken) -> FormulaError:
    """The error for the token at which the grammar stopped."""
    token, unclosed = error.token, [item for item in error.state.value_stack if item == "("]
    if token.type == "$END" and unclosed:
        token, message = unclosed[-1], "This bracket is never closed."
    elif token.type == "$END":
        message = "The formula ends too soon. A whole one looks like 'y ~ x'."
    elif "NAME" in error.expected:
        message = f"A name or a number is missing before {token.value!r}."
    elif token == ")":
        message = "This bracket closes nothing."
    elif token in ("~", ","):
        return _stray(source, token.start_pos)
    else:
        message = "An operator is missing. Put a name with spaces in `back-ticks`."
    return _error(source, token.start_pos, token.end_pos or 0, message)


def _error(source: str, start: int, end: int, message: str) -> FormulaError:
    return FormulaError(f"{message}\n    {source}\n    {' ' * start}{'^' * max(end - start, 1)}")
