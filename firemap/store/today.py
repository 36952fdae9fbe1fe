"""Today's date where a study lies."""

import numpy as np

from firemap import dates
from firemap.store.results import Results

DEMOS_TODAY = "today"  # in a manifest: the date that the demo stands still at


def real_today(results: Results) -> np.datetime64:
    lon = results.table("cells")["lon"]
    crosses_date_line = lon.max() - lon.min() > 180
    middle_lon = lon[len(lon) // 2] if crosses_date_line else lon.mean()
    return dates.today(results.study["timezone"], middle_lon)


def today(results: Results) -> np.datetime64:
    if DEMOS_TODAY in results.manifest:
        return np.datetime64(results.manifest[DEMOS_TODAY])
    return real_today(results)
