"""A table's columns, each of numbers or of categories."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from firemap.errors import InputError, suggest
from firemap.numerics.rows import LEVELS

MOST_CATEGORIES = LEVELS - 1  # with one more level for all others, a category fits a byte


@dataclass(frozen=True)
class Column:
    """A column as it was in training."""

    name: int | str  # an array's columns are named by their position
    categories: pd.Index | None  # those that training had, or None for numbers

    def read(self, values: pd.Series, allows_missing: bool) -> np.ndarray:
        """Numbers, or each category's position. A missing value is NaN, and so is a category that training lacked."""
        if not allows_missing and values.hasnans:
            raise InputError(
                f"Column {self.name!r} is missing (NaN) in {values.isna().sum():,} rows. "
                "Fill them in, as with scikit-learn's SimpleImputer, or leave those rows out."
            )
        if self.categories is None:
            return self._numbers(values)
        position = self.categories.get_indexer(values.astype(object))
        is_unseen = position < 0
        if values[is_unseen].notna().any():
            example = values[is_unseen].dropna().tolist()[0]
            warnings.warn(
                f"Column {self.name!r} has categories that training lacked, such as {example!r}.", stacklevel=2
            )
        return np.where(is_unseen, np.nan, position)

    def _numbers(self, values: pd.Series) -> np.ndarray:
        try:
            numbers = values.to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"Column {self.name!r} must hold numbers, as it did in training: {error}.") from None
        if np.isinf(numbers).any():
            raise InputError(f"Column {self.name!r} has infinite values.")
        return numbers


def describe_columns(table: pd.DataFrame, categorical: Sequence[int | str] | None) -> list[Column]:
    """Text, booleans and pandas categories are categories, and so are the columns that `categorical` lists."""
    names = table.columns.tolist()
    keys = [categorical] if isinstance(categorical, str | int) else categorical
    listed = [] if keys is None else [position_of(key, names) for key in keys]
    columns = []
    for position, (name, values) in enumerate(table.items()):
        if values.dtype.kind in "mMc":
            raise InputError(
                f"Column {name!r} holds {values.dtype}. Make plain numbers of it, such as a date's day of the year."
            )
        has_numbers = types.is_numeric_dtype(values) and not types.is_bool_dtype(values)
        if has_numbers and position not in listed:
            columns.append(Column(name, None))
        else:
            columns.append(Column(name, _categories(name, values)))
    return columns


def _categories(name: int | str, values: pd.Series) -> pd.Index:
    categories = pd.Categorical(values).remove_unused_categories().categories
    if len(categories) > MOST_CATEGORIES:
        raise InputError(
            f"Column {name!r} has {len(categories):,} categories, such as {categories.tolist()[0]!r}, and the most is "
            f"{MOST_CATEGORIES}. If they are numbers, convert them. Otherwise merge some, or leave the column out."
        )
    return categories.astype(object)


def position_of(key: int | str, names: Sequence[int | str]) -> int:
    """Of a column that is given by its name, or else by its position.

    >>> position_of("wind", ["temp", "wind"]), position_of(0, ["temp", "wind"])
    (1, 0)
    """
    if isinstance(key, bool | np.bool_):
        raise InputError("Give columns by their names or positions, and not as True and False.")
    if key in names:
        return names.index(key)
    if isinstance(key, int | np.integer) and 0 <= key < len(names):
        return int(key)
    raise InputError(f"There is no column {key!r}. {suggest(str(key), map(str, names))}")
