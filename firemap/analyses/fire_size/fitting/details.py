"""A column of the fire records as a predictor."""

import numpy as np
import pandas as pd

from firemap.inputs import values

MOST_LEVELS, FEWEST_FIRES = 40, 10
RARE, BLANK = "(rare)", "(blank)"


def as_variable(column: pd.Series, train: np.ndarray, source: str) -> np.ndarray | pd.Categorical:
    """Numbers if the training fires' nearly all are, and otherwise categories, whatever their letter case."""
    numbers, blank = values.numbers(column, source), values.is_blank(column)
    written = values.text(column).mask(blank, BLANK)
    # One word, such as "Unknown", may stand for many missing numbers.
    words = written[train & ~blank & np.isnan(numbers)].value_counts()
    if (count := (train & ~np.isnan(numbers)).sum()) and words.iloc[1:].sum() <= 0.05 * count:
        return numbers
    folded = written.str.casefold()
    counts = folded[train].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    spelling = pd.DataFrame({"folded": folded, "written": written})[train].value_counts().reset_index()
    names = spelling.drop_duplicates("folded").set_index("folded")["written"]
    names = names[counts.index[counts >= FEWEST_FIRES][:MOST_LEVELS]]
    return pd.Categorical(folded.map(names).fillna(RARE), [*names, *[RARE] * (RARE not in names.to_numpy())])
