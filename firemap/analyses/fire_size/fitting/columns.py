"""The columns of the fire records, as they were written, turned into predictors."""

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.audit import Audit

MOST_CATEGORIES = 40
FEWEST_FIRES_IN_CATEGORY = 10
MOST_WORDS_PER_NUMBER = 0.05  # in a column of numbers
RARE = "(rare)"
BLANK = "(blank)"
LOWEST_TEMPERATURE = -90  # in °C
BANDS = 9  # a region is cut into as many each way as Montesinho's park
MOST_GRID_SQUARES = 3 * BANDS  # each way. More distinct values are coordinates


def as_variable(column: pd.Series, is_training: np.ndarray, source: str) -> np.ndarray | pd.Categorical:
    """Numbers if the training fires' nearly all are, and otherwise categories."""
    numbers = values.numbers(column, source)
    is_number = ~np.isnan(numbers)
    is_blank = values.is_blank(column)
    written = values.text(column).mask(is_blank, BLANK)
    # The commonest word, such as "Unknown", may stand for many missing numbers.
    word_counts = written[is_training & ~is_blank & ~is_number].value_counts()
    other_words = word_counts.iloc[1:].sum()
    number_count = (is_training & is_number).sum()
    if number_count > 0 and other_words <= MOST_WORDS_PER_NUMBER * number_count:
        return numbers
    return _as_categories(written, is_training)


def _as_categories(written: pd.Series, is_training: np.ndarray) -> pd.Categorical:
    """Whatever their letter case, with the commonest first, and each in its commonest spelling."""
    folded = written.str.casefold()
    counts = folded[is_training].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    common = counts.index[counts >= FEWEST_FIRES_IN_CATEGORY][:MOST_CATEGORIES]
    spellings = pd.DataFrame({"folded": folded, "written": written})[is_training].value_counts().reset_index()
    name_by_folded = spellings.drop_duplicates("folded").set_index("folded")["written"][common]
    categories = list(dict.fromkeys([*name_by_folded, RARE]))
    return pd.Categorical(folded.map(name_by_folded).fillna(RARE), categories)


def as_measurement(column: pd.Series, source: str, audit: Audit) -> np.ndarray:
    """For weather, a code or a size. The column is named by its role."""
    numbers = values.numbers(column, source)
    lowest = LOWEST_TEMPERATURE if column.name == "temp" else 0
    numbers[numbers < lowest] = np.nan  # codes for missing, such as -999
    is_filled = ~values.is_blank(column)
    unusable = int((np.isnan(numbers) & is_filled).sum())
    if unusable > is_filled.sum() / 2:
        raise InputError(
            f"the {column.name} column holds no plain numbers.",
            file=source,
            setting=f"burned_area.columns.{column.name}",
            action="Check",
            remedy="Correct burned_area.columns.",
        )
    if unusable:
        audit.notes.append(f"{unusable:,} values of {column.name} are unreadable or impossible, and count as missing.")
    return numbers


def as_place(column: pd.Series, is_training: np.ndarray, source: str) -> pd.Categorical:
    """A few distinct values are the squares of a grid. Many are coordinates, and are cut into bands."""
    written = values.text(column)
    numbers = values.numbers(column, source)
    if np.isnan(numbers).all():
        return pd.Categorical(as_variable(column, is_training, source))
    if written.nunique() > MOST_GRID_SQUARES:
        return bands(numbers, numbers[is_training])
    in_order = written.iloc[np.argsort(numbers)]
    return pd.Categorical(written, list(dict.fromkeys(in_order)))


def bands(position: np.ndarray, extent: np.ndarray) -> pd.Categorical:
    """Of equal width over the range of `extent`, and numbered from 1."""
    inner_edges = np.linspace(np.nanmin(extent), np.nanmax(extent), BANDS + 1)[1:-1]
    band = np.where(np.isnan(position), BANDS, np.searchsorted(inner_edges, position))
    names = [str(number) for number in range(1, BANDS + 1)]
    return pd.Categorical.from_codes(band, [*names, "unknown"]).remove_unused_categories()
