"""The briefing's headline numbers, which are all for the whole region."""

from dataclasses import replace

import numpy as np
import pandas as pd
from markupsafe import Markup

from firemap.analyses.aircraft.results import stored as stored_targets
from firemap.analyses.aircraft.results.demand import Demand
from firemap.analyses.aircraft.results.outlook import TargetOutlook
from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.occurrence.results import days, outlook
from firemap.names import BASELINE, REGION, TOTALS
from firemap.operations.briefing.content import Briefing
from firemap.ui import markup, text
from firemap.ui.markup import Figure


def headline(briefing: Briefing) -> Markup:
    region = briefing.zones.iloc[0]
    figures = [_with_range("Expected fires", region)]
    if BASELINE in briefing.results.models:
        figures.append(_normal(briefing))
    figures.append(_busy_day(briefing))
    if not np.isnan(region["observed"]):
        figures.append(Figure("Reported", text.count(region["observed"]), "fires that started this day"))
    if not briefing.yesterday.empty:
        figures.append(_yesterday(briefing))
    figures += _issued_targets(briefing) if briefing.morning.is_past else _aircraft_targets(briefing)
    return markup.figures(figures)


def _with_range(name: str, totals: pd.Series) -> Figure:
    return Figure(name, text.fires(totals["expected"]), f"90% range: {text.between(totals['low'], totals['high'])}")


def _normal(briefing: Briefing) -> Figure:
    expected = days.totals(briefing.results, "expected", briefing.cause, BASELINE)[briefing.day, days.REGION_COLUMN]
    return Figure("Normal for the date", text.fires(float(expected)), "fires, from past seasons")


def _busy_day(briefing: Briefing) -> Figure:
    busy_count = outlook.busy_counts(briefing.results, briefing.cause).region
    chance = replace(briefing, more_than=busy_count).zones["chance_of_more"].iloc[0]
    return Figure("Chance of a busy day", text.whole_percent(chance), f"more than {text.counted(busy_count, 'fire')}")


def _yesterday(briefing: Briefing) -> Figure:
    region = briefing.yesterday.set_index("zone").loc[REGION]
    name = f"Reported {briefing.yesterday_in_words}"
    if pd.notna(region["issued"]):
        how = "forecast"
    elif briefing.morning.is_past:
        return Figure(name, text.count(region["observed"]), "no forecast was issued for it")
    elif briefing.results.study["weather"]:
        how = "with observed weather"
    else:
        how = "predicted"
    predicted = f"{text.fires(region['expected'])} ({text.between(region['low'], region['high'])})"
    return Figure(name, text.count(region["observed"]), f"{how}: {predicted}")


def _issued_targets(briefing: Briefing) -> list[Figure]:
    part = briefing.morning.forecast.parts.get(Aircraft.key)
    if not part:
        return []
    targets = TargetOutlook.from_arrays(part)
    figures = []
    for aircraft in targets.aircraft.tolist():
        of_day = {name: targets.on(np.array([briefing.date]), name, aircraft, briefing.cause)[0] for name in TOTALS}
        region = pd.DataFrame(of_day).iloc[days.REGION_COLUMN]
        figures.append(_with_range(f"{text.capitalised(aircraft)} targets", region))
    return figures


def _aircraft_targets(briefing: Briefing) -> list[Figure]:
    results = briefing.results
    if stored_targets.FOLDER not in results.manifest or not stored_targets.has_map(results)[briefing.day]:
        return []
    span = slice(briefing.day, briefing.day + 1)
    figures = []
    for aircraft in stored_targets.types(results):
        demand = Demand(results, aircraft, briefing.model, None, span, briefing.cause)
        figures.append(_with_range(f"{text.capitalised(aircraft)} targets", demand.of_region().iloc[0]))
    return figures
