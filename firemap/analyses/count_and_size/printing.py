"""What the commands print of this analysis."""

from collections.abc import Iterator

import pandas as pd

from firemap.analyses.count_and_size.results import fits
from firemap.store.results import Results


def describe(results: Results) -> Iterator[str]:
    yield "\nCount and size:"
    for cause in fits.causes(results):
        yield f"{cause}: {fits.verdict(results, cause)}"
    for fit in fits.table(results, "fits").itertuples():
        if fit.status != fits.CONVERGED:
            yield f"Warning: {fit.cause} fires in {fit.season}: {fit.status}."


def season_so_far(results: Results) -> Iterator[str]:
    for _, fit in fits.season_kind(results).iterrows():
        count = f"{fit['fires']:,} fires through {fit['through']:%Y-%m-%d}"
        if pd.notna(fit["usual_fires"]):
            count += f" (usually {fit['usual_fires']:,.0f})"
        yield f"{fit['cause']}: {count}. {fits.link_in_words(fit)}"
    ahead = fits.so_far_table(results, "ahead")
    if not ahead.empty:
        yield "\nNew fires, and the hectares that they will burn in the end, with 90% ranges:"
        yield ahead.to_string(index=False, float_format="{:,.1f}".format)
