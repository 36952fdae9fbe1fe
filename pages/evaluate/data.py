"""What was read, what was left aside, and what were the models given?"""

import pandas as pd
import streamlit as st

from firemap.names import ALL, WEATHER
from firemap.ui import layout, notices, studies, text
from firemap.ui.layout import Column

results = studies.current()
period, cells = results.study["period"], results.table("cells")
layout.heading(results, "Data", "What was read, what was left aside, and what the models were given.")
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
    layout.download("Audit", "audit", lambda: audit)
    layout.download("Fires used", "fires", lambda: results.table("fires").drop(columns="day"))
    layout.download("Cells and their layers", "cells", lambda: cells)
if notes := results.manifest["notes"]:
    st.subheader("Notes from the build", anchor=False)
    st.markdown("\n".join(f"- {text.plain(note)}" for note in notes))

if summary := results.manifest.get("occurrence"):
    st.subheader("Predictors", anchor=False)
    notices.fit_warnings(results, results.models, ALL)
    used = [WEATHER[name].label for name in summary["predictors"]["weather"]] + summary["predictors"]["static"]
    layout.note("; ".join(["Day of the season", "position", "share inside the boundary", *used]) + ".")
    if weather := summary["weather"]:
        st.subheader(f"Weather, from {text.counted(weather['sites'], 'site')}", anchor=False)
        methods = pd.DataFrame(
            (
                WEATHER[name].label,
                entry["method"],
                f"{entry['error']:.1f} {WEATHER[name].unit}" if entry["error"] else "–",
            )
            for name, entry in weather["interpolation"].items()
        ).set_axis(["reading", "method", "error"], axis=1)
        layout.table(
            methods,
            [
                Column("reading", "Reading", words=True),
                Column("method", "Interpolated by", words=True),
                Column("error", "RMSE at a station left out"),
            ],
        )
