"""Finding the false alarms and prescribed burns in a table of fires, for `fires.skip`."""

import re

import pandas as pd

from firemap.inputs import headers, unwanted, values
from firemap.inputs.layout import Sheet
from firemap.inputs.setup.contents import Column, columns_of

# Each must be all of a value or of a name, so that an "escaped prescribed burn" stays a wildfire. They are matched
# without letter case, accents, digits, spaces or punctuation.
FALSE_ALARM = re.compile(
    r"(is)?falsealarms?|smokechase|unfounded|nofire(found)?|faussesalertes|faussealerte|faussealarme|"
    r"fals[ao]s?alarm[ae]s?|falsoalerta|falsaalerta|alarm[ae]fals[ao]"
)
PRESCRIBED_BURN = re.compile(
    r"(is)?(prescribed|planned|controlled|rx)(burn(s|ing)?|fires?)|prescribed|rx|"
    r"(brulages?|feux?)(dirige|controle|prescrit)s?|(quemas?|fuegos?|queimas?|fogos?)(prescrit|controlad)[ao]s?"
)
# As a kind of record, these are burns that were tended. As a cause, they are burns that escaped.
TENDED_BURN = re.compile(r"queimas?|queimadas?|quemas?|brulages?|gestaodecombustivel")
YES = {"1", "y", "yes", "true", "t", "x", "o", "oui", "vrai", "s", "si", "sim", "verdadero", "verdadeiro"}
NO = {"0", "n", "no", "false", "f", "non", "faux", "nao", "falso"}
MOST_KINDS = 150  # a column with more holds free text
MOST_TENDED_SHARE = 0.5  # in Brazil, any fire is a queimada


def values_to_skip(sheet: Sheet) -> dict[str, list[str]]:
    """By column. Those that every study leaves out anyway are not among them."""
    left_out_anyway = {
        headers.first_of(name, sheet.header): {spelling.casefold() for spelling in spellings}
        for name, spellings in unwanted.PRESCRIBED_COLUMNS.items()
    }
    skip = {}
    for column in columns_of(sheet):
        if column.text.nunique() > MOST_KINDS:
            continue
        shares = values.text(sheet.frame[column.title]).value_counts(normalize=True)
        marks = _flags(column, shares) or _kinds(column, shares)
        if marks := [mark for mark in marks if mark.casefold() not in left_out_anyway.get(column.title, ())]:
            skip[column.title] = marks
    return skip


def _flags(column: Column, shares: pd.Series) -> list[str]:
    """The values for yes, in a column such as "falso_alarme"."""
    name = _letters(column.title)
    yes = [value for value in shares.index if headers.key(value) in YES]
    is_tended = TENDED_BURN.fullmatch(name) and shares[yes].sum() < MOST_TENDED_SHARE
    is_yes_or_no = set(map(headers.key, column.text.unique())) <= YES | NO
    return yes if is_yes_or_no and (is_tended or FALSE_ALARM.fullmatch(name) or PRESCRIBED_BURN.fullmatch(name)) else []


def _kinds(column: Column, shares: pd.Series) -> list[str]:
    name = column.name
    is_cause = name.says("cause") and not name.words_beyond("cause", "general", "kind", "name")
    is_kind = name.says("kind") and not name.words_beyond("kind", "general", "name", "code")
    marks = []
    for value, share in shares.items():
        letters = _letters(str(value))
        is_prescribed = (is_kind or is_cause) and PRESCRIBED_BURN.fullmatch(letters)
        is_tended = is_kind and share < MOST_TENDED_SHARE and TENDED_BURN.fullmatch(letters)
        if FALSE_ALARM.fullmatch(letters) or is_prescribed or is_tended:
            marks.append(str(value))
    return marks


def _letters(written: str) -> str:
    return "".join(word for word in headers.words(written) if not word.isdigit())
