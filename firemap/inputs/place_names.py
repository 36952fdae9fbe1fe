"""Names of places, which are the same whatever their accents, letter case, spaces and punctuation."""

import re

import pandas as pd

from firemap.errors import listing
from firemap.inputs import headers, values

MOST_LISTED = 40
NOT_LISTED = "The table of places gives no position for"
# Gazetteers put the article last, as in "Coruña, A" and "Havre (Le)".
_ARTICLE_LAST = re.compile(r"(?i)^(.*?)\s*[,(]\s*(l[aeo]?s?|el|[ao]s?|the)['’]?\s*\)?$")
_NO_NAME = re.compile(r"unknown|error.*|inconnue?|desconocid[ao]|desconhecid[ao]|sininformacion|indeterminad[ao]")


def place_key(name: str) -> str:
    """Numbers stay apart, since 1-23 is not 12-3.

    >>> [place_key(name) for name in ("Bío Bío", "BIOBIO", "Coruña, A", "01-23")]
    ['biobio', 'biobio', 'acoruna', '1.23.']
    """
    words = headers.words(_ARTICLE_LAST.sub(r"\2 \1", name.strip()).casefold())
    return "".join(f"{word.lstrip('0')}." if word.isdigit() else word for word in words)


def one_spelling_each(written: pd.Series) -> pd.Series:
    """Each name in the commonest of its spellings, and "" where there is none."""
    written = values.text(written)
    spellings = (
        written[~values.is_blank(written)].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    by_key: dict[str, str] = {}
    by_spelling = {}
    for spelling in spellings.index:
        key = place_key(spelling)
        if key and not _NO_NAME.fullmatch(key):
            by_spelling[spelling] = by_key.setdefault(key, spelling)
    return written.map(by_spelling).fillna("").astype("str")


def as_listed(names: pd.Series, listed: pd.Series) -> pd.Series:
    """Each name as `listed` spells it. One that could be either of two there stays as it is."""
    spellings = listed.drop_duplicates()
    keys = spellings.map(place_key)
    is_clear = ~keys.duplicated(keep=False) & (keys != "")
    by_key = dict(zip(keys[is_clear], spellings[is_clear], strict=True))
    exact = set(spellings)
    respelt = {name: by_key.get(place_key(name), name) for name in names.unique() if name not in exact}
    return names.map(respelt).astype("str").fillna(names)


def not_listed(names: pd.Series, table: str) -> str:
    """A sentence on the rows whose place the table of places lacks, with the commonest first. "" if there are none."""
    row_counts = values.text(names)[~values.is_blank(names)].value_counts()
    if row_counts.empty:
        return ""
    return (
        f"{NOT_LISTED} {row_counts.sum():,} rows of the {table}, which name {listing(row_counts.index, MOST_LISTED)}."
    )
