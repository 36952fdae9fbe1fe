"""What an ensemble's members are called, and how many there may be."""

from collections.abc import Iterable
from pathlib import Path

from firemap.errors import InputError

MOST_MEMBERS = 128


def in_order(members: Iterable[str]) -> list[str]:
    """
    >>> in_order(["10", "control", "2"])
    ['2', '10', 'control']
    """
    return sorted(members, key=lambda member: (len(member), member))


def refuse_too_many(count: int, file: Path | str = "") -> None:
    if count > MOST_MEMBERS:
        problem = f"ensemble has {count:,} members, and the limit is {MOST_MEMBERS}."
        remedy = f"Keep {MOST_MEMBERS} of them at most."
        if file:
            raise InputError(f"its {problem}", file=file, remedy=remedy)
        raise InputError(f"The weather's {problem}", remedy=remedy)
