"""Fire reports as they come in, each with what tells it from every other."""

import zlib
from typing import Literal

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.fires import drop_repeated_ids, group_hot_spots, named_causes, report_dates, sizes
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
}


def no_reports() -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in COLUMNS.items()})


def read_reports(
    spec: Fires, study: Study, files: Files, in_grid: Within, audit: Audit, keep: Literal["first", "last"]
) -> pd.DataFrame:
    """Every dated fire, with its cause as written. One with no place is kept too: it may correct an earlier report."""
    try:
        records = read_records(spec, "fires", ["cause"] if spec.causes else [], files, audit, study.timezone)
    except NoRows:
        return no_reports()
    has_id, ids = drop_repeated_ids(records, keep), [values.text(own) for _, own in parts(records.rows, "id").items()]
    table = pd.DataFrame({"date": records.date, "reported": records.date, "lat": records.lat, "lon": records.lon})
    table = table.assign(
        **report_dates(records, study.model_copy(update={"fires": spec}), files),
        size_ha=sizes(records),
        cause=values.text(records.rows["cause"]).to_numpy() if "cause" in records.rows else "",
        id="",
        row=_fingerprints(records),
    )
    if ids:
        table["id"] = np.where(has_id, ["/".join(own) for own in zip(*map(plain_id, ids), strict=True)], "")
    if spots := records.spec.hot_spots:
        group_hot_spots(records)
        if keep == "last" and len(dates := records.date[~np.isnat(records.date)]):
            _drop_opening_days(records, dates.min() + spots.days, dates.max())
    dated = records.ledger.kept.copy()
    records.keep_places(in_grid, "outside the region's cells")
    unlisted = named_causes(table["cause"], study.fires.causes) == OTHER
    records.ledger.note(unlisted, f"cause not listed: counted as {OTHER!r}", outcome="kept")
    records.ledger.close()
    return table[dated].astype(COLUMNS).reset_index(drop=True)


def _drop_opening_days(records: Records, first: np.datetime64, last: np.datetime64) -> None:
    """A hot spot is a new fire only if the days before it had none nearby."""
    if last < first:
        raise InputError(
            f"{records.source}: its hot spots span too few days to tell new fires from old. Give a file that starts "
            f"at least {records.spec.hot_spots.days} days before the first new day."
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


def same_row(one: bytes, other: bytes) -> bool:
    if one == other:
        return True
    first, second = (dict(np.frombuffer(row, "<u4").reshape(-1, 2).tolist()) for row in (one, other))
    return all(second.get(name, value) == value for name, value in first.items())
