"""Whatever holds a user's columns, as a pandas DataFrame."""

from collections.abc import Mapping, Sized
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from linmodlib.errors import DataError, suggestion


def as_frame(data: Any) -> pd.DataFrame:
    """Accept a pandas or Polars DataFrame, or a dict of columns."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Mapping):
        return _from_columns(dict(data))
    kind, library = type(data).__name__, type(data).__module__.partition(".")[0]
    if hasattr(type(data), "get_columns"):
        return pd.DataFrame({column.name: _from_polars(column) for column in data.get_columns()})
    advice = "To read a file, use read_table()."
    for method in ("to_pandas", "toPandas", "collect", "compute"):
        if hasattr(type(data), method):
            advice = f"Call its {method}() first."
    raise DataError(
        "The data must be a pandas or Polars DataFrame, or a dict of columns, not "
        f"{kind if library == 'builtins' else f'{library}.{kind}'}. {advice}"
    )


def named_column(data: pd.DataFrame, name: Any) -> "pd.Series[Any]":
    """The one column that has this name."""
    if name not in data.columns:
        raise DataError(f"There is no column {name!r}. {suggestion(name, data.columns)}")
    if (column := data[name]).ndim > 1:
        raise DataError(f"More than one column is called {name!r}. Rename them.")
    return column


def _from_columns(columns: dict[Any, Any]) -> pd.DataFrame:
    lists = {name: values for name, values in columns.items() if is_list_like(values)}
    try:
        return pd.DataFrame(columns, index=None if lists else [0])
    except (TypeError, ValueError) as error:
        lengths = {len(values): name for name, values in lists.items() if isinstance(values, Sized)}
        if len(lengths) < 2:
            raise DataError(f"Each column must be one list of values: {error}.") from None
        counts = ", ".join(f"{name!r} has {length:,}" for length, name in lengths.items())
        raise DataError(
            f"The columns must be of one length, but {counts}. Write None for a missing value."
        ) from None


def _from_polars(column: Any) -> Any:
    """Polars' own conversion needs pyarrow. Only an Enum has an order for its levels."""
    kind = str(column.dtype)
    if kind.startswith("Enum"):
        return pd.Categorical(column.to_list(), column.dtype.categories.to_list())
    is_whole = kind.startswith(("Int", "UInt")) and not kind.endswith("128")
    if kind.startswith("Float") or (is_whole and not column.null_count()):
        return column.to_numpy()
    return pd.Series(column.to_list(), dtype=object)
