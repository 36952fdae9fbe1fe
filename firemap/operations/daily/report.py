"""What a run did, and what went wrong. Every word that enters it is cleared of secrets."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from firemap.errors import InputError
from firemap.operations.daily.secrets import Secrets

Kind = Literal["briefing", "revision", "warning", "below level", "no briefing", "alert"]


@dataclass(frozen=True)
class Delivery:
    to: str  # the address, without its secrets
    kind: Kind
    outcome: Literal["sent", "failed", "would be sent"]
    subject: str
    body: str
    attachment: str | None  # its name


@dataclass
class Report:
    secrets: Secrets = field(repr=False)
    date: str = ""
    revision: int | None = None  # of the morning's forecast, if there is one
    fires_through: str | None = None
    is_in_season: bool = True
    published: list[str] = field(default_factory=list)
    deliveries: list[Delivery] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # any of them raises the alert, and fails the run
    notices: list[str] = field(default_factory=list)  # these raise the alert too, but need no repair
    notes: list[str] = field(default_factory=list)  # these are only printed

    def add_problem(self, words: str) -> None:
        self.problems.append(self.secrets.hidden(words))

    def add_note(self, words: str) -> None:
        self.notes.append(self.secrets.hidden(words))

    @contextmanager
    def attempting(self, step: str) -> Iterator[None]:
        """Whatever goes wrong in the step becomes a problem, and the run goes on."""
        try:
            yield
        except Exception as error:
            self.add_problem(f"{step}: {in_words(error)}")
            if not isinstance(error, InputError):
                self.add_note(traceback.format_exc())


def in_words(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


class DailyFailed(InputError):
    """Something went wrong in a daily job, which has done all that it still could."""

    report: Report
