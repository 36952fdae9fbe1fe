"""What the commands print of this analysis."""

from collections.abc import Iterator

from firemap.analyses.count_and_size.results import fits
from firemap.store.results import Results


def describe(results: Results) -> Iterator[str]:
    yield "\nCount and size:"
    for cause in fits.causes(results):
        yield f"{cause}: {fits.verdict(results, cause)}"
    for fit in fits.table(results, "fits").query("status != 'converged'").itertuples():
        yield f"Warning: {fit.cause} fires in {fit.season}: {fit.status}."


def season_so_far(results: Results) -> Iterator[str]:
    for _, fit in fits.so_far(results, "kind").iterrows():
        usual = f" (usually {fit['usual_fires']:,.0f})" if fit["usual_fires"] >= 0 else ""
        yield f"{fit['cause']}: {fit['fires']:,} fires through {fit['through']:%Y-%m-%d}{usual}. {fits.meaning(fit)}"
    ahead = fits.so_far(results, "ahead")
    if len(ahead):
        yield "\nNew fires, and the hectares that they will burn in the end, with 90% ranges:"
        yield ahead.to_string(index=False, float_format="{:,.1f}".format)
