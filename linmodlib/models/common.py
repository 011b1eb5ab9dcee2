"""What linear and mixed fits have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linmodlib.arguments import check_count
from linmodlib.arrays import Array
from linmodlib.design import remarks
from linmodlib.design.coding import CodedTerm
from linmodlib.engine.mixed import Record
from linmodlib.errors import ModelError, listing
from linmodlib.guesses import pointer
from linmodlib.inference.adjustments import Adjustment
from linmodlib.inference.hypotheses import hypothesis
from linmodlib.inference.linear_functions import Coefficients, Estimates, FTest
from linmodlib.models.fixed_part import FixedPart, left_out, named_matrix
from linmodlib.models.marginal import MarginalMeans
from linmodlib.models.prediction import NewRows
from linmodlib.models.resampling import Seed, as_responses, batches, draw, stack
from linmodlib.models.variances import VarianceParameters, single_numbers
from linmodlib.tables import Report, Table

EXACT_FIT = "The model fits exactly, so there is no error variance to test against."


class Fit(MarginalMeans):
    """A fitted model. It never changes, and shows its summary when it ends a notebook cell."""

    def __init__(self, fixed: FixedPart, record: Record) -> None:
        self._fixed, self._frame, self._coding = fixed, fixed.frame, fixed.coding
        self.record = record
        """The engine's record of the fit: plain arrays, named by the book's symbols."""

    @abstractmethod
    def _refit(self, Y: Array, tests: bool = False) -> dict[str, Array]:
        """The columns of ``refit``, for one batch of responses."""

    @cached_property
    def _parameters(self) -> VarianceParameters:
        return VarianceParameters(self.record.Z, taken=self._coding.names)

    def _relative_covariance(self) -> Array:
        """Var β̂, or any multiple of it."""
        return self._coefficients.covariance()

    @property
    def n_parameters(self) -> int:
        """The number of coefficients, variances and correlations estimated."""
        return self.rank + sum(len(group.entries) for group in self.record.Z) + 1

    @abstractmethod
    def summary(self) -> Report:
        """The fit as R's ``summary`` shows it."""

    def tidy(self) -> Table:
        """Each coefficient with its standard error and t test. R: ``broom::tidy(fit)``.

        Returns:
            A Table of ``estimate``, ``std_error``, ``statistic`` and ``p_value``. In a mixed model
            each coefficient has its own ``df`` too, by ``df_method``.

        Example:
            >>> data = lml.load_dataset("cars")
            >>> fit = lml.lm("dist ~ speed", data)
            >>> fit.tidy()
            term          estimate std.error statistic      p.value
            (Intercept) -17.579095 6.7584402 -2.601058 1.231882e-02
            speed         3.932409 0.4155128  9.463990 1.489836e-12

        See "Intervals and tests" in lectures/straight_line.ipynb.
        """
        estimates = Estimates(*map(self._all_columns, self._coefficients.each()))
        columns = estimates._asdict() | Adjustment().tests(estimates)
        if not self.record.Z:
            del columns["df"]
        return Table(columns, self._coding.names, "tidy", notes=self._table_notes())

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if hasattr(type(self), name):  # a property failed: show why
                return object.__getattribute__(self, name)
            advice = pointer(name, dir(type(self)))
            raise AttributeError(f"A {type(self).__name__} has no attribute {name!r}.{advice}")

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def _repr_latex_(self) -> str:
        return self.summary()._repr_latex_()

    @property
    def formula(self) -> str:
        """The formula, as given."""
        return self._frame.formula.text

    @property
    def response(self) -> str:
        """The left side of the formula."""
        return self._fixed.response

    @property
    def data(self) -> pd.DataFrame:
        """The columns and rows that the model uses."""
        return self._frame.data.copy()

    @property
    def n_obs(self) -> int:
        """The number of rows used."""
        return self._frame.n_obs

    @property
    def n_dropped(self) -> int:
        """The number of rows left out for a missing value."""
        return self._frame.n_dropped

    @property
    def rank(self) -> int:
        """The rank p of X."""
        return self.record.X.rank

    @property
    def sigma(self) -> float:
        """The residual standard deviation σ̂. In a linear model, it is √(RSS / (n − p))."""
        return float(np.sqrt(self.record.sigma2[0]))

    @property
    def loglik(self) -> float:
        """The maximised log-likelihood; for a REML fit, the residual one, with lme4's constant."""
        return float(self.record.loglik[0])

    @property
    def aic(self) -> float:
        """Akaike's criterion, −2ℓ + 2k for k parameters."""
        return -2 * self.loglik + 2 * self.n_parameters

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, −2ℓ + k log n."""
        return -2 * self.loglik + float(np.log(self.n_obs)) * self.n_parameters

    @property
    def y(self) -> "pd.Series[float]":
        """The response, in the rows used."""
        return self._by_row(self._frame.y, self.response)

    @property
    def fitted(self) -> "pd.Series[float]":
        """Xβ̂, plus Zû in a mixed model."""
        return self._by_row(self._frame.y - self.record.residuals, "fitted")

    @property
    def residuals(self) -> "pd.Series[float]":
        """The response less the fitted values."""
        return self._by_row(self.record.residuals, "residual")

    @property
    def weights(self) -> "pd.Series[float] | None":
        """The precision weights of the rows used, if the model has any."""
        weights = self.record.X.weights
        return None if weights is None else self._by_row(weights, "weight")

    @property
    def X(self) -> pd.DataFrame:
        """The model matrix, aliased columns included."""
        return named_matrix(self._coding, self._frame)

    @property
    def coef(self) -> "pd.Series[float]":
        """β̂, with NaN for an aliased column."""
        return pd.Series(
            self._all_columns(self.record.beta[0]), self._coding.names, name="estimate"
        )

    @property
    def vcov(self) -> pd.DataFrame:
        """The estimated covariance matrix of the coefficients that are not aliased."""
        return pd.DataFrame(self._coefficients.covariance(), self._kept_names, self._kept_names)

    @property
    def aliased(self) -> list[str]:
        """The columns of X that the earlier ones explain."""
        dropped = np.delete(np.arange(self._coding.width), self.record.X.kept)
        return [self._coding.names[column] for column in dropped]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Remarks on the data, which the tables print too."""
        return (
            *self._fixed.warnings,
            *left_out(self._fixed.n_weightless, "a weight of zero"),
            *remarks.numeric_codes(self._frame),
            *[EXACT_FIT] * (self.sigma == 0),
        )

    def vif(self) -> Table:
        """How much each term's variance is inflated by its collinearity with the others.

        For a term with several columns it is the generalised factor, which is comparable between
        terms when raised to the power 1/df. R: ``car::vif(fit)``.

        Returns:
            A Table of ``vif`` and ``df``, with a row for each term.

        Example:
            >>> data = lml.load_dataset("trees")
            >>> fit = lml.lm("Volume ~ Girth + Height", data)
            >>> fit.vif()
                       vif df
            Girth  1.36921  1
            Height 1.36921  1

        See "Collinearity" in lectures/several_predictors.ipynb.
        """
        if self.aliased or not self._coding.intercept or self.rank < 2:
            cause = "It needs an intercept and at least one term."
            if self.aliased:
                cause = f"It is infinite, as {listing(self.aliased)} repeats other columns."
            raise ModelError(f"This model has no variance inflation factor. {cause}")
        terms, covariance = self._coding.terms[1:], self._relative_covariance()[1:, 1:]
        errors = np.sqrt(covariance.diagonal())
        correlation = covariance / np.outer(errors, errors)
        both = np.array([correlation, np.linalg.inv(correlation)])
        blocks = [slice(term.columns.start - 1, term.columns.stop - 1) for term in terms]
        vif = [np.exp(np.linalg.slogdet(both[:, own, own])[1].sum()) for own in blocks]
        columns = {"vif": np.array(vif), "df": np.array([len(term.columns) for term in terms])}
        return Table(columns, [term.label for term in terms], "plain")

    def simulate(
        self,
        count: int = 1,
        seed: Seed = None,
        coef: Mapping[str, float] | None = None,
        variances: Mapping[str, float] | None = None,
    ) -> Array:
        """Draw responses from the fitted model, one a column, with new random effects if any.

        Args:
            count: The number of responses.
            seed: A whole number or a NumPy generator, to make the draws repeatable.
            coef: Values in place of some of the estimated coefficients, such as ``{"Days": 5}``.
            variances: The same for variances, such as ``{"Residual": 900}``. Correlations stay as
                estimated.

        Returns:
            An array with a row for each observation and ``count`` columns.

        Example:
            >>> data = lml.load_dataset("cars")
            >>> fit = lml.lm("dist ~ speed", data)
            >>> fit.simulate(200, seed=1, coef={"speed": 0}).shape
            (50, 200)

        See "Power by simulation" in lectures/repeated_measures.ipynb.
        """
        check_count("count", count)
        record, mean = self.record, None
        if coef is not None:
            beta = dict(zip(self._kept_names, record.beta[0], strict=True))
            beta |= single_numbers(coef, self._kept_names, "coefficient")
            mean = NewRows(self._fixed, None).fixed_part(np.array(list(beta.values())))
        at = None if variances is None else self._parameters.roots_at(record, variances)
        return draw(record, count, seed, mean, at)

    def refit(self, responses: ArrayLike, tests: bool = False) -> pd.DataFrame:
        """Fit the same model to each column of ``responses``, giving a row of estimates for each.

        Args:
            responses: An array on the model's scale, with a row for each observation used.
            tests: Add the test of each term of ``anova()``. The share of small p-values among
                simulated responses is the test's power.

        Returns:
            A DataFrame with a column for each coefficient and variance, and ``loglik``. A mixed
            model adds its correlations and ``singular``, and a linear one each term's F, as in
            ``F speed``. With ``tests=True`` both have columns such as ``F speed`` and ``p speed``.

        Example:
            >>> data = lml.load_dataset("cars")
            >>> fit = lml.lm("dist ~ speed", data)
            >>> Y = fit.simulate(1000, seed=1, coef={"speed": 1})
            >>> refits = fit.refit(Y, tests=True)
            >>> print((refits["p speed"] < 0.05).mean())
            0.657

        See "Power by simulation" in lectures/repeated_measures.ipynb.
        """
        Y = as_responses(responses, self.n_obs)
        parts = batches(Y.shape[1], self.record.batch_size)
        return stack(self._refit(Y[:, part], tests) for part in parts)

    def _deletion_tests(self) -> dict[str, FTest]:
        """The F test of each term that no other term contains."""
        terms = self._coding.terms[self._coding.intercept :]
        last = [t for t in terms if not any(set(t.variables) < set(o.variables) for o in terms)]
        return self._term_tests(self._hypotheses(2, last), self._coefficients)[0]

    def _by_row(self, values: Array, name: str) -> "pd.Series[float]":
        return pd.Series(values, self._frame.index, name=name, copy=True)

    @property
    def _kept_names(self) -> list[str]:
        return [self._coding.names[column] for column in self.record.X.kept]

    def _all_columns(self, kept: Array) -> Array:
        values = np.full(self._coding.width, np.nan)
        values[self.record.X.kept] = kept
        return values

    def _table_notes(self) -> list[str]:
        notes = self._fixed.row_notes()
        if not self.record.X.full_rank:
            notes.append(f"Aliased, and so not estimated: {listing(self.aliased)}.")
        return [*notes, *self.notes]

    def _t_intervals(self, level: float) -> Table:
        limits = Adjustment().intervals(self._coefficients.each(), level)
        columns = {name: self._all_columns(values) for name, values in limits.items()}
        return Table(columns, self._coding.names, "plain", notes=[f"Confidence level: {level:g}."])

    def _hypotheses(self, kind: int, terms: list[CodedTerm] | None = None) -> dict[str, Array]:
        """The L of these terms, or of all."""
        terms = self._coding.terms[self._coding.intercept :] if terms is None else terms
        X, mixed = self.record.X, bool(self.record.Z)
        frame, coding = self._frame, self._coding
        return {term.label: hypothesis(kind, term, frame, coding, X, mixed) for term in terms}

    def _term_tests(
        self, hypotheses: dict[str, Array], coefficients: Coefficients
    ) -> tuple[dict[str, FTest], list[str]]:
        """Each term's F test, and a note on any that cannot be made."""
        tests, untestable = {}, []
        for label, L in hypotheses.items():
            if np.isnan(L).any():
                tests[label] = FTest(np.nan, np.nan, np.nan, np.nan)
                untestable.append(label)
            else:
                tests[label] = coefficients.test(L)
        note = f"Type 3 cannot be estimated for {listing(untestable)}: cells are empty. Use type=2."
        return tests, [note] if untestable else []
