"""What results say of themselves at a prompt, and in a notebook."""

from firemap.store.mapped_days import has_map
from firemap.store.results import Results
from firemap.ui.templating import render

MOST_NAMES = 12


def as_text(results: Results) -> str:
    lines = [f"  {label}: {words}" for label, words in _facts(results).items()]
    return "\n".join([f"<firemap.Results {results.name!r}>", *lines])


def as_html(results: Results) -> str:
    return str(render("library/templates/results.html", name=results.name, facts=_facts(results)))


def _facts(results: Results) -> dict[str, str]:
    facts = {"Folder": str(results.folder)}
    if results.study["simulated"]:
        facts["Data"] = "simulated"
    if "region" not in results.study:
        return facts | {"Study": "a table of fires, with no maps"}
    if not results.contents.is_dir():
        return facts | {"State": "replaced by newer results. Open them again"}

    period = results.study["period"]
    facts["Cells"] = f"{len(results.table('cells')):,} of {results.study['region']['cell_km']:g} km"
    facts["Zones"] = _some_of(results.zones)
    facts["Causes"] = _some_of(results.cause_choices)
    facts["Seasons"] = f"trained on {_years(*period['train'])}, tested on {_years(*period['test'])}"
    if results.has_daily_maps:
        facts |= _about_maps(results.current)
    return facts


def _about_maps(results: Results) -> dict[str, str]:
    default = results.occurrence.default_model
    others = [model for model in results.models if model != default]
    facts = {"Models": _some_of([f"{default} (default)", *others])}
    dates = results.dates[has_map(results)]
    if len(dates):
        facts["Maps"] = f"{len(dates):,} days, from {dates[0]} to {dates[-1]}"
    if results.forecast:
        facts["Latest forecast"] = f"issued {results.forecast.issued}"
    return facts


def _some_of(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
    return ", ".join(names[:MOST_NAMES]) + more


def _years(first: int, last: int) -> str:
    return str(first) if first == last else f"{first} to {last}"
