"""Linear models: y = Xβ + ε, with independent errors of variance σ².

Lecture 14 and the chapters on regression derive them. The estimates are those of
``textbook.least_squares``, β̂ = (XᵀX)⁻¹Xᵀy, and each F is that of ``textbook.f_test``.
"""

from functools import cached_property, partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from linmodlib.arguments import check_choice
from linmodlib.arrays import Array
from linmodlib.design.coding import Coding
from linmodlib.design.frame import ModelFrame, as_frame
from linmodlib.design.remarks import tested_at_zero
from linmodlib.engine.linear import LinearRecord, fit_linear
from linmodlib.errors import DataError, ModelError
from linmodlib.guesses import points_to_options
from linmodlib.inference.hypotheses import anova_type, rows_of
from linmodlib.inference.linear_functions import Coefficients, FTest, Method, f_columns, f_test
from linmodlib.models.common import EXACT_FIT, Fit
from linmodlib.models.fixed_part import FixedPart, named_matrix
from linmodlib.models.prediction import NewRows
from linmodlib.models.resampling import error_sd
from linmodlib.models.weights import Weights, check_weights, read_weights
from linmodlib.tables import Report, Table, linear_summary


@points_to_options
def lm(formula: str, data: pd.DataFrame, weights: Weights = None) -> "LinearModel":
    """Fit a linear model by least squares, as R's ``lm`` does.

    Text and categorical columns are factors, and numeric ones are slopes unless written
    ``factor(x)``. Rows with a missing value in the model's columns are left out.

    Args:
        formula: The model in R's notation, such as ``"Taps ~ Dose"`` or ``"log(y) ~ a * b + x"``.
        data: A DataFrame with a row for each observation.
        weights: A column's name, or a number for each row. A row with weight w has variance σ²/w,
            and one with weight 0 is left out.

    Returns:
        A ``LinearModel``.

    Example:
        >>> data = lml.load_dataset("cars")
        >>> fit = lml.lm("dist ~ speed", data)
        >>> fit.coef.round(2).to_dict()
        {'(Intercept)': -17.58, 'speed': 3.93}

    See "Least squares" in lectures/straight_line.ipynb.
    """
    if weights is None:
        fixed = FixedPart(fixed_frame(formula, data))
    else:
        data = as_frame(data)
        w = read_weights(weights, data)
        if len(w) and not w.any():
            raise DataError("Every weight is zero, so no row is left to fit.")
        frame = fixed_frame(formula, data if w.all() else data[w != 0])
        used = check_weights(w[w != 0][frame.rows], frame.index)
        fixed = FixedPart(frame, used, n_weightless=int((w == 0).sum()))
    record = fit_linear(fixed.frame.y[:, None], fixed.X)
    return LinearModel(fixed, record, weights if isinstance(weights, str) else None)


def model_matrix(formula: str, data: pd.DataFrame, drop_first: bool = True) -> pd.DataFrame:
    """The matrix X of a formula such as ``"~ Dose"``, as R's ``model.matrix`` gives it.

    Args:
        formula: A formula, which needs no response.
        data: A DataFrame with a row for each observation.
        drop_first: If False, every level keeps its column, so X does not have full rank.

    Returns:
        A DataFrame with a column for each coefficient.

    Example:
        >>> data = lml.load_dataset("caffeine")
        >>> lml.model_matrix("~ Dose", data).iloc[::10]
            (Intercept)  DoseLow  DoseZero
        0           1.0      0.0       1.0
        10          1.0      1.0       0.0
        20          1.0      0.0       0.0

    See "The design matrix" in lectures/lecture14_one_way_anova.ipynb.
    """
    frame = fixed_frame(formula, data)
    return named_matrix(Coding(frame.formula.fixed, frame.variables, drop_first), frame)


def fixed_frame(formula: str, data: pd.DataFrame) -> ModelFrame:
    """The model frame of a formula that must have no random term."""
    frame = ModelFrame(formula, data)
    if frame.formula.random:
        raise frame.formula.random[0].node.error("This is a random term. Fit it with lmer().")
    return frame


class LinearModel(Fit):
    """A least squares fit, made by ``lm``."""

    record: LinearRecord

    def __init__(self, fixed: FixedPart, record: LinearRecord, weights_column: str | None) -> None:
        super().__init__(fixed, record)
        self._weights_column = weights_column

    @property
    def df_residual(self) -> int:
        """n − p."""
        return self.n_obs - self.rank

    @property
    def rss(self) -> float:
        """The residual sum of squares, with each square times its weight."""
        return float(self.record.rss[0])

    @property
    def r_squared(self) -> float:
        """The share of the variation explained: about the mean, or about 0 with no intercept."""
        return self._explained / (self._explained + self.rss)

    @property
    def adj_r_squared(self) -> float:
        """R² with each sum of squares divided by its degrees of freedom."""
        return 1 - (1 - self.r_squared) * (self.n_obs - self._coding.intercept) / self.df_residual

    @property
    def f_test(self) -> FTest | None:
        """The test of all the terms together, if there are any."""
        df = self.rank - self._coding.intercept
        return f_test(self._explained / df / self._variance, df, self.df_residual) if df else None

    @property
    def leverage(self) -> "pd.Series[float]":
        """The diagonal hᵢ of the hat matrix."""
        return self._by_row(self._leverage, "leverage")

    @property
    def standardised_residuals(self) -> "pd.Series[float]":
        """eᵢ / (σ̂ √(1 − hᵢ)), times √wᵢ; NaN for a row that the model must fit exactly."""
        share = np.where(self._leverage < 1, 1 - self._leverage, np.nan)
        spread = error_sd(self.record, self._variance) * np.sqrt(share)
        return self._by_row(self.record.residuals / spread, "standardised_residual")

    @property
    def studentised_residuals(self) -> "pd.Series[float]":
        """The standardised residuals, each with the σ̂ of a fit that leaves its own row out.

        Under the model each has a t distribution on n − p − 1 degrees of freedom.
        R: ``rstudent(fit)``.
        """
        r, df = self.standardised_residuals.to_numpy(), self.df_residual
        others = np.maximum(df - r**2, 0) / (df - 1 or np.nan)
        with np.errstate(all="ignore"):
            return self._by_row(r / np.sqrt(others), "studentised_residual")

    @property
    def cooks_distance(self) -> "pd.Series[float]":
        """How far the fitted values move when each row is left out."""
        h = self.leverage
        return (self.standardised_residuals**2 * h / (1 - h) / self.rank).rename("cooks_distance")

    def summary(self) -> Report:
        """The residuals, coefficients, σ̂, R² and overall F test. R: ``summary(fit)``.

        Returns:
            A report to print, with the ``to_latex``, ``to_markdown`` and ``to_html`` of a Table.

        Example:
            >>> data = lml.load_dataset("cars")
            >>> fit = lml.lm("dist ~ speed", data)
            >>> report = fit.summary()
            >>> print(str(report).splitlines()[-2])
            Multiple R-squared: 0.6511,  Adjusted R-squared: 0.6438

        See "Intervals and tests" in lectures/straight_line.ipynb.
        """
        return Report(partial(linear_summary, self))

    @points_to_options
    def confint(self, level: float = 0.95) -> Table:
        """t intervals for the coefficients. R: ``confint(fit)``.

        Args:
            level: The confidence level.

        Returns:
            A Table of ``conf_low`` and ``conf_high``, with a row for each coefficient.

        Example:
            >>> data = lml.load_dataset("cars")
            >>> fit = lml.lm("dist ~ speed", data)
            >>> fit.confint(0.99)
                          conf_low conf_high
            (Intercept) -35.706610 0.5484205
            speed         2.817919 5.0468988
            Confidence level: 0.99.

        See "Intervals and tests" in lectures/straight_line.ipynb.
        """
        return self._t_intervals(level)

    @points_to_options
    def anova(self, type: int | str = 1) -> Table:
        """The analysis of variance table.

        Args:
            type: 1 adds the terms in order, as R's ``anova`` does. 2 tests each after all the terms
                that do not contain it. 3 tests equally weighted marginal means, as ``car::Anova``
                does under sum-to-zero coding.

        Returns:
            A Table of ``df``, ``sum_sq``, ``mean_sq``, ``statistic`` and ``p_value``, with a row
            for each term and one for the residuals.

        Example:
            >>> data = lml.load_dataset("caffeine")
            >>> fit = lml.lm("Taps ~ Dose", data)
            >>> fit.anova()
            Analysis of Variance Table
            Response: Taps
                      Df Sum Sq Mean Sq F value   Pr(>F)
            Dose       2   61.4 30.7000  6.1812 0.006163 **
            Residuals 27  134.1  4.9667
            ---
            Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1

        See "Three types of sums of squares" in lectures/two_factors.ipynb.
        """
        kind = anova_type(type)
        notes: list[str] = []
        if kind == 1 or self._has_lone_term:
            sums = self._sequential(self.record.coordinates)
            tests = self._f_tests(sums)
            mean_sq = [sum_sq[0] / df for df, sum_sq in sums.values()]
        else:
            tests, notes = self._term_tests(self._hypotheses(kind), self._coefficients)
            notes += tested_at_zero(self._coding) if kind == 3 else []
            mean_sq = [test.statistic * self._variance for test in tests.values()]
        residuals = FTest(np.nan, self.df_residual, np.nan, np.nan)
        df, _, F, p = f_columns([*tests.values(), residuals]).values()
        MS = np.array([*mean_sq, self.rss / self.df_residual])
        columns = {"df": df, "sum_sq": df * MS, "mean_sq": MS, "statistic": F, "p_value": p}
        title = "Analysis of Variance Table" + (f" (type {kind})" if kind > 1 else "")
        heading, notes = [f"Response: {self.response}"], notes + self._table_notes()
        return Table(columns, [*tests, "Residuals"], "anova", title, heading, notes)

    @property
    def _has_lone_term(self) -> bool:
        """The types agree on a lone term, and type 1 needs no matrix of hypotheses."""
        return self._coding.intercept and len(self._coding.terms) == 2 and not self.aliased

    def _f_tests(self, sums: dict[str, tuple[int, Array]]) -> dict[str, FTest]:
        return {
            label: f_test(sum_sq[0] / df / self._variance, df, self.df_residual)
            for label, (df, sum_sq) in sums.items()
        }

    def drop1(self) -> Table:
        """Drop in turn each term that no other contains, and test it. R: ``drop1(fit, test="F")``.

        As in R's table, the AIC is n log(RSS/n) + 2p. It differs from ``aic`` by a constant.

        Returns:
            A Table of ``df``, ``sum_sq``, ``rss``, ``aic``, ``statistic`` and ``p_value``. Its
            first row, "<none>", is the whole model.

        Example:
            >>> data = lml.load_dataset("trees")
            >>> fit = lml.lm("Volume ~ Girth + Height", data)
            >>> fit.drop1()
            Single term deletions
            Model: Volume ~ Girth + Height
                   Df Sum of Sq    RSS     AIC  F value  Pr(>F)
            <none>               421.9  86.936
            Girth   1    4783.0 5204.9 162.824 317.4129 < 2e-16 ***
            Height  1     102.4  524.3  91.671   6.7943 0.01449 *
            ---
            Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1

        See "Comparing models" in lectures/several_predictors.ipynb.
        """
        if self._has_lone_term:
            tests = self._f_tests(self._sequential(self.record.coordinates))
        else:
            tests = self._deletion_tests()
        F, df, _, p = np.array([(np.nan,) * 4, *tests.values()]).T
        if not self.rss:
            raise ModelError(EXACT_FIT)
        sum_sq = np.where(df == 0, 0, F * df * self._variance)
        rss, rank = self.rss + np.nan_to_num(sum_sq), self.rank - np.nan_to_num(df)
        aic = self.n_obs * np.log(rss / self.n_obs) + 2 * rank
        columns = {"df": df, "sum_sq": sum_sq, "rss": rss, "aic": aic, "statistic": F, "p_value": p}
        title, heading = "Single term deletions", [f"Model: {self.formula}"]
        return Table(columns, ["<none>", *tests], "anova", title, heading, self._table_notes())

    def effects(self, factor: str, constraint: str = "sum") -> Table:
        """μ̂ and every α̂ᵢ of the one-way model Yᵢⱼ = μ + αᵢ + εᵢⱼ.

        Args:
            factor: The model's one factor.
            constraint: "sum" for Σnᵢα̂ᵢ = 0, or "treatment" for α̂₁ = 0.

        Returns:
            A Table of ``estimate`` and ``std_error``, with a row for μ̂ and one for each level.

        Example:
            >>> data = lml.load_dataset("caffeine")
            >>> fit = lml.lm("Taps ~ Dose", data)
            >>> fit.effects("Dose")
            term        estimate    SE
            (Intercept)    246.5 0.407
            High             1.8 0.575
            Low             -0.1 0.575
            Zero            -1.7 0.575
            Under the sum constraint.

        See "Constraints" in lectures/lecture14_one_way_anova.ipynb.
        """
        labels, variables = self._coding.labels, self._frame.formula.variables
        if len(labels) != 1 or not self._coding.factors:
            raise ModelError("effects() is for a model with one factor. Use means() or contrast().")
        [(label, groups)] = self._coding.factors.items()
        if factor not in (label, *(name.text for name in variables[label].names())):
            raise ModelError(f"The model has no factor {factor!r}. Its factor is {label!r}.")
        check_choice("constraint", constraint, ["sum", "treatment"])
        w, beta = self.record.X.cell_weights[:, 0], self.record.beta[0]
        origin, means = (beta[0], np.r_[0, beta[1:]]) if self._coding.intercept else (0, beta)
        # μ is Σcᵢμᵢ, and the group means are independent, with variances σ²/wᵢ.
        c = w / w.sum() if constraint == "sum" else np.arange(len(w)) == 0
        variances = np.r_[c**2 @ (1 / w), c**2 @ (1 / w) + (1 - 2 * c) / w] * self._variance
        estimates = np.r_[origin + c @ means, means - c @ means]
        columns = {"estimate": estimates, "std_error": np.sqrt(variances)}
        notes = [f"Under the {constraint} constraint."]
        return Table(columns, ["(Intercept)", *groups.levels], "estimates", notes=notes)

    @points_to_options
    def predict(
        self,
        new: pd.DataFrame | None = None,
        interval: str | None = None,
        level: float = 0.95,
        weights: Weights = None,
    ) -> Any:
        """Predict the response, with or without an interval. R: ``predict(fit, new)``.

        Args:
            new: A DataFrame of the rows to predict. By default, those that were fitted.
            interval: "confidence" for the mean, or "prediction" for one new observation.
            level: The confidence level.
            weights: A new observation's variance is σ² over its weight. For a weighted fit, give
                these unless ``new`` has the column that the fit took its own from.

        Returns:
            A Series; or with an interval, a DataFrame of ``estimate``, ``std_error``, ``conf_low``
            and ``conf_high``.

        Example:
            >>> data = lml.load_dataset("cars")
            >>> fit = lml.lm("dist ~ speed", data)
            >>> new = pd.DataFrame({"speed": [20]})
            >>> fit.predict(new, "prediction").round(1)
               estimate  std_error  conf_low  conf_high
            0      61.1       15.6      29.6       92.5

        See "Confidence and prediction bands" in lectures/straight_line.ipynb.
        """
        rows = NewRows(self._fixed, new)
        estimate = rows.fixed_part(self.record.beta[0])
        if interval is None:
            return rows.series(estimate)
        weight = self._weights_of(rows, weights) if interval == "prediction" else 1
        errors = rows.errors(estimate, self._coefficients, self._variance / weight, interval)
        return rows.with_intervals(errors, level)

    def _weights_of(self, rows: NewRows, weights: Any) -> Any:
        """The weights of the observations to be predicted."""
        data = self._frame.data if rows.source is None else rows.source.data
        if weights is None:
            if self.record.X.weights is None or rows.source is None:
                return 1 if self.record.X.weights is None else self.record.X.weights
            if (weights := self._weights_column) not in data.columns:
                raise ModelError(
                    "In a weighted fit, a new observation's variance depends on its weight. "
                    "Give it, as in weights=1, or as a column's name or an array."
                )
        weights = np.full(len(data), weights) if isinstance(weights, Real) else weights
        return check_weights(read_weights(weights, data), data.index)

    @property
    def _variance(self) -> float:
        """σ̂² for tests, which an exact fit does not allow."""
        return self.rss / self.df_residual or np.nan

    @property
    def _explained(self) -> float:
        return float((self.record.coordinates[self._coding.intercept :] ** 2).sum())

    @cached_property
    def _leverage(self) -> Array:
        leverage = self.record.X.leverage()
        return np.where(leverage > 1 - 1e-10, 1.0, leverage)

    @cached_property
    def _coefficients(self) -> Coefficients:
        X, method = self.record.X, Method(self.df_residual)
        root = np.sqrt(self._variance) * X.root
        return Coefficients(self.record.beta[0], root, X.kept, X.null_space, method)

    def _sequential(self, coordinates: Array) -> dict[str, tuple[int, Array]]:
        """Each term's degrees of freedom, and its sum of squares for each response."""
        terms = self._coding.terms[self._coding.intercept :]
        rows = {term.label: coordinates[rows_of(term, self.record.X)] for term in terms}
        return {label: (len(z), (z**2).sum(axis=0)) for label, z in rows.items() if len(z)}

    def _relative_covariance(self) -> Array:
        return np.asarray(self.record.X.inverse @ self.record.X.inverse.T)

    def _refit(self, Y: Array, tests: bool = False) -> dict[str, Array]:
        record = fit_linear(Y, self.record.X)
        sums = self._sequential(record.coordinates).items()
        columns = dict(zip(self._kept_names, record.beta.T, strict=True))
        columns |= {"Residual": record.sigma2, "loglik": record.loglik}
        with np.errstate(all="ignore"):
            F = {f"F {term}": sum_sq / df / record.sigma2 for term, (df, sum_sq) in sums}
        if not tests:
            return columns | F
        from scipy.special import fdtrc

        p = {f"p {term}": fdtrc(df, self.df_residual, F[f"F {term}"]) for term, (df, _) in sums}
        return columns | F | p
