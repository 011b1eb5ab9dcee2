"""The random part of a model: the grouping factors, and what multiplies their effects."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from linmodlib.arrays import (
    Array,
    Matrix,
    column_squares,
    containing_levels,
    indicators,
    row_slices,
    upper_factor,
)
from linmodlib.design.coding import Coding, require_levels
from linmodlib.design.factors import Factor, cells
from linmodlib.design.frame import ModelFrame, Variables
from linmodlib.errors import ModelError
from linmodlib.formula.terms import RandomTerm

MAX_EFFECTS = 12


@dataclass(frozen=True)
class Group:
    """A grouping factor, with its part of Z: row i is in level ``codes[i]``.

    Each level has q random effects, one for each of the ``terms``, and they multiply ``z[i]``.
    The columns of z are made orthogonal and scaled, so that the fit does not depend on their
    units. Its effects times ``scale`` are the user's.
    """

    name: str
    parts: dict[str, Factor]
    codes: Array
    level_codes: list[Array]
    """Each level's code in each of the ``parts``."""
    codings: list[Coding]
    terms: list[str]
    correlated: Array
    """Which of a level's effects may be correlated."""
    scale: Array
    z: Array

    @property
    def size(self) -> int:
        return len(self.level_codes[0])

    @property
    def q(self) -> int:
        return len(self.terms)

    @property
    def width(self) -> int:
        return self.size * self.q

    @property
    def entries(self) -> Array:
        """The row and column of each variance and covariance of a level's effects."""
        return np.argwhere(np.tril(self.correlated))

    @cached_property
    def levels(self) -> list[str]:
        pairs = zip(self.parts.values(), self.level_codes, strict=True)
        names = [np.array(part.levels, dtype=object)[codes] for part, codes in pairs]
        return [":".join(parts) for parts in zip(*names, strict=True)]

    @property
    def values(self) -> list[Any]:
        """The levels as the data hold them, which may be numbers. An interaction's are text."""
        first, *others = self.parts.values()
        return self.levels if others else list(first.values)

    def Z(self) -> Matrix:
        return indicators(self.codes, self.size, self.z)

    def parents(self, outer: "Group") -> Array | None:
        """The level of ``outer`` that holds each level, or None if they are not nested."""
        return containing_levels(self.codes, self.size, outer.codes)


def block_diagonal(groups: list[Group], roots: list[Array]) -> Matrix:
    """G as a sparse matrix, given a root of each group's block. With the Λ for roots, it is Γ."""
    from scipy.sparse import block_diag

    blocks = []
    for group, root in zip(groups, roots, strict=True):
        levels = np.tile(np.arange(group.size), group.q)
        blocks.append(indicators(levels, group.size, (root @ root.T).repeat(group.size, axis=0)))
    return block_diag(blocks, format="csr")


def term_columns(codings: list[Coding], variables: Variables, n_rows: int) -> Array:
    """What multiplies each of a level's effects, in the user's units."""
    matrices = [coding.matrix(variables, n_rows) for coding in codings]
    return np.asarray(matrices[0] if len(matrices) == 1 else np.hstack(matrices))


def random_groups(frame: ModelFrame) -> list[Group]:
    """The grouping factors, in the order in which the formula first names them."""
    terms: dict[frozenset[str], list[RandomTerm]] = {}
    for term in frame.formula.random:
        terms.setdefault(frozenset(term.group), []).append(term)
    if not terms:
        raise ModelError("The formula has no random term such as (1|group). Add one, or use lm().")
    return [_group(frame, bars) for bars in terms.values()]


def _group(frame: ModelFrame, bars: list[RandomTerm]) -> Group:
    """One grouping factor, with the effects of every random term that names it."""
    name, parts = ":".join(bars[0].group), {label: frame.groups[label] for label in bars[0].group}
    codes, level_codes = cells(list(parts.values()))
    size = len(level_codes[0])
    if size < 2:
        require_levels(name, next(iter(parts.values())))
    if size == frame.n_obs:
        raise ModelError(
            f"Every level of {name} has just one observation, so its variance cannot be "
            "told from the residual variance. Take that random term out."
        )
    codings = [Coding(bar.effects, frame.variables) for bar in bars]
    terms = [term for coding in codings for term in coding.names]
    if len(terms) > MAX_EFFECTS:
        raise ModelError(
            f"{name} has {len(terms)} random effects for each level, and the limit "
            f"is {MAX_EFFECTS}. For a factor f, try (1|{name}) + (1|{name}:f)."
        )
    correlated = _correlated(name, terms, bars, codings)
    if terms == ["(Intercept)"]:
        scale = np.sqrt([[size / frame.n_obs]])
        z = np.broadcast_to(scale, (frame.n_obs, 1))
    else:
        z = term_columns(codings, frame.variables, frame.n_obs)
        scale = _orthonormaliser(name, terms, correlated, z) * np.sqrt(size)
        for rows in row_slices(z):
            z[rows] = (scale.T @ z[rows].T).T
    return Group(name, parts, codes, level_codes, codings, terms, correlated, scale, z)


def _correlated(
    name: str, terms: list[str], bars: list[RandomTerm], codings: list[Coding]
) -> Array:
    block: list[int] = []
    for bar, coding in zip(bars, codings, strict=True):
        if bar.independent and coding.factors:
            raise bar.node.error(
                "|| needs numeric variables. For a factor f, write (f|g) or (1|g) + (1|g:f)."
            )
        start = len(block)
        block += range(start, start + coding.width) if bar.independent else [start] * coding.width
        if len(set(terms[: len(block)])) < len(block):
            raise bar.node.error(
                f"This repeats an effect of {name}. Write (0 + x|g) for a slope alone."
            )
    return np.asarray(np.equal.outer(block, block))


def _orthonormaliser(name: str, terms: list[str], correlated: Array, raw: Array) -> Array:
    """The matrix that makes each correlated set of columns orthonormal."""
    inverse = np.zeros(correlated.shape)
    for block in {tuple(np.flatnonzero(row)) for row in correlated}:
        columns = raw if len(block) == len(terms) else raw[:, block]
        lengths = np.sqrt(column_squares(columns))
        U = upper_factor(columns) if len(block) > 1 else lengths[None]
        aliased = np.abs(U.diagonal()) <= 1e-12 * lengths[: len(U)]
        if aliased.any() or len(U) < len(block):
            raise ModelError(
                f"The model cannot be identified: among the random effects of {name}, "
                f"{terms[block[aliased.argmax()]]} is constant or repeats the others. Take it out."
            )
        inverse[np.ix_(block, block)] = np.linalg.inv(U)
    return inverse
