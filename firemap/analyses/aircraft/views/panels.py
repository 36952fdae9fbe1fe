"""The parts of the two aircraft pages."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.aircraft.results import basing, scores, stored
from firemap.analyses.aircraft.results.demand import Demand
from firemap.analyses.aircraft.settings import MOST_AIRCRAFT
from firemap.analyses.aircraft.views import scored_rows, target_pictures
from firemap.analyses.occurrence.naming import model_name
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, plots, text
from firemap.ui.map import view
from firemap.ui.markup import Column

SETTINGS = {
    "speed_kmh": ("Speed (km/h)", 10.0, "In flight to a target."),
    "response_minutes": ("Response (min)", 5.0, "The longest flight to a target that counts as covering it."),
    "targets_a_day": ("Targets a day", 1, "That one aircraft can take."),
    "ferry_cost": ("Ferry cost", 0.1, "The targets that 1,000 km of ferrying must gain to be worth it."),
}
MODEL = Column("model", "Model", model_name, words=True)


def pick_type(results: Results) -> str:
    return address.select(
        "Aircraft", "aircraft", {name: text.cause_name(name) for name in stored.types(results)}, width=160
    )


def pick_conditional(results: Results, aircraft: str) -> str:
    names, default = {name: model_name(name) for name in stored.CONDITIONAL}, stored.summary(results, aircraft)
    about = "The model of whether a fire needs this aircraft. The default did best on held-out training seasons."
    return address.select("Model of aircraft use", "use", names, default["default"], width=180, help=about)


def _count_choice(aircraft: str, base: str) -> str:
    return f"{aircraft} at {base}"


def _setting_choice(aircraft: str, setting: str) -> str:
    return f"{aircraft} {setting}"


def chosen_fleet(results: Results, aircraft: str) -> basing.Fleet:
    """The study's fleet of one type, with the changes that the address holds."""
    usual = basing.fleet_of(results, aircraft)
    placed = {}
    for base, count in zip(stored.bases(results)["base"], usual.placed, strict=True):
        placed[base] = int(address.number(_count_choice(aircraft, base), count, 0, MOST_AIRCRAFT))
    settings = {
        name: address.number(_setting_choice(aircraft, name), getattr(usual, name), *basing.LIMITS[name])
        for name in SETTINGS
    }
    settings["targets_a_day"] = int(settings["targets_a_day"])
    return basing.fleet_of(results, aircraft, placed, settings)


def edit_fleet(results: Results, aircraft: str, fleet: basing.Fleet) -> None:
    st.subheader("The fleet as it stands", anchor=False)
    with layout.controls():
        for base, count in zip(stored.bases(results)["base"], fleet.placed, strict=True):
            most = MOST_AIRCRAFT - sum(fleet.placed) + count
            st.number_input(text.plain(base), 0, most, width=135, **address.bound(_count_choice(aircraft, base), count))
    with layout.controls():
        for name, (label, step, about) in SETTINGS.items():
            low, high, value = map(type(step), (*basing.LIMITS[name], getattr(fleet, name)))
            look: dict[str, Any] = {"step": step, "format": "%g" if isinstance(step, float) else "%d", "help": about}
            st.number_input(
                label, low, high, width=135, **look, **address.bound(_setting_choice(aircraft, name), value)
            )


def base_marks(results: Results, fleet: basing.Fleet) -> dict[str, Any]:
    names = {"names": list(stored.bases(results)["base"]), "counts": list(fleet.placed)}
    return results.document(f"{stored.FOLDER}/areas") | names


def _demand_columns(rows: pd.DataFrame, label: str) -> tuple[pd.DataFrame, list[Column]]:
    columns = [
        Column(label, label.capitalize(), words=True),
        Column("expected", "Expected targets", text.fires, bar=True),
        Column("range", "90% range"),
        *[Column("observed", "Reported", text.count)] * bool(rows["observed"].notna().any()),
    ]
    return rows.assign(range=list(map(text.between, rows["low"], rows["high"]))), columns


def zones(demand: Demand) -> None:
    rows = demand.by_zone().drop(columns="dispersion")
    layout.table(*_demand_columns(rows, "zone"), total=True, height=330, tight=True)
    with layout.controls():
        downloads.table("By zone", "target_zones", lambda: rows, demand.first_date)
        downloads.table("By cell", "target_map", demand.by_cell, demand.first_date)


def about_reported(demand: Demand) -> None:
    """A day with fires and no marks on its map must not pass for a day without targets."""
    has_fire_reports = demand.results.array("daily/fires_known")[demand.span.start]
    if has_fire_reports and np.isnan(demand.observed).all():
        layout.note("This day’s fire reports do not say which fires had this aircraft, so its targets are not known.")


def placement(demand: Demand, fleet: basing.Fleet) -> None:
    plan = basing.plan(demand, fleet)
    totals, moves = plan.totals, plan.moves.to_dict("records")
    now, best = totals["covered_now"], totals["covered_suggested"]
    words = "; ".join(f"{own['count']} from {own['from']} to {own['to']} ({own['km']:,.0f} km)" for own in moves)
    of_all = f"of {totals['expected']:.2f} expected targets"
    layout.finding(
        f"Move {words}. That covers {best:.2f} {of_all}, a gain of {best - now:.2g}."
        if moves
        else f"No move is worth its ferrying. The fleet covers {now:.2f} {of_all}."
    )
    rows, columns = _demand_columns(plan.bases, "base")
    rows["look"] = np.where(rows["aircraft_now"] == rows["aircraft_suggested"], "", "better")
    for name, title in (("now", "Aircraft now"), ("suggested", "Suggested")):
        rows[name] = [f"short: {text.whole_percent(chance)}" for chance in rows[f"chance_short_{name}"]]
        columns.append(Column(f"aircraft_{name}", title, beside=name, look="look" if name != "now" else None))
    layout.table(rows, columns, height=380, tight=True)
    beyond = f" {totals['out_of_reach']:.2f} expected targets lie beyond {fleet.reach_km:,.0f} km of every base."
    layout.note(
        "“Short” is the chance of more targets in a base’s area than its own aircraft can take."
        + beyond * bool(totals["out_of_reach"] >= 0.005)
    )
    with layout.controls():
        downloads.table("Placement", "basing", lambda: plan.bases, demand.first_date)
        downloads.table("Moves", "basing_moves", lambda: plan.moves, demand.first_date)


def verdict(results: Results, aircraft: str) -> str:
    table, default = scores.of_type(results, aircraft), stored.summary(results, aircraft)["default"]
    fires, every = table[table["model"] == default].itertuples()
    return (
        f"{model_name(default)} ranks a target above another fire {text.whole_percent(fires.auc)} of the time. "
        f"On all cell-days it is {text.whole_percent(every.auc)}, which flatters: most of those had no fire at all."
    )


def ranking(results: Results, aircraft: str) -> None:
    table, panel = scores.of_type(results, aircraft).copy(), layout.panels()
    limits = zip(table["auc_low"], table["auc_high"], strict=True)
    table["interval"] = [f"{low:.3f} to {high:.3f}" * bool(high > low) for low, high in limits]
    columns = [
        MODEL,
        Column("auc", "AUC", text.fixed(3), best="max", beside="interval"),
        Column("sensitivity", "Sensitivity", text.whole_percent),
        Column("specificity", "Specificity", text.whole_percent),
        Column("predicted", "Predicted", text.count),
    ]
    for rows, title, unit in (("fires", "On fires", "fires"), ("all", "On all cell-days", "cell-days")):
        own = table[table["rows"] == rows]
        with panel(title, f"{own['targets'].iloc[0]:,} of {own['count'].iloc[0]:,} test {unit} were targets."):
            layout.table(own, columns, tight=True)
    layout.note(
        "The 95% intervals take whole weeks as independent. Sensitivity and specificity are at the Youden point, where "
        f"their sum is greatest on these rows. {about_targets(results)}"
    )
    with layout.controls():
        downloads.table("Scores", "aircraft_scores", lambda: scores.of_type(results, aircraft))
        carried = address.carried(of=scored_rows.targets_choice(aircraft))
        st.page_link(
            "pages/evaluate/scores.py",
            label="Score them at your own costs",
            icon=":material/balance:",
            query_params=carried,
        )


def day_by_day(results: Results, aircraft: str, model: str, conditional: str) -> None:
    daily, cells = scores.against_observed(results, aircraft, model, conditional)
    known = daily.dropna(subset=["observed", "expected"])
    st.subheader("Day by day", anchor=False)
    seasons = {str(year): str(year) for year in daily["season"].unique()}
    season = int(address.select("Season", "season", seasons, width=140))
    plots.band(daily[daily["season"] == season], ("expected", "low", "high"), "targets", "Targets", observed=True)
    panel, within = layout.panels(), known["observed"].between(known["low"], known["high"]).mean()
    reading = (
        f"{known['observed'].sum():,.0f} observed and {known['expected'].sum():,.0f} expected in all test seasons."
    )
    with panel("Observed against expected", f"{reading} The 90% range held on {within:.0%} of days."):
        plots.points(known["expected"], known["observed"], "scatter", ("Expected in a day", "Observed"), (0, 1))
        downloads.table("By day", "aircraft_daily", lambda: daily)
    with panel("Where it was wrong", "Red cells had more targets than expected."):
        view.show("targets", results, view.CELLS, [target_pictures.of_target_residuals(results, cells)], 340)
        downloads.table("By cell", "aircraft_residuals", lambda: cells)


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
        f"Over {results.study['aircraft']['fits']:,} fits: the rank of each standardised coefficient’s size, and the "
        "share of fits that dropped it. A predictor and its square or root are read together."
    )
    downloads.table("Importance", "aircraft_importance", lambda: table)


def replay(results: Results, aircraft: str) -> None:
    rows = stored.table(results, "replay", aircraft)
    titles = {"targets": "Targets", "home": "Served from home bases", "best_fixed": "From the best fixed bases"}
    titles |= {"daily": "Following the suggestions", "ferry_km": "Ferried (km)"}
    total = rows[list(titles)].sum().to_frame().T.assign(season="All")
    st.subheader("Would the suggestions have helped?", anchor=False)
    columns = [Column("season", "Season", words=True), *(Column(n, title, text.count) for n, title in titles.items())]
    layout.table(pd.concat([total, rows]), columns, total=True, tight=True)
    layout.note(
        "The study’s fleet on the real targets of the test seasons, with each day’s weather known that morning. The "
        "best fixed bases are those that served most targets in training."
    )
    downloads.table("Replay", "basing_replay", lambda: rows)


def about_targets(results: Results) -> str:
    default = model_name(results.occurrence.default_model)
    leads = " The models use the weather of the next two days, which was not known at the time."
    return (
        f"On cell-days, each model of aircraft use is multiplied by {default}’s chance of fire, and the base rate also "
        "by Climatology’s." + leads * results.study["aircraft"]["leads"]
    )
