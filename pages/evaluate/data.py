"""What was read, what was left aside, and what were the models given?"""

import streamlit as st

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import fits
from firemap.analyses.occurrence.views import comparison_charts, notices, pickers, pictures
from firemap.names import ALL, DAY_OF_SEASON
from firemap.ui import downloads, layout, studies, text
from firemap.ui.map import view
from firemap.ui.markup import Column

results = studies.current()
layout.heading(results, "Data", "What was read, what was left aside, and what the models were given.")
if period := results.study.get("period"):
    cells = results.table("cells")
    layout.figures(
        [
            ("Training seasons", "{} to {}".format(*period["train"]), "all fitting and tuning"),
            ("Test seasons", "{} to {}".format(*period["test"]), "scoring only"),
            ("Season", " to ".join(map(text.month_day, period["season"])), "named by its first year"),
            (
                "Cells",
                f"{len(cells):,}",
                f"of {results.study['region']['cell_km']:g} km, in {text.counted(len(results.zones), 'zone')}",
            ),
        ]
    )

st.subheader("Every row accounted for", anchor=False)
audit = results.table("audit")
layout.table(
    audit.assign(
        input=audit["input"].str.capitalize().mask(audit["input"].duplicated(), ""),
        outcome=(audit["outcome"] + ": " + audit["reason"]).str.removesuffix(": "),
    ),
    [
        Column("input", "Input", words=True),
        Column("rows", "Rows", text.count),
        Column("outcome", "Outcome", words=True),
        Column("examples", "First example", lambda examples: examples.split("; ")[0], words=True, small=True),
    ],
)
with layout.controls():
    downloads.table("Audit", "audit", lambda: audit)
    if period:
        downloads.table("Fires used", "fires", lambda: results.table("fires").drop(columns="day"))
        downloads.table("Cells and their layers", "cells", lambda: cells)
if notes := results.manifest["notes"]:
    st.subheader("Notes from the build", anchor=False)
    st.markdown("\n".join(f"- {text.plain(note)}" for note in notes))

if not results.has_daily_maps:
    st.stop()

st.subheader("The fires", anchor=False)
cause = pickers.cause(results)
by_day, by_cell = fits.fires_by_day(results, cause), fits.fires_by_cell(results, cause)
left, right = st.columns(2, gap="large")
with left:
    comparison_charts.fires_by_day(by_day)
with right:
    picture = pictures.of_fire_counts(results, by_cell["training"], "Fires in the training seasons")
    view.show("data", results, view.CELLS, [picture], 380)
with layout.controls():
    downloads.table("By day of the year", "fires_by_day", lambda: by_day)
    downloads.table("By cell", "fires_by_cell", lambda: by_cell)

st.subheader("The fits", anchor=False)
notices.fit_warnings(results, results.models, ALL)
layout.note("No fit gave a warning." * fits.warnings(results).empty)
predictors = results.occurrence.predictors
own, more = [DAY_OF_SEASON, "position", *predictors.weather, *predictors.static], predictors.more
layout.note(f"The GAM’s predictors: {'; '.join(text.term_name(name, logged=False) for name in own)}.")
layout.note(
    f"Learners that take all predictors also get: {'; '.join(text.term_name(name, False) for name in more)}."
    * bool(more)
)
for name, origin in results.occurrence.added.items():
    if origin.classifier:
        layout.note(f"{name} is a Python classifier. Its test-season predictions are kept from an earlier build.")
    else:
        files = ", ".join(origin.inputs)
        layout.note(f"{name} was fitted elsewhere, and added from {files}. What it has seen is not known.")
candidates = fits.candidates(results).sort_values(["cause", "training_log_score"])
columns = [
    Column("cause", "Cause", text.cause_name, words=True),
    Column("candidate", "Model", model_name, words=True),
    Column("training_log_score", "Log score on held-out training seasons", "{:.5f}".format),
]
chosen = [] if candidates["kept"].all() else [Column("kept", "Chosen", lambda kept: "Yes" * kept)]
layout.table(candidates, columns + chosen)
downloads.table("Training scores", "candidates", lambda: candidates)

if weather := results.occurrence.weather:
    st.subheader(f"Weather, from {text.counted(weather.sites, 'site')}", anchor=False)
    methods = fits.interpolation(results)
    layout.table(
        methods,
        [
            Column("reading", "Reading", lambda name: text.term_name(name, logged=False), words=True),
            Column("method", "Interpolated by", words=True),
            Column("rmse", "RMSE at a site left out", text.fixed(1)),
        ],
    )
    downloads.table("Interpolation", "interpolation", lambda: methods)
