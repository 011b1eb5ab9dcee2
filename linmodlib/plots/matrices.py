"""A matrix as a picture."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike, NDArray

from linmodlib.arguments import as_floats
from linmodlib.errors import DataError
from linmodlib.plots.canvas import axes_or_new, name_positions
from linmodlib.plots.style import BLUE, GREY, INK, RED

SHADES = LinearSegmentedColormap.from_list("signed", [RED, "#F4F5F7", BLUE], N=255)
MOST_PIXELS = 600
MOST_RULED = 60
MOST_NUMBERED = 12


def matrix(values: ArrayLike | pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Shade a matrix: blue for positive, red for negative, palest for zero.

    Up to 12 rows and columns show their numbers. Past 600, neighbouring ones are averaged.

    Args:
        values: A two-dimensional array, or a DataFrame.
        ax: The Axes to draw on. By default, those of a new figure.

    Returns:
        The Axes.

    Example:
        >>> data = lml.load_dataset("beer")
        >>> fit = lml.lmer("sodium ~ (1|brand)", data)
        >>> ax = lml.plots.matrix(fit.V)

    See "The model in matrices" in lectures/lecture33_variance_components.ipynb.
    """
    array = _as_matrix(values)
    rows, columns = array.shape
    shown = _averaged(_averaged(array).T).T
    reach = np.max(np.abs(shown), where=np.isfinite(shown), initial=0) or 1
    ax = axes_or_new(ax, height=4.4 if rows > MOST_NUMBERED else None)
    image = ax.imshow(
        shown,
        cmap=SHADES,
        vmin=-reach,
        vmax=reach,
        interpolation="nearest",
        extent=(-0.5, columns - 0.5, rows - 0.5, -0.5),
    )
    ax.set_aspect("auto")
    ax.set_box_aspect(float(np.clip(rows / columns, 0.25, 1.4)))
    if max(rows, columns) <= MOST_RULED:
        ax.hlines(np.arange(rows - 1) + 0.5, -0.5, columns - 0.5, color="white", linewidth=0.7)
        ax.vlines(np.arange(columns - 1) + 0.5, -0.5, rows - 0.5, color="white", linewidth=0.7)
    if max(rows, columns) <= MOST_NUMBERED:
        _write_numbers(ax, array, reach)
    elif not np.isin(shown, (0, 1)).all():
        bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0.1, 0.04, 0.8)))
        bar.ax.set_ylim(-reach if (shown < 0).any() else 0, reach)
        bar.ax.spines[:].set_visible(False)
    ax.apply_aspect()
    _name_rows_and_columns(ax, values, rows, columns)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def _as_matrix(values: ArrayLike | pd.DataFrame) -> NDArray:
    array = as_floats(values, DataError("A matrix must hold only numbers."))
    if array.ndim not in (1, 2) or array.size == 0:
        raise DataError(f"A matrix needs rows and columns, but this has shape {array.shape}.")
    return array.reshape(len(array), -1)


def _averaged(array: NDArray) -> NDArray:
    if len(array) <= MOST_PIXELS:
        return array
    edges = np.linspace(0, len(array), MOST_PIXELS + 1).astype(int)
    return np.add.reduceat(array, edges[:-1]) / np.diff(edges)[:, None]


def _write_numbers(ax: Axes, array: NDArray, reach: float) -> None:
    digits, size = (3, 10) if array.shape[1] <= 6 else (2, 8)
    for (row, column), value in np.ndenumerate(array):
        share = abs(value) / reach
        rounded = float(f"{value:.{digits}g}") if abs(value) < 100 else np.round(value)
        text = "0" if share < 1e-12 else f"{rounded:g}".replace("-", "−")
        colour = GREY if text == "0" else "white" if share > 0.7 else INK
        ax.text(column, row, text, ha="center", va="center", color=colour, fontsize=size)


def _name_rows_and_columns(ax: Axes, values: object, rows: int, columns: int) -> None:
    framed = isinstance(values, pd.DataFrame)
    for axis, count, labels in ((ax.yaxis, rows, "index"), (ax.xaxis, columns, "columns")):
        index = getattr(values, labels) if framed else pd.RangeIndex(count)
        # Unnamed rows and columns count from 1, as in the mathematics.
        if index.equals(pd.RangeIndex(count)):
            name_positions(axis, range(1, count + 1), most=MOST_NUMBERED)
        else:
            name_positions(axis, list(index), most=20)
