"""The study file: what to read, and what to fit on it."""

import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.count_and_size.settings import CountAndSize
from firemap.analyses.fire_size.settings import FireSize
from firemap.analyses.occurrence.settings import Occurrence
from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.errors import InputError, choose
from firemap.names import ADAPTIVE, ALL, ANALYSES, BASELINE, VARIANT
from firemap.study.analyses import Briefing
from firemap.study.base import Name, Table, TimeZone
from firemap.study.inputs import Fires, Layer, Lightning, Period, Region
from firemap.study.weather import Weather
from firemap.text_encoding import encoding_of
from firemap.weather.variables import EXTRA

__all__ = [
    "Aircraft",
    "Briefing",
    "BurnedArea",
    "CountAndSize",
    "Fires",
    "Layer",
    "Lightning",
    "Occurrence",
    "Period",
    "Study",
    "Susceptibility",
    "TableStudy",
    "Weather",
    "load_study",
    "read_tables",
]


class Named(Table):
    name: Name
    seed: int = Field(1, ge=0)
    credit: str = ""
    simulated: bool = False


class TableStudy(Named):
    """A study of nothing but a table of fires, which needs no dates or coordinates."""

    burned_area: FireSize


class Study(Named):
    timezone: TimeZone | None = None
    holidays: str | None = None
    region: Region
    period: Period
    fires: Fires
    weather: Weather | None = None
    lightning: Lightning | None = None
    layers: list[Layer] = []
    occurrence: Occurrence | None = None
    susceptibility: Susceptibility | None = None
    burned_area: FireSize | None = None
    count_and_size: CountAndSize | None = None
    aircraft: Aircraft | None = None
    briefing: Briefing = Briefing()

    @model_validator(mode="before")
    @classmethod
    def _occurrence_by_default(cls, table: Any) -> Any:
        if isinstance(table, dict) and not set(ANALYSES) & table.keys():
            return {**table, "occurrence": {}}
        if isinstance(table, dict) and (table.get("aircraft") or table.get("lightning")) and "occurrence" not in table:
            return {**table, "occurrence": {"models": [BASELINE, ADAPTIVE]}}
        return table

    @model_validator(mode="before")
    @classmethod
    def _extra_by_its_own_name(cls, table: Any) -> Any:
        with suppress(KeyError, TypeError):  # whatever is amiss is named by the checks that follow
            extra = table["weather"]["extra"]
            for own in table.values():
                if isinstance(own, dict) and isinstance(own.get("weather"), list):
                    own["weather"] = [EXTRA * (name in extra) + name for name in own["weather"]]
        return table

    @field_validator("holidays")
    @classmethod
    def _known_place(cls, place: str | None) -> str | None:
        if place is None:
            return None
        import holidays

        country, _, part = place.partition("-")
        known = holidays.list_supported_countries()
        if country.upper() not in known:
            raise ValueError(f'{country!r} is not a country code. Write one like "FR", or with a part, like "CA-BC".')
        parts = {name.upper(): name for name in known[country.upper()]}
        return country.upper() + (f"-{parts[choose('part', part.upper(), parts)]}" if part else "")

    @model_validator(mode="after")
    def _layers_exist(self) -> Self:
        names = [layer.name for layer in self.layers]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two layers are named {name!r}. Give each its own name.")
        for analysis in (self.occurrence, self.susceptibility, self.burned_area, self.aircraft):
            for name in (analysis and analysis.layers) or ():
                choose("layer", name, names)
        for name in self.occurrence.more_layers if self.occurrence else ():
            choose("layer", name, names)
        if self.weather and self.weather.heights:
            choose("layer", self.weather.heights, names)
        if self.susceptibility and not names:
            raise ValueError("[susceptibility] weighs map layers, but there are none. Add a [[layers]] table.")
        if spec := self.susceptibility:
            factors = self.layers_of(spec)
            if spec.dem:
                choose("susceptibility layer", spec.dem, factors)
            for name in factors:
                if name in spec.from_dem:
                    raise ValueError(
                        f"the DEM gives {name!r}, and a layer has that name too. Rename the layer, "
                        "or leave it out of susceptibility.terrain."
                    )
                if name.startswith(VARIANT):
                    raise ValueError(f"a layer's name cannot start with {VARIANT}. Rename {name!r}.")
            for name in spec.breaks:
                choose("factor", name, factors + spec.from_dem)
        return self

    @property
    def lightning_cause(self) -> str:
        """The cause that strikes explain."""
        causes, stated = list(self.fires.causes) or [ALL], self.lightning and self.lightning.cause
        named = [cause for cause in causes if cause.casefold() == "lightning" or len(causes) == 1]
        if not (stated or named):
            raise ValueError(f'say which cause strikes explain, as in cause = "{causes[-1]}" under [lightning].')
        return choose("cause", stated or named[0], causes)

    @model_validator(mode="after")
    def _strikes_have_a_cause(self) -> Self:
        _ = self.lightning and self.lightning_cause
        return self

    @property
    def id_columns(self) -> list[str]:
        given = self.fires.columns.id or "id"
        return [given] if isinstance(given, str) else given

    @property
    def detail_columns(self) -> dict[str, str]:
        """The further columns of the fire records that are needed, each with the setting that names it."""
        sized = self.burned_area.roles if self.burned_area and not self.burned_area.path else {}
        columns = {
            name: "burned_area.predictors" if role.startswith("+") else f"burned_area.columns.{role}"
            for role, name in sized.items()
        }
        for name, own in self.aircraft.types.items() if self.aircraft else ():
            columns |= dict.fromkeys(own.any, f"aircraft.types.{name}.any")
            columns |= dict.fromkeys(self.id_columns if own.log else (), "fires.columns.id (for the flight log)")
        return columns

    def layers_of(self, analysis: Occurrence | Susceptibility | FireSize | Aircraft) -> list[str]:
        """The names of the layers that an analysis uses."""
        return [layer.name for layer in self.layers if analysis.layers is None or layer.name in analysis.layers]


def _as_meant(text: str) -> str:
    """Without what copying from a web page adds: code fences, and no-break spaces between the values."""
    text = re.sub(r"(?m)^```\w*$", "", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))
    return re.sub("(\"[^\"\n]*\"|'[^'\n]*')|\u00a0", lambda found: found[1] or " ", text)


def read_tables(path: Path) -> dict[str, Any]:
    """A study file as it is written, with no defaults and no checks."""
    content = path.read_bytes()
    return tomllib.loads(_as_meant(content.decode(encoding_of(content))))


def load_study(path: Path) -> Study | TableStudy:
    """Read and validate a study file."""
    try:
        tables = read_tables(path)
        of_region = tables.keys() & (Study.model_fields.keys() - TableStudy.model_fields.keys())
        bare = isinstance(own := tables.get("burned_area"), dict) and own and not of_region
        study = (TableStudy if bare else Study).model_validate(tables)
    except OSError as error:
        raise InputError(f"{error.strerror}. Give the path of a study file.", file=path) from None
    except UnicodeError:
        raise InputError("the file is not text. Save it as UTF-8.", file=path) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"not valid TOML: {error}. Put text in straight quotes, and write paths with /.", file=path
        ) from None
    except ValidationError as error:
        raise first_problem(error).within(path) from None
    if isinstance(study, TableStudy) and not study.burned_area.path:
        raise InputError(
            "it names no fires.",
            file=path,
            setting="burned_area.path",
            wording="give burned_area.path, or else the tables [region], [period] and [fires].",
        )
    return study


def first_problem(error: ValidationError, table: str = "") -> InputError:
    """`table` is the one that was validated, if that was not the whole study."""
    problem = error.errors()[0]
    keys = [key for key in problem["loc"] if isinstance(key, str) and key != "str" and "[" not in key]
    place = ".".join([table, *keys] if table else keys)
    if problem["type"] == "missing":
        wording = f"{place} is missing. Add it."
        if isinstance(problem["loc"][-1], int):
            wording = f"{place} needs two values: the first and the last."
        return InputError("a value is missing.", setting=place, wording=wording)
    if problem["type"] == "value_error":
        cause = problem["ctx"]["error"]
    else:
        cause = f"{problem['msg'].replace('tuple', 'list')}, but it is {problem['input']!r}."
    found = cause if isinstance(cause, InputError) else InputError(str(cause))
    return replace(
        found, setting=found.setting or place, action="Check", wording=f"{place}: {cause}".removeprefix(": ")
    )
