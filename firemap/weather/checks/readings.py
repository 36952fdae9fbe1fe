"""Checking every reading of a table, and setting the suspect ones aside."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.inputs.weather.rows import WHOLE_DAY_H, distinct_positions
from firemap.language import mark
from firemap.weather.checks.air import check_air
from firemap.weather.checks.codes import check_codes
from firemap.weather.checks.findings import Doubt, Finding
from firemap.weather.checks.network import Network, in_km, mean_table
from firemap.weather.checks.normals import Anomalies, with_own_levels
from firemap.weather.checks.rain import check_rain, local_storms
from firemap.weather.checks.record import StationRecord
from firemap.weather.checks.stuck import check_stuck
from firemap.weather.checks.verdicts import Ruling, Verdict, ruled, station_labels
from firemap.weather.fire_weather import LONGEST_MEMORY_DAYS, Arrays
from firemap.weather.variables import MOISTURE_CODES, READINGS

FORECAST_REACH_KM = 50
STORM_BRINGS = {"rain": Doubt.TOO_HIGH, "rh": Doubt.TOO_HIGH, "temp": Doubt.TOO_LOW}
AIR_MEMORY_DAYS = 3  # for which the codes remember a temperature, a humidity or a wind
SET_ASIDE = mark("set aside")
ACCEPTED = mark("accepted")
SUSPECT_COLUMNS = {
    "date": "M8[s]",
    "station": "str",
    "lat": float,
    "lon": float,
    "reading": "str",
    "value": float,
    "expected": float,
    "reason": "str",
    "outcome": "str",
    "is_forecast": bool,
}


@dataclass(frozen=True)
class Checked:
    rows: pd.DataFrame  # without the values that are set aside
    suspects: pd.DataFrame  # a row for each of those, and for each that the user has accepted


def no_suspects() -> pd.DataFrame:
    return pd.DataFrame(columns=list(SUSPECT_COLUMNS)).astype(SUSPECT_COLUMNS)


def check_readings(
    rows: pd.DataFrame,
    record: StationRecord,
    verdicts: list[Verdict],
    forecasts: pd.DataFrame | None = None,
    are_forecasts: bool = False,
) -> Checked:
    """`forecasts` has what was forecast for the same days. A weather model's own points are taken as they are."""
    rows = rows.reset_index(drop=True)
    measured = rows[~rows["modelled"]]
    if measured.empty:
        return Checked(rows, no_suspects())
    rulings = {name: ruled(measured, name, verdicts) for name in READINGS if name in rows}
    unrejected = {name: measured[name].mask(ruling.rejected) for name, ruling in rulings.items()}
    network = Network.of(measured.assign(**unrejected))
    findings = _findings(network, record, _forecast_tables(network, forecasts))
    if not are_forecasts:
        for name, finding in _stuck(network, measured, record).items():
            findings[name].insert(0, finding)

    suspects = [no_suspects()]

    def set_aside(name: str, found: list[Finding], ruling: Ruling) -> None:
        listed = _suspects(rows.loc[measured.index], name, found, ruling, network)
        rows.loc[listed.index[listed["outcome"] == SET_ASIDE], name] = np.nan
        suspects.append(listed.assign(is_forecast=are_forecasts))

    for name, ruling in rulings.items():
        set_aside(name, findings.get(name, []), ruling)
    _drop_tainted_codes(rows, measured, network)
    for code, finding in check_codes(rows.loc[measured.index], network).items():
        set_aside(code, [finding], ruled(measured, code, verdicts))
    table = pd.concat([part[list(SUSPECT_COLUMNS)].astype(SUSPECT_COLUMNS) for part in suspects])
    return Checked(rows, table.sort_values(["date", "station", "reading"], ignore_index=True))


def _suspects(rows: pd.DataFrame, name: str, findings: list[Finding], ruling: Ruling, network: Network) -> pd.DataFrame:
    """The rows whose `name` is in doubt. Of several findings on one value, the first gives the reason."""
    day, place = network.day_of_row, network.place_of_row
    reason = np.full(len(rows), None)
    expected = np.full(len(rows), np.nan)
    for finding in reversed(findings):
        flagged = finding.flags[day, place] & rows[name].notna().to_numpy()
        reason[flagged] = finding.doubt.value
        expected[flagged] = finding.expected[day[flagged], place[flagged]]
    reason[ruling.rejected] = Doubt.REJECTED.value
    listed = pd.notna(reason)
    doubted = rows[listed]
    return doubted.assign(
        station=station_labels(doubted),
        reading=name,
        value=doubted[name],
        expected=expected[listed].round(1),
        reason=reason[listed],
        outcome=np.where(ruling.accepted[listed], ACCEPTED, SET_ASIDE),
    )


def _findings(network: Network, record: StationRecord, forecast: Arrays) -> dict[str, list[Finding]]:
    """A wrong reading makes its neighbours look wrong too, so the suspects are judged again without each other."""
    record, borrowed = record.at(network)
    normals = with_own_levels(network, record.normals, borrowed)
    every = Anomalies(network, normals)
    storms = local_storms(every)

    def judged_by(trusted: Anomalies) -> dict[str, list[Finding]]:
        findings = {}
        for name, air_fit in record.air.items():
            findings[name] = check_air(name, every, trusted, air_fit, borrowed, forecast[name])
        for name, rain_fit in record.rain.items():
            findings[name] = check_rain(network, trusted, rain_fit, forecast[name])
        for name in findings:
            findings[name] = [_unless_storm(name, finding, storms) for finding in findings[name]]
        return findings

    first = judged_by(every)
    outliers = {name: _outliers(findings) for name, findings in first.items()}
    if not any(flags.any() for flags in outliers.values()):
        return first
    second = judged_by(Anomalies(network.without(outliers), normals))
    return {name: list(map(_confirmed, first[name], second[name])) for name in first}


def _outliers(findings: list[Finding]) -> np.ndarray:
    """The readings that are out on their own day."""
    return np.any([finding.flags for finding in findings if finding.doubt is not Doubt.DRIFTED], axis=0)


def _confirmed(first: Finding, second: Finding) -> Finding:
    """What both rounds doubt. A drift needs only the first, which had all of its days."""
    if second.doubt is Doubt.DRIFTED:
        return replace(second, flags=first.flags)
    return replace(second, flags=first.flags & second.flags)


def _unless_storm(name: str, finding: Finding, storms: np.ndarray) -> Finding:
    if STORM_BRINGS.get(name) is not finding.doubt:
        return finding
    return replace(finding, flags=finding.flags & ~storms)


def _stuck(network: Network, rows: pd.DataFrame, record: StationRecord) -> dict[str, Finding]:
    record, _ = record.at(network)
    chances = {name: repeats.chance for name, repeats in record.repeats.items()}
    shared_out = np.zeros(network.shape, bool)  # one sum over several days
    shared_out[network.day_of_row, network.place_of_row] = rows["rain_hours"] < WHOLE_DAY_H / 2
    return check_stuck(network.without({"rain": shared_out}), chances)


def _forecast_tables(network: Network, forecasts: pd.DataFrame | None) -> Arrays:
    """By reading, days x places: what was forecast at the nearest point."""
    tables = {name: np.broadcast_to(np.nan, network.shape) for name in network.tables}
    if forecasts is None:
        return tables
    forecasts = forecasts[forecasts["date"].isin(network.dates)]
    for name in tables.keys() & set(forecasts.columns):
        rows = forecasts.dropna(subset=name)
        if rows.empty:
            continue
        point, lon, lat = distinct_positions(rows)
        day = np.searchsorted(network.dates, rows["date"].to_numpy("M8[D]"))
        by_point = mean_table(rows[name].to_numpy(), day, point, (len(network.dates), len(lon)))
        km, nearest = KDTree(in_km(lon, lat)).query(in_km(network.lon, network.lat))
        tables[name] = np.where(km <= FORECAST_REACH_KM, by_point[:, nearest], np.nan)
    return tables


def _drop_tainted_codes(rows: pd.DataFrame, before: pd.DataFrame, network: Network) -> None:
    """An agency's own codes were worked out from the readings that are set aside here, and remember them."""
    codes = [code for code in MOISTURE_CODES if code in rows]
    if not codes:
        return
    day, place = network.day_of_row, network.place_of_row
    for name in network.tables:
        was_set_aside = before[name].notna() & rows.loc[before.index, name].isna()
        set_aside = np.zeros(network.shape)
        np.add.at(set_aside, (day, place), was_set_aside.to_numpy())
        memory_days = LONGEST_MEMORY_DAYS if name == "rain" else AIR_MEMORY_DAYS
        is_tainted = network.trailing_sum(set_aside, memory_days) > 0
        rows.loc[before.index[is_tainted[day, place]], codes] = np.nan
