"""The summary of a fit, after R's ``summary.lm`` and lmerTest's ``summary``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from linmodlib.tables import layouts
from linmodlib.tables.blocks import Block, Column, mark_elision, shown_rows
from linmodlib.tables.digits import (
    format_fixed,
    format_numbers,
    format_p_values,
    rounded,
    significant,
    zap_small,
)

if TYPE_CHECKING:
    from linmodlib.models.common import Fit
    from linmodlib.models.linear import LinearModel
    from linmodlib.models.mixed import MixedModel

_MOST_CORRELATIONS = 12  # as lme4
_WIDEST_HEADERS = 56
_SINGULAR = "Boundary (singular) fit: a variance is estimated as zero, or a correlation as 1 or -1."


def linear_summary(fit: "LinearModel", every_row: bool) -> list[Block]:
    """Summarise a linear model: residuals, coefficients and the overall fit."""
    sigma = format_numbers([significant(fit.sigma, 4)], 7)[0]
    lines = [f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom"]
    lines += _dropped_rows(fit)
    if (test := fit.f_test) is not None:
        r_squared, adjusted, statistic = (
            f"{significant(rounded(value, 13), 4):.4g}".replace("nan", "NA")
            for value in (fit.r_squared, fit.adj_r_squared, test.statistic)
        )
        lines += [
            f"Multiple R-squared: {r_squared},  Adjusted R-squared: {adjusted}",
            f"F-statistic: {statistic} on {test.df:.0f} and {test.den_df:.0f} DF,  "
            f"p-value: {format_p_values([test.p_value], 4)[0]}",
        ]
    title, residuals, method = "Residuals:", fit.residuals, "least squares"
    if (weights := fit.weights) is not None:
        title, method = "Weighted Residuals:", "weighted least squares"
        residuals *= weights**0.5
    return [
        Block(title=f"Linear model fit by {method}", heading=[f"Formula: {fit.formula}"]),
        _quartiles(title, residuals),
        _coefficients("Coefficients:", fit, every_row),
        Block(heading=lines),
        *_notes(fit.notes),
    ]


def mixed_summary(fit: "MixedModel", every_row: bool) -> list[Block]:
    """Summarise a mixed model: criterion, residuals, random effects and fixed effects."""
    title = f"Linear mixed model fit by {'REML' if fit.reml else 'maximum likelihood'}"
    lines = [f"Formula: {fit.formula}", f"t-tests use {fit.df_method}'s method"]
    if fit.reml:
        lines.append(f"REML criterion at convergence: {format_fixed([fit.criterion], 1)[0]}")
    return [
        Block(title=title, heading=lines),
        *([] if fit.reml else [_information_criteria(fit)]),
        _quartiles("Scaled residuals:", fit.scaled_residuals),
        _random_effects(fit),
        _coefficients("Fixed effects:", fit, every_row),
        *_fixed_correlations(fit),
        *_notes([_SINGULAR, *fit.notes] if fit.singular else fit.notes),
    ]


def _one_row(title: str, headers: Sequence[str], cells: Sequence[str]) -> Block:
    pairs = zip(headers, cells, strict=True)
    return Block([Column(header, [cell]) for header, cell in pairs], title)


def _quartiles(title: str, residuals: ArrayLike) -> Block:
    quartiles = np.quantile(np.asarray(residuals, dtype=float), [0, 0.25, 0.5, 0.75, 1])
    cells = format_numbers(zap_small(quartiles.tolist(), 5), 4)
    return _one_row(title, ["Min", "1Q", "Median", "3Q", "Max"], cells)


def _information_criteria(fit: "MixedModel") -> Block:
    cells = format_fixed([fit.aic, fit.bic, -fit.criterion / 2, fit.criterion], 1)
    headers = ["AIC", "BIC", "logLik", "deviance", "df.resid"]
    return _one_row("Likelihood:", headers, [*cells, str(fit.n_obs - fit.n_parameters)])


def _coefficients(title: str, fit: "Fit", every_row: bool) -> Block:
    frame = fit.tidy().to_frame()
    if frame.empty:
        return Block(title=title, heading=["None"])
    if fit.aliased:
        title += f" ({len(fit.aliased)} not defined because of singularities)"
    shown = frame if every_row else frame.iloc[shown_rows(len(frame))]
    values = {name: shown[name].tolist() for name in shown.columns}
    block = replace(layouts.coefficients(values, list(shown.index)), title=title)
    return block if every_row else mark_elision(block, len(frame), "tidy().to_frame()")


def _random_effects(fit: "MixedModel") -> Block:
    frame = fit.variance_components().to_frame()
    values = {name: frame[name].tolist() for name in frame.columns}
    columns = list(layouts.variances(values).columns)
    effects = list(zip(frame["group"], frame["term"], strict=True))
    known = fit.correlations.to_dict()
    triangle = []
    for group, term in effects:
        names = [f"cor_{term}.{other}|{group}" for owner, other in effects if owner == group]
        triangle.append(format_fixed([known[name] for name in names if name in known], 2))
    for place in range(max(map(len, triangle))):
        cells = [row[place] if place < len(row) else "" for row in triangle]
        columns.append(Column(f"Corr {place + 1}" if place else "Corr", cells))
    groups = "; ".join(f"{group}, {count}" for group, count in fit.n_levels.items())
    notes = [f"Number of obs: {fit.n_obs}, groups: {groups}", *_dropped_rows(fit)]
    return Block(columns, "Random effects:", notes=notes)


def _fixed_correlations(fit: "MixedModel") -> list[Block]:
    names = fit.coef.dropna().index.tolist()
    if not 1 < len(names) <= _MOST_CORRELATIONS:
        return []
    covariance = fit.vcov.to_numpy()
    errors = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(errors, errors)
    headers, labels = names[:-1], names[1:]
    if len(" ".join(headers)) > _WIDEST_HEADERS:  # numbers, where R would abbreviate the names
        headers = [names[0], *(f"({place})" for place in range(2, len(names)))]
        labels = [f"({place}) {name}" for place, name in enumerate(labels, start=2)]
    columns = [Column("Term", labels, is_label=True, header_in_text=False)]
    for j, header in enumerate(headers):
        columns.append(Column(header, [""] * j + format_fixed(correlation[j + 1 :, j], 3)))
    return [Block(columns, "Correlation of Fixed Effects:")]


def _dropped_rows(fit: "Fit") -> list[str]:
    noun = "observation" if fit.n_dropped == 1 else "observations"
    return [f"({fit.n_dropped} {noun} deleted due to missingness)"] if fit.n_dropped else []


def _notes(notes: Sequence[str]) -> list[Block]:
    return [Block(heading=notes)] if notes else []
