"""The data against one covariate, with the model's lines and their bands."""

from dataclasses import dataclass
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from linmodlib.arguments import check_choice
from linmodlib.design.factors import level_name
from linmodlib.errors import ModelError, listing, suggestion
from linmodlib.models.mixed import MixedModel
from linmodlib.plots.canvas import (
    MOST_TRACES,
    axes_or_new,
    legend_beside,
    literal,
    points,
    short,
    thin_lines,
    with_styles,
)
from linmodlib.plots.naming import Model, only_fit
from linmodlib.plots.style import GREY, INK

STEPS = 81
MOST_LINES = 5_000
BANDS = {
    None: [],
    "confidence": ["confidence"],
    "prediction": ["prediction"],
    "both": ["prediction", "confidence"],
}


def fitted_lines(
    fit: Model,
    x: str | None = None,
    by: str | None = None,
    interval: str | None = "confidence",
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Plot the response against the numeric column `x`, with the fitted line or curve and its band.

    Other covariates are held at their means and other factors at their commonest level, and the
    plot says so. The response is on the model's scale. A mixed model's line is the population's.

    Args:
        fit: A fit from `lm` or `lmer`.
        x: A covariate, which may be left out if the model has only one.
        by: A factor, which may be left out likewise. Each level gets a line over the range of its
            data, and for a grouping factor that is the group's predicted line. Past 12 levels,
            lines have no bands and no legend.
        interval: "confidence", "prediction", "both" or None.
        level: The confidence level.
        ax: The Axes to draw on. By default, those of a new figure.

    Returns:
        The Axes.

    Example:
        >>> data = lml.load_dataset("cars")
        >>> fit = lml.lm("dist ~ speed", data)
        >>> ax = lml.plots.fitted_lines(fit, interval="both")

    See "Confidence and prediction bands" in lectures/straight_line.ipynb.
    """
    check_choice("interval", interval, BANDS)
    covariates, factors, groups = _roles(only_fit(fit))
    if fit.weights is not None and "prediction" in BANDS[interval]:
        raise ModelError("A prediction band needs a weight at each x. Use predict(weights=).")
    x = _choose("x", x, covariates, "covariate")
    if by is not None:
        _choose("by", by, list(dict.fromkeys([*factors, *groups])), "factor")
    elif len(factors) == 1:
        by = factors[0]
    data = fit.data
    held = {name: data[name].mean() for name in covariates if name != x}
    held |= {name: data[name].mode()[0] for name in factors if name != by}
    count = data[by].nunique() if by else 1
    if count > MOST_LINES:
        raise ModelError(f"{by} has {count:,} levels, and {MOST_LINES:,} lines is the limit.")
    lines = _Lines(fit, x, held, interval, level, axes_or_new(ax))
    if by is not None and by not in factors:
        lines.each_thinly(by, groups)
        lines.with_bands(lines.grid(), INK, "-")
    elif by is not None and count > MOST_TRACES:
        lines.each_thinly(by, [])
    else:
        lines.each_in_colour(by)
    lines.ax.set(xlabel=literal(x) + _held_note(held), ylabel=literal(fit.response))
    if _only_as_logarithm(fit, x):
        lines.ax.set_xscale("log")
    return lines.ax


@dataclass
class _Lines:
    """A fit's predictions along `x`, with the other predictors at the values in `held`."""

    fit: Model
    x: str
    held: dict[str, Any]
    interval: str | None
    level: float
    ax: Axes

    def grid(self, by: str | None = None) -> pd.DataFrame:
        """For each level of `by` in turn, `STEPS` rows that span its values of x."""
        data = self.fit.data
        ends = data[self.x].groupby(data[by] if by else np.zeros(len(data)), observed=True)
        low, high = ends.min(), ends.max()
        spaced = np.geomspace if _only_as_logarithm(self.fit, self.x) else np.linspace
        steps = spaced(low.to_numpy(float), high.to_numpy(float), STEPS, axis=1)
        levels = {by: low.index.repeat(STEPS)} if by else {}
        return pd.DataFrame({self.x: steps.ravel()} | self.held | levels)

    def each_in_colour(self, by: str | None) -> None:
        data, grid = self.fit.data, self.grid(by)
        x, y = data[self.x], self.fit.y.to_numpy()
        handles, levels = [], grid[by].iloc[::STEPS].tolist() if by else [None]
        for i, (level, colour, marker, dashes) in enumerate(with_styles(levels)):
            line = self.with_bands(grid.iloc[i * STEPS : (i + 1) * STEPS], colour, dashes)
            rows = (data[by] == level).to_numpy() if by else np.ones(len(y), dtype=bool)
            # A dense cloud would hide the bands, so it goes beneath them.
            cloud = {"zorder": 0.9, "alpha": 0.2} if len(y) > 1_000 else {}
            dots = points(self.ax, x[rows], y[rows], color=colour, marker=marker, **cloud)
            handles.append((line, dots))
        if by is not None:
            legend_beside(self.ax, handles, [level_name(level) for level in levels], by)

    def each_thinly(self, by: str, groups: list[str]) -> None:
        data, grid = self.fit.data, self.grid(by)
        if groups:
            # A group's line is at its own value of whatever is constant within every group.
            for name in dict.fromkeys([*self.held, *groups]):
                values = data[name].groupby(data[by], observed=True)
                if (values.nunique() == 1).all():
                    grid[name] = values.first().to_numpy().repeat(STEPS)
                elif name not in grid:
                    grid[name] = np.nan
        estimates = self.fit.predict(grid) if groups else self._population(grid, None)
        points(self.ax, data[self.x], self.fit.y, color=GREY, alpha=0.35, zorder=0.9)
        thin_lines(self.ax, np.column_stack([grid[self.x], estimates]).reshape(-1, STEPS, 2))

    def with_bands(self, rows: pd.DataFrame, colour: str, dashes: str) -> Line2D:
        for kind in BANDS[self.interval]:
            limits = self._population(rows, kind)[["conf_low", "conf_high"]].to_numpy().T
            shade = 0.22 if kind == "confidence" else 0.1
            self.ax.fill_between(rows[self.x], *limits, color=colour, alpha=shade, linewidth=0)
        estimates = self._population(rows, None)
        return self.ax.plot(rows[self.x], estimates, color=colour, linestyle=dashes, zorder=4)[0]

    def _population(self, rows: pd.DataFrame, interval: str | None) -> Any:
        if isinstance(self.fit, MixedModel):
            return self.fit.predict(rows, interval, self.level, random=False)
        return self.fit.predict(rows, interval, self.level)


def _roles(fit: Model) -> tuple[list[str], list[str], list[str]]:
    """The data's columns that the model uses as numbers, as fixed factors, and to group rows."""
    frame = fit._frame
    numeric = [label for label in frame.variables if label not in frame.factors]
    factors = frame.columns_of(frame.factors)
    covariates = [name for name in frame.columns_of(numeric) if name not in factors]
    return covariates, factors, frame.columns_of(frame.groups)


def _choose(argument: str, name: str | None, known: list[str], role: str) -> str:
    if not known:
        instead = "Use plots.groups or plots.interaction." if argument == "x" else "Leave out by=."
        raise ModelError(f"The model has no {role}. {instead}")
    if name is None and len(known) > 1:
        raise ModelError(f"Say with {argument}= which {role} to plot: {listing(known)}.")
    if name is not None and name not in known:
        raise ModelError(f"The model has no {role} {name!r}. {suggestion(name, known)}")
    return known[0] if name is None else name


def _only_as_logarithm(fit: Model, x: str) -> bool:
    """Whether a logarithmic axis would straighten the line."""
    nodes = [fit._frame.formula.variables[label] for label in fit._frame.variables]
    uses = [node for node in nodes if x in [name.text for name in node.names()]]
    return all(
        node.kind == "call" and node.text in ("log", "log2", "log10") and node.args[0].text == x
        for node in uses
    )


def _held_note(held: dict[str, Any]) -> str:
    values = [
        f"{short(name)} = {f'{value:.4g}' if isinstance(value, float) else short(value)}"
        for name, value in held.items()
    ]
    return "\n" + fill(f"Line at {', '.join(values)}", 64) if held else ""
