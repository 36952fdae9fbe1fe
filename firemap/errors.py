"""The one error that users see, and helpers that word it."""

import difflib
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Literal, Self


@dataclass(eq=False)
class InputError(ValueError):
    """Input that firemap cannot use. `str()` words it for the command line, and a page words the fields for itself.

    >>> str(InputError("it has no rows.", file="a.csv", setting="fires.path", remedy="Correct fires.path."))
    'a.csv: it has no rows. Correct fires.path.'
    """

    problem: str  # in whole sentences. With a `setting`, they name no key and no option
    _: KW_ONLY
    file: str | Path = ""  # with the sheet in brackets, if it has several
    setting: str = ""  # the study file's dotted key, or the command's option, that would put it right
    remedy: str = ""  # for someone who has a study file. Without a `setting`, for anyone
    action: Literal["Set", "Check", "Raise", "Lower"] = "Set"  # what to do to the setting
    example: str = ""  # a value for the setting
    file_remedy: str = ""  # what can be done to the file instead, by someone who cannot change the setting
    wording: str = ""  # the command line's, where that is not the problem followed by the remedy

    def __post_init__(self) -> None:
        self.file = str(self.file)
        # Unpickling calls the class with `args`, and then restores the fields.
        self.args = (f"{self.file}: {self.words}" if self.file else self.words,)

    @property
    def words(self) -> str:
        """The command line's message, after the file's name."""
        return self.wording or f"{self.problem} {self.remedy}".removesuffix(" ")

    def within(self, file: str | Path) -> Self:
        """The same error, of `file` unless it names one already."""
        return replace(self, file=self.file or file)


def wrong_type(argument: str, given: object, kinds: str) -> InputError:
    """For a Python call. `kinds` are those that the argument may be, in words."""
    return InputError(f"{argument} must be {kinds}, but its type is {type(given).__name__}.")


def listing(values: Iterable[object], most: int = 12) -> str:
    """Quote up to `most` values for a message."""
    items = [repr(str(value)[:60]) for value in values]
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """Name the closest choice, or else list them all."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(wrong.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    return f"Choose from {listing(by_folded.values(), 40)}."


def choose(what: str, value: str, choices: Iterable[str]) -> str:
    """Return `value` if it is one of `choices`."""
    choices = list(choices)
    if value not in choices:
        raise InputError(f"There is no {what} {value!r}. {suggest(value, choices)}")
    return value
