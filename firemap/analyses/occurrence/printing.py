"""What the commands print of this analysis."""

from collections.abc import Iterator

import pandas as pd

from firemap.analyses.occurrence.results import comparison, fits
from firemap.analyses.occurrence.results.scores import ALPHA, BETA
from firemap.analyses.occurrence.results.summaries import selections
from firemap.analyses.occurrence.tables import comparing
from firemap.names import ALL, REGION
from firemap.store.results import Results

NUMBER_FORMS = {
    "rows": "{:,}",
    "observed": "{:,}",
    "predicted": "{:,.0f}",
    "auc_pr": "{:.4f}",
    "log_score": "{:.5g}",
    "beta_score": "{:.5g}",
    "log_skill": "{:+.1%}",
    "beta_skill": "{:+.1%}",
}


def describe(results: Results) -> Iterator[str]:
    yield from warnings(results, results.models)
    if results.occurrence.scored:
        yield "\n" + scores(comparing.scores(results))
        yield from gains_over_index(results)
    else:
        yield "Nothing is scored: no day of the test seasons has both fire records and weather."


def gains_over_index(results: Results) -> Iterator[str]:
    for selection in selections(results, ALL, None, REGION):
        if words := comparison.gain_over_index(selection, ALPHA, BETA):
            yield f"{selection.cause}: {words}"


def warnings(results: Results, models: list[str]) -> Iterator[str]:
    for cause, model, warning in fits.warnings(results).itertuples(index=False):
        if model in models:
            yield f"Warning: {model}, {cause} fires: {warning}"


def scores(table: pd.DataFrame) -> str:
    formatters = {name: form.format for name, form in NUMBER_FORMS.items()}
    return (
        f"{table.to_string(index=False, formatters=formatters)}\n"
        "Rows are test cell-days, with observed weather.\n"
        "Skill is against climatology; lower scores and higher AUC-PR are better."
    )
