"""The job file."""

# ruff: noqa: RUF012 - pydantic copies its defaults

import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from firemap.errors import InputError
from firemap.operations.daily import placeholders, secrets
from firemap.study.base import Name, Several, Some, Table
from firemap.study.loading import first_problem, read_tables

OPEN_METEO = "open-meteo"
MOST_LINES_SALVAGED = 1000
Url = Annotated[str, Field(min_length=1), AfterValidator(secrets.refuse_written_in_url)]
Urls = Annotated[list[Url], Several, Some]
Units = Literal["metric", "us"]


class Feed(Table):
    source: Annotated[Url, AfterValidator(placeholders.checked)]  # a path, a pattern or a URL
    headers: dict[str, str] = {}
    token: Annotated[str, AfterValidator(secrets.refuse_written)] | None = None
    where: Annotated[str, AfterValidator(placeholders.checked)] | None = None  # of an ArcGIS layer
    rename: dict[str, str] = {}  # its fields
    late_days: int = Field(default=0, ge=0, le=30)  # by which it usually lags behind yesterday

    @model_validator(mode="before")
    @classmethod
    def _source_alone(cls, feed: Any) -> Any:
        return {"source": feed} if isinstance(feed, str) else feed

    @model_validator(mode="after")
    def _no_written_secret(self) -> Self:
        for name, value in self.headers.items():
            if re.fullmatch(secrets.SECRET_NAME, name, re.IGNORECASE):
                secrets.refuse_written(value)
        if not self.is_url and secrets.VARIABLE.search(self.source):
            raise ValueError("a path cannot take ${NAME}, since the results keep the names of files.")
        if "://" in self.source and not self.is_url:
            raise ValueError("a URL must start with http:// or https://.")
        return self

    @property
    def is_url(self) -> bool:
        return self.source.lower().startswith(("http://", "https://", "${"))

    @property
    def placeholders(self) -> set[str]:
        return placeholders.names_in(f"{self.source} {self.where}")

    @property
    def is_by_morning(self) -> bool:
        """Whether each morning has a file of its own."""
        return placeholders.names_in(self.source) == {"date"} and "since" not in self.placeholders


class FireFeed(Feed):
    days: int | None = Field(default=None, ge=1, le=366)  # how far back it reaches, if it has only the latest fires
    up_to_date: bool = False  # whether it can be trusted that a day with no fire had none


class Publication(Table):
    out: str
    language: str | None = None
    units: Units | None = None


class Recipients(Table):
    to: Urls
    zones: Annotated[list[Name], Several, Some] | None = None
    language: str | None = None
    units: Units | None = None
    level: Name | None = None  # then they hear only when a zone reaches it
    days: int = Field(default=1, ge=1, le=14)  # from the morning on, whose levels matter to them
    attach: bool | None = None  # the PDF. By default only to e-mail


class Limits(Table):
    download_mb: float = Field(default=200, gt=0)
    download_seconds: float = Field(default=120, gt=0, le=3600)
    send_seconds: float = Field(default=30, gt=0, le=3600)
    tries: int = Field(default=3, ge=1, le=10)
    pause_seconds: float = Field(default=10, ge=0, le=3600)  # between tries
    wait_seconds: float = Field(default=900, ge=0, le=86400)  # for another run or a build to end


class Job(Table):
    results: str
    alert: Urls
    weather: Annotated[list[Feed], Several] = []
    fires: FireFeed | None = None
    lightning: Feed | None = None
    allow_gaps: bool = False
    publish: Annotated[list[Publication], Several] = []
    site: str | None = None
    send: Annotated[list[Recipients], Several] = []
    heartbeat: Url | None = None
    limits: Limits = Limits()


def load_job(path: Path) -> Job:
    try:
        return Job.model_validate(read_tables(path))
    except OSError as error:
        raise InputError(f"{error.strerror}.", file=path, remedy="Give the path of a job file.") from None
    except UnicodeError:
        raise InputError("the file is not text.", file=path, remedy="Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        remedy = "Put text in straight quotes, and write paths with /."
        raise InputError(f"not valid TOML: {error}.", file=path, remedy=remedy) from None
    except ValidationError as error:
        without_value = re.sub(r", but it is .*", ".", first_problem(error).words)  # which might be a secret
        raise InputError(without_value, file=path) from None


def salvaged_job(path: Path) -> Job:
    """Whom to tell that the job file is broken, as far as it can be read."""
    tables = _readable_tables(path)
    results = tables.get("results")
    limits = _valid(Limits, [tables.get("limits")])
    alerts = _valid(Recipients, [{"to": url} for url in _as_list(tables.get("alert"))])
    return Job.model_construct(
        results=results if isinstance(results, str) else "",
        alert=[url for recipients in alerts for url in recipients.to],
        send=_valid(Recipients, _as_list(tables.get("send"))),
        limits=limits[0] if limits else Limits(),
    )


def variables_in(path: Path) -> list[str]:
    return secrets.VARIABLE.findall(repr(_readable_tables(path)))


def _readable_tables(path: Path) -> dict[str, Any]:
    """Without the lines that are not TOML."""
    with suppress(OSError, ValueError):
        return read_tables(path)
    try:
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()[:MOST_LINES_SALVAGED]
    except OSError:
        return {}
    while True:
        try:
            return tomllib.loads("\n".join(lines))
        except tomllib.TOMLDecodeError as error:
            at_line = re.search(r"at line (\d+)", str(error))
            del lines[int(at_line[1]) - 1 if at_line else -1]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _valid(kind: type[Table], tables: list[Any]) -> list[Any]:
    """Those that are, once their unknown keys are left out."""
    valid = []
    for table in tables:
        with suppress(ValidationError, AttributeError):
            valid.append(kind.model_validate({key: table[key] for key in table.keys() & kind.model_fields.keys()}))
    return valid
