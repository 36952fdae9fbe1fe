"""Which fires had aircraft, by a rule on their records or by a flight log; and the bases."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.settings import Bases, FlightLog
from firemap.errors import InputError, listing
from firemap.inputs import times, values
from firemap.inputs.audit import Audit, Ledger
from firemap.inputs.files import Files
from firemap.inputs.positions import degrees, plain_id
from firemap.inputs.records import MOST_UNREADABLE
from firemap.inputs.tables import column_named, parts, read_columns
from firemap.study import Study

MOST_BASES = 60


def by_rule(rule: dict[str, list[str]], column: Callable[[str], pd.Series], setting: str, audit: Audit) -> np.ndarray:
    """The rows in which any of the columns holds one of its values, whatever the letter case."""
    found = []
    for name, listed in rule.items():
        written, wanted = values.text(column(name)).str.casefold(), {value.strip().casefold() for value in listed}
        found.append(written.isin(wanted).to_numpy())
        if unseen := sorted(wanted - set(written.unique())):
            audit.notes.append(
                f"{setting} lists {listing(unseen)} for {name}, which no record has. Its values are "
                f"{listing(written.value_counts().index)}."
            )
    return np.any(found, axis=0)


def by_log(
    log: FlightLog, name: str, fires: pd.DataFrame, details: pd.DataFrame, study: Study, files: Files, audit: Audit
) -> tuple[np.ndarray, np.ndarray]:
    """The fires with a flight on their date or within `days` of it, and the dates of all the log's flights."""
    setting = f"aircraft.types.{name}.log"
    paths = files.find(log.path, f"{setting}.path")
    read = read_columns(paths, log.columns.model_dump(), ["id", "date"], setting)
    rows, others = read.rows, read.others
    source, ledger = str(paths[0]), Ledger(audit, f"{name} flights", rows)
    date = times.Reader(source, setting, log.date_format, study.timezone).dates(parts(rows, "date"))
    ledger.drop(np.all([values.is_blank(own) for _, own in rows.items()], axis=0), "blank row")
    if np.isnat(date[ledger.kept]).sum() > MOST_UNREADABLE * ledger.kept.sum():
        raise InputError(
            f"many dates cannot be read ({ledger.examples(np.isnat(date) & ledger.kept)}).",
            file=source,
            setting=f"{setting}.date_format",
            remedy=f"Write them as 2020-07-31, or set {setting}.date_format.",
            file_remedy="Write them as 2020-07-31.",
        )
    ledger.drop(np.isnat(date), "no date that can be read")
    flown = np.sort(date[ledger.kept])
    if log.any:
        setting += ".any"
        of_type = by_rule(log.any, lambda column: column_named(others, column, source, setting), setting, audit)
        ledger.drop(~of_type, "another type of aircraft")

    ids = parts(rows, "id")
    if ids.shape[1] > len(study.id_columns):
        raise InputError(
            "the log's id has more columns than the fires'.",
            file=source,
            setting="fires.columns.id",
            action="Check",
            wording="the log's id has more columns than fires.columns.id. Give both the same.",
        )
    # A fire's number without its year is enough, since the dates must agree too.
    flights = pd.DataFrame({"id": _joined(ids), "flown": date, "flight": np.arange(len(date))})
    started = pd.DataFrame({"id": _joined(details[study.id_columns[-ids.shape[1] :]]), "date": fires["date"]})
    pairs = flights[ledger.kept & (flights["id"] != "")].merge(started.reset_index(names="fire"))
    ledger.drop(~flights["flight"].isin(pairs["flight"]), "no fire in the study has its id")
    pairs = pairs[(pairs["flown"] - pairs["date"]).dt.days.between(0, log.days)]
    ledger.drop(~flights["flight"].isin(pairs["flight"]), "not flown in the fire's initial attack")
    ledger.close()
    return np.isin(np.arange(len(fires)), pairs["fire"]), flown


def _joined(columns: pd.DataFrame) -> np.ndarray:
    first, *others = (plain_id(values.text(own)) for _, own in columns.items())
    return (first.str.cat(others, sep="/") if others else first).to_numpy(object)


def read_bases(spec: Bases, files: Files, near: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> pd.DataFrame:
    """`base`, `lat` and `lon`, in the order of the names."""
    paths = files.find(spec.path, "aircraft.bases.path")
    read = read_columns(paths, dict.fromkeys(("lat", "lon")), ["lat", "lon"], "aircraft.bases")
    source = str(paths[0])
    bases = pd.DataFrame({"base": values.text(column_named(read.others, spec.name, source, "aircraft.bases.name"))})
    bases = bases.assign(**{name: degrees(read.rows[name], source) for name in ("lat", "lon")})
    bases = bases[~bases.duplicated() & ((bases["base"] != "") | bases["lat"].notna())]
    for bad, problem in (
        (bases["base"] == "", "has no name"),
        (bases["base"].str.casefold().duplicated(), "is listed twice"),
        (
            ~near(bases["lon"].to_numpy(), bases["lat"].to_numpy()),
            "is not near the region. Give lat and lon in degrees",
        ),
        (bases[["lat", "lon"]].round(3).duplicated(), "is at the same place as another"),
    ):
        if bad.any():
            raise InputError(f"the base {bases['base'][bad].iloc[0]!r} {problem}.", file=source)
    if not 1 <= len(bases) <= MOST_BASES:
        raise InputError(f"it has {len(bases):,} bases, and may have from 1 to {MOST_BASES}.", file=source)
    return bases.sort_values("base", ignore_index=True)
