"""Zones in a sentence."""

from collections.abc import Iterable

import pandas as pd

from firemap.language import tr, trn
from firemap.names import REGION
from firemap.ui import text

MOST_NAMED = 3


def zone_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Of one day's table. They are without the region's row, unless the study has no zones."""
    return table[1:] if len(table) > 1 else table


def named(zones: Iterable[str]) -> str:
    """
    >>> named(["Var", "Gard"]), named("ABCDE")
    ('Var and Gard', 'A, B, C and 2 more zones')
    """
    names = [tr("the whole region") if zone == REGION else zone for zone in zones]
    if len(names) > MOST_NAMED + 1:
        names[MOST_NAMED:] = [trn("{count} more zone", "{count} more zones", len(names) - MOST_NAMED)]
    return text.listed(names)
