"""Profile and bootstrap intervals for the parameters of a mixed model."""

import numpy as np
import pandas as pd

from linmodlib.arrays import Array
from linmodlib.engine.mixed import MixedRecord
from linmodlib.inference.profile import Profile, Target
from linmodlib.models.variances import VarianceParameters


def profiles(
    record: MixedRecord, parameters: VarianceParameters, coefficients: list[str]
) -> dict[str, Profile]:
    """The profile of every parameter of a fit, with standard deviations for variances."""
    fitted = {name: float(value[0]) for name, value in parameters.estimates(record).items()}
    targets = {}
    for name, entry in parameters.variances.items():
        targets[name] = Target("sd", fitted[name] ** 0.5, *entry)
    for name, entry in parameters.correlations.items():
        targets[name] = Target("correlation", float(np.nan_to_num(fitted[name])), *entry)
    targets["Residual"] = Target("sigma", fitted["Residual"] ** 0.5)
    for index, name in enumerate(coefficients):
        targets[name] = Target("beta", float(record.beta[0, index]), index)
    return {name: Profile(record, target) for name, target in targets.items()}


def percentile_limits(refits: pd.DataFrame, variances: list[str], level: float) -> dict[str, Array]:
    """Each parameter's limits from its bootstrap estimates, with standard deviations as above."""
    estimates = refits.drop(columns=["loglik", "singular"])
    estimates[variances] **= 0.5
    limits = estimates.quantile([(1 - level) / 2, (1 + level) / 2])
    return {str(name): limits[name].to_numpy() for name in limits}
