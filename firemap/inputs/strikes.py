"""Lightning strikes: a row for each, with its time and place."""

import numpy as np
import pandas as pd

from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.records import Locate, read_records
from firemap.study import Lightning


def read_strikes(spec: Lightning, files: Files, locate: Locate, audit: Audit, timezone: str | None) -> pd.DataFrame:
    """`date`, `cell`, and a `key` that is the same whenever a strike is read again."""
    records = read_records(spec, "lightning", [], files, audit, timezone)
    records.keep_places(lambda lon, lat: locate(lon, lat) >= 0, "outside the region's cells")
    records.ledger.close()
    table = pd.DataFrame({"date": records.date.astype("M8[s]"), "lat": records.lat, "lon": records.lon})
    table["time"] = records.time.astype("M8[s]")
    table = table[records.ledger.kept]
    # Strikes that share a minute and a place are told apart by their number.
    place = pd.util.hash_pandas_object(table, index=False)
    key = place + place.groupby(place).cumcount().astype(np.uint64)
    cell = locate(table["lon"].to_numpy(), table["lat"].to_numpy()).astype(np.int32)
    return pd.DataFrame({"date": table["date"], "cell": cell, "key": key}).sort_values(
        ["date", "key"], ignore_index=True
    )
