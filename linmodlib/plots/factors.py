"""Plots of raw data against one factor or two."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from linmodlib.design.columns import read_column
from linmodlib.design.factors import level_name
from linmodlib.design.intake import as_frame, named_column
from linmodlib.errors import DataError, listing, suggestion
from linmodlib.plots.canvas import (
    MOST_TRACES,
    axes_or_new,
    legend_beside,
    literal,
    name_positions,
    points,
    thin_lines,
    with_styles,
)
from linmodlib.plots.style import GREY, ORANGE, SKY

MOST_BOXES = 60
MOST_CELLS = 5_000_000
GOLDEN_RATIO = (1 + 5**0.5) / 2


def groups(
    data: pd.DataFrame,
    response: str,
    factor: str,
    box: bool = True,
    order: Sequence[object] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot every observation by group.

    Args:
        data: A DataFrame with a row for each observation.
        response, factor: The names of two of its columns.
        box: True for box plots, and False for a bar at each mean. Past 60 groups, only medians
            stand in for the boxes.
        order: The levels to show, from left to right.
        ax: The Axes to draw on. By default, those of a new figure.

    Returns:
        The Axes.

    Example:
        >>> data = lml.load_dataset("caffeine")
        >>> ax = lml.plots.groups(data, "Taps", "Dose")

    See "The caffeine experiment" in lectures/lecture14_one_way_anova.ipynb.
    """
    y, (levels,) = _complete_rows(as_frame(data), response, [factor])
    if order is not None:
        levels = _reordered(levels, order)
        y, levels = y[levels.codes >= 0], levels[levels.codes >= 0]
    ax = axes_or_new(ax)
    count = len(levels.categories)
    # A dense cloud would hide the summaries, so it goes beneath them, in a lighter colour.
    cloud = {"color": SKY, "zorder": 1} if len(y) > 100 * min(count, 20) else {}
    points(ax, levels.codes + _jitter(levels.codes, y), y, **cloud)
    by_group = pd.Series(y).groupby(levels.codes)
    if count > MOST_BOXES:
        centres = by_group.median() if box else by_group.mean()
        points(ax, centres.index, centres, color=ORANGE, alpha=1)
    elif box:
        _boxes(ax, [values.to_numpy() for _, values in by_group])
    else:
        x = np.arange(count)
        ax.hlines(by_group.mean(), x - 0.3, x + 0.3, color=ORANGE, linewidth=2.2)
    name_positions(ax.xaxis, list(levels.categories))
    ax.set(xlim=(-0.6, count - 0.4), xlabel=literal(factor), ylabel=literal(response))
    return ax


def interaction(
    data: pd.DataFrame, response: str, x: str, trace: str, ax: Axes | None = None
) -> Axes:
    """Plot cell means against the levels of `x`, with one line for each level of `trace`.

    Parallel lines mean no interaction. An empty cell leaves a gap.

    Args:
        data: A DataFrame with a row for each observation.
        response: The column to average.
        x, trace: The two factors' columns. A numeric `x` is drawn to scale.
        ax: The Axes to draw on. By default, those of a new figure.

    Returns:
        The Axes.

    Example:
        >>> data = lml.load_dataset("poisons")
        >>> ax = lml.plots.interaction(data, "time", "treat", "poison")

    See "Main effects and interaction" in lectures/two_factors.ipynb.
    """
    data = as_frame(data)
    y, (across, lines) = _complete_rows(data, response, [x, trace])
    shape = len(lines.categories), len(across.categories)
    if shape[0] * shape[1] > MOST_CELLS:
        raise DataError(
            f"{trace!r} and {x!r} make {shape[0]:,} by {shape[1]:,} cells, too many to draw. "
            "Plot a subset of the levels."
        )
    cells = pd.Series(y).groupby([lines.codes, across.codes]).mean()
    means = cells.unstack().sort_index(axis=1).to_numpy()
    ax = axes_or_new(ax)
    if data[x].dtype.kind in "iuf":
        positions = np.array(across.categories, dtype=float)
        if np.diff(positions).min(initial=np.inf) > np.ptp(positions) / 12:
            ax.set_xticks(positions, across.categories)
    else:
        positions = np.arange(shape[1])
        name_positions(ax.xaxis, list(across.categories))
        ax.set_xlim(-0.3, shape[1] - 0.7)
    if len(means) <= MOST_TRACES:
        handles = [
            ax.plot(positions, row, color=colour, marker=marker, linestyle=dashes, markersize=6)[0]
            for row, colour, marker, dashes in with_styles(means)
        ]
        legend_beside(ax, handles, list(lines.categories), trace)
    else:
        thin_lines(ax, np.stack(np.broadcast_arrays(positions, means), axis=-1))
    ax.set(xlabel=literal(x), ylabel=literal(f"Mean {response}"))
    return ax


def _boxes(ax: Axes, samples: list[NDArray]) -> None:
    # Outliers are among the points already.
    ax.boxplot(
        samples,
        positions=range(len(samples)),
        widths=0.56,
        showfliers=False,
        showcaps=False,
        manage_ticks=False,
        patch_artist=True,
        boxprops={"facecolor": (GREY, 0.1), "edgecolor": GREY, "linewidth": 1},
        whiskerprops={"color": GREY, "linewidth": 1},
        medianprops={"color": ORANGE, "linewidth": 2.2, "solid_capstyle": "butt", "zorder": 2.5},
    )


def _jitter(codes: NDArray, y: NDArray) -> NDArray:
    """Spread each run of nearly equal values in a group evenly about the group's centre line."""
    order = np.lexsort((y, codes))
    starts = np.r_[True, (np.diff(codes[order]) != 0) | (np.diff(y[order]) > np.ptp(y) / 40)]
    run = np.cumsum(starts) - 1
    position = np.arange(len(y)) - np.flatnonzero(starts)[run]
    size = np.bincount(run)[run]
    # Multiples of the golden ratio send neighbours in a run to slots that are far apart.
    slot = np.empty(len(y))
    slot[np.argsort(run + position * GOLDEN_RATIO % 1)] = position
    step = np.minimum(0.02 * (int(codes.max()) + 1), 0.46 / size)
    offsets = np.empty(len(y))
    offsets[order] = (slot - (size - 1) / 2) * step
    return offsets


def _reordered(levels: pd.Categorical, order: Sequence[object]) -> pd.Categorical:
    known, wanted = levels.categories, [level_name(level) for level in order]
    for level in wanted:
        if level not in known:
            raise DataError(f"order names {level!r}, which has no rows. {suggestion(level, known)}")
    if not wanted or len(set(wanted)) < len(wanted):
        raise DataError(f"order must list levels once each. Choose from {listing(known)}.")
    return levels.set_categories(wanted)


def _complete_rows(
    data: pd.DataFrame, response: str, factors: list[str]
) -> tuple[NDArray, list["pd.Categorical[Any]"]]:
    """Read the columns as a model would, so that rows and levels are those of the fit."""
    names = [response, *factors]
    columns = [read_column(name, named_column(data, name)) for name in names]
    complete = ~np.any([column.missing for column in columns], axis=0)
    if not complete.any():
        raise DataError(f"No row has a value for all of {listing(names)}.")
    y = columns[0].numbers()
    if np.isinf(y).any():
        place = columns[0].place(int(np.isinf(y).argmax()))
        raise DataError(f"Column {response!r} is infinite in {place}. Correct or remove that row.")
    used = [column.factor().take(complete) for column in columns[1:]]
    return y[complete], [pd.Categorical.from_codes(f.codes, pd.Index(f.levels)) for f in used]
