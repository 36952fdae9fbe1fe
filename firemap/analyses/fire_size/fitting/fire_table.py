"""A table of fires and their sizes that need have no dates or coordinates, and the file that splits it."""

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.settings import FireSize
from firemap.errors import InputError, listing
from firemap.inputs import times, units, values
from firemap.inputs.audit import Audit, Ledger
from firemap.inputs.files import Files
from firemap.inputs.records import MOST_UNREADABLE
from firemap.inputs.tables import column_named, read_columns
from firemap.names import MONTHS, WEEKDAYS

OTHER_NAMES = {"size": "area", "weekday": "day"}
TRAINING_SHARE = 0.8
FULL_NAMES = {
    "month": "january february march april may june july august september october november december",
    "weekday": "monday tuesday wednesday thursday friday saturday sunday",
}


def read_fire_table(spec: FireSize, files: Files, audit: Audit, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each fire's size, split and calendar; and, as written, the columns that have a role or are predictors.

    Identical rows are all kept: with no date or position, two fires can look the same.
    """
    paths = files.find(str(spec.path), "burned_area.path")
    read = read_columns(paths, spec.columns.model_dump(), [], "burned_area")
    source, rows, others, rest = str(paths[0]), read.rows, read.others, pd.concat(read.others)
    for role, name in OTHER_NAMES.items():
        if role not in rows and list(rest.columns).count(name) == 1:
            written = rest[name].set_axis(rows.index)
            if role == "size" or written.astype(str).str.contains("[A-Za-z]").any():  # a day of the month is no weekday
                rows[role] = written
    if "size" not in rows:
        raise InputError(
            "there is no column 'area' or 'size'.",
            file=source,
            setting="burned_area.columns.size",
            remedy='Name the one with hectares, as in columns = { size = "..." } under [burned_area]. '
            f"The others are {listing(rest.columns, 40)}.",
        )
    ledger = Ledger(audit, "table", rows)
    written = rows.assign(
        **{f"+{name}": column_named(others, name, source, "burned_area.predictors").array for name in spec.predictors}
    )
    ledger.drop(np.all([values.is_blank(own) for _, own in written.items()], axis=0), "blank row")
    number = np.cumsum(ledger.kept)

    def require(bad: np.ndarray, what: str, remedy: str) -> None:
        if (bad := bad & ledger.kept).sum() > MOST_UNREADABLE * ledger.kept.sum():
            raise InputError(f"{bad.sum():,} rows have {what} ({ledger.examples(bad)}). {remedy}", file=source)
        ledger.drop(bad, what)

    fires = pd.DataFrame({"row": number, "size": values.numbers(rows["size"], source)})
    unit = units.in_header("size", read.found[0].get("size", "")) or "ha"
    fires["size"] = units.converted(fires["size"].to_numpy(), "size", unit)
    ledger.drop(values.is_blank(rows["size"]), "no size")
    require(
        ~(fires["size"].to_numpy() >= 0), "a size that is unreadable or negative", "Give hectares, as plain numbers."
    )
    if "date" in rows:
        fires["date"] = times.Reader(source, "burned_area", spec.date_format).dates(rows[["date"]])
        require(fires["date"].isna().to_numpy(), "no date that can be read", "Write dates as 2020-07-31.")
    for role, names in (("month", MONTHS), ("weekday", WEEKDAYS)):
        if role in rows and "date" not in rows:
            fires[role] = pd.Categorical.from_codes(codes := _codes(rows[role], role), names)
            require(codes < 0, f"a {role} that cannot be read", f"Write it in English, like {names[0]}.")
    if spec.split:
        split = _read_split(spec.split, files, int(number[-1]) if len(number) else 0).reindex(number).to_numpy()
        ledger.drop(pd.isna(split), "not in the split file")
        fires["train"] = split == "train"
    else:
        order = (
            fires["date"] if "date" in fires else pd.Series(np.random.default_rng(seed).random(len(fires) + 1)[number])
        )
        fires["train"] = order[ledger.kept].rank(method="min", pct=True).reindex(fires.index) <= TRAINING_SHARE
    ledger.close()
    return fires[ledger.kept].reset_index(drop=True), written[ledger.kept].reset_index(drop=True)


def _codes(column: pd.Series, role: str) -> np.ndarray:
    """From names, whole or cut short, or from the months' numbers."""
    known = {name[:length]: at for at, name in enumerate(FULL_NAMES[role].split()) for length in range(3, 10)}
    known |= {f"{at + 1:0{width}}": at for at in range(12) for width in (1, 2) if role == "month"}
    return values.text(column).str.casefold().str.rstrip(".").map(known).fillna(-1).to_numpy(int)


def _read_split(pattern: str, files: Files, count: int) -> pd.Series:
    path = files.find(pattern, "burned_area.split")[0]
    rows = read_columns([path], {"row": None, "split": None}, [], "burned_area").rows
    form = "It needs the columns row (the fire's number, from 1) and split (train or test)."
    if rows.shape[1] < 2:
        raise InputError(f"this is not a split file. {form}", file=path)
    rows = rows[~(values.is_blank(rows["row"]) & values.is_blank(rows["split"]))]
    number, split = values.numbers(rows["row"], str(path)), values.text(rows["split"]).str.casefold()
    for bad, problem in (
        (~np.isin(number, np.arange(1, count + 1)), f"names no fire of the table, which has {count:,}"),
        (pd.Index(number).duplicated(), "names a fire again"),
        (~split.isin(["train", "test"]).to_numpy(), "is neither train nor test"),
    ):
        if bad.any():
            raise InputError(f"line {rows.index[bad][0][1]} {problem}. {form}", file=path)
    return pd.Series(split.to_numpy(object), number.astype(int))
