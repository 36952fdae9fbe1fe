"""What the commands print."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from firemap import api
from firemap.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from firemap.pipeline.check import Check
    from firemap.store.results import Results


@contextmanager
def progress(first: str = "Starting") -> Iterator[Callable[[str], None]]:
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(first) as status:
        yield lambda step: status.update(Text(step))


def as_options(error: InputError) -> InputError:
    """`init` has no study file yet in which to change a setting."""
    table, _, key = error.setting.partition(".")
    option = {"fires": "--places", "weather": "--stations"}.get(table)
    if not error.setting or error.setting.startswith("--") or key == "path":
        return error
    if option and key == "places":
        advice = f"Here, give it with {option}."
    elif option and key in ("columns.lat", "columns.station"):
        advice = f"Here, give it with {option}. Settings are given with --set KEY=VALUE."
    elif key and error.example:
        advice = f'Here, that is: --set {error.setting}="{error.example}"'
    else:
        advice = "Settings are given with --set KEY=VALUE."
    return replace(error, wording=f"{error.words} {advice}")


def audit(table: pd.DataFrame, notes: list[str], examples: bool = False) -> None:
    width = max(8, table["input"].str.len().max() + 1)
    for source, outcome, reason, rows, shown in table.itertuples(index=False):
        print(f"{source if outcome == 'read' else '':{width}}{rows:>10,} {outcome}{': ' if reason else ''}{reason}")
        if examples and shown:
            print(f"{'':{width + 13}}such as {shown.split('; ')[0]}")
    for note in notes:
        print(f"Note: {note}")


def check(found: Check) -> None:
    audit(found.audit, found.notes, examples=True)
    took = f"{found.seconds / 60:,.0f} minutes" if found.seconds >= 90 else f"{found.seconds:.0f} seconds"
    print(f"\n{found.summary}\nA first build should take about {took} and {found.gigabytes:.1f} GB of memory.")


def build(results: Results) -> None:
    audit(results.table("audit"), results.manifest["notes"])
    if "susceptibility" in results.manifest and len(table := api.table(results, "susceptibility_scores")):
        print("\nSusceptibility, as the area under the ROC curve:")
        print(table.pivot(index="model", columns="split", values="auc").rename_axis(None).round(3).to_string())
    if "burned_area" in results.manifest:
        print("\nBurned area of the test fires, in hectares. Predicting the median takes no skill:")
        table = api.table(results, "burned_area_scores")[["model", "mae", "rmse", "aic"]]
        print(table.to_string(index=False, float_format="{:.3f}".format, na_rep=""))
        print("\nLog skill of the chance of passing each size in hectares, against the historical share:")
        table = api.table(results, "size_chances").pivot(index="model", columns="threshold", values="log_skill")
        print(table.drop("historical").rename_axis(None).to_string(float_format="{:+.1%}".format, na_rep=""))
    if "aircraft" in results.manifest:
        _aircraft(results)
    if "count_and_size" in results.manifest:
        _count_and_size(results)
    if "occurrence" in results.manifest:
        warnings(results, results.models)
        if results.analysis("occurrence")["scored"]:
            print()
            scores(api.score(results))
        else:
            print("Nothing is scored: no day of the test seasons has both fire records and weather.")


def _aircraft(results: Results) -> None:
    print("\nAircraft targets, as the area under the ROC curve on the test fires and on all cell-days:")
    for name in results.analysis("aircraft")["types"]:
        try:
            table = api.table(results, "aircraft_scores", aircraft=name).pivot(
                index="model", columns="rows", values="auc"
            )
            print(table[["fires", "all"]].rename_axis(index=None, columns=name).round(3).to_string(na_rep=""))
        except InputError as error:
            print(error)


def _count_and_size(results: Results) -> None:
    from firemap.analyses.count_and_size.results import fits

    print("\nCount and size:")
    for cause in fits.causes(results):
        print(f"{cause}: {fits.verdict(results, cause)}")
    for fit in api.table(results, "joint_fits").query("status != 'converged'").itertuples():
        print(f"Warning: {fit.cause} fires in {fit.season}: {fit.status}.")


def season(results: Results) -> None:
    from firemap.analyses.count_and_size.results.fits import meaning

    for _, fit in api.table(results, "season_kind").iterrows():
        usual = f" (usually {fit['usual_fires']:,.0f})" * (fit["usual_fires"] >= 0)
        print(f"{fit['cause']}: {fit['fires']:,} fires through {fit['through']:%Y-%m-%d}{usual}. {meaning(fit)}")
    if len(ahead := api.table(results, "season_ahead")):
        print("\nNew fires, and the hectares that they will burn in the end, with 90% ranges:")
        print(ahead.to_string(index=False, float_format="{:,.1f}".format))


def warnings(results: Results, models: list[str]) -> None:
    for cause, model, warning in api.table(results, "warnings").itertuples(index=False):
        if model in models:
            print(f"Warning: {model}, {cause} fires: {warning}")


def scores(table: pd.DataFrame) -> None:
    forms = {
        "rows": ",",
        "observed": ",",
        "predicted": ",.0f",
        "auc_pr": ".4f",
        "log_score": ".5g",
        "beta_score": ".5g",
    }
    forms |= {"log_skill": "+.1%", "beta_skill": "+.1%"}
    print(table.to_string(index=False, formatters={name: f"{{:{form}}}".format for name, form in forms.items()}))
    print("Rows are test cell-days, with observed weather.")
    print("Skill is against climatology; lower scores and higher AUC-PR are better.")


def forecast(results: Results, changed: bool) -> None:
    from firemap.operations import stations

    if not changed:
        print("Nothing is new, so nothing was changed.")
        return
    summary, run = results.manifest["forecast"], results.document("forecast/runs")[-1]
    for source, outcome, reason, rows, examples in run["audit"]:
        print(f"{source:8}{rows:>10,} {outcome}: {reason} ({examples})")
    for note in (*run["notes"], *summary["notes"], *summary.get("revision_notes", ())):
        print(note)
    for _, suspect in stations.lately_set_aside(results).iterrows():
        typed = stations.as_typed(suspect["station"], suspect["date"], suspect["reading"])
        print(f'Set aside at {stations.in_words(suspect)}, {suspect["reason"]}. To use it: --accept "{typed}"')
    for silent in summary.get("silent", ()):
        place = f"{silent['station'] or 'the station'} at {silent['lat']:.2f}, {silent['lon']:.2f}"
        print(f"Silent since {silent['last']}: {place}.")
    print(f"Fire reports are complete through {summary['fires_through']}; later days are unknown.")
    if not summary["revision"]:
        print(f"{summary['issued']} is out of season, so no forecast was issued. What was fed in is kept.")
        return
    days = api.table(results, "outlook").drop_duplicates("date")
    revision = f", revision {summary['revision']}" * (summary["revision"] > 1)
    print(f"\nIssued {summary['issued']}{revision}, by the model {summary['model']}. Fires in the whole region:")
    forms = {"expected": "{:,.1f}".format, "low": "{:,.0f}".format, "high": "{:,.0f}".format}
    days = days[["date", "expected", "low", "high", "level"]]
    for name in results.manifest.get("aircraft", {}).get("types", ()):
        own = api.table(results, "target_zones", aircraft=name).drop_duplicates("date").itertuples()
        days[f"{name} targets"] = [f"{day.expected:,.1f} ({day.low:,.0f} to {day.high:,.0f})" for day in own]
    print(days.to_string(index=False, formatters=forms))
