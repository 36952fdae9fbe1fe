"""Who hears what: the briefing or its absence for the recipients, and the alert for whoever looks after the job."""

import socket
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from firemap.language import Reader, reader, reading_as
from firemap.operations.briefing.choosing import chosen_briefing
from firemap.operations.briefing.content import Briefing
from firemap.operations.briefing.sheet import as_pdf
from firemap.operations.daily.addresses import Address, Attachment
from firemap.operations.daily.intake import Subject
from firemap.operations.daily.job import Job, Recipients
from firemap.operations.daily.ledger import fingerprint
from firemap.operations.daily.messages import Audience, no_briefing
from firemap.operations.daily.sending import Letter, Message, Post
from firemap.store.results import Results

MORNINGS_OF_UNSENT_ALERTS = 7


@dataclass
class Notifying:
    job: Job
    post: Post
    results: Results | None  # None if they cannot be opened
    name: str  # the study's, or else the job file's
    lacking: set[Subject]
    _briefings: dict[Reader, Briefing] = field(default_factory=dict)
    _sheets: dict[Reader, Attachment | None] = field(default_factory=dict)

    def tell_recipients(self) -> None:
        letters: dict[str, Letter] = {}
        for number, recipients in enumerate(self.job.send, 1):
            setting = f"send {number}"
            addresses = self.post.addresses(recipients.to, setting)
            of_group = None
            if self.post.report.revision:
                with self.post.report.attempting(setting), reading_as(self._reader(recipients)):
                    of_group = self._briefing_letters(recipients, addresses)
            if of_group is None:
                of_group = self._no_briefing_letters(recipients, addresses)
            letters |= {letter.key: letter for letter in of_group}
        self.post.send(list(letters.values()))

    def _reader(self, recipients: Recipients) -> Reader:
        return Reader.of_study(self.results.study if self.results else {}, recipients.language, recipients.units)

    def _briefing_letters(self, recipients: Recipients, addresses: list[Address]) -> list[Letter]:
        assert self.results
        date = self.post.report.date
        if reader() not in self._briefings:
            self._briefings[reader()] = chosen_briefing(self.results.current, date=date)
        audience = Audience(recipients, self._briefings[reader()], self.lacking, self.job.site)
        letters = []
        for address in addresses:
            key = _key(address, recipients)
            if message := audience.message(self.post.ledger.told(date, key)):
                wants_sheet = address.is_email if recipients.attach is None else recipients.attach
                letters.append(
                    Letter(address, key, replace(message, attachment=self._sheet() if wants_sheet else None))
                )
        return letters

    def _sheet(self) -> Attachment | None:
        """If it cannot be made, the words still go."""
        if reader() not in self._sheets:
            self._sheets[reader()] = None
            with self.post.report.attempting("The PDF"):
                pdf = as_pdf(self._briefings[reader()], self.job.site)
                self._sheets[reader()] = Attachment(f"briefing-{self.post.report.date}.pdf", pdf)
        return self._sheets[reader()]

    def _no_briefing_letters(self, recipients: Recipients, addresses: list[Address]) -> list[Letter]:
        date = self.post.report.date
        chosen = Reader()
        with suppress(Exception):  # their language may be the very fault
            chosen = self._reader(recipients)
        letters = []
        for address in addresses:
            key = _key(address, recipients)
            with reading_as(chosen):
                message = no_briefing(self.name, np.datetime64(date), self.post.ledger.told(date, key))
            if message:
                letters.append(Letter(address, key, message))
        return letters

    def alert(self, addresses: list[Address]) -> None:
        """Once a morning for the same troubles. What reaches nobody goes with the next alert that does."""
        report = self.post.report
        memory = self.post.ledger.memory
        troubles = [*report.problems, *report.notices]
        earlier = {
            morning: lines
            for morning, lines in memory.unsent_alerts.items()
            if morning != report.date or set(lines) - set(troubles)
        }
        lines = troubles + [f"On {morning}: {line}" for morning, unsent in earlier.items() for line in unsent]
        if not lines:
            return
        message = self._alert_message(lines, gist=fingerprint(report.problems or lines))
        letters = [Letter(address, f"alert {address.key}", message) for address in addresses]
        told = [self.post.ledger.told(report.date, letter.key) for letter in letters]
        due = [letter for letter, last in zip(letters, told, strict=True) if not last or last.gist != message.gist]
        if self.post.send(due) or len(due) < len(letters):
            memory.unsent_alerts = {}
        else:
            unsent = memory.unsent_alerts | ({report.date: troubles} if troubles else {})
            memory.unsent_alerts = dict(sorted(unsent.items())[-MORNINGS_OF_UNSENT_ALERTS:])

    def _alert_message(self, lines: list[str], gist: str) -> Message:
        report = self.post.report
        if report.revision:
            outcome = "the briefing was issued, but needs a look"
        else:
            outcome = "NO BRIEFING was issued" if report.is_in_season else "the job needs a look"
        subject = " ".join(f"ALERT: {self.name}, {report.date}: {outcome}".split())
        body = "\n\n".join([f"From firemap daily on {socket.gethostname()}:", *lines])
        return Message("alert", gist, subject, body)


def _key(address: Address, recipients: Recipients) -> str:
    """One address may be in several groups."""
    return fingerprint(address.key, sorted(recipients.zones or ()), recipients.level, recipients.language)
