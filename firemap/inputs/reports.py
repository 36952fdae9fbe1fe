"""Fire reports as they come in, each with what tells it from every other."""

import zlib
from functools import partial

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.fires import detail, group_hot_spots, named_causes, report_dates, settle_ids, sizes
from firemap.inputs.placing.checking import check_positions
from firemap.inputs.positions import plain_id
from firemap.inputs.records import NoRows, Records, Within, read_records
from firemap.inputs.tables import parts
from firemap.names import OTHER
from firemap.study import Fires, Study

COLUMNS = {
    **dict.fromkeys(("date", "reported"), "datetime64[s]"),
    **dict.fromkeys(("lat", "lon", "size_ha"), float),
    **dict.fromkeys(("cause", "id"), str),
    "row": object,  # its fingerprint
    "withdrawn": float,  # 1 for a false alarm, a prescribed burn or any other row to skip
}
TARGET = "target of "  # starts the name of a column for each type of aircraft: 1, 0, or NaN if the file does not say
# A fingerprint names a column with a role by this mark and the role, which no file's header can clash with.
ROLE_MARK = "\0"
CLOCK = zlib.crc32(f"{ROLE_MARK}clock".encode())
HASH_TYPE = "<u4"
DECIMALS_COMPARED = 6


def no_reports() -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in COLUMNS.items()})


def target_columns(reports: pd.DataFrame) -> list[str]:
    return [name for name in reports.columns if name.startswith(TARGET)]


def read_reports(
    settings: Fires, study: Study, files: Files, in_grid: Within, audit: Audit, is_update: bool
) -> pd.DataFrame:
    """Every fire, with its cause as written.

    A row with no place, or one to skip, is kept too, since it may correct an earlier report. So is one with an id and
    no date. What an update leaves blank is NaN, or empty text.
    """
    try:
        records = read_records(settings, "fires", [], files, audit, study.timezone)
    except NoRows:
        return no_reports()
    has_id, is_last_word = settle_ids(records)
    check_positions(records, in_grid, is_real=not study.simulated)
    table = pd.DataFrame({"date": records.date, "reported": records.date, "lat": records.lat, "lon": records.lon})
    table = table.assign(
        **report_dates(records, settings, study.timezone),
        size_ha=sizes(records),
        cause=values.text(records.rows["cause"]).to_numpy() if "cause" in records.rows else "",
        id=_ids(records, has_id),
        row=_fingerprints(records),
        withdrawn=records.unwanted if is_update else np.nan_to_num(records.unwanted),
        **_marks(records, study),
    )
    if is_update:
        table["reported"] = table["reported"].where(_has_report_date(records))
        is_last_word |= _is_undated_correction(records) & (table["id"] != "").to_numpy()
    if records.settings.hot_spots:
        group_hot_spots(records)
        if is_update:
            _drop_opening_days(records)
        is_last_word = records.ledger.kept.copy()
    records.keep_places(in_grid, "outside the region's cells")
    unlisted = named_causes(table["cause"], study.fires.causes) == OTHER
    records.ledger.note(unlisted, f"cause not listed: counted as {OTHER!r}", outcome="kept")
    records.ledger.close()
    return table[is_last_word].astype(COLUMNS).reset_index(drop=True)


def _has_report_date(records: Records) -> np.ndarray:
    if "reported" not in records.rows:
        return np.zeros(len(records.date), bool)
    return ~values.is_blank(records.rows["reported"])


def _is_undated_correction(records: Records) -> np.ndarray:
    return records.only_correct & np.isnat(records.date)


def _marks(records: Records, study: Study) -> dict[str, np.ndarray]:
    marks: dict[str, np.ndarray] = {}
    for settings in study.analyses.values():
        marks |= settings.fire_marks(partial(detail, records))
    return marks


def _ids(records: Records, has_id: np.ndarray) -> np.ndarray | str:
    columns = [values.text(column) for _, column in parts(records.rows, "id").items()]
    if not columns:
        return ""
    has_blank_part = np.any([values.is_blank(column) for column in columns], axis=0)
    has_id = has_id | (_is_undated_correction(records) & ~has_blank_part)
    ids = ["/".join(id_parts) for id_parts in zip(*map(plain_id, columns), strict=True)]
    return np.where(has_id, ids, "")


def _drop_opening_days(records: Records) -> None:
    """A hot spot is a new fire only if the days before it had none nearby."""
    dates = records.date[~np.isnat(records.date)]
    if not len(dates):
        return
    days_needed = records.settings.hot_spots.days
    first_usable = dates.min() + days_needed
    if dates.max() < first_usable:
        raise InputError(
            "its hot spots span too few days to tell new fires from old.",
            file=records.source,
            remedy=f"Give a file that starts at least {days_needed} days before the first new day.",
        )
    records.ledger.drop(records.date < first_usable, "in the file's first days, so perhaps of an older fire")


def _fingerprints(records: Records) -> list[bytes]:
    """For each row, a hash of each column's name and of its value, but for the date, position and id.

    So whole rows can be compared on the columns that two files share, and what they hold stays private.
    """
    fingerprints = []
    for others, span in zip(records.others, records.read.spans, strict=True):
        columns = _columns_to_compare(records.rows.iloc[span], others)
        name_hashes, value_hashes = np.zeros((2, len(others), len(columns)), HASH_TYPE)
        for position, name in enumerate(sorted(columns)):
            name_hashes[:, position] = zlib.crc32(name.encode())
            codes, written = values.distinct(columns[name])
            value_hashes[:, position] = _hashes(written)[codes]
        fingerprints += [pairs.tobytes() for pairs in np.stack([name_hashes, value_hashes], axis=-1)]
    return fingerprints


def _columns_to_compare(with_roles: pd.DataFrame, others: pd.DataFrame) -> dict[str, pd.Series]:
    # A column with no name holds the row's number in an export, which says nothing of the fire.
    columns = {name: column for name, column in others.items() if name}
    for role in ("size", "cause", "reported"):
        if role in with_roles:
            columns[ROLE_MARK + role] = with_roles[role]
    if "date" in with_roles:
        clock = values.text(with_roles["date"]).str.extract(r"(?P<hour>\d\d?):(?P<minute>\d\d)").fillna("0").astype(int)
        minute_of_day = 60 * clock["hour"] + clock["minute"]
        if minute_of_day.any():
            columns[ROLE_MARK + "clock"] = minute_of_day
    return columns


def _hashes(written: pd.Series) -> np.ndarray:
    """The same for texts that differ only in letter case, or in how a number or a blank is written."""
    number = values.loosely_as_numbers(written).astype(float).round(DECIMALS_COMPARED)
    plain = written.str.casefold().where(number.isna(), number.astype(str))
    plain = plain.mask(values.is_blank(written), "")
    return np.array([zlib.crc32(text.encode()) for text in plain], HASH_TYPE)


def differing_columns(one: bytes, other: bytes) -> set[int]:
    """Of those that two fingerprints both have, by the hashes of their names."""
    if one == other:
        return set()
    first, second = _values_by_name(one), _values_by_name(other)
    return {name for name in first.keys() & second.keys() if first[name] != second[name]}


def _values_by_name(fingerprint: bytes) -> dict[int, int]:
    return dict(np.frombuffer(fingerprint, HASH_TYPE).reshape(-1, 2).tolist())
