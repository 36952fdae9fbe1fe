"""Today's date where a study lies."""

import numpy as np

from firemap import dates
from firemap.store.results import Results


def real_today(results: Results) -> np.datetime64:
    lon = results.table("cells")["lon"]
    return dates.today(results.study["timezone"], lon[len(lon) // 2] if lon.max() - lon.min() > 180 else lon.mean())


def today(results: Results) -> np.datetime64:
    own = results.manifest.get("today")  # the demo's
    return np.datetime64(own) if own else real_today(results)
