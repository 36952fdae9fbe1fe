"""What the commands print of this analysis."""

from collections.abc import Iterator

from firemap.analyses.fine_map.results.maps import has_fine_map
from firemap.analyses.fine_map.results.trust import rests_on
from firemap.analyses.fine_map.summary import SCORES_TABLE, FineMapSummary
from firemap.store.results import Results


def describe(results: Results) -> Iterator[str]:
    if not has_fine_map(results):
        return
    caught = results.table(SCORES_TABLE).set_index(["cause", "map"])["top_1_percent"]
    yield ""
    for cause in results.causes:
        trust = results.summary(FineMapSummary).trust[cause]
        yield f"The 1 km map of {cause} fires {rests_on(trust)}."
        if trust.sharpens and (cause, "pixel") in caught:
            by_pixel = caught[cause, "pixel"]
            by_cell = caught[cause, "cell"]
            yield f"  Its top 1% of land-days had {by_pixel:.0%} of the test fires, against {by_cell:.0%} by cell."
