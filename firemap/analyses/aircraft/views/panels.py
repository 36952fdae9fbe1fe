"""The parts of the page that evaluates the models of aircraft targets."""

import pandas as pd
import streamlit as st

from firemap.analyses.aircraft import figures
from firemap.analyses.aircraft.results import scores, stored
from firemap.analyses.aircraft.views import scored_rows, target_pictures
from firemap.analyses.occurrence.naming import model_name
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, text
from firemap.ui.map import view
from firemap.ui.markup import Column

REPLAY_TITLES = {
    "targets": "Targets",
    "home": "Served from home bases",
    "best_fixed": "From the best fixed bases",
    "daily": "Following the suggestions",
    "ferry_km": "Ferried (km)",
}


def pictures(results: Results, aircraft: str, model: str, conditional: str) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        layout.subheading("Which fires need it")
        layout.chart(figures.ranking(results, aircraft, conditional), "ranking")
        layout.note("On the test fires, with 95% intervals. The line is chance, and the red dot the chosen model.")
    with right:
        layout.subheading("Day by day")
        chart_place = st.container()
        by_day = scores.against_observed(results, aircraft, model, conditional).by_day
        seasons = {str(year): str(year) for year in by_day["season"].unique()}
        season = int(address.select("Season", "season", seasons, width=140))
        with chart_place:
            layout.chart(figures.day_by_day(results, aircraft, season, model, conditional), "targets")


def ranking(results: Results, aircraft: str) -> None:
    table = scores.of_type(results, aircraft)
    panel = layout.panels()
    for kind, title, unit in (("fires", "On fires", "fires"), ("all", "On all cell-days", "cell-days")):
        rows = table[table["rows"] == kind]
        with panel(title, f"{rows['targets'].iloc[0]:,} of {rows['count'].iloc[0]:,} test {unit} were targets."):
            _ranking_table(rows)
    layout.note(
        "The 95% intervals take whole weeks as independent. Sensitivity and specificity are at the Youden point, where "
        f"their sum is greatest on these rows. {about_targets(results)}"
    )
    with layout.controls():
        downloads.table("Scores", "aircraft_scores", lambda: table)
        st.page_link(
            "pages/evaluate/scores.py",
            label="Score them at your own costs",
            icon=":material/balance:",
            query_params=address.carried(of=scored_rows.targets_choice(aircraft)),
        )


def _ranking_table(rows: pd.DataFrame) -> None:
    limits = zip(rows["auc_low"], rows["auc_high"], strict=True)
    intervals = [f"{low:.3f} to {high:.3f}" if high > low else "" for low, high in limits]
    columns = [
        Column("model", "Model", model_name, words=True),
        Column("auc", "AUC", text.fixed(3), best="max", beside="interval"),
        Column("sensitivity", "Sensitivity", text.whole_percent),
        Column("specificity", "Specificity", text.whole_percent),
        Column("predicted", "Predicted", text.count),
    ]
    layout.table(rows.assign(interval=intervals), columns, tight=True)


def against_observed(results: Results, aircraft: str, model: str, conditional: str) -> None:
    by_day, by_cell = scores.against_observed(results, aircraft, model, conditional)
    known = by_day.dropna(subset=["observed", "expected"])
    share_in_range = known["observed"].between(known["low"], known["high"]).mean()
    reading = (
        f"{known['observed'].sum():,.0f} observed and {known['expected'].sum():,.0f} expected in all test seasons. "
        f"The 90% range held on {share_in_range:.0%} of days."
    )
    panel = layout.panels()
    with panel("Observed against expected", reading):
        layout.chart(figures.observed_against_expected(results, aircraft, model, conditional), "scatter")
        downloads.table("By day", "aircraft_daily", lambda: by_day)
    with panel("Where it was wrong", "Red cells had more targets than expected."):
        picture = target_pictures.of_target_residuals(results, by_cell)
        view.show("targets", results, view.CELLS, [picture], height=340)
        downloads.table("By cell", "aircraft_residuals", lambda: by_cell)


def importance(results: Results, aircraft: str) -> None:
    table = stored.table(results, "importance", aircraft)
    columns = [
        Column("term", "Predictor", text.cause_name, words=True),
        Column("mean_rank", "Mean rank", text.fixed(1)),
        Column("drop_rate", "Drop rate", "{:.0%}".format, bar=True),
        Column("standardised", "Standardised coefficient", "{:+.3f}".format),
    ]
    st.subheader("What the lasso leans on", anchor=False)
    layout.table(table, columns, height=400, tight=True)
    layout.note(
        f"Over {stored.settings(results).fits:,} fits: the rank of each standardised coefficient’s size, and the "
        "share of fits that dropped it. A predictor and its square or root are read together."
    )
    downloads.table("Importance", "aircraft_importance", lambda: table)


def replay(results: Results, aircraft: str) -> None:
    rows = stored.table(results, "replay", aircraft)
    total = pd.DataFrame([rows[list(REPLAY_TITLES)].sum()]).assign(season="All")
    columns = [Column("season", "Season", words=True)]
    columns += [Column(name, title, text.count) for name, title in REPLAY_TITLES.items()]
    st.subheader("Would the suggestions have helped?", anchor=False)
    layout.table(pd.concat([total, rows]), columns, total=True, tight=True)
    layout.note(
        "The study’s fleet on the real targets of the test seasons, with each day’s weather known that morning. The "
        "best fixed bases are those that served most targets in training."
    )
    downloads.table("Replay", "basing_replay", lambda: rows)


def about_targets(results: Results) -> str:
    default = model_name(results.occurrence.default_model)
    note = (
        f"On cell-days, each model of aircraft use is multiplied by {default}’s chance of fire, and the base rate also "
        "by Climatology’s."
    )
    if stored.settings(results).leads:
        note += " The models use the weather of the next two days, which was not known at the time."
    return note
