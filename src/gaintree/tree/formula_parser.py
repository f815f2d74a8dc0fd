"""Parses the text of a formula. Nothing in it is ever run."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from gaintree import limits
from gaintree.errors import GaintreeError
from gaintree.tree.formula import (
    BARE_NAME,
    NEGATIVE,
    PARTS,
    PRECEDENCE,
    Formula,
    Operation,
    depth_of_parts,
    evaluate_formula,
    names_in,
)

TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<name>{BARE_NAME})|(?P<quoted>`(?:[^`]|``)*+`)|(?P<sign>\S)|(?P<end>\Z)"
)
GRAMMAR = f"A formula has columns, numbers, + - * /, brackets, and {', '.join(PARTS)} of a date."
BACKTICKS = "Put a name that has spaces or signs in backticks."
SHOWN_AROUND = 40  # the characters on each side of a mistake that its message shows


class Token(NamedTuple):
    kind: str | None  # the name of its group in TOKEN
    text: str
    start: int


def parse_formula(name: str, text: str, meaning: Callable[[str], Formula] = str) -> Formula:
    """The formula of the column `name`. A bad one is an error that points at the place.

    `meaning` gives what a name in it stands for, or raises a LookupError with a cure.
    """
    formula = _Parser(name, text, meaning).whole()
    if not names_in(formula):
        raise GaintreeError(f"The formula for {name!r} reads no column. Name one in it.")
    # SQL repeats the date of a part, so parts within parts would make a query of vast size.
    if depth_of_parts(formula) > 1:
        raise GaintreeError(
            f"The formula for {name!r} takes a part of a date that depends on another such part. "
            "Add that date to the table as a column."
        )
    return formula


class _Parser:
    """A recursive descent parser, which counts operations and brackets against their limit."""

    def __init__(self, name: str, text: str, meaning: Callable[[str], Formula]) -> None:
        self.name, self.text, self.meaning = name, text, meaning
        self.tokens = (Token(at.lastgroup, at[0], at.start()) for at in TOKEN.finditer(text))
        self.token = next(self.tokens)
        self.n_operations = self.n_open = 0

    def whole(self) -> Formula:
        formula = self._expression()
        if self.token.kind != "end":
            raise self._unexpected("one of + - * /")
        return formula

    def _expression(self, least_precedence: int = 1) -> Formula:
        """Operands joined by operators that bind at least this tightly, from left to right."""
        formula = self._operand()
        while self.token.kind == "sign" and PRECEDENCE.get(self.token.text, 0) >= least_precedence:
            operator = self._take().text
            self._count(1)
            formula = Operation(operator, (formula, self._expression(PRECEDENCE[operator] + 1)))
        return formula

    def _operand(self) -> Formula:
        if self.token.text == "(":
            return self._bracketed()
        if self.token.text == "-":
            self._take()
            self._count(1)
            return Operation(NEGATIVE, (self._operand(),))
        if self.token.kind in ("sign", "end"):
            raise self._unexpected("a column, a number or a bracket")
        token = self._take()
        if token.kind == "number":
            if math.isinf(number := float(token.text)):
                raise self._mistake(token, "has a number that is too large", "Give a smaller one.")
            return number
        if token.kind == "quoted":
            return self._column(token, token.text[1:-1].replace("``", "`"))
        if self.token.text != "(":
            return self._column(token, token.text)
        if token.text.lower() not in PARTS:
            raise self._mistake(token, f"has the unknown function {token.text!r}", GRAMMAR)
        self._count(1)
        return Operation(token.text.lower(), (self._bracketed(),))

    def _bracketed(self) -> Formula:
        opening = self._take()
        self.n_open += 1
        if self.n_open > limits.MAX_FORMULA_OPERATIONS:
            raise self._mistake(opening, "has too many brackets", "Take some out.")
        formula = self._expression()
        if self.token.kind == "end":
            raise self._mistake(opening, "has a bracket that is never closed", "Close it.")
        if self.token.text != ")":
            raise self._unexpected("one of + - * / or a closing bracket")
        self._take()
        self.n_open -= 1
        return formula

    def _column(self, token: Token, name: str) -> Formula:
        try:
            formula = self.meaning(name)
        except LookupError as error:
            is_cut_short = token.kind == "name" and self.token.kind in ("name", "number")
            cure = BACKTICKS if is_cut_short else error.args[0]
            raise self._mistake(token, f"names no column {name!r}", cure) from None
        self._count(
            evaluate_formula(formula, lambda _: 0, lambda _: 0, lambda _, *more: 1 + sum(more))
        )
        return formula

    def _take(self) -> Token:
        token, self.token = self.token, next(self.tokens)
        return token

    def _count(self, n_operations: int) -> None:
        self.n_operations += n_operations
        if self.n_operations > limits.MAX_FORMULA_OPERATIONS:
            what = f"passes the limit of {limits.MAX_FORMULA_OPERATIONS} operations"
            raise self._mistake(self.token, what, "Shorten it, or add the column to the table.")

    def _unexpected(self, wanted: str) -> GaintreeError:
        token = self.token
        if token.text == "`":
            return self._mistake(token, "has a backtick that is never closed", "Close it.")
        found = "ends" if token.kind == "end" else f"has {token.text[:SHOWN_AROUND]!r}"
        return self._mistake(token, f"{found} where it needs {wanted}", f"{GRAMMAR} {BACKTICKS}")

    def _mistake(self, token: Token, what: str, cure: str) -> GaintreeError:
        """An error that ends with the formula, and a mark under the token."""
        from rich.cells import cell_len

        first = max(token.start - SHOWN_AROUND, 0)
        around = self.text[first : token.start + SHOWN_AROUND]
        shown = "".join(each if each.isprintable() else " " for each in around)
        indent = " " * cell_len(shown[: token.start - first])
        return GaintreeError(
            f"The formula for {self.name!r} {what}, at character {token.start + 1}. {cure}\n"
            f"    {shown}\n    {indent}^"
        )
