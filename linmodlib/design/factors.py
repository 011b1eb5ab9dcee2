"""Factors: a level number for each row, with the levels in R's order."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from linmodlib.arrays import Array


@dataclass(frozen=True)
class Factor:
    """Row i has the level ``values[codes[i]]``, or none where the code is -1."""

    codes: Array
    values: Array
    declared: bool = True
    """Whether the user said that it is a factor, as against its merely being text."""
    all_used: bool = False
    """Whether every level is known to occur."""

    @property
    def size(self) -> int:
        return len(self.values)

    @cached_property
    def levels(self) -> list[str]:
        return [v if type(v) is str else level_name(v) for v in self.values.tolist()]

    def take(self, rows: Array | slice) -> "Factor":
        """These rows (a slice is all of them), none missing, with only the levels that they use."""
        if self.all_used and isinstance(rows, slice):
            return self
        codes, used = renumber(self.codes[rows], self.size)
        return Factor(codes, self.values[used], self.declared)

    def look_alikes(self) -> list[list[str]]:
        """Sets of levels that differ only in case, spaces, a final stop or the width of letters."""
        if self.values.dtype != object:
            return []
        spelt = (unicodedata.normalize("NFKC", level).casefold() for level in self.levels)
        plain = ["".join(level.split()).rstrip(".,;") for level in spelt]
        if len(set(plain)) == len(plain):
            return []
        spellings = defaultdict(list)
        for spelling, level in zip(plain, self.levels, strict=True):
            spellings[spelling].append(level)
        return [levels for levels in spellings.values() if len(levels) > 1]


def level_name(value: Any) -> str:
    """A level as R prints it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float | np.floating):
        # Fifteen digits would merge long identifiers.
        return f"{value:.0f}" if 1e15 <= abs(float(value)) < 1e21 else f"{value + 0.0:.15g}"
    if isinstance(value, Decimal) and value.is_finite():
        whole = value == value.to_integral_value()
        return str(int(value)) if whole else level_name(float(value))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)


def factorise(values: Array, declared: bool = True) -> Factor:
    """Sort the distinct values as R does: numbers by value, text ignoring case."""
    if values.dtype.kind in "iu" and len(values):
        low = values.min()
        span = int(values.max()) - int(low) + 1
        if span <= 4 * len(values):
            offsets, low = values.astype(np.intp, copy=False), low.astype(np.intp)
            codes, used = renumber(offsets - low if low else offsets, span)
            return Factor(codes, (used + low).astype(values.dtype), declared, all_used=True)
    codes, distinct = pd.factorize(values)
    keys = _plain_keys(distinct) or [_sort_key(value) for value in distinct.tolist()]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.intp)
    level = np.arange(len(order))
    if keys and isinstance(keys[0], tuple):
        # Values with one name, such as 1 and "1" or 0.3 and 0.1 + 0.2, are one level.
        level = pd.factorize(np.array([keys[index][-1] for index in order], dtype=object))[0]
    recode = np.full(len(order) + 1, -1)
    recode[order] = level
    first = np.unique(level, return_index=True)[1]
    return Factor(recode.take(codes), distinct[order[first]], declared, all_used=True)


def _plain_keys(distinct: Array) -> list[Any]:
    """Quick sort keys for integers, or for ASCII text in which case breaks no tie. Else none."""
    items: list[Any] = distinct.tolist()
    if distinct.dtype.kind in "iu":
        return items
    if set(map(type, items)) != {str} or not "".join(items).isascii():
        return []
    lower = list(map(str.lower, items))
    return lower if lower == items or len(set(lower)) == len(lower) else []


def _sort_key(value: Any) -> tuple[bool, Any, str]:
    name = level_name(value)
    if not isinstance(value, str) and isinstance(value, Real | Decimal):
        return False, value, name
    if name.isascii():
        return True, name.lower(), name.swapcase()
    letters = unicodedata.normalize("NFD", name)
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return True, plain.casefold(), name.swapcase()


def renumber(codes: Array, size: int) -> tuple[Array, Array]:
    """Number the codes that occur 0, 1, 2, ... in order, and say which they were."""
    if size > 8 * len(codes):
        return pd.factorize(codes, sort=True)
    occurs = np.zeros(size, dtype=bool)
    occurs[codes] = True
    if occurs.all():
        return codes, np.arange(size)
    return (np.cumsum(occurs) - 1)[codes], np.flatnonzero(occurs)


def cells(factors: Sequence[Factor]) -> tuple[Array, list[Array]]:
    """Each row's combination of levels, and each factor's level in each combination."""
    codes, levels = factors[0].codes, [np.arange(factors[0].size)]
    for factor in factors[1:]:
        codes, used = renumber(codes * factor.size + factor.codes, len(levels[0]) * factor.size)
        levels = [*(earlier[used // factor.size] for earlier in levels), used % factor.size]
    return codes, levels
