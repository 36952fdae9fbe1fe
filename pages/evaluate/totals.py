"""Did each model's daily totals follow the fires that happened?"""

from functools import partial

import numpy as np
import streamlit as st

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import coverage, series
from firemap.analyses.occurrence.views import model_charts, notices, pickers
from firemap.names import BASELINE
from firemap.store import mapped_days
from firemap.ui import address, day_pickers, downloads, layout, studies, text
from firemap.ui.markup import Column

MAP = "pages/plan/daily_map.py"

results = studies.current()
layout.heading(results, "Observed and predicted", "Fires each day, against the number that each model expected.")
current, held_out, model = results.current, results.test_seasons, pickers.chosen_model(results)
seasons = {"test": "All test seasons"} | {
    str(year): f"{year} ({'test' if year in held_out else 'training' if year in results.season else 'forecast'})"
    for year in series.seasons_of(current)[::-1]
}
with layout.controls():
    season = address.select(
        "Season", "season", seasons, str(current.season[day_pickers.chosen_day(current)]), width=170
    )
    zone = pickers.zone(results)
    cause = pickers.cause(results)
    usual = [name for name in results.models if name in (model, BASELINE)]
    models = address.select_many("Models", "models", pickers.model_names(results), usual, width=330)
    cumulative = address.switch("Cumulative", "cumulative")
models.sort(key=lambda name: name != model)
notices.fit_warnings(results, models, cause)

shown, years = (results, held_out) if season == "test" else (series.source(results, int(season)), [int(season)])
table = series.daily_totals(shown, years, zone, cause, models)
drawn = series.cumulative_totals(table, models) if cumulative else table
mapped = table[table["date"].isin(current.dates[mapped_days.has_map(current)])]
clicked = model_charts.totals(results, drawn, models, cumulative)
if clicked and (mapped["date"] == clicked).any():
    label = f"**Open the map of {text.day(np.datetime64(clicked))}**"
    st.page_link(MAP, label=label, icon=":material/map:", query_params=address.carried(date=clicked, model=models[0]))
in_training = season != "test" and int(season) not in held_out and int(season) in results.season
layout.note(
    ("Click a day for a link to its map. " if len(mapped) else "These results keep no maps of this season. ")
    + "A training season, predicted by fits that left it out. " * in_training
    + notices.about_weather(results, models[0])
    + (
        f" From {text.day(np.datetime64(shown.forecast.first))} the models are those fitted again for forecasts."
        if shown.forecast and shown.is_later(shown.span(years[0]).stop - 1)
        else ""
    )
)

left, right = st.columns([2, 1], gap="large")
with left:
    errors = series.daily_errors(table, models)
    st.subheader(f"Over {text.counted(errors['days'].iloc[0], 'day')} with data", anchor=False)
    if errors["days"].iloc[0] < len(table.dropna(subset=["observed", models[0]])):
        layout.note("Not all of these models make forecasts, so they are compared on the days that they all predict.")
    layout.table(
        errors,
        [
            Column("model", "Model", model_name, words=True),
            Column("observed", "Observed fires", text.count),
            Column("expected", "Expected fires", text.count),
            Column("rmse", "RMSE (fires a day)", text.fixed(2), best="min"),
        ],
    )
    if len(ranges := coverage.range_table(shown, years, zone, cause, models)):
        st.subheader("Did the 90% ranges hold?", anchor=False)
        layout.table(
            ranges.assign(held=[f"held {text.chance(share, 3)}" for share in ranges["independent_in_range"]]),
            [
                Column("model", "Model", model_name, words=True),
                Column("in_range", "Days within", partial(text.chance, digits=3)),
                Column("in_range_busiest", "Of the busiest predicted tenth", partial(text.chance, digits=3)),
                Column("width", "Mean width (fires)", text.fixed(1)),
                Column("interval_score", "Interval score", text.fixed(2), best="min"),
                Column("independent_interval_score", "If cells were independent", text.fixed(2), beside="held"),
            ],
        )
        layout.note("The interval score is a range’s width plus 20 for each fire that it missed by. Lower is better.")
    with layout.controls():
        if cumulative:
            downloads.table("Cumulative totals", "cumulative_totals", lambda: drawn)
        else:
            downloads.table("Daily totals", "daily_totals", lambda: drawn)
        downloads.table("Errors", "daily_errors", lambda: errors)
        downloads.table("Ranges", "ranges", lambda: ranges)
if len(busiest := mapped[mapped["observed"] > 0].nlargest(5, "observed")):
    with right, st.container(gap="xxsmall"):
        st.subheader("Busiest days", anchor=False)
        st.space("small")
        for date, observed in zip(busiest["date"].to_numpy("datetime64[D]"), busiest["observed"], strict=True):
            label = f"{text.day(date)}: {text.counted(int(observed), 'fire')}"
            st.page_link(
                MAP, label=label, icon=":material/map:", query_params=address.carried(date=date, model=models[0])
            )
