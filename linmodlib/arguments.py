"""Checks on the options that users pass."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from linmodlib.arrays import Array
from linmodlib.errors import LinmodError, ModelError


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not one of the choices."""
    *others, last = choices
    if value not in (*others, last):
        raise ModelError(f"{name} is {', '.join(map(repr, others))} or {last!r}, not {value!r}.")


def check_probability(name: str, value: object) -> None:
    """Refuse anything but a number between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        advice = " Give other options by name, as in method='wald'." * isinstance(value, str)
        raise ModelError(f"{name} must be one number between 0 and 1, not {value!r}.{advice}")


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least ``least``."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ModelError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def as_floats(values: Any, refusal: LinmodError) -> Array:
    """The values as an array, if they are numbers."""
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise refusal from None
