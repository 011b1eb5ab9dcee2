"""t tests and intervals for a family of estimates, adjusted for their number."""

from typing import TYPE_CHECKING

import numpy as np

from linmodlib.arguments import check_probability
from linmodlib.arrays import Array
from linmodlib.errors import ModelError, suggestion
from linmodlib.inference.linear_functions import Estimates

if TYPE_CHECKING:
    from linmodlib.inference.studentized_range import Largest

ADJUSTMENTS = {
    "none": "",
    "tukey": "P-values and intervals are adjusted by Tukey's method for {means:,} means.",
    "dunnett": "P-values and intervals are adjusted by Dunnett's method for {tests}.",
    "bonferroni": "P-values and intervals are adjusted by Bonferroni's method for {tests}.",
    "holm": "P-values are adjusted by Holm's method for {tests}, limits by Bonferroni's.",
    "fdr": "P-values are adjusted for the false discovery rate in {tests}, limits by Bonferroni's.",
    "scheffe": "P-values and intervals are adjusted by Scheffé's method for {means:,} means.",
}


def adjustment_name(adjust: str | None) -> str:
    """The method's name in its standard spelling. R also calls Benjamini and Hochberg's BH."""
    name = str(adjust).lower().replace("é", "e")
    name = "fdr" if name == "bh" else name
    if name not in ADJUSTMENTS:
        raise ModelError(f"There is no adjustment {adjust!r}. {suggestion(name, ADJUSTMENTS)}")
    return name


def t_tests(
    estimates: Estimates, adjust: str = "none", means: int = 2, largest: "Largest | None" = None
) -> tuple[Array, Array]:
    """The statistics and two-sided p-values, for contrasts among ``means`` means.

    Tukey's and Dunnett's methods refer each to ``largest``, the distribution of the largest.
    """
    from scipy.special import fdtrc, stdtr

    with np.errstate(invalid="ignore"):
        t, df = estimates.estimate / estimates.std_error, estimates.df
    if largest:
        return t, largest.sf(np.sqrt(2) * np.abs(t), df)
    if adjust == "scheffe":
        return t, fdtrc(means - 1, df, t**2 / (means - 1))
    p = 2 * stdtr(df, -np.abs(t))
    tests = np.count_nonzero(~np.isnan(p))
    if adjust == "bonferroni":
        p *= tests
    elif adjust == "holm":
        rising = np.argsort(p)[:tests]
        p[rising] = np.maximum.accumulate(p[rising] * np.arange(tests, 0, -1))
    elif adjust == "fdr":
        falling = np.argsort(p)[:tests][::-1]
        p[falling] = np.minimum.accumulate(p[falling] * tests / np.arange(tests, 0, -1))
    return t, np.minimum(p, 1)


def intervals(
    estimates: Estimates,
    level: float,
    adjust: str = "none",
    means: int = 2,
    largest: "Largest | None" = None,
) -> dict[str, Array]:
    """The columns ``conf_low`` and ``conf_high``."""
    from scipy.special import fdtri, stdtrit

    check_probability("level", level)
    known = ~np.isnan(estimates.estimate)
    df, which = np.unique(estimates.df[known], return_inverse=True)
    if largest:
        critical = largest.quantile(level, df) / np.sqrt(2)
    elif adjust == "scheffe":
        critical = np.sqrt((means - 1) * fdtri(means - 1, df, level))
    else:
        tests = 1 if adjust == "none" else max(known.sum(), 1)
        critical = -stdtrit(df, (1 - level) / (2 * tests))
    margin = estimates.std_error.copy()
    margin[known] *= critical[which]
    return {"conf_low": estimates.estimate - margin, "conf_high": estimates.estimate + margin}
