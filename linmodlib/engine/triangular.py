"""The triangular factor U with UᵀU = XᵀX, keeping the order of the columns as R does.

A column that the earlier ones explain is *aliased*. It gets no row of its own, so U has as many
rows as X has rank. Each function that finds U also returns the columns that are kept.
"""

import numpy as np

from linmodlib.arrays import Array, Matrix, check_size, row_blocks, upper_factor

ALIASED = 1e-7
"""A column is aliased when less than this share of its length is left unexplained."""
ALIASED_IN_SQUARES = 1e-5
"""The same for cross-products, which carry half as many digits."""
CLEARLY_NEW = 1e-3
"""Cross-products are trusted with a column only if this share of its length is unexplained."""
ROUNDING = 1e-14
"""The share of a column's mean that subtracting it may leave behind."""
CANCELLED = 1e-10
"""A sum that is this small beside its terms is zero."""
SMALL = 64
"""Below this many columns NumPy inverts a matrix, since SciPy's threads stall a busy machine."""


def from_columns(X: Array, floor: Array) -> tuple[Array, Array]:
    """By Householder reflections. A column is aliased if no more than ``floor`` of it is left."""
    rest = upper_factor(X)
    columns = np.arange(X.shape[1])
    U = np.zeros_like(rest)
    kept: list[int] = []
    while True:
        # The reflection for an aliased column is noise, so the rows after it are redone.
        live = np.linalg.norm(rest, axis=0) > floor[columns]
        if not live.all():
            rest, columns = upper_factor(rest[:, live]), columns[live]
        good = np.abs(rest.diagonal()) > floor[columns[: len(rest)]]
        count = len(good) if good.all() else int(good.argmin())
        U[len(kept) : len(kept) + count, columns] = rest[:count]
        kept += columns[:count].tolist()
        rest, columns = rest[count:, count:], columns[count:]
        if not rest.size:
            return U[: len(kept)], np.array(kept, dtype=np.intp)


def from_products(XtX: Array, floor: Array) -> tuple[Array, Array]:
    """By Cholesky's method, halving the columns until the aliased ones are found."""
    from scipy.linalg import lapack, solve_triangular

    if (XtX.diagonal() <= floor**2).all():
        return np.zeros((0, len(XtX))), np.zeros(0, dtype=np.intp)
    U, failed = lapack.dpotrf(XtX.T)
    if not failed and (U.diagonal() > floor).all():
        return U, np.arange(len(XtX))
    half = len(XtX) // 2
    left, left_kept = from_products(XtX[:half, :half], floor[:half])
    corner = XtX[left_kept, half:]
    if len(left):
        corner = solve_triangular(left[:, left_kept], corner, trans="T", check_finite=False)
    right, right_kept = from_products(XtX[half:, half:] - corner.T @ corner, floor[half:])
    U = np.block([[left, corner], [np.zeros((len(right), half)), right]])
    return U, np.concatenate([left_kept, half + right_kept])


def from_sparse(X: Matrix, floor: Array) -> tuple[Array, Array]:
    """The answer of ``from_columns``, at nearly the price of ``from_products``.

    Cross-products cannot tell an aliased column from one that nearly is. So each column that they
    leave in doubt is fitted on the earlier ones, and judged by its own residuals.
    """
    XtX = (X.T @ X).toarray()
    lengths = np.sqrt(XtX.diagonal())
    U, clear = from_products(XtX, np.maximum(CLEARLY_NEW * lengths, floor))
    doubtful = np.setdiff1d(np.flatnonzero(lengths > floor), clear)
    if not len(doubtful):
        return U, clear
    X, inverse = X.tocsc(), invert_triangle(U[:, clear])
    trusted = X[:, clear]

    def residuals(columns: Array) -> Array:
        return np.asarray(X[:, columns].toarray() - trusted @ (inverse @ U[:, columns]))

    blocks = row_blocks(len(doubtful), X.shape[0])
    left = np.concatenate([np.linalg.norm(residuals(doubtful[part]), axis=0) for part in blocks])
    new = doubtful[left > floor[doubtful]]
    if not len(new):
        return U, clear
    # Put the new columns last, to get a small matrix with the lengths and angles of X.
    check_size("The design", X.shape[0], len(new), "Centre the covariates.")
    E = residuals(new)
    later = inverse.T @ (trusted.T @ E)
    U[:, new] += later
    below = np.zeros((min(E.shape), X.shape[1]))
    below[:, new] = upper_factor(E - trusted @ (inverse @ later))
    return from_columns(np.vstack([U, below]), floor)


def invert_triangle(U: Array) -> Array:
    """The inverse of an upper triangular matrix."""
    if len(U) < SMALL:
        return np.linalg.inv(U)
    from scipy.linalg import lapack

    return np.asarray(lapack.dtrtri(U)[0])
