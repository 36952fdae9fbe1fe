"""Secrets: how they come from the environment, and how they are kept out of all that a run writes."""

import base64
import html
import logging
import os
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from urllib.parse import quote, unquote

from firemap.errors import InputError

VARIABLE = re.compile(r"\$\{(\w+)\}")
HIDDEN = "***"
SHORTEST_SECRET = 4  # characters. Hiding fewer would garble every message
SHORTEST_IN_DATA = 6  # and a feed's own values
SECRET_NAME = r"[\w-]*(?:token|key|secret|pass|password|pwd|sig|signature|auth|authorization|cookie)"
PASSWORD_IN_URL = re.compile(r"://[^/?\s:]*:(?!\d+[/?])([^/?\s]+)@")
SECRET_IN_QUERY = re.compile(rf"[?&][+:-]?{SECRET_NAME}=([^&#\s]+)", re.IGNORECASE)
TOKEN_IN_PATH = re.compile(r"(?<=/)(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{8,}(?=[/?]|$)")
LIBRARIES_THAT_LOG_ADDRESSES = ("apprise", "httpx", "httpcore", "urllib3")


def refuse_written(value: str) -> str:
    """For a value that is a secret as a whole."""
    if not VARIABLE.search(value):
        raise InputError(
            "a password or token is written into the job file.",
            remedy="Put it in an environment variable, and write ${NAME} in its place.",
        )
    return value


def refuse_written_in_url(url: str) -> str:
    for secret in _secrets_in_url(url):
        refuse_written(secret)
    return url


def _secrets_in_url(url: str) -> list[str]:
    return PASSWORD_IN_URL.findall(url) + SECRET_IN_QUERY.findall(url)


class Secrets:
    """Every value that a job file takes from the environment counts as one."""

    def __init__(self, names: list[str]) -> None:
        self._values: set[str] = set()
        for name in names:
            value = os.environ.get(name, "").strip()
            parts = _secrets_in_url(value) + TOKEN_IN_PATH.findall(value)
            after_scheme = value.removeprefix("Bearer ").removeprefix("Basic ")
            self._values |= {value, after_scheme, *parts, *map(unquote, parts)}

    @cached_property
    def _in_words(self) -> re.Pattern[str]:
        return self._pattern(SHORTEST_SECRET)

    def _pattern(self, shortest: int) -> re.Pattern[str]:
        longest_first = sorted((value for value in self._values if len(value) >= shortest), key=len, reverse=True)
        spellings = [spelling for value in longest_first for spelling in _spellings(value)]
        return re.compile("|".join(spellings) or "(?!)", re.IGNORECASE)

    def hidden(self, words: str) -> str:
        """Also of anything that looks like a secret in an address."""
        for pattern in (PASSWORD_IN_URL, SECRET_IN_QUERY):
            words = pattern.sub(lambda match: match[0].replace(match[1], HIDDEN), words)
        return self._in_words.sub(HIDDEN, words)

    def hidden_in_data(self, content: bytes) -> bytes:
        """A server may echo a token into its table, whose odd rows are quoted in the results."""
        text = content.decode("utf-8", "surrogateescape")
        return self._pattern(SHORTEST_IN_DATA).sub(HIDDEN, text).encode("utf-8", "surrogateescape")


def _spellings(secret: str) -> list[str]:
    """As patterns: with any of its characters escaped for a URL, HTML or JSON; in hexadecimal; and in Base64."""
    raw = secret.encode("utf-8", "surrogateescape")
    spellings = ["".join(map(_spellings_of_character, secret)), raw.hex()]
    for bytes_before in range(3):  # Base64 works in threes, so what comes before the secret shifts it
        encoded = base64.b64encode(bytes(bytes_before) + raw).decode()
        first = -(-8 * bytes_before // 6)
        last = 8 * (bytes_before + len(raw)) // 6
        if last - first >= SHORTEST_IN_DATA:
            spellings.append(re.sub(r"[+/]", "(?:[-+/_]|%2B|%2F)", encoded[first:last]))
    return spellings


def _spellings_of_character(character: str) -> str:
    code = ord(character)
    in_url = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode("utf-8", "surrogateescape"))
    escaped = [in_url, f"&#0*{code};", f"&#x0*{code:x};", rf"\\u{code:04x}"]
    if character.isalnum():
        return f"(?:{'|'.join([character, *escaped])})"
    in_form = r"\+" if character == " " else re.escape(html.escape(character))
    return "(?:" + "|".join([in_form, *escaped, rf"\\?{re.escape(character)}"]) + ")"


def expanded(template: str) -> str:
    """With each ${NAME} filled in."""
    return VARIABLE.sub(_value, template)


def expanded_url(template: str) -> str:
    """A password or a query's value is escaped, so that it may hold any character."""

    def value_in_url(match: re.Match[str]) -> str:
        before = template[: match.start()]
        is_in_login = re.search(r"://[^/?]*$", before) and re.match(r"[^/?]*@", template[match.end() :])
        return quote(_value(match), safe="") if is_in_login or "?" in before else _value(match)

    return VARIABLE.sub(value_in_url, template)


def _value(match: re.Match[str]) -> str:
    value = os.environ.get(match[1], "").strip()
    if not value:
        raise InputError(f"the environment variable {match[1]} is not set.")
    return value


_LOGS_LOCK = threading.Lock()
_runs_under_way: list[ExitStack] = []  # the same for all, so that the last run to end puts the logs back


@contextmanager
def private_logs() -> Iterator[None]:
    """Keeps whole addresses from reaching the log of a program that calls firemap."""
    with _LOGS_LOCK:
        _runs_under_way.append(_runs_under_way[0] if _runs_under_way else _cut_off_logs())
    try:
        yield
    finally:
        with _LOGS_LOCK:
            undoing = _runs_under_way.pop()
            if not _runs_under_way:
                undoing.close()


def _cut_off_logs() -> ExitStack:
    undoing = ExitStack()
    nowhere = logging.NullHandler()
    for logger in map(logging.getLogger, LIBRARIES_THAT_LOG_ADDRESSES):
        undoing.callback(setattr, logger, "propagate", logger.propagate)
        undoing.callback(logger.removeHandler, nowhere)
        logger.propagate = False
        logger.addHandler(nowhere)
    return undoing
