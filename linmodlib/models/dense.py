"""Z and G written out in full, for reading. Fitting never forms them."""

import numpy as np
import pandas as pd

from linmodlib.arrays import Array, check_size, indicators
from linmodlib.design.frame import ModelFrame
from linmodlib.design.random import Group, block_diagonal, term_columns

REMEDY = "Fitting does not need it; to look at it, fit a part of the data."


def Z(groups: list[Group], frame: ModelFrame) -> pd.DataFrame:
    """A column for each effect of each level."""
    check_size("Z", frame.n_obs, sum(group.width for group in groups), REMEDY)
    blocks, names = [], []
    for group in groups:
        columns = term_columns(group.codings, frame.variables, frame.n_obs)
        blocks.append(indicators(group.codes, group.size, columns).toarray())
        prefixes = ["" if term == "(Intercept)" else f"{term}|" for term in group.terms]
        names += [prefix + group.name + level for prefix in prefixes for level in group.levels]
    return pd.DataFrame(np.hstack(blocks), frame.index, names)


def G(groups: list[Group], roots: list[Array]) -> Array:
    """Var u, given a root of each group's block."""
    size = sum(group.width for group in groups)
    check_size("G", size, size, REMEDY)
    return np.asarray(block_diagonal(groups, roots).toarray())
