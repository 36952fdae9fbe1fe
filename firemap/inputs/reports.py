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
from firemap.inputs.positions import plain_id
from firemap.inputs.records import NoRows, Records, Within, read_records
from firemap.inputs.tables import parts
from firemap.names import OTHER
from firemap.study import Fires, Study

COLUMNS = {
    **dict.fromkeys(("date", "reported"), "datetime64[s]"),
    **dict.fromkeys(("lat", "lon", "size_ha"), float),
    **dict.fromkeys(("cause", "id"), str),
    "row": object,
    "withdrawn": float,  # 1 for a false alarm, a prescribed burn or any other row to skip
}
TARGET = "target of "  # starts the name of a column for each type of aircraft: 1, 0, or NaN if the file does not say
CLOCK = zlib.crc32(b"\0clock")


def no_reports() -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in COLUMNS.items()})


def target_columns(reports: pd.DataFrame) -> list[str]:
    return [name for name in reports.columns if name.startswith(TARGET)]


def as_reports(table: pd.DataFrame) -> pd.DataFrame:
    """Those stored in format 1 cannot have been withdrawn."""
    return table if "withdrawn" in table else table.assign(withdrawn=0.0)


def read_reports(
    spec: Fires, study: Study, files: Files, in_grid: Within, audit: Audit, is_update: bool
) -> pd.DataFrame:
    """Every fire, with its cause as written.

    A row with no place, or one to skip, is kept too, since it may correct an earlier report. So is one with an id and
    no date. What an update leaves blank is NaN, or empty text.
    """
    try:
        records = read_records(spec, "fires", [], files, audit, study.timezone)
    except NoRows:
        return no_reports()
    has_id, is_last_word = settle_ids(records)
    table = pd.DataFrame({"date": records.date, "reported": records.date, "lat": records.lat, "lon": records.lon})
    table = table.assign(
        **report_dates(records, study.model_copy(update={"fires": spec}), files),
        size_ha=sizes(records),
        cause=values.text(records.rows["cause"]).to_numpy() if "cause" in records.rows else "",
        id=_ids(records, has_id),
        row=_fingerprints(records),
        withdrawn=records.unwanted if is_update else np.nan_to_num(records.unwanted),
        **_marks(records, study),
    )
    if is_update:
        is_blank = values.is_blank(records.rows["reported"]) if "reported" in records.rows else True
        table["reported"] = table["reported"].mask(np.broadcast_to(is_blank, len(table)))
        is_last_word |= records.only_correct & np.isnat(records.date) & (table["id"] != "").to_numpy()
    if spots := records.spec.hot_spots:
        group_hot_spots(records)
        if is_update and len(dates := records.date[~np.isnat(records.date)]):
            _drop_opening_days(records, dates.min() + spots.days, dates.max())
        is_last_word = records.ledger.kept.copy()
    records.keep_places(in_grid, "outside the region's cells")
    unlisted = named_causes(table["cause"], study.fires.causes) == OTHER
    records.ledger.note(unlisted, f"cause not listed: counted as {OTHER!r}", outcome="kept")
    records.ledger.close()
    return table[is_last_word].astype(COLUMNS).reset_index(drop=True)


def _marks(records: Records, study: Study) -> dict[str, np.ndarray]:
    marks: dict[str, np.ndarray] = {}
    for settings in study.analyses.values():
        marks |= settings.fire_marks(partial(detail, records))
    return marks


def _ids(records: Records, has_id: np.ndarray) -> np.ndarray | str:
    columns = [values.text(column) for _, column in parts(records.rows, "id").items()]
    if not columns:
        return ""
    is_undated = records.only_correct & np.isnat(records.date)
    has_id = has_id | (is_undated & ~np.any([values.is_blank(column) for column in columns], axis=0))
    return np.where(has_id, ["/".join(parts) for parts in zip(*map(plain_id, columns), strict=True)], "")


def _drop_opening_days(records: Records, first: np.datetime64, last: np.datetime64) -> None:
    """A hot spot is a new fire only if the days before it had none nearby."""
    if last < first:
        raise InputError(
            f"its hot spots span too few days to tell new fires from old. Give a file that starts "
            f"at least {records.spec.hot_spots.days} days before the first new day.",
            file=records.source,
        )
    records.ledger.drop(records.date < first, "in the file's first days, so perhaps of an older fire")


def _fingerprints(records: Records) -> list[bytes]:
    """For each row, a hash of each column's name and of its value, but for the date, position and id.

    So whole rows can be compared on the columns that two files share, and what they hold stays private.
    """
    rows, prints, start = records.rows, list[bytes](), 0
    for others in records.others:
        own, start = rows.iloc[start : start + len(others)], start + len(others)
        columns = dict(others.items()) | {
            f"\0{role}": own[role] for role in ("size", "cause", "reported") if role in own
        }
        if "date" in own:
            clock = values.text(own["date"]).str.extract(r"(\d\d?):(\d\d)").fillna("0").astype(int) @ [60, 1]
            columns |= {"\0clock": clock} if clock.any() else {}
        # A row's number in an export says nothing of the fire.
        columns = {name: column for name, column in columns.items() if name}
        hashes = np.zeros((len(own), len(columns), 2), "<u4")
        for number, name in enumerate(sorted(columns)):
            codes, written = values.distinct(columns[name])
            hashes[:, number, 0], hashes[:, number, 1] = zlib.crc32(name.encode()), _hashes(written)[codes]
        prints += [row.tobytes() for row in hashes]
    return prints


def _hashes(written: pd.Series) -> np.ndarray:
    number = pd.to_numeric(written.str.replace(",", "."), errors="coerce").astype(float).round(6)
    same = written.str.casefold().where(number.isna(), number.astype(str)).where(~values.is_blank(written), "")
    return np.array([zlib.crc32(text.encode()) for text in same], "<u4")


def differing_columns(one: bytes, other: bytes) -> set[int]:
    """Of those that two rows both have, by the hashes of their names."""
    if one == other:
        return set()
    first, second = (dict(np.frombuffer(row, "<u4").reshape(-1, 2).tolist()) for row in (one, other))
    return {name for name, value in first.items() if second.get(name, value) != value}
