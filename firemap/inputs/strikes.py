"""Lightning strikes: a row for each, with its time and place."""

import numpy as np
import pandas as pd

from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.placing.checking import check_positions
from firemap.inputs.records import Locate, read_records
from firemap.study import Lightning


def read_strikes(settings: Lightning, files: Files, locate: Locate, audit: Audit, timezone: str | None) -> pd.DataFrame:
    """`date`, `cell`, and a `key` that is the same whenever a strike is read again."""
    records = read_records(settings, "lightning", [], files, audit, timezone)
    check_positions(records, lambda lon, lat: locate(lon, lat) >= 0)
    records.keep_places(lambda lon, lat: locate(lon, lat) >= 0, "outside the region's cells")
    records.ledger.close()
    strikes = pd.DataFrame({"date": records.date.astype("M8[s]"), "lat": records.lat, "lon": records.lon})
    strikes["time"] = records.time.astype("M8[s]")
    strikes = strikes[records.ledger.kept]
    # Strikes that share a minute and a place are told apart by their number.
    hashes = pd.util.hash_pandas_object(strikes, index=False)
    key = hashes + hashes.groupby(hashes).cumcount().astype(np.uint64)
    cell = locate(strikes["lon"].to_numpy(), strikes["lat"].to_numpy()).astype(np.int32)
    located = pd.DataFrame({"date": strikes["date"], "cell": cell, "key": key})
    return located.sort_values(["date", "key"], ignore_index=True)
