"""The answer of the fire-size page, and how far to trust it."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.fire_size.results import monotone, scores, stored, what_if
from firemap.analyses.fire_size.results.what_if import ImaginedFire
from firemap.analyses.fire_size.summary import FireSizeSummary
from firemap.analyses.fire_size.variables import INITIAL_SIZE, unit_of
from firemap.analyses.fire_size.views.wording import signed_share, variable_name
from firemap.language import mark, tr
from firemap.language.units import shown_unit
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
        beside = tr("all training fires: {chance}", chance=text.chance(row.historical))
        if fire.given:
            beside = tr("before your changes: {chance}; {rest}", chance=text.chance(row.untouched), rest=beside)
        figures.append((tr("Over {size}", size=text.size(row.over_ha)), text.chance(row.chance), beside))
    layout.figures(figures)
    if INITIAL_SIZE in fire.terms and INITIAL_SIZE not in fire.given:
        unit = shown_unit("ha")
        usual = f"{text.significant(unit.of(fire.starting_value(INITIAL_SIZE)))} {unit.symbol}"
        layout.note(
            tr(
                "This is for a fire of {size} when first assessed, as is usual. Type its size if you know it.",
                size=usual,
            )
        )
    layout.note(_level_and_fallback(fire))
    warning = _warning(_test_scores(fire.results, fire.model_name))
    if warning:
        st.warning(text.label(warning))


def _level_and_fallback(fire: ImaginedFire) -> str:
    sentences = []
    if fire.last_followed is not None:
        sentences.append(
            tr(
                "The chances follow how large fires have grown, up to those of {date}.",
                date=text.day(fire.last_followed),
            )
        )
    if fire.model.fallback:
        scored_sizes = fire.results.summary(FireSizeSummary).thresholds
        trusts = fire.model.fallback.trust[np.searchsorted(fire.model.thresholds, scored_sizes)]
        weak = [text.size(size) for size, trust in zip(scored_sizes, trusts, strict=True) if trust < LITTLE_TRUST]
        if weak:
            sentences.append(
                tr(
                    "Over {sizes} the model had little skill in the training seasons, so the chance stays near the "
                    "share of all training fires.",
                    sizes=text.listed(weak),
                )
            )
    return " ".join(sentences)


def _test_scores(results: Results, model: str) -> pd.DataFrame:
    table = scores.of_chances(results.built, *scores.LOG_SCORE)
    return table[table["model"] == model]


def _warning(test_scores: pd.DataFrame) -> str:
    if not (test_scores["log_skill_low"] > 0).any():
        return tr("On the test fires this model was not clearly better than the historical sizes.")
    largest_size_first = test_scores[::-1]
    for row in largest_size_first.itertuples():
        fewer, more = sorted([row.observed, row.predicted])
        if more > FAR_OFF * fewer and more - fewer > BEYOND_LUCK * more**0.5:
            if row.observed > row.predicted:
                message = mark(
                    "These chances may be too low: {observed} test fires passed {size}, where this model "
                    "expected {expected}."
                )
            else:
                message = mark(
                    "These chances may be too high: {observed} test fires passed {size}, where this model "
                    "expected {expected}."
                )
            return tr(
                message,
                observed=text.number(row.observed),
                size=text.size(row.threshold),
                expected=text.number(row.predicted),
            )
    return ""


def show_derived_weather(fire: ImaginedFire) -> None:
    figures = [_derived_figure(fire, name) for name in what_if.DERIVED_WEATHER if name in fire.terms]
    if figures:
        st.subheader(text.label(tr("What follows from this weather")), anchor=False)
        layout.figures(figures)


def _derived_figure(fire: ImaginedFire, name: str) -> tuple[str, str, str]:
    is_rain = name in RAIN_MEMORIES
    label = variable_name(name) if is_rain else text.code_name(name)
    write = partial(text.amount, metric_unit=unit_of(name), places=1 if is_rain else 0, with_unit=False)
    start = write(fire.starting_value(name))
    remarks = {
        what_if.GIVEN: tr("set by you, from {value}", value=start),
        what_if.FOLLOWS: tr("from {value}", value=start),
    }
    return label, write(fire.value(name)), remarks.get(fire.source(name), "")


def beyond_training(fire: ImaginedFire) -> str:
    """A note on the changed values that lie past the ends of their curves."""
    replacements = []
    for name, term in fire.terms.items():
        is_changed = fire.source(name) in (what_if.GIVEN, what_if.FOLLOWS)
        if is_changed and term.knots and name != DAY_OF_SEASON:
            nearest = np.clip(fire.value(name), min(term.knots), max(term.knots))
            if nearest != fire.value(name):
                value = text.significant(shown_unit(unit_of(name)).of(nearest), 3)
                replacements.append(tr("{variable} as {value}", variable=variable_name(name), value=value))
    if not replacements:
        return ""
    return tr("Hardly any training fire had such values, so the model takes {values}.", values="; ".join(replacements))


def track_record(results: Results, model: str) -> str:
    by_size = []
    for row in _test_scores(results, model).itertuples():
        skill = (
            tr("too few to score") if pd.isna(row.log_skill) else tr("skill {share}", share=signed_share(row.log_skill))
        )
        by_size.append(
            tr(
                "over {size}, {predicted} predicted and {observed} observed, {skill}",
                size=text.size(row.threshold),
                predicted=text.fires(row.predicted),
                observed=text.number(row.observed),
                skill=skill,
            )
        )
    words = tr("On the test fires: {scores}.", scores="; ".join(by_size))
    if not results.summary(FireSizeSummary).follows_level:
        words += " " + tr("Sizes are those under the firefighting of the training years.")
    if not monotone.is_monotone(stored.distribution(results, model)):
        words += " " + tr(
            "This study’s fit could give less in harsher weather, so this page levels it there. The scores and the "
            "daily map are of the fit as it is stored, until the study is built again."
        )
    return words
