"""What a study's records count. An agency that reports only larger fires has far fewer than one that reports all."""

from functools import lru_cache

import numpy as np

from firemap.operations.briefing.facts import Records
from firemap.store.results import Results

# Smallest sizes show a reporting limit only if all of these hold.
LEAST_LIMIT_HA = 0.4  # an acre. A smaller one is just how finely sizes are written
FEWEST_FIRES = 100
LEAST_SHARE_SIZED = 0.95
LEAST_SHARE_NEAR_LIMIT = 0.05  # of the fires, within twice the limit: small fires are the commonest


def reporting_limit(sizes_ha: np.ndarray) -> float | None:
    """The size below which there are plainly no records.

    >>> sizes = np.geomspace(0.01, 100, 1000)
    >>> reporting_limit(sizes), reporting_limit(sizes[sizes >= 1])
    (None, 1.0)
    """
    known = sizes_ha[sizes_ha > 0]
    if len(known) < max(FEWEST_FIRES, LEAST_SHARE_SIZED * len(sizes_ha)):
        return None
    smallest = known.min()
    if smallest < LEAST_LIMIT_HA or (known <= 2 * smallest).mean() < LEAST_SHARE_NEAR_LIMIT:
        return None
    to_two_digits = float(f"{smallest:.2g}")
    is_recorded_limit = (known == smallest).sum() > 1  # such as 300 acres, which is no round number of hectares
    return float(smallest) if is_recorded_limit else to_two_digits


@lru_cache(maxsize=4)
def records_of(built: Results) -> Records:
    is_covered = built.table("cells")["covered"]
    records = Records(
        kind="all", covered_cells=int(is_covered.sum()), cells=len(is_covered), cautions=built.manifest["cautions"]
    )
    if stated := (built.study.get("briefing") or {}).get("records"):
        return records.model_copy(update={"kind": "stated", "stated": stated})
    if built.study["fires"].get("hot_spots"):
        return records.model_copy(update={"kind": "hot spots"})
    fires = built.table("fires")
    if "size_ha" in fires and (limit := reporting_limit(fires["size_ha"].to_numpy(float))):
        return records.model_copy(update={"kind": "from size", "least_ha": limit})
    return records
