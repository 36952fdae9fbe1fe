"""Whom a page or a file is being written for. Each thread has its own reader, so viewers do not affect each other."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self

from firemap.errors import InputError, choose, listing
from firemap.language.catalogue import ENGLISH, base_of, check_language, languages, standard_tag

UNIT_SYSTEMS = ("metric", "us")


@dataclass(frozen=True)
class Reader:
    language: str = ENGLISH  # with or without a country, as in "pt-BR"
    units: str = "metric"

    @classmethod
    def of_study(cls, study: Mapping[str, Any], language: str | None = None, units: str | None = None) -> Self:
        """What is not stated is the study's default. `study` is as a manifest has it."""
        settings = study.get("briefing") or {}
        units = units or settings.get("units") or cls.units
        language = language or settings.get("language") or cls.language
        return cls(known_language(language), choose("units", units.lower(), UNIT_SYSTEMS))


def known_language(language: str) -> str:
    """Its standard tag. Its catalogues are read now, so that a broken one stops a job before anything is written."""
    tag = standard_tag(language)
    choices = languages()
    if tag is None or not {tag, base_of(tag)} & set(choices):
        raise InputError(f"There is no language {language[:60]!r}. Choose from {listing(choices, 40)}.")
    check_language(tag)
    return tag


_READER: ContextVar[Reader | None] = ContextVar("reader", default=None)
_FINDERS: list[Callable[[], Reader | None]] = []
_USUAL = Reader()


def reader() -> Reader:
    """The one in force. Any cache of words must have it in its key."""
    if chosen := _READER.get():
        return chosen
    for find in _FINDERS:
        if found := find():
            return found
    return _USUAL


def find_with(finder: Callable[[], Reader | None]) -> None:
    """Say how to find the reader of a thread that was given none, such as one that runs a part of a page."""
    _FINDERS.append(finder)


def keep_for_thread(chosen: Reader) -> None:
    _READER.set(chosen)


@contextmanager
def reading_as(chosen: Reader) -> Iterator[None]:
    token = _READER.set(chosen)
    try:
        yield
    finally:
        _READER.reset(token)
