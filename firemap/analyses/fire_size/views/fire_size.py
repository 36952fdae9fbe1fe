"""The answer of the fire-size page, and how far to trust it."""

import pandas as pd
import streamlit as st

from firemap.analyses.fire_size.results import monotone, scores, stored
from firemap.analyses.fire_size.results.distribution import INITIAL
from firemap.analyses.fire_size.results.what_if import Fire
from firemap.analyses.fire_size.views import burned_area
from firemap.store.results import Results
from firemap.ui import layout, text

FAR_OFF = 1.5  # a ratio of observed to predicted test fires, either way, that earns a warning
BEYOND_LUCK = 3  # and the Poisson standard deviations that they must differ by


def models(results: Results) -> dict[str, str]:
    fitted = results.analysis(stored.FOLDER)["distributions"]
    return {name: burned_area.NAMES[name] for name in (stored.BEFORE, stored.ASSESSED) if name in fitted}


def answer(fire: Fire, untouched: Fire) -> None:
    table = fire.chances().assign(untouched=untouched.chances()["chance"])
    entries = []
    for row in table[table["over_ha"].isin(fire.results.analysis(stored.FOLDER)["thresholds"])].itertuples():
        beside = f"all training fires: {text.chance(row.historical)}"
        if fire.given:
            beside = f"before your changes: {text.chance(row.untouched)}; {beside}"
        entries.append((f"Over {row.over_ha:g} ha", text.chance(row.chance), beside))
    layout.figures(entries)
    if INITIAL in fire.terms and INITIAL not in fire.given:
        usual = text.significant(fire.start[INITIAL][0])
        layout.note(f"This is for a fire of {usual} ha when first assessed, as is usual. Type its size if you know it.")
    if warning := _warning(_tested(fire.results, fire.model_name)):
        st.warning(warning)


def _tested(results: Results, model: str) -> pd.DataFrame:
    every = scores.of_chances(results.built, 0, 0)
    return every[every["model"] == model]


def _warning(tested: pd.DataFrame) -> str:
    if not (tested["log_skill_low"] > 0).any():
        return "On the test fires this model was not clearly better than the historical sizes."
    for row in tested[::-1].itertuples():
        fewer, more = sorted([row.observed, row.predicted])
        if more > FAR_OFF * fewer and more - fewer > BEYOND_LUCK * more**0.5:
            return (
                f"These chances may be too {'low' if row.observed > row.predicted else 'high'}: {row.observed:,} test "
                f"fires passed {row.threshold:g} ha, where this model expected {row.predicted:,.0f}."
            )
    return ""


def record(results: Results, model: str) -> str:
    parts = []
    for row in _tested(results, model).itertuples():
        skill = "too few to score" if pd.isna(row.log_skill) else f"skill {burned_area.signed_share(row.log_skill)}"
        parts.append(
            f"over {row.threshold:g} ha, {text.fires(row.predicted)} predicted and {row.observed:,} observed, {skill}"
        )
    words = f"On the test fires: {'; '.join(parts)}. Sizes are those under the firefighting of the training years."
    if not monotone.is_monotone(stored.distribution(results, model)):
        words += (
            " This study’s fit could give less in harsher weather, so this page levels it there. The scores and the "
            "daily map are of the fit as it is stored, until the study is built again."
        )
    return words
