"""What the commands print."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import firemap
from firemap.errors import InputError
from firemap.inputs.questions import Candidate, Question, Undecided

if TYPE_CHECKING:
    import pandas as pd

    from firemap.analyses.protocol import Analysis
    from firemap.pipeline.check import Check
    from firemap.store.results import Results
    from firemap.store.summaries import ForecastSummary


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
    if isinstance(error, Undecided) or not error.setting or error.setting.startswith("--") or key == "path":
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


def ask(question: Question) -> Candidate:
    """At a terminal."""
    import typer

    print(f"\n{question.wording}")
    by_number = {str(number): candidate for number, candidate in enumerate(question.candidates, 1)}
    for number, candidate in by_number.items():
        print(f"  {number}. {candidate.in_words}")
    while (typed := typer.prompt(f"Type a number from 1 to {len(by_number)}").strip()) not in by_number:
        print("That is none of them.")
    return by_number[typed]


def audit(table: pd.DataFrame, notes: list[str], with_examples: bool = False) -> None:
    width = max(8, table["input"].str.len().max() + 1)
    for line in table.itertuples():
        source = line.input if line.outcome == "read" else ""
        outcome = f"{line.outcome}: {line.reason}" if line.reason else line.outcome
        print(f"{source:{width}}{line.rows:>10,} {outcome}")
        if with_examples and line.examples:
            first_example = line.examples.split("; ")[0]
            print(f"{'':{width + 13}}such as {first_example}")
    for note in notes:
        print(f"Note: {note}")


def check(found: Check) -> None:
    audit(found.audit, found.notes, with_examples=True)
    duration = f"{found.seconds / 60:,.0f} minutes" if found.seconds >= 90 else f"{found.seconds:.0f} seconds"
    print(f"\n{found.summary}\nA first build should take about {duration} and {found.gigabytes:.1f} GB of memory.")


def build(results: Results) -> None:
    audit(results.table("audit"), results.manifest["notes"])
    for analysis in reversed(_analyses_in(results)):  # the main one last, where the eye falls
        for lines in analysis.describe(results):
            print(lines)


def _analyses_in(results: Results) -> list[Analysis]:
    from firemap.analyses.registry import ANALYSES

    return [analysis for analysis in ANALYSES if analysis.key in results.manifest]


def forecast(results: Results, changed: bool) -> None:
    from firemap.store.summaries import ForecastSummary

    if not changed:
        print("Nothing is new, so nothing was changed.")
        return
    summary = results.summary(ForecastSummary)
    _what_was_read(results, summary)
    _doubts_about_stations(results, summary)
    print(f"Fire reports are complete through {summary.fires_through}; later days are unknown.")
    if summary.revision:
        _days_ahead(results, summary)
    else:
        print(f"{summary.issued} is out of season, so no forecast was issued. What was fed in is kept.")


def _what_was_read(results: Results, summary: ForecastSummary) -> None:
    from firemap.store.runs import read_runs

    run = read_runs(results)[-1]
    for source, outcome, reason, rows, examples in run.audit:
        print(f"{source:8}{rows:>10,} {outcome}: {reason} ({examples})")
    for note in (*run.notes, *summary.notes, *summary.revision_notes):
        print(note)


def _doubts_about_stations(results: Results, summary: ForecastSummary) -> None:
    from firemap.operations import station_words, stations

    for _, suspect in stations.lately_set_aside(results).iterrows():
        typed = stations.as_typed(suspect["station"], suspect["date"], suspect["reading"])
        print(f'Set aside at {station_words.in_words(suspect)}, {suspect["reason"]}. To use it: --accept "{typed}"')
    for silent in summary.silent:
        place = f"{silent.station or 'the station'} at {silent.lat:.2f}, {silent.lon:.2f}"
        print(f"Silent since {silent.last}: {place}.")


def _days_ahead(results: Results, summary: ForecastSummary) -> None:
    from firemap.operations.forecaster.printing import in_force

    revision = f", revision {summary.revision}" if summary.revision > 1 else ""
    print(f"\nIssued {summary.issued}{revision}, by the model {summary.model}. Fires in the whole region:")
    whole_region = firemap.table(results, "outlook").drop_duplicates("date")
    days = whole_region[["date", "expected", "low", "high", "level"]]
    for analysis in _analyses_in(results):
        days = days.assign(**analysis.forecast_columns(results))
    formatters = {"expected": "{:,.1f}".format, "low": "{:,.0f}".format, "high": "{:,.0f}".format}
    print(days.to_string(index=False, formatters=formatters))
    for line in in_force(results):
        print(line)
