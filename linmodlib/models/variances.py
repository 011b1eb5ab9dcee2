"""The variances and correlations of a mixed model, under the user's names and in their units."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from linmodlib.arrays import Array
from linmodlib.design.random import Group
from linmodlib.engine.mixed import MixedRecord, Record
from linmodlib.errors import ModelError, suggestion
from linmodlib.inference.profile import Parameter, Profile
from linmodlib.tables import Table

Variances = Mapping[str, ArrayLike]
Roots = tuple[list[Array], float]
"""A root of each group's block of G, and σ²."""

RESERVED = ("Residual", "loglik", "singular")
"""The names that ``refit`` gives to columns of its own."""


class VarianceParameters:
    """Named as in lme4. An intercept's variance takes its group's name, unless that is taken."""

    def __init__(self, groups: list[Group], taken: Iterable[str]) -> None:
        reserved = {*taken, *RESERVED}
        self.variances: dict[str, Parameter] = {}
        self.correlations: dict[str, Parameter] = {}
        for k, group in enumerate(groups):
            for i, term in enumerate(group.terms):
                short = term == "(Intercept)" and group.name not in reserved
                self.variances[group.name if short else f"{term}|{group.name}"] = Parameter(
                    "sd", k, (i,)
                )
            for i, j in np.argwhere(np.triu(group.correlated, 1)).tolist():
                name = f"cor_{group.terms[j]}.{group.terms[i]}|{group.name}"
                self.correlations[name] = Parameter("correlation", k, (i, j))
        self.names = [*self.variances, "Residual"]

    def estimates(self, record: Record) -> dict[str, Array]:
        """The variances, correlations and residual variance by name, for each response."""
        G = [root @ root.swapaxes(1, 2) for root in record.G_roots]
        found = {name: G[k][:, i, i] for name, (_, k, (i,)) in self.variances.items()}
        for name, (_, k, (i, j)) in self.correlations.items():
            product = G[k][:, i, i] * G[k][:, j, j]
            ratio = G[k][:, i, j] / np.sqrt(np.where(product > 0, product, np.nan))
            found[name] = np.clip(ratio, -1, 1)
        return found | {"Residual": record.sigma2}

    def at(self, record: Record, given: Variances) -> tuple[list[Array], Array]:
        """Each Λ, as one batch, and σ², in the shape that the given variances have together.

        Correlations, and variances that are not given, stay at their estimates.
        """
        for name, values in named_numbers(given, self.names, "variance").items():
            if not (values > 0 if name == "Residual" else values >= 0).all():
                raise ModelError("Variances cannot be negative, and Residual must be above zero.")
        fitted = self.estimates(record)
        arrays = np.broadcast_arrays(*(given.get(name, fitted[name][0]) for name in self.names))
        variances = np.array([array.ravel() for array in arrays], dtype=float)
        ratios, Lambdas = np.sqrt(variances[:-1] / variances[-1]), []
        for k, (group, root) in enumerate(zip(record.Z, record.G_roots, strict=True)):
            lengths = np.linalg.norm(root[0], axis=1, keepdims=True)
            shape = np.divide(root[0], lengths, out=np.eye(group.q), where=lengths > 0)
            rows = [row for row, entry in enumerate(self.variances.values()) if entry.position == k]
            Lambdas.append(np.linalg.inv(group.scale) @ (ratios[rows].T[:, :, None] * shape))
        return Lambdas, variances[-1].reshape(arrays[0].shape)

    def profiles(self, record: MixedRecord, coefficients: list[str]) -> dict[str, Profile]:
        """The profile of each of these parameters and coefficients. A variance's is of its root."""
        parameters = self.variances | self.correlations | {"Residual": Parameter("sigma")}
        parameters |= {name: Parameter("beta", i) for i, name in enumerate(coefficients)}
        fitted = {name: np.nan_to_num(value[0]) for name, value in self.estimates(record).items()}
        fitted |= {name: np.sqrt(fitted[name]) for name in self.names}
        fitted |= dict(zip(coefficients, record.beta[0], strict=False))
        return {name: Profile(record, parameters[name], float(fitted[name])) for name in parameters}

    def roots_at(self, record: Record, given: Variances) -> Roots:
        """The model's variances, with one number for each that is given."""
        Lambdas, sigma2 = self.at(record, single_numbers(given, self.names, "variance"))
        pairs = zip(record.Z, Lambdas, strict=True)
        return [np.sqrt(sigma2) * group.scale @ Lambda[0] for group, Lambda in pairs], float(sigma2)


def named_numbers(given: Any, names: list[str], what: str) -> dict[str, Array]:
    """The finite values that a user has chosen for some of the parameters."""
    if not isinstance(given, Mapping | pd.Series):
        raise ModelError(f"Give each {what} by name, as in {dict.fromkeys(names[-1:], 1)}.")
    for name, value in given.items():
        if name not in names:
            raise ModelError(f"There is no {what} {name!r}. {suggestion(name, names)}")
        if np.asarray(value).dtype.kind not in "iuf" or not np.isfinite(value).all():
            raise ModelError(f"The {what} {name} must be a finite number, not {value!r}.")
    return {str(name): np.asarray(value, dtype=float) for name, value in given.items()}


def single_numbers(given: Any, names: list[str], what: str) -> dict[str, float]:
    """As ``named_numbers``, with one number for each."""
    numbers = named_numbers(given, names, what)
    if any(value.ndim for value in numbers.values()):
        raise ModelError(f"Give one number for each {what}.")
    return {name: float(value) for name, value in numbers.items()}


def variance_columns(groups: list[str], terms: list[str], variance: Array) -> dict[str, ArrayLike]:
    """The columns of a table of variances, with the residual last."""
    std_dev = np.sqrt(np.where(variance < 0, np.nan, variance))
    return {
        "group": [*groups, "Residual"],
        "term": [*terms, ""],
        "variance": variance,
        "std_dev": std_dev,
    }


def ranef_table(groups: list[Group], effects: list[Array], variances: list[Array]) -> Table:
    """``effects`` and ``variances`` have a row for each term and a column for each level."""
    pairs = [(group, term) for group in groups for term in group.terms]
    sizes = [group.size for group, _ in pairs]
    columns = {
        "group": np.repeat(np.array([group.name for group, _ in pairs], dtype=object), sizes),
        "level": np.array([level for group, _ in pairs for level in group.levels], dtype=object),
        "term": np.repeat(np.array([term for _, term in pairs], dtype=object), sizes),
        "estimate": np.concatenate([u.ravel() for u in effects]) + 0.0,
        "std_error": np.sqrt(np.maximum(np.concatenate([v.ravel() for v in variances]), 0)),
    }
    return Table(columns, None, "ranef")
