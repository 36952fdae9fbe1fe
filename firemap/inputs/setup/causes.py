"""Sorting the causes that an agency writes into human and lightning."""

import re

import numpy as np
import pandas as pd

from firemap.inputs import headers, values
from firemap.inputs.headers import Preset

# These are matched without letter case, accents, spaces or punctuation.
LIGHTNING = re.compile(
    r"(?<!non)(?<!not)(lightning|foudre|rayo|raio|fulmin|blitz)|^natur(al|elle|ale|ales|lich)?(causes?)?$|^(l|n|ltg)$"
)
UNKNOWN = re.compile(
    r"^\d*$|^(?:u|na|other|nodata)$|unk|undet|undef|invest|missing|^not?(?:spec|det|kn|rec|av)|"
    r"inconn|indet|sindet|descon|sconosc|unbek|restart|reprise|reprod|prescrib"
)
MOST_CAUSES = 60  # a column with more holds free text
FEWEST_FIRES_A_CAUSE = 100
LEAST_SHARE_WITH_CAUSE = 0.3  # of the fires of every season


def infer(written: pd.Series, season: np.ndarray, preset: Preset) -> dict[str, list[str]]:
    """`fires.causes` from the training fires, if both causes are common and causes were always recorded."""
    if written.nunique() > MOST_CAUSES:
        return {}
    if "causes" in preset:
        has_cause = {cause: written.str.upper().isin(codes) for cause, codes in preset["causes"].items()}
    else:
        is_known = ~_matching(written, UNKNOWN) & ~values.is_blank(written)
        is_lightning = _matching(written, LIGHTNING)
        has_cause = {"human": is_known & ~is_lightning, "lightning": is_known & is_lightning}

    share_with_cause = (has_cause["human"] | has_cause["lightning"]).groupby(season).mean()
    fewest_fires = min(fires.sum() for fires in has_cause.values())
    if fewest_fires < FEWEST_FIRES_A_CAUSE or share_with_cause.min() < LEAST_SHARE_WITH_CAUSE:
        return {}
    return {cause: _spellings(written[fires]) for cause, fires in has_cause.items()}


def _matching(written: pd.Series, pattern: re.Pattern[str]) -> pd.Series:
    def matches(spelling: str) -> bool:
        without_brackets = re.sub(r"[()\[\]]", " ", spelling)  # a key would lose what they hold
        return bool(pattern.search(headers.key(without_brackets)))

    return written.isin(list(filter(matches, written.unique())))


def _spellings(written: pd.Series) -> list[str]:
    """The commonest first, and just one of those that differ only in letter case."""
    by_folded = {spelling.casefold(): spelling for spelling in written.value_counts().index}
    return list(by_folded.values())
