"""Whom a page or a file is being written for. Each thread has its own reader, so viewers do not affect each other."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self

from firemap.errors import choose

UNIT_SYSTEMS = ("metric", "us")


@dataclass(frozen=True)
class Reader:
    language: str = "en"
    units: str = "metric"

    @classmethod
    def of_study(cls, study: Mapping[str, Any], language: str | None = None, units: str | None = None) -> Self:
        """What is not stated is the study's default. `study` is as a manifest has it."""
        settings = study.get("briefing") or {}
        units = units or settings.get("units") or cls.units
        return cls(language or settings.get("language") or cls.language, choose("units", units.lower(), UNIT_SYSTEMS))


_READER: ContextVar[Reader | None] = ContextVar("reader", default=None)


def reader() -> Reader:
    """The one in force. Any cache of words must have it in its key."""
    return _READER.get() or Reader()


@contextmanager
def reading_as(chosen: Reader) -> Iterator[None]:
    token = _READER.set(chosen)
    try:
        yield
    finally:
        _READER.reset(token)
