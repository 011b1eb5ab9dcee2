"""Reduce the rows of a mixed model, once, to the cross-products of [Z X y].

The factor with the most effects splits every cross-product into a part within its levels, which
does not depend on the variances, and a part between them. No n × n matrix is formed.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from linmodlib.arrays import (
    Array,
    Matrix,
    check_size,
    column_squares,
    indicators,
    level_totals,
    row_slices,
    side_by_side,
)
from linmodlib.design.random import Group
from linmodlib.engine.between import Between, SparseBetween
from linmodlib.engine.blocks import take
from linmodlib.engine.model_matrix import ModelMatrix
from linmodlib.errors import ModelError

MAX_CROSSED = 6_000
MAX_PAIRS = 50_000_000
# Rough costs in nanoseconds. They choose between two ways to the same likelihood.
SPARSE_OVERHEAD = 2e6
PER_PAIR = 4  # of entries in a row of a sparse matrix
PER_PRODUCT = 1 / 8  # within a product of dense matrices
PER_ENTRY = 10  # that is scaled by a level's block
PER_CUBE = 1 / 30  # times the cube of the width, for a Cholesky factor and its inverse
NO_VARIATION = 1e-18
"""The share of a sum of squares below which a slope's variable is constant in a level."""


class Nesting:
    """Which level of the next factor holds each level of this one."""

    def __init__(self, parents: Array) -> None:
        self.parents = parents
        self.order = np.argsort(parents, kind="stable")
        self.starts = np.flatnonzero(np.diff(parents[self.order], prepend=-1))

    def total(self, by_level: Array) -> Array:
        return np.add.reduceat(by_level.take(self.order, axis=-1), self.starts, axis=-1)


@dataclass(frozen=True)
class Products:
    """All that the likelihood needs from the data, for each of several responses."""

    U: Array
    between: Between | SparseBetween
    within_local: Array
    within_shared: Array

    def select(self, which: Array) -> "Products":
        if len(self.within_shared) == 1:
            return self
        local, shared = take(self.within_local, which), take(self.within_shared, which)
        return replace(
            self, between=self.between.select(which), within_local=local, within_shared=shared
        )


class Layout:
    """The order of elimination: a chain of factors each nested in the next, then crossed ones.

    X enters as its orthonormal ``basis``, so the likelihood is indifferent to units and origins.
    """

    def __init__(self, X: ModelMatrix, groups: list[Group]) -> None:
        self.X, self.groups, self.basis = X, groups, X.basis()
        by_width = sorted(range(len(groups)), key=lambda k: -groups[k].width)
        first = groups[by_width[0]]
        self.chain, self.sparse = by_width[:1], False
        for k in by_width[1:]:
            if groups[self.chain[-1]].parents(groups[k]) is not None:
                self.chain.append(k)
        self.crossed = [k for k in by_width if k not in self.chain]
        self.Qz, self.U = _orthogonalise(first)
        """The first factor's z = Qz·U, level by level."""
        self.work = self._dense_work(first)
        if self.crossed:
            self._consider_sparse(first, by_width)
        if self._width(self.crossed) > MAX_CROSSED:
            raise ModelError(
                f"The design is too large for memory: beside its largest factor it has "
                f"{self._width(self.crossed):,} crossed random effects, and the limit is "
                f"{MAX_CROSSED:,}. Drop a random term, or fit a part of the data."
            )
        self.shared = self._width(self.crossed) + X.rank + 1
        self.stored = self.shared * (self.shared + (0 if self.sparse else first.width))
        """How many numbers the products of one response take."""
        check_size("The design", self.stored // self.shared, self.shared, "Drop a random term.")
        self.nestings = [
            Nesting(np.asarray(groups[inner].parents(groups[outer])))
            for inner, outer in pairwise(self.chain)
        ]

    def _width(self, factors: list[int]) -> int:
        return sum(self.groups[k].width for k in factors)

    def _dense_work(self, first: Group) -> float:
        """Roughly the nanoseconds that one value of the likelihood takes."""
        width = self._width(self.crossed) + self.X.rank + 1
        per_entry = PER_PRODUCT * width + PER_ENTRY * first.q
        return first.width * width * per_entry + PER_CUBE * width**3

    def _consider_sparse(self, first: Group, by_width: list[int]) -> None:
        touched = abs(self.Qz.Z()).T @ abs(self._Z(by_width[1:]))
        entries = np.diff(touched.tocsr().indptr) + self.X.rank + 1.0
        pairs = first.q * float(entries @ entries)
        work = PER_PAIR * pairs + PER_CUBE * self._width(by_width[1:]) ** 3
        if pairs < MAX_PAIRS and max(work, SPARSE_OVERHEAD) < self.work:
            self.chain, self.crossed = by_width[:1], by_width[1:]
            self.sparse, self.work = True, work

    def _Z(self, factors: list[int]) -> Matrix:
        return side_by_side([self.groups[k].Z() for k in factors])

    def reduce(self, Y: Array) -> Products:
        """The products for each column of ``Y``, in the column order [nested, crossed, X, y]."""
        outer = [self.groups[k] for k in self.chain[1:]]
        a, count = sum(g.q for g in outer), Y.shape[1]
        # E is what is left of each column within the levels of the first factor.
        E = np.empty((len(Y), a + self.X.rank + count), order="F")
        np.concatenate([*(g.z for g in outer), self.basis, Y], axis=1, out=E)
        B = np.vstack([_take_out(self.Qz, unit, E) for unit in self.Qz.z.T])
        shared = E[:, a:-count].T @ E[:, a:]
        by_parent = indicators(outer[0].codes, outer[0].size, E[:, :a]).T if outer else None
        local = by_parent @ E if outer else np.zeros((0, E.shape[1]))
        if self.crossed:
            Z = self._Z(self.crossed)
            BZ, ZtE = self.Qz.Z().T @ Z, Z.T @ E[:, a:]
            dense = BZ if self.sparse else BZ.toarray()
            ZtZ = np.asarray((Z.T @ Z).toarray() - dense.T @ dense)
            shared = np.block([[ZtZ, ZtE], [ZtE[:, :-count].T, shared]])
            middle = (by_parent @ Z).toarray() if outer else np.zeros((0, Z.shape[1]))
            local = np.hstack([local[:, :a], middle, local[:, a:]])
            B = side_by_side([BZ, B]) if self.sparse else np.hstack([B[:, :a], dense, B[:, a:]])

        columns = _by_response(shared, count)
        within = np.empty_like(columns, shape=(count, self.shared, self.shared))
        within[:, :, :-1] = columns
        within[:, :-1, -1] = within[:, -1, :-1]
        within[:, -1, -1] = column_squares(E[:, -count:])
        _, q, _, levels = self.U.shape
        local = _by_response(local, count).reshape(count, a + self.shared, a, -1 if a else 0)
        if self.sparse:
            return Products(self.U, SparseBetween(B, q), local, within)
        Bt = _by_response(B, count).reshape(count, -1, q, levels)
        return Products(self.U, Between(Bt, a), local, within)


def _by_response(matrix: Array, count: int) -> Array:
    """For each of the last ``count`` columns, the transposed matrix with just that one of them."""
    common = matrix.shape[1] - count
    stacked = np.empty((count, common + 1, len(matrix)), order="F" if count > len(matrix) else "C")
    stacked[:, :-1], stacked[:, -1] = matrix.T[:common], matrix.T[common:]
    return stacked


def _take_out(group: Group, unit: Array, E: Array) -> Array:
    """Regress E on a column of unit length in each level. Leave the residuals; give the slopes."""
    slopes = level_totals(group.codes, group.size, E, unit)
    by_column = np.ascontiguousarray(slopes.T)
    for rows in row_slices(E):
        fitted = by_column.take(group.codes[rows], axis=1)
        fitted *= unit[rows]
        E.T[:, rows] -= fitted
    return slopes


def _orthogonalise(group: Group) -> tuple[Group, Array]:
    """zⱼ = QⱼUⱼ for every level j at once, by Gram-Schmidt."""
    codes, size, q = group.codes, group.size, group.q
    Q, U = np.array(group.z, order="F"), np.zeros((q, q, size))
    for i in range(q):
        column = Q[:, i : i + 1]
        for k in range(i):
            U[k, i] = _take_out(group, Q[:, k], column)[:, 0]
        left = level_totals(codes, size, column, Q[:, i])[:, 0]
        usable = left > NO_VARIATION * (U[:i, i] ** 2).sum(axis=0)
        U[i, i] = np.sqrt(left) * usable
        reciprocal = usable / np.where(usable, U[i, i], 1)
        for rows in row_slices(column):
            Q[rows, i] *= reciprocal.take(codes[rows])
    return replace(group, z=Q), U[None]
