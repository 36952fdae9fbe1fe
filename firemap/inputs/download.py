"""One HTTP GET, within limits on its size and its whole time, and never passed on to another host.

No message here quotes the address or the answer, since either may hold a secret.
"""

import threading
import zlib
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from firemap.errors import InputError

if TYPE_CHECKING:
    import httpx

Outcome = TypeVar("Outcome")
MEGABYTE = 10**6
MOST_REDIRECTS = 5
GZIP_FORMAT = zlib.MAX_WBITS | 16


class Unavailable(InputError):
    """A failure that may pass, so that another try is worth while."""


class TooSlow(Unavailable):
    """The time that was allowed has run out."""


@dataclass
class Allowance:
    """What one download may take. The pages of a long answer share one."""

    megabytes: float
    seconds: float
    started: float = field(default_factory=monotonic)
    bytes_used: int = 0

    @property
    def bytes_left(self) -> int:
        return int(self.megabytes * MEGABYTE) - self.bytes_used

    @property
    def seconds_left(self) -> float:
        return self.started + self.seconds - monotonic()

    def use(self, byte_count: int) -> None:
        self.bytes_used += byte_count
        if self.bytes_left < 0:
            raise InputError(f"it is larger than the limit of {self.megabytes:g} MB.")
        if self.seconds_left <= 0:
            raise self.too_slow()

    def too_slow(self) -> TooSlow:
        return TooSlow(f"it did not answer within {self.seconds:g} seconds.")


class Answer(NamedTuple):
    status: int
    body: bytes


def in_background(action: Callable[[], Outcome]) -> Future[Outcome]:
    """Unlike an executor's threads, this one lets the program end if it hangs."""
    future: Future[Outcome] = Future()

    def act() -> None:
        try:
            future.set_result(action())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=act, daemon=True).start()
    return future


def get(
    url: str, allowance: Allowance, query: Mapping[str, str] | None = None, headers: Mapping[str, str] | None = None
) -> Answer:
    """A socket's timeout starts anew with each byte, so it alone would wait for ever on a server that drips."""
    import httpx

    allowance.use(0)
    try:
        return in_background(partial(_get, url, allowance, query, headers or {})).result(allowance.seconds_left)
    except (TimeoutError, httpx.TimeoutException):
        raise allowance.too_slow() from None
    except httpx.RemoteProtocolError:
        raise Unavailable("its answer broke off.") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise Unavailable(f"it cannot be reached ({type(error).__name__}).") from None


def _get(url: str, allowance: Allowance, query: Mapping[str, str] | None, headers: Mapping[str, str]) -> Answer:
    import httpx

    with httpx.Client(timeout=allowance.seconds, headers={**headers, "Accept-Encoding": "gzip"}) as client:
        request = client.build_request("GET", url, params=query)
        for _ in range(1 + MOST_REDIRECTS):
            response = client.send(request, stream=True)
            if response.next_request is None:
                return Answer(response.status_code, _body(response, allowance))
            response.close()
            if not _is_same_server(request.url, response.next_request.url):
                raise InputError("it redirects to another host, which is not followed. It may be asking for a login.")
            request = response.next_request
    raise InputError(f"it redirects more than {MOST_REDIRECTS} times.")


def _is_same_server(asked: "httpx.URL", offered: "httpx.URL") -> bool:
    """A usual port is None, so a move from http to https keeps it."""
    is_as_secure = offered.scheme in (asked.scheme, "https")
    return is_as_secure and (offered.host, offered.port) == (asked.host, asked.port)


def _body(response: "httpx.Response", allowance: Allowance) -> bytes:
    """httpx would unpack each piece whole, however large that makes it."""
    encoding = response.headers.get("Content-Encoding", "identity").lower()
    if encoding == "gzip":
        return gunzipped(response.iter_raw(), allowance)
    if encoding != "identity":
        raise InputError("its answer is packed in a way that was not asked for.")
    body = bytearray()
    for piece in response.iter_raw():
        allowance.use(len(piece))
        body += piece
    return bytes(body)


def gunzipped(pieces: Iterable[bytes], allowance: Allowance) -> bytes:
    unpacker = zlib.decompressobj(GZIP_FORMAT)
    body = bytearray()
    for piece in pieces:
        while piece:
            if unpacker.eof:  # several gzip files may be joined
                unpacker = zlib.decompressobj(GZIP_FORMAT)
            try:
                unpacked = unpacker.decompress(piece, allowance.bytes_left + 1)
            except zlib.error:
                raise Unavailable("its packed content is damaged.") from None
            allowance.use(len(unpacked))
            body += unpacked
            piece = unpacker.unused_data
    if not unpacker.eof:
        raise Unavailable("its answer broke off.")
    return bytes(body)
