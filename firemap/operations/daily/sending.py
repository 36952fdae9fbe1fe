"""Sending a run's messages side by side, with a time limit and further tries for each."""

from dataclasses import dataclass
from functools import partial
from time import sleep
from typing import Literal

from firemap.inputs.download import in_background
from firemap.operations.daily.addresses import Address, Attachment, addresses_of
from firemap.operations.daily.job import Limits
from firemap.operations.daily.ledger import Ledger, Told
from firemap.operations.daily.report import Delivery, Kind, Report, in_words

SECONDS_BETWEEN_STARTS = 0.05  # a mail server refuses a client that opens too many connections at once


@dataclass(frozen=True)
class Message:
    kind: Kind
    gist: str  # a fingerprint of what matters in it
    subject: str
    body: str
    attachment: Attachment | None = None


@dataclass(frozen=True)
class Letter:
    address: Address
    key: str  # in the ledger
    message: Message


@dataclass
class Post:
    limits: Limits
    ledger: Ledger
    report: Report
    is_dry_run: bool

    def addresses(self, templates: list[str], setting: str) -> list[Address]:
        """One that cannot be used is a problem, and does not stop the others."""
        by_key: dict[str, Address] = {}
        for number, template in enumerate(templates, 1):
            with self.report.attempting(f"{setting}, address {number}"):
                by_key |= {address.key: address for address in addresses_of(template, self.limits.send_seconds)}
        return list(by_key.values())

    def send(self, letters: list[Letter]) -> int:
        """Returns how many arrived."""
        if self.is_dry_run:
            for letter in letters:
                self._report(letter, "would be sent")
            return 0
        under_way = []
        for letter in letters:
            under_way.append(in_background(partial(self._deliver, letter)))
            sleep(SECONDS_BETWEEN_STARTS)
        failures = [sending.result() for sending in under_way]
        for letter, failure in zip(letters, failures, strict=True):
            self._report(letter, "failed" if failure else "sent")
            if failure:
                self.report.add_problem(f"Not sent to {letter.address.shown} ({letter.message.kind}): {failure}")
        return failures.count("")

    def _deliver(self, letter: Letter) -> str:
        """Returns why it failed, or nothing."""
        failure = ""
        for number in range(self.limits.tries):
            sleep(self.limits.pause_seconds if number else 0)
            try:
                failure = in_background(partial(self._try, letter)).result(self.limits.send_seconds)
            except TimeoutError:  # it may yet arrive, so only the next run tries again
                return f"It was not accepted within {self.limits.send_seconds:g} seconds."
            except Exception as error:
                failure = in_words(error)
            if not failure:
                break
        return failure

    def _try(self, letter: Letter) -> str:
        message = letter.message
        is_failure = message.kind in ("alert", "no briefing")
        failure = letter.address.send(message.subject, message.body, message.attachment, is_failure)
        if not failure:
            self.ledger.record(self.report.date, letter.key, Told(kind=message.kind, gist=message.gist))
        return failure

    def _report(self, letter: Letter, outcome: Literal["sent", "failed", "would be sent"]) -> None:
        message = letter.message
        to = self.report.secrets.hidden(letter.address.shown)
        attachment = message.attachment.name if message.attachment else None
        self.report.deliveries.append(Delivery(to, message.kind, outcome, message.subject, message.body, attachment))
