"""What the commands print of this analysis."""

from collections.abc import Iterator

from firemap.analyses.fire_size import tables
from firemap.store.results import Results


def describe(results: Results) -> Iterator[str]:
    yield "\nBurned area of the test fires, in hectares. Predicting the median takes no skill:"
    errors = tables.burned_area_scores(results)[["model", "mae", "rmse", "aic"]]
    yield errors.to_string(index=False, float_format="{:.3f}".format, na_rep="")
    yield "\nLog skill of the chance of passing each size in hectares, against the historical share:"
    skill = tables.size_chances(results).pivot(index="model", columns="threshold", values="log_skill")
    yield skill.drop("historical").rename_axis(None).to_string(float_format="{:+.1%}".format, na_rep="")
