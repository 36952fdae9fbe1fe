"""Sending one message to one address, through apprise."""

import copy
import logging
from dataclasses import dataclass
from typing import Any

import apprise
from apprise.attachment.memory import AttachMemory

from firemap.errors import InputError
from firemap.operations.daily.ledger import fingerprint
from firemap.operations.daily.secrets import VARIABLE, expanded_url, refuse_written

WORD_JOINER = "\u2060"
CUT = "\n…"
# apprise advises 1,000 characters for Teams, but by default sends any length, and a briefing is longer.
LONGEST_FOR_TEAMS = 8000


@dataclass(frozen=True)
class Attachment:
    name: str
    pdf: bytes


@dataclass(frozen=True)
class Address:
    key: str  # the same from run to run, whatever becomes of its password
    shown: str  # as the job file has it, with ${NAME} for each secret
    service: Any  # apprise's plugin

    @property
    def is_email(self) -> bool:
        return _is_email(self.service)

    def send(self, subject: str, body: str, attachment: Attachment | None, is_failure: bool) -> str:
        """Returns why it failed, or nothing. Since the words are declared to be text, apprise escapes any markup."""
        if not self.is_email and self.service.resolve_format() == apprise.NotifyFormat.MARKDOWN:
            body = self._for_chat(f"{subject}\n\n{body}")  # a title would not be escaped
            subject = ""
        attach = None
        if attachment:
            attach = AttachMemory(content=attachment.pdf, name=attachment.name, mimetype="application/pdf")
        result = apprise.Apprise(self.service, asset=self.service.asset).notify(
            self._fitted(body),
            subject,
            apprise.NotifyType.FAILURE if is_failure else apprise.NotifyType.INFO,
            body_format=apprise.NotifyFormat.TEXT,
            attach=attach,
            log_level=logging.WARNING,
        )
        with result:
            return "" if result else next((entry.message for entry in result.logs()), "It was not accepted.")

    def _for_chat(self, words: str) -> str:
        """Nobody is mentioned, and each line stays a line."""
        words = words.replace("@", f"@{WORD_JOINER}").replace("<", f"<{WORD_JOINER}")
        if self.service.resolve_format(apprise.NotifyFormat.TEXT) == apprise.NotifyFormat.MARKDOWN:
            return "\n\n".join(line for line in words.splitlines() if line)
        return words

    def _fitted(self, body: str) -> str:
        """Cut rather than split, since a second try would repeat the parts that had arrived. Warnings come first."""
        is_teams = type(self.service).__name__ == "NotifyWorkflows"
        longest = LONGEST_FOR_TEAMS if is_teams else self.service.body_maxlen
        if len(body) <= longest or longest <= 0:
            return body
        whole_lines, _, part_of_line = body[: longest - len(CUT)].rpartition("\n")
        return (whole_lines or part_of_line) + CUT


def _is_email(service: Any) -> bool:
    return type(service).__name__ == "NotifyEmail"


def addresses_of(template: str, seconds: float) -> list[Address]:
    """One for each mailbox or channel in it, so that a failure of one repeats nothing to the others."""
    # As a library, apprise reads no file of settings and no plugins unless it is told to.
    asset = apprise.AppriseAsset(
        app_id="firemap",
        app_desc="firemap",
        app_url="",
        image_url_mask="",
        image_url_logo="",
        async_mode=False,
        service_timeout=0,  # or it would wait in a thread that keeps the program from ending
    )
    service: Any = apprise.Apprise.instantiate(expanded_url(template), asset=asset)
    if service is None:
        raise InputError("apprise does not understand this address.")
    if not VARIABLE.search(template) and service.url(privacy=True) != service.url(privacy=False):
        refuse_written(template)
    service.redirects = False
    service.optional = False  # or a failure would count as a success
    service.socket_connect_timeout = seconds
    service.socket_read_timeout = seconds

    shown = template.partition("?")[0]
    if _is_email(service):
        further = [(False, mailbox) for mailbox in sorted(service.cc | service.bcc)]
        targets = {target[1]: target for target in [*further, *service.targets]}
        if not targets:
            raise InputError("this address has no mailbox to send to.")
        return [
            Address(fingerprint(mailbox), mailbox, _with(service, targets=[target], cc=set(), bcc=set()))
            for mailbox, target in targets.items()
        ]
    if len(getattr(service, "channels", ())) > 1 and type(service).__name__ == "NotifySlack":
        return [
            Address(fingerprint(template, channel), f"{shown} ({channel})", _with(service, channels=[channel]))
            for channel in service.channels
        ]
    return [Address(fingerprint(template), shown, service)]


def _with(service: Any, **attributes: object) -> Any:
    changed = copy.copy(service)
    vars(changed).update(attributes)
    return changed
