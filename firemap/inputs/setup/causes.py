"""Sorting the causes that an agency writes into human and lightning."""

import calendar
import re
from dataclasses import dataclass, field

import pandas as pd

from firemap.inputs import headers, values
from firemap.inputs.headers import Preset
from firemap.inputs.questions import Candidate, Question

# These are matched against a cause's words, without letter case, accents or punctuation.
LIGHTNING = re.compile(r"(?<!non )(?<!not )\b(lightning|foudre|rayos?|raios?|fulmin|blitz|relampago|trovoada)")
NATURAL = re.compile(
    r"^(\d+ )*((causes?|causas?|origine?|origen|origem|incendi[eo]s?|fires?|feux?) )?"
    r"natur(al|elles?|els?|ales?|ais|lich|aleza|e)( (causes?|fires?))?$|^(l|n|ltg)$"
)
UNKNOWN = re.compile(
    r"^[\d ]*$|^(u|n a|other|no data|null)$|unk|undet|undef|invest|missing|pending|\berror\b|"
    r"^(not?|non|nao|sin|sem|sans) ?(spec|det|kn|rec|av|defin|ident|inform|dato|dado|rens|apur|causa)|"
    r"inconn|indet|indefin|descon|sconosc|unbek|restart|rekindl|reprise|reprod|reacend|prescrib"
)
KNOWN_LETTERS = {"h", "p", "l", "n", "u", "ltg", "re"}  # Canada's. Among other letters, N could be negligence
_CODE = r"[\d.,\s-]*\d[a-zA-Z]?|[a-zA-Z]{1,2}\d*"

MOST_CAUSES = 150  # a column with more holds free text
MOST_CODES_OFFERED = 20
FEWEST_FIRES_A_CAUSE = 100
LEAST_SHARE_A_CAUSE = 0.05  # of the fires that have one. A rarer cause would double the build, and add little
LEAST_SHARE_WITH_CAUSE = 0.3  # of the fires of every season


@dataclass(frozen=True)
class Grouping:
    causes: dict[str, list[str]] = field(default_factory=dict)  # `fires.causes`. With none, all fires are one cause
    why_one: str = ""
    question: Question | None = None


def infer(training: pd.DataFrame, preset: Preset) -> Grouping:
    """From the training fires' `cause`, `season` and `date`. Two causes, if both are common and always recorded."""
    written = training["cause"]
    if written.nunique() > MOST_CAUSES:
        return Grouping(why_one="the causes are free text")
    is_given = ~values.is_blank(written)
    if "causes" in preset:
        has_cause = {cause: written.str.upper().isin(codes) for cause, codes in preset["causes"].items()}
    elif are_codes(written[is_given]):
        return Grouping(why_one="the causes are only codes", question=_which_code(training[is_given]))
    else:
        is_lightning = _matching(written, LIGHTNING) | _matching(written, NATURAL)
        is_known = ~_matching(written, UNKNOWN) & is_given
        has_cause = {"human": is_known & ~is_lightning, "lightning": is_known & is_lightning}

    has_either = has_cause["human"] | has_cause["lightning"]
    for cause, fires in has_cause.items():
        if not _is_common(fires.sum(), has_either.sum()):
            return Grouping(
                why_one=f"{fires.sum():,} {cause} fires in {len(written):,} are too few for their own model"
            )
    if has_either.groupby(training["season"]).mean().min() < LEAST_SHARE_WITH_CAUSE:
        return Grouping(why_one="some seasons have hardly any causes on record")
    return Grouping({cause: _spellings(written[fires]) for cause, fires in has_cause.items()})


def _is_common(fires: int, among: int) -> bool:
    return fires >= max(FEWEST_FIRES_A_CAUSE, LEAST_SHARE_A_CAUSE * among)


def are_codes(written: pd.Series) -> bool:
    """Of causes that are not blank: whether nothing in them says what they stand for."""
    is_code = written.str.fullmatch(_CODE)
    return bool(is_code.mean() > 0.5) and not set(written[is_code].str.casefold()) <= KNOWN_LETTERS


def spells_out_lightning(written: pd.Series) -> bool:
    return 1 < written.nunique() <= MOST_CAUSES and written.duplicated().mean() > 0.9 and _has(written, LIGHTNING)


def tells_lightning(written: pd.Series) -> bool:
    if written.nunique() > MOST_CAUSES or are_codes(written):
        return False
    return _has(written, LIGHTNING) or _has(written, NATURAL)


def _which_code(fires: pd.DataFrame) -> Question | None:
    """None if no code is common enough for a model."""
    codes = _spellings(fires["cause"])
    candidates = []
    for code in codes[:MOST_CODES_OFFERED]:
        months = fires.loc[fires["cause"].str.casefold() == code.casefold(), "date"].dt.month
        if min(len(months), len(fires) - len(months)) >= FEWEST_FIRES_A_CAUSE:
            grouped = {"human": [other for other in codes if other != code], "lightning": [code]}
            samples = (f"{len(months):,} fires", f"most often in {calendar.month_name[months.mode()[0]]}")
            candidates.append(Candidate(grouped, f"Code {code}", samples))
    if not candidates:
        return None
    candidates.sort(key=lambda candidate: (len(candidate.label), candidate.label))
    wording = "The causes are only codes. Which one is lightning? All the others then count as human."
    return Question("fires.causes", wording, (Candidate({}, "Keep all fires as one cause"), *candidates))


def _has(written: pd.Series, pattern: re.Pattern[str]) -> bool:
    return bool(_matching(written, pattern).any())


def _matching(written: pd.Series, pattern: re.Pattern[str]) -> pd.Series:
    return written.isin([cause for cause in written.unique() if pattern.search(" ".join(headers.words(cause)))])


def _spellings(written: pd.Series) -> list[str]:
    """The commonest first, and just one of those that differ only in letter case."""
    by_folded = {spelling.casefold(): spelling for spelling in written.value_counts().index}
    return list(by_folded.values())
