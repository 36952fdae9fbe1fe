"""What the commands print of this analysis."""

from collections.abc import Iterator

from firemap.analyses.susceptibility.results import validation
from firemap.analyses.susceptibility.results.maps import open_maps
from firemap.store.results import Results


def describe(results: Results) -> Iterator[str]:
    scores = validation.scores(open_maps(results))
    if scores.empty:
        return
    auc = scores.pivot(index="model", columns="split", values="auc")
    yield "\nSusceptibility, as the area under the ROC curve:"
    yield auc.rename_axis(None).round(3).to_string()
