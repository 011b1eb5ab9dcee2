"""The rows L for which Lβ is a marginal mean, or the slope of one.

A row of L is the average of X's rows over the reference grid, with some axes fixed. Each other
axis gives equal weight to its levels; a nested one, to its levels inside each outer level. A
term needs only its own axes, so the work grows with the size of L and not with the grid's.
"""

import numpy as np

from linmodlib.arrays import Array, Matrix, check_size
from linmodlib.design.coding import CodedTerm
from linmodlib.design.factors import Factor
from linmodlib.design.grid import Points, ReferenceGrid
from linmodlib.errors import ModelError
from linmodlib.formula.expressions import STEP, evaluate
from linmodlib.formula.syntax import Node

DENSE_ENTRIES = 1_000_000


def table_cells(grid: ReferenceGrid, names: list[str]) -> Points:
    """Each combination of these axes' levels, the first changing fastest. Name outer ones too."""
    points: Points = {}
    count = 1
    for name in grid.with_outers(names):
        points, repeats = grid.branch(points, count, name, fill=False)
        count = repeats.sum()
    ranks = []
    for name in names:
        used = grid.axes[name].used
        ranks.append(np.argsort(used)[np.searchsorted(np.sort(used), points[name])])
    return {name: points[name][np.lexsort(ranks)] for name in names}


def marginal_rows(grid: ReferenceGrid, cells: Points, slope: str | None = None) -> Matrix:
    """A row for each cell. ``slope`` is a column, or a variable made from one column."""
    count = len(next(iter(cells.values()), [0]))
    dense = count * grid.coding.width <= DENSE_ENTRIES
    blocks = []
    for term in grid.coding.terms:
        which, row, column, value = _term_entries(grid, term, cells, count, slope)
        shape = (which.max() + 1, len(term.columns))
        if dense:
            totals = np.bincount(row * shape[1] + column, value, shape[0] * shape[1])
            blocks.append(totals.reshape(shape)[which])
        else:
            from scipy.sparse import csr_array, hstack

            block = csr_array((value, (row, column)), shape=shape)
            longest = int(np.diff(block.indptr).max())
            check_size("The table of means", count, 2 * longest, "Ask for fewer factors.")
            blocks.append(block[which])
    return np.hstack(blocks) if dense else hstack(blocks, format="csr")


def _term_entries(
    grid: ReferenceGrid, term: CodedTerm, cells: Points, count: int, slope: str | None
) -> tuple[Array, Array, Array, Array]:
    """Which of a term's distinct rows each cell has, and the entries that add up to those rows."""
    along = grid.axes_of.get(slope, [slope]) if slope else []
    names = grid.with_outers([*along, *(x for v in term.variables for x in grid.axes_of[v])])
    fixed = {name: cells[name] for name in names if name in cells}
    which, points = grid.distinct(fixed) if fixed else (np.zeros(count, dtype=np.intp), {})
    row = np.arange(which.max() + 1)
    weight = np.ones(len(row))
    for name in names:
        if name not in fixed:
            points, repeats = grid.branch(points, len(row), name, fill=True)
            row, weight = np.repeat(row, repeats), np.repeat(weight / repeats, repeats)

    def entries(steps: dict[str, Array]) -> tuple[Array, Array]:
        variables = {label: _variable(grid, label, points, steps) for label in term.variables}
        return grid.coding.entries(term, variables)

    position, value = entries({})
    if slope:
        steps = {along[0]: np.array(STEP)}
        rate = _variable(grid, slope, points, steps) if slope in grid.axes_of else STEP
        with np.errstate(all="ignore"):
            value = np.imag(entries(steps)[1]) / np.imag(rate)  # type: ignore[arg-type]
        # Where a curve is vertical, as √x is at 0, the ratio is about 1/√step.
        if not (np.abs(value) < abs(STEP) ** -0.4).all():
            raise ModelError(f"{term.label} has no slope in {slope} there. Choose another at=.")
    return which, row, np.broadcast_to(position - term.columns[0], row.shape), weight * value


def _variable(
    grid: ReferenceGrid, label: str, points: Points, steps: dict[str, Array]
) -> Array | Factor:
    """A variable of the formula at some points, with a step added to some columns."""
    if label in grid.coding.factors:
        return Factor(points[grid.axes_of[label][0]], grid.coding.factors[label].values)

    def column(name: Node) -> Array:
        return np.asarray(grid.axes[name.text].numbers[points[name.text]] + steps.get(name.text, 0))

    with np.errstate(all="ignore"):
        values = evaluate(grid.frame.formula.variables[label], column, grid.frame.memory)
    if not np.isfinite(values).all():
        point = np.isfinite(values).argmin()
        where = (f"{x} is {grid.axes[x].numbers[points[x][point]]:g}" for x in grid.axes_of[label])
        raise ModelError(f"{label} has no value where {' and '.join(where)}. Choose one with at=.")
    return np.asarray(values)
