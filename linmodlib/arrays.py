"""Array types, and the indicator matrix that both X and Z are made of."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from linmodlib.errors import ModelError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array = NDArray[Any]
Matrix = Any
"""A NumPy array or a SciPy sparse array."""

MAX_CELLS = 250_000_000
"""The most numbers in any one dense matrix: 2 GB."""
CACHED_NUMBERS = 16_000
BLOCK_NUMBERS = 2_000_000


def check_size(what: str, rows: int, columns: int, remedy: str) -> None:
    """Refuse a dense matrix that is too large, before it is allocated."""
    if rows * columns > MAX_CELLS:
        raise ModelError(
            f"{what} is too large for memory: {rows:,} by {columns:,} numbers, "
            f"where the limit is {MAX_CELLS:,} in all. {remedy}"
        )


def slices(count: int, size: int) -> list[slice]:
    """Cut ``count`` items into runs of ``size``. The last may be shorter."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def row_slices(matrix: Array, at_least: int = 1) -> list[slice]:
    """Slices of a tall matrix that fit in the processor's cache, where work on it is quickest."""
    step = max(CACHED_NUMBERS // max(matrix.shape[1], 1), 16 * matrix.shape[1], at_least)
    return slices(len(matrix), step)


def row_blocks(rows: int, columns: int) -> list[slice]:
    """Slices of a matrix that is never held whole, each of a few megabytes."""
    return slices(max(rows, 1), max(BLOCK_NUMBERS // max(columns, 1), 1))


def upper_factor(X: Array) -> Array:
    """The upper triangular U in X = QU, without forming Q."""
    if len(parts := row_slices(X)) > 1:
        X = np.vstack([np.linalg.qr(X[rows], mode="r") for rows in parts])
    return np.asarray(np.linalg.qr(X, mode="r"))


def column_squares(X: Matrix) -> Array:
    """The sum of squares of each column."""
    return np.asarray(
        np.einsum("ij,ij->j", X, X) if isinstance(X, np.ndarray) else (X * X).sum(axis=0)
    )


def level_totals(codes: Array, size: int, Y: Array, weights: Array | None = None) -> Array:
    """The total of each column of Y in each level, with a weight for each row if given."""
    if size == 1 and weights is None:
        return np.asarray(Y.sum(axis=0, keepdims=True))
    if Y.shape[1] > 8:
        values = np.ones(len(Y)) if weights is None else weights
        return np.asarray(indicators(codes, size, values[:, None]).T @ Y)
    totals = np.zeros((Y.shape[1], size))
    for rows in row_slices(Y, at_least=4 * size):
        for total, column in zip(totals, Y[rows].T, strict=True):
            total += np.bincount(
                codes[rows], column if weights is None else column * weights[rows], size
            )
    return totals.T


def containing_levels(inner: Array, size: int, outer: Array) -> Array | None:
    """The outer level that holds each of ``size`` inner levels, or None if they are not nested."""
    parents = np.empty(size, dtype=np.intp)
    parents[inner] = outer
    return parents if (parents[inner] == outer).all() else None


def sparse_rows(columns: Array, values: Array, width: int) -> "csr_array":
    """The sparse matrix whose row i has ``values[i]`` in ``columns[i]``."""
    from scipy.sparse import csr_array

    n_rows, per_row = values.shape
    starts = np.arange(0, n_rows * per_row + 1, per_row)
    return csr_array((values.ravel(), columns.ravel(), starts), shape=(n_rows, width))


def side_by_side(matrices: list[Matrix]) -> "csr_array":
    """Join the columns of dense or sparse matrices."""
    from scipy.sparse import csr_array, hstack

    return hstack([csr_array(matrix) for matrix in matrices], format="csr")


def indicators(codes: Array, size: int, values: Array) -> "csr_array":
    """A column for each column of ``values`` and each level, zero off that level's rows."""
    count = values.shape[1]
    columns = codes if count == 1 else np.column_stack([codes + size * i for i in range(count)])
    return sparse_rows(columns, values, size * count)
