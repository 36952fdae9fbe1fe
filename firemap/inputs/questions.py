"""A choice that the files leave open: a question at a terminal, a picker on a page, and a stop in a script."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from firemap.errors import InputError

SAMPLE_COUNT = 3
LONGEST_SAMPLE = 40
_NEEDS_NO_QUOTES = re.compile(r"[\w./:+=-]+")


@dataclass(frozen=True)
class Candidate:
    """One answer. Its label and samples are the user's own text, so a page must show them as text."""

    value: Any  # of the setting, as a study file has it. "" leaves the setting out
    label: str  # such as a column's name
    samples: tuple[str, ...] = ()  # what it holds, or what would follow from it

    @property
    def in_words(self) -> str:
        return f"{self.label}: {', '.join(self.samples)}" if self.samples else self.label


@dataclass(frozen=True)
class Question:
    """It is answered by stating `setting` with a candidate's value, and is then not asked again."""

    setting: str  # a study file's dotted key
    wording: str  # in whole sentences that name no key and no option
    candidates: tuple[Candidate, ...]

    def with_options(self) -> str:
        """For a script: the question, and each candidate with the option that chooses it."""
        lines = [self.wording]
        for candidate in self.candidates:
            lines.append(f"  {candidate.in_words}")
            lines.append(f"      --set {as_option(self.setting, candidate.value)}")
        return "\n".join(lines)


Ask = Callable[[Question], Candidate]


@dataclass(eq=False)
class Undecided(InputError):
    """Nothing can go on until its question is answered. `undecided` makes one."""

    question: Question = field(default=Question("", "", ()), kw_only=True)  # unpickling needs a default


def undecided(question: Question, file: str | Path = "") -> Undecided:
    return Undecided(
        question.wording, file=file, setting=question.setting, wording=question.with_options(), question=question
    )


def samples_of(written: Iterable[object]) -> tuple[str, ...]:
    """The first few distinct values that are not blank.

    >>> samples_of(["H", "", "H", 2.5, "L", "U"])
    ('H', '2.5', 'L')
    """
    samples: dict[str, None] = {}
    for value in written:
        if text := " ".join(str(value).split()):
            samples[text[:LONGEST_SAMPLE]] = None
        if len(samples) == SAMPLE_COUNT:
            break
    return tuple(samples)


def as_option(setting: str, value: Any) -> str:
    """What follows `--set`, quoted for a shell.

    >>> print(as_option("fires.columns.size", "Area_ha"), as_option("fires.causes", {"lightning": ["1"]}))
    fires.columns.size=Area_ha 'fires.causes={lightning = ["1"]}'
    """
    # `--set` would take bare text such as 2020 or true for a number or a truth value.
    is_plain_text = isinstance(value, str) and not re.match(r"""[\d\[{"'+-]|(true|false|inf|nan)$""", value)
    option = f"{setting}={value if is_plain_text else _as_toml(value)}"
    if _NEEDS_NO_QUOTES.fullmatch(option):
        return option
    if not re.search(r'["$`\\!]', option):
        return f'"{option}"'  # Windows' own shell knows only these quotes
    return "'" + option.replace("'", r"'\''") + "'"


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_key(key)} = {_as_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_as_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _as_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _as_toml(key)
