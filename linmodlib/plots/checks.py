"""Plots of residuals, which check a model's assumptions."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from linmodlib.arguments import as_floats
from linmodlib.errors import DataError, ModelError
from linmodlib.models.linear import LinearModel
from linmodlib.models.mixed import MixedModel
from linmodlib.plots.canvas import REFERENCE, axes_or_new, legend_above, literal, points
from linmodlib.plots.naming import (
    Labels,
    Model,
    Names,
    name_points,
    only_fit,
    row_names,
    worst_rows,
)
from linmodlib.plots.style import GREY, ORANGE

INFLUENTIAL = 0.5


def diagnostics(fit: Model, labels: Labels = None, worst: int | None = 3) -> NDArray:
    """Draw four checks of a fit in one figure, and name the worst rows in each. R: `plot(fit)`.

    The panels are `residuals`, `qq`, `scale_location` and `leverage`; for a mixed model the last
    is a normal quantile plot of the first random term's predictions.

    Args:
        fit: A fit from `lm` or `lmer`.
        labels: A column's name, or a name for each row. Otherwise the rows are named by an index of
            text; else by a column of text that tells them apart; else by number.
        worst: How many rows to name. With None, up to three are named if they lie further out than
            the extreme of most normal samples of this size.

    Returns:
        The 2 × 2 array of Axes.

    Example:
        >>> data = lml.load_dataset("hills")
        >>> fit = lml.lm("time ~ dist + climb", data)
        >>> axes = lml.plots.diagnostics(fit)

    See "Residuals" in lectures/when_the_model_is_wrong.ipynb.
    """
    _standardised(fit)
    width = plt.rcParams["figure.figsize"][0]
    axes = plt.subplots(2, 2, figsize=(1.1 * width, 0.9 * width), layout="constrained")[1]
    residuals(fit, axes[0, 0], labels, worst).set_title("Curvature")
    qq(fit, axes[0, 1], labels, worst).set_title("Normality")
    scale_location(fit, axes[1, 0], labels, worst).set_title("Equal variance")
    if isinstance(fit, MixedModel):
        _qq_of_effects(fit, axes[1, 1], worst).set_title("Random effects")
    else:
        leverage(fit, axes[1, 1], labels, worst).set_title("Influence")
    return np.asarray(axes)


def residuals(
    fit: Model, ax: Axes | None = None, labels: Labels = None, worst: int | None = None
) -> Axes:
    """Plot residuals against fitted values. Look for a curve or a fan.

    With weights, each residual is multiplied by √w.

    Args:
        fit: A fit from `lm` or `lmer`.
        ax: The Axes to draw on. By default, those of a new figure.
        labels, worst: As for `diagnostics`.

    Returns:
        The Axes.

    Example:
        >>> data = lml.load_dataset("cars")
        >>> fit = lml.lm("dist ~ speed", data)
        >>> ax = lml.plots.residuals(fit)

    See "Residuals" in lectures/when_the_model_is_wrong.ipynb.
    """
    weights = only_fit(fit).weights
    fitted, values = fit.fitted.to_numpy(), fit.residuals.to_numpy()
    if weights is not None:
        values = values * np.sqrt(weights.to_numpy())
    rows = worst_rows(_standardised(fit)[0] if values.any() else values * np.nan, worst)
    names = row_names(fit, labels, rows)
    ax = axes_or_new(ax)
    points(ax, fitted, values)
    ax.axhline(0, **REFERENCE)
    ylabel = "Residual" if weights is None else "Weighted residual"
    ax.set(xlabel=literal(f"Fitted {fit.response}"), ylabel=ylabel)
    name_points(ax, fitted, values, names)
    return ax


def qq(
    fit: Model | ArrayLike, ax: Axes | None = None, labels: Labels = None, worst: int | None = None
) -> Axes:
    """Plot a fit's standardised residuals, or any array of numbers, against normal quantiles.

    The line passes through the quartiles, as that of R's `qqline` does.

    Args:
        fit: A fit, or an array of numbers.
        ax: The Axes to draw on. By default, those of a new figure.
        labels, worst: As for `diagnostics`, and only for a fit.

    Returns:
        The Axes.

    Example:
        >>> data = lml.load_dataset("cars")
        >>> fit = lml.lm("dist ~ speed", data)
        >>> ax = lml.plots.qq(fit)

    See "Can we trust the model?" in lectures/lecture14_one_way_anova.ipynb.
    """
    if not isinstance(fit, Model):
        values = as_floats(
            fit, DataError("A normal quantile plot needs a fit or an array of numbers.")
        )
        return _normal_quantiles(ax, values.ravel(), "Ordered value", {})
    values, name = _standardised(fit)
    return _normal_quantiles(ax, values, name, row_names(fit, labels, worst_rows(values, worst)))


def scale_location(
    fit: Model, ax: Axes | None = None, labels: Labels = None, worst: int | None = None
) -> Axes:
    """Plot √|standardised residual| against fitted values. A level trend means equal variances.

    Args:
        fit: A fit from `lm` or `lmer`.
        ax: The Axes to draw on. By default, those of a new figure.
        labels, worst: As for `diagnostics`.

    Returns:
        The Axes.

    Example:
        >>> data = lml.load_dataset("cars")
        >>> fit = lml.lm("dist ~ speed", data)
        >>> ax = lml.plots.scale_location(fit)

    See "Residuals" in lectures/when_the_model_is_wrong.ipynb.
    """
    values, name = _standardised(fit)
    known, names = np.isfinite(values), row_names(fit, labels, worst_rows(values, worst))
    fitted, size = fit.fitted.to_numpy(), np.sqrt(np.abs(values))
    ax = axes_or_new(ax)
    points(ax, fitted[known], size[known], clip_on=False)
    ax.plot(*_local_means(fitted[known], size[known]), color=ORANGE, zorder=4)
    ax.set(xlabel=literal(f"Fitted {fit.response}"), ylabel=f"√|{name.lower()}|", ylim=(0, None))
    name_points(ax, fitted, size, names)
    return ax


def leverage(
    fit: LinearModel, ax: Axes | None = None, labels: Labels = None, worst: int | None = None
) -> Axes:
    """Plot standardised residuals against leverage, and name the most influential rows.

    Points beyond the dotted curves have a Cook's distance over 0.5.

    Args:
        fit: A fit from `lm`.
        ax: The Axes to draw on. By default, those of a new figure.
        labels, worst: As for `diagnostics`. The worst rows have the largest Cook's distance.

    Returns:
        The Axes.

    Example:
        >>> data = lml.load_dataset("cars")
        >>> fit = lml.lm("dist ~ speed", data)
        >>> ax = lml.plots.leverage(fit)

    See "Influence" in lectures/when_the_model_is_wrong.ipynb.
    """
    if not isinstance(fit, LinearModel):
        raise ModelError("Leverage is for fits from lm. For a mixed model, use diagnostics.")
    h, r, distance = fit.leverage.to_numpy(), _standardised(fit)[0], fit.cooks_distance.to_numpy()
    rows = worst_rows(distance, 3 if worst is None else worst)
    if worst is None:
        rows = np.union1d(rows[distance[rows] > INFLUENTIAL], worst_rows(r, None))
    names = row_names(fit, labels, rows)
    ax = axes_or_new(ax)
    points(ax, h, r)
    ax.axhline(0, **REFERENCE)
    right = min(1.15 * h.max(), 1.02) or 1
    reach = 1.15 * np.max(np.abs(r), where=np.isfinite(r), initial=1)
    # Cook's distance is r² h / (p (1 − h)); solve that for h.
    heights = np.linspace(-reach, reach, 201)
    curve = INFLUENTIAL * fit.rank / (heights**2 + INFLUENTIAL * fit.rank)
    if curve.min() < right:
        label = f"Cook's distance {INFLUENTIAL}"
        legend_above(ax, ax.plot(curve, heights, ":", color=GREY, linewidth=1.2, label=label))
    ax.set(xlabel="Leverage", ylabel="Standardised residual", xlim=(0, right), ylim=(-reach, reach))
    name_points(ax, h, r, names)
    return ax


def _qq_of_effects(fit: MixedModel, ax: Axes, worst: int | None) -> Axes:
    """Each prediction û is divided by its own standard deviation, since groups differ in size."""
    effects, first = fit.ranef().to_frame(), fit.variance_components().to_frame().iloc[0]
    effects = effects[(effects["group"] == first["group"]) & (effects["term"] == first["term"])]
    # Var û = Var u − Var(u | y), taking β as known.
    variance = first["variance"] - effects["std_error"].to_numpy() ** 2
    informed = variance > 1e-10 * first["variance"]
    if informed.sum() < 2:
        message = literal(f"The variance of {first.name}\nis estimated as 0.")
        ax.text(0.5, 0.5, message, ha="center", va="center", transform=ax.transAxes)
        ax.set(xticks=[], yticks=[])
        return ax
    values = effects["estimate"].to_numpy() / np.sqrt(np.where(informed, variance, np.nan))
    names = {row: effects["level"].iloc[row] for row in worst_rows(values, worst)}
    return _normal_quantiles(ax, values, literal(f"Standardised {first.name} effect"), names)


def _normal_quantiles(ax: Axes | None, values: NDArray, ylabel: str, names: Names) -> Axes:
    known = np.flatnonzero(np.isfinite(values))
    order, n = known[np.argsort(values[known])], len(known)
    if n < 2:
        raise DataError(f"A normal quantile plot needs at least two finite values, not {n}.")
    offset = 3 / 8 if n <= 10 else 1 / 2  # R's ppoints
    quantiles = np.full(len(values), np.nan)
    quantiles[order] = ndtri((np.arange(1, n + 1) - offset) / (n + 1 - 2 * offset))
    ax = axes_or_new(ax)
    points(ax, quantiles[order], values[order])
    lower, upper = np.quantile(values[known], [0.25, 0.75])
    ends = quantiles[order[[0, -1]]]
    ax.plot(ends, (lower + upper) / 2 + ends * (upper - lower) / (2 * ndtri(0.75)), **REFERENCE)
    ax.set(xlabel="Normal quantile", ylabel=ylabel)
    name_points(ax, quantiles, values, names)
    return ax


def _standardised(fit: Model) -> tuple[NDArray, str]:
    if not only_fit(fit).residuals.any():
        raise ModelError("The model fits exactly: every residual is 0, so none can be checked.")
    if isinstance(fit, LinearModel):
        return fit.standardised_residuals.to_numpy(), "Standardised residual"
    return fit.scaled_residuals.to_numpy(), "Scaled residual"


def _local_means(x: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
    """Average x and y within a few bins of x that hold about as many points each."""
    bins = int(np.clip(np.sqrt(len(x)) / 1.5, 2, 20))
    edges = np.quantile(x, np.linspace(0, 1, bins + 1)[1:-1])
    # The nudge keeps fitted values that differ only by rounding error in one bin.
    codes = np.searchsorted(edges + 1e-9 * np.ptp(x), x)
    counts = np.bincount(codes)
    used = counts > 0
    return np.bincount(codes, x)[used] / counts[used], np.bincount(codes, y)[used] / counts[used]
