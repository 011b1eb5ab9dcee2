"""Choose the points of a diagnostic plot that deserve a name, and write it beside them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from linmodlib.arguments import check_count
from linmodlib.design.intake import named_column
from linmodlib.errors import DataError, ModelError
from linmodlib.models.linear import LinearModel
from linmodlib.models.mixed import MixedModel
from linmodlib.plots.canvas import short
from linmodlib.plots.style import GREY

Model = LinearModel | MixedModel
Labels = str | ArrayLike | None
Names = dict[int, object]
"""The points to name, by position."""

CHANCE_OF_A_NAME = 0.25  # that a sample of normal errors has a point which stands out
FONT_SIZE = 9
LEADER: dict[str, Any] = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0}


def only_fit(fit: object) -> Model:
    """Refuse what is not a fitted model."""
    if not isinstance(fit, Model):
        raise ModelError(f"This plot needs a fit from lm or lmer, not a {type(fit).__name__}.")
    return fit


def worst_rows(values: NDArray, count: int | None) -> NDArray:
    """The positions of the largest |values|; with no count, of up to three that stand out."""
    check_count("worst", count or 0, least=0)
    size = np.abs(values)
    limit = -ndtri(CHANCE_OF_A_NAME / (2 * len(values))) if count is None else 0
    rows = np.flatnonzero(size > limit)
    return rows[np.argsort(-size[rows], kind="stable")[: 3 if count is None else count]]


def row_names(fit: Model, labels: Labels, rows: NDArray) -> Names:
    """What to call the rows at these positions among those that the fit used."""
    frame = fit._frame
    names = frame.index if labels is None else _labels_of_rows_used(fit, labels)
    if labels is not None or not pd.api.types.is_numeric_dtype(names):
        return {row: names[row] for row in rows}
    for name, column in frame.given.items() if len(rows) else []:
        if column.dtype.kind != "O" or str(name) in frame.columns:
            continue
        if (used := column.iloc[frame.rows]).is_unique and not used.hasnans:
            return {row: used.iloc[row] for row in rows}
    return {row: f"row {names[row]}" for row in rows}


def _labels_of_rows_used(fit: Model, labels: ArrayLike) -> NDArray:
    frame = fit._frame
    if isinstance(labels, str):
        return np.asarray(named_column(frame.given, labels).to_numpy(object)[frame.rows])
    if isinstance(labels, pd.Series) and labels.index.is_unique:
        positions = labels.index.get_indexer(frame.index)
        if (positions >= 0).all():
            return np.asarray(labels.to_numpy()[positions])
    values = np.asarray(labels, dtype=object)
    if values.shape == (fit.n_obs,):
        return values
    if values.shape == (fit.n_obs + fit.n_dropped,):
        return np.asarray(values[frame.rows])
    raise DataError(f'labels needs a name for each of the {fit.n_obs:,} rows, as in data["name"].')


def name_points(ax: Axes, x: NDArray, y: NDArray, names: Names) -> None:
    """Name some points, each clear of the other names and, if it can be, of points."""
    ax.autoscale_view()
    middle, corner = ax.transAxes.transform([(0.5, 0.5), (1, 1)])
    # Positions in printer's points from the middle of the plot.
    scale = 72 / ax.figure.dpi
    xs, ys = ((ax.transData.transform(np.column_stack([x, y])) - middle) * scale).T
    half_width, half_height = (corner - middle) * scale
    shifts = 2.0 * np.arange(-int(half_height), int(half_height) + 1)
    written: list[tuple[float, float, float]] = []
    for i in sorted(names, key=lambda i: -abs(ys[i])):
        text, lines, options = short(names[i]), ys[i] + shifts, []
        for side in (1, -1):
            left, right = sorted(xs[i] + side * np.array([3, 6 + 0.62 * FONT_SIZE * len(text)]))
            taken = [height for start, end, height in written if start < right and left < end]
            outside = (np.abs(lines) > half_height) | (max(-left, right) > half_width)
            hidden = _count_near(ys[(left < xs) & (xs < right)], lines, FONT_SIZE - 2)
            # A name moves up to two lines to uncover a point, and would rather face the middle.
            penalty = np.abs(shifts) / (2 * FONT_SIZE) + 0.1 * (side * xs[i] > 0)
            penalty += np.minimum(hidden, 3) + 100 * outside
            penalty += 1000 * _count_near(taken, lines, FONT_SIZE)
            options.append((penalty.min(), side, shifts[penalty.argmin()], left, right))
        _, side, shift, left, right = min(options)
        written.append((left, right, ys[i] + shift))
        ax.annotate(
            text,
            (x[i], y[i]),
            (5 * side, shift),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            fontsize=FONT_SIZE,
            arrowprops=LEADER | {"relpos": (side < 0, 0.5)} if shift else None,
            in_layout=False,
        )


def _count_near(heights: ArrayLike, lines: NDArray, reach: float) -> NDArray:
    """For each line, how many of the heights are within reach of it."""
    ordered = np.sort(heights)
    return ordered.searchsorted(lines + reach) - ordered.searchsorted(lines - reach, "right")
