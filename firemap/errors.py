"""The one error that users see, and helpers that word it."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Input that firemap cannot use. The message names the file, the cause and the remedy."""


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
