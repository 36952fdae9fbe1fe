"""Which fires had aircraft, by a rule on their records or by a flight log."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.settings import FlightLog
from firemap.errors import InputError, listing
from firemap.inputs import times, values
from firemap.inputs.audit import Ledger
from firemap.inputs.positions import plain_id
from firemap.inputs.records import MOST_UNREADABLE
from firemap.inputs.tables import column_named, parts, read_columns
from firemap.sources.reading import Sources

Rule = dict[str, list[str]]  # by column: the values that it looks for
# With more entries than this for each target, a column also records the fires that had no aircraft.
ENTRIES_PER_TARGET = 1.5


class RuleMatch(NamedTuple):
    is_match: np.ndarray
    notes: list[str]  # on values that the rule lists and no row has


@dataclass(frozen=True)
class AircraftUse:
    """What the records say of one type of aircraft."""

    is_target: np.ndarray  # by fire
    record_dates: np.ndarray  # that show the records to have been kept. Empty if they cannot show it
    notes: list[str]  # on values that the rule lists and no row has


def match_rule(rule: Rule, columns: Mapping[str, pd.Series], setting: str) -> RuleMatch:
    """The rows in which any of the columns holds one of its values, whatever the letter case."""
    matches = []
    notes = []
    for name, listed in rule.items():
        written = values.text(columns[name]).str.casefold()
        wanted = {value.strip().casefold() for value in listed}
        matches.append(written.isin(wanted).to_numpy())
        unseen = sorted(wanted - set(written.unique()))
        if unseen:
            notes.append(
                f"{setting} lists {listing(unseen)} for {name}, which no record has. Its values are "
                f"{listing(written.value_counts().index)}."
            )
    return RuleMatch(np.any(matches, axis=0), notes)


def by_rule(rule: Rule, aircraft: str, sources: Sources) -> AircraftUse:
    columns = {name: sources.details[name] for name in rule}
    is_target, notes = match_rule(rule, columns, f"aircraft.types.{aircraft}.any")
    sources.audit.notes.extend(notes)

    has_entry = np.any([~values.is_blank(column) for column in columns.values()], axis=0)
    record_dates = sources.calendar.dates[sources.fires["day"].to_numpy()[has_entry]]
    if has_entry.sum() <= ENTRIES_PER_TARGET * is_target.sum():
        # Where only targets are marked, a blank means no aircraft, and not that the records stop.
        record_dates = record_dates[:0]
    return AircraftUse(is_target, record_dates, notes)


def by_log(log: FlightLog, aircraft: str, sources: Sources) -> AircraftUse:
    """A target is a fire with a flight on its date, or up to the log's `days` later."""
    setting = f"aircraft.types.{aircraft}.log"
    paths = sources.files.find(log.path, f"{setting}.path")
    file = str(paths[0])
    table = read_columns(paths, log.columns.model_dump(), ["id", "date"], setting)
    ledger = Ledger(sources.audit, f"{aircraft} flights", table.rows)

    flight_dates = times.Reader(file, setting, log.date_format, sources.study.timezone).dates(parts(table.rows, "date"))
    ledger.drop(np.all([values.is_blank(column) for _, column in table.rows.items()], axis=0), "blank row")
    _drop_undated(ledger, np.isnat(flight_dates), file, setting)
    record_dates = flight_dates[ledger.kept]  # a flight of any type shows that the log was kept

    notes: list[str] = []
    if log.any:
        rule_setting = f"{setting}.any"
        columns = {name: column_named(table.others, name, file, rule_setting) for name in log.any}
        is_of_type, notes = match_rule(log.any, columns, rule_setting)
        sources.audit.notes.extend(notes)
        ledger.drop(~is_of_type, "another type of aircraft")

    flights = np.arange(len(flight_dates))
    pairs = _pair_by_id(parts(table.rows, "id"), flight_dates, ledger.kept, sources, file)
    ledger.drop(~np.isin(flights, pairs["flight"]), "no fire in the study has its id")
    days_after_fire = (pairs["flight_date"] - pairs["fire_date"]).dt.days
    pairs = pairs[days_after_fire.between(0, log.days)]
    ledger.drop(~np.isin(flights, pairs["flight"]), "not flown in the fire's initial attack")
    ledger.close()
    return AircraftUse(np.isin(np.arange(len(sources.fires)), pairs["fire"]), record_dates, notes)


def _drop_undated(ledger: Ledger, is_undated: np.ndarray, file: str, setting: str) -> None:
    if is_undated[ledger.kept].sum() > MOST_UNREADABLE * ledger.kept.sum():
        raise InputError(
            f"many dates cannot be read ({ledger.examples(is_undated & ledger.kept)}).",
            file=file,
            setting=f"{setting}.date_format",
            remedy=f"Write them as 2020-07-31, or set {setting}.date_format.",
            file_remedy="Write them as 2020-07-31.",
        )
    ledger.drop(is_undated, "no date that can be read")


def _pair_by_id(
    id_columns: pd.DataFrame, flight_dates: np.ndarray, is_kept: np.ndarray, sources: Sources, file: str
) -> pd.DataFrame:
    """A row for each kept `flight` and `fire` that share an id, with the dates of both."""
    column_count = id_columns.shape[1]
    if column_count > len(sources.study.id_columns):
        raise InputError(
            "the log's id has more columns than the fires'.",
            file=file,
            setting="fires.columns.id",
            action="Check",
            wording="the log's id has more columns than fires.columns.id. Give both the same.",
        )
    # A fire's number without its year is enough, since the dates must agree too.
    fire_id_columns = sources.details[sources.study.id_columns[-column_count:]]
    fires = pd.DataFrame({"id": _joined_ids(fire_id_columns), "fire_date": sources.fires["date"]})
    flights = pd.DataFrame(
        {"id": _joined_ids(id_columns), "flight_date": flight_dates, "flight": np.arange(len(flight_dates))}
    )
    return flights[is_kept & (flights["id"] != "")].merge(fires.reset_index(names="fire"))


def _joined_ids(columns: pd.DataFrame) -> np.ndarray:
    first, *others = [plain_id(values.text(column)) for _, column in columns.items()]
    joined = first.str.cat(others, sep="/") if others else first
    return joined.to_numpy(object)
