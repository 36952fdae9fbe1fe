"""From a feed's path or address to files on this computer."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from pathlib import Path
from time import sleep
from typing import TypeVar

import numpy as np

from firemap.errors import InputError
from firemap.inputs import download
from firemap.inputs.download import Allowance, Unavailable
from firemap.inputs.files import Files
from firemap.operations.daily import arcgis, contents, placeholders
from firemap.operations.daily.arcgis_table import Form, as_table
from firemap.operations.daily.job import Feed, Limits
from firemap.operations.daily.secrets import Secrets, expanded, expanded_url

Outcome = TypeVar("Outcome")
PASSING_REFUSALS = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def with_tries(action: Callable[[Allowance], Outcome], limits: Limits) -> Outcome:
    for _ in range(limits.tries - 1):
        try:
            return action(Allowance(limits.download_mb, limits.download_seconds))
        except Unavailable:
            sleep(limits.pause_seconds)
    return action(Allowance(limits.download_mb, limits.download_seconds))


def body_of(
    url: str, allowance: Allowance, query: dict[str, str] | None = None, headers: dict[str, str] | None = None
) -> bytes:
    status, body = download.get(url, allowance, query, headers)
    if status in (HTTPStatus.OK, HTTPStatus.ACCEPTED, HTTPStatus.NO_CONTENT):
        return body
    may_pass = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in PASSING_REFUSALS
    raise (Unavailable if may_pass else InputError)(f"its server answered {status}.")


@dataclass
class Fetcher:
    folder: Path  # the job file's, where its paths start
    scratch: Path
    limits: Limits
    secrets: Secrets
    _numbers: "itertools.count[int]" = field(default_factory=lambda: itertools.count(1))

    def files(self, feed: Feed, name: str, form: Form, date: np.datetime64, since: np.datetime64) -> list[Path]:
        """A download is saved under `name`."""
        source = placeholders.filled(feed.source, date, since)
        if not feed.is_url:
            _refuse_layer_settings(feed)
            return with_tries(lambda _: self._on_disk(source), self.limits)
        url = expanded_url(source)
        if arcgis.is_layer(url):
            where = placeholders.filled(feed.where, date, since) if feed.where else None
            ending, content = with_tries(partial(_layer, url, where, feed, form), self.limits)
        else:
            _refuse_layer_settings(feed)
            ending, content = with_tries(partial(_file, url, feed), self.limits)
        if ending in (".csv", ".geojson"):
            content = self.secrets.hidden_in_data(content)
        path = self.new_path(name + ending)
        path.write_bytes(content)
        return [path]

    def new_path(self, name: str) -> Path:
        folder = self.scratch / str(next(self._numbers))
        folder.mkdir()
        return folder / name

    def _on_disk(self, pattern: str) -> list[Path]:
        paths = Files(self.folder).matching(pattern)
        if not paths:
            raise InputError("no such file.", file=pattern)
        for path in paths:
            if path.suffix.lower() in contents.TEXT_ENDINGS:
                try:
                    contents.check_text(path.read_bytes())
                except InputError as error:
                    raise error.within(path.name) from None
        return paths


def _refuse_layer_settings(feed: Feed) -> None:
    if feed.where or feed.rename:
        raise InputError("`where` and `rename` are for an ArcGIS layer, whose address ends like FeatureServer/0.")


def _headers(feed: Feed, token_header: str) -> dict[str, str]:
    headers = {name: expanded(value) for name, value in feed.headers.items()}
    if feed.token:
        headers[token_header] = f"Bearer {expanded(feed.token)}"
    return headers


def _file(url: str, feed: Feed, allowance: Allowance) -> tuple[str, bytes]:
    """Its ending and its content."""
    content = body_of(url, allowance, headers=_headers(feed, "Authorization"))
    if content.startswith(contents.GZIP):
        content = download.gunzipped([content], allowance)
    return contents.ending_of(content, allowance), content


def _layer(url: str, where: str | None, feed: Feed, form: Form, allowance: Allowance) -> tuple[str, bytes]:
    def ask(address: str, query: dict[str, str]) -> bytes:
        body = body_of(address, allowance, query, _headers(feed, arcgis.TOKEN_HEADER))
        contents.refuse_web_page(body)
        return body

    table = as_table(arcgis.read_layer(url, where, ask), feed.rename, form)
    return ".csv", table.to_csv(index=False).encode()
