"""The answer of the fire-size page, and how far to trust it."""

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.fire_size.results import monotone, scores, stored, what_if
from firemap.analyses.fire_size.results.what_if import ImaginedFire
from firemap.analyses.fire_size.summary import FireSizeSummary
from firemap.analyses.fire_size.variables import INITIAL_SIZE
from firemap.analyses.fire_size.views.wording import signed_share, variable_name
from firemap.names import DAY_OF_SEASON
from firemap.store.results import Results
from firemap.ui import layout, text
from firemap.weather.variables import RAIN_MEMORIES

FAR_OFF = 1.5  # a ratio of observed to predicted test fires, either way, that earns a warning
BEYOND_LUCK = 3  # and the Poisson standard deviations that they must differ by
LITTLE_TRUST = 0.5  # under this, a chance is more the historical share than the model's


def show_chances(fire: ImaginedFire, untouched: ImaginedFire) -> None:
    table = fire.chances().assign(untouched=untouched.chances()["chance"])
    is_scored = table["over_ha"].isin(fire.results.summary(FireSizeSummary).thresholds)
    figures = []
    for row in table[is_scored].itertuples():
        beside = f"all training fires: {text.chance(row.historical)}"
        if fire.given:
            beside = f"before your changes: {text.chance(row.untouched)}; {beside}"
        figures.append((f"Over {row.over_ha:g} ha", text.chance(row.chance), beside))
    layout.figures(figures)
    if INITIAL_SIZE in fire.terms and INITIAL_SIZE not in fire.given:
        usual = text.significant(fire.starting_value(INITIAL_SIZE))
        layout.note(f"This is for a fire of {usual} ha when first assessed, as is usual. Type its size if you know it.")
    layout.note(_level_and_fallback(fire))
    warning = _warning(_test_scores(fire.results, fire.model_name))
    if warning:
        st.warning(warning)


def _level_and_fallback(fire: ImaginedFire) -> str:
    sentences = []
    if fire.last_followed is not None:
        sentences.append(
            f"The chances follow how large fires have grown, up to those of {text.day(fire.last_followed)}."
        )
    if fire.model.fallback:
        scored_sizes = fire.results.summary(FireSizeSummary).thresholds
        trusts = fire.model.fallback.trust[np.searchsorted(fire.model.thresholds, scored_sizes)]
        weak = [f"{size:g}" for size, trust in zip(scored_sizes, trusts, strict=True) if trust < LITTLE_TRUST]
        if weak:
            sentences.append(
                f"Over {' and '.join(weak)} ha the model had little skill in the training seasons, so the chance stays "
                "near the share of all training fires."
            )
    return " ".join(sentences)


def _test_scores(results: Results, model: str) -> pd.DataFrame:
    table = scores.of_chances(results.built, *scores.LOG_SCORE)
    return table[table["model"] == model]


def _warning(test_scores: pd.DataFrame) -> str:
    if not (test_scores["log_skill_low"] > 0).any():
        return "On the test fires this model was not clearly better than the historical sizes."
    largest_size_first = test_scores[::-1]
    for row in largest_size_first.itertuples():
        fewer, more = sorted([row.observed, row.predicted])
        if more > FAR_OFF * fewer and more - fewer > BEYOND_LUCK * more**0.5:
            way = "low" if row.observed > row.predicted else "high"
            return (
                f"These chances may be too {way}: {row.observed:,} test fires passed {row.threshold:g} ha, where this "
                f"model expected {row.predicted:,.0f}."
            )
    return ""


def show_derived_weather(fire: ImaginedFire) -> None:
    figures = [_derived_figure(fire, name) for name in what_if.DERIVED_WEATHER if name in fire.terms]
    if figures:
        st.subheader("What follows from this weather", anchor=False)
        layout.figures(figures)


def _derived_figure(fire: ImaginedFire, name: str) -> tuple[str, str, str]:
    is_rain = name in RAIN_MEMORIES
    label = variable_name(name) if is_rain else name.upper()
    write = text.fixed(1 if is_rain else 0)
    start = write(fire.starting_value(name))
    remarks = {what_if.GIVEN: f"set by you, from {start}", what_if.FOLLOWS: f"from {start}"}
    return label, write(fire.value(name)), remarks.get(fire.source(name), "")


def beyond_training(fire: ImaginedFire) -> str:
    """A note on the changed values that lie past the ends of their curves."""
    replacements = []
    for name, term in fire.terms.items():
        is_changed = fire.source(name) in (what_if.GIVEN, what_if.FOLLOWS)
        if is_changed and term.knots and name != DAY_OF_SEASON:
            nearest = np.clip(fire.value(name), min(term.knots), max(term.knots))
            if nearest != fire.value(name):
                replacements.append(f"{variable_name(name)} as {text.significant(nearest, 3)}")
    if not replacements:
        return ""
    return f"Hardly any training fire had such values, so the model takes {'; '.join(replacements)}."


def track_record(results: Results, model: str) -> str:
    by_size = []
    for row in _test_scores(results, model).itertuples():
        skill = "too few to score" if pd.isna(row.log_skill) else f"skill {signed_share(row.log_skill)}"
        counts = f"{text.fires(row.predicted)} predicted and {row.observed:,} observed"
        by_size.append(f"over {row.threshold:g} ha, {counts}, {skill}")
    words = f"On the test fires: {'; '.join(by_size)}."
    if not results.summary(FireSizeSummary).follows_level:
        words += " Sizes are those under the firefighting of the training years."
    if not monotone.is_monotone(stored.distribution(results, model)):
        words += (
            " This study’s fit could give less in harsher weather, so this page levels it there. The scores and the "
            "daily map are of the fit as it is stored, until the study is built again."
        )
    return words
