"""What the commands print of this analysis."""

from collections.abc import Iterator

from firemap.analyses.susceptibility.results import models, validation
from firemap.store.results import Results


def describe(results: Results) -> Iterator[str]:
    scores = validation.scores(models.maps(results))
    if len(scores):
        yield "\nSusceptibility, as the area under the ROC curve:"
        yield scores.pivot(index="model", columns="split", values="auc").rename_axis(None).round(3).to_string()
