"""The briefing's headline numbers, which are all for the whole region."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from firemap.analyses.aircraft.results import stored as stored_targets
from firemap.analyses.aircraft.results.demand import Demand
from firemap.analyses.aircraft.results.outlook import TargetOutlook
from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.occurrence.results import days
from firemap.language import tr, trn
from firemap.names import REGION, TOTALS
from firemap.operations.briefing.content import Briefing
from firemap.ui import markup, text
from firemap.ui.markup import Figure


def headline(briefing: Briefing) -> Markup:
    return markup.figures(headline_figures(briefing))


def headline_figures(briefing: Briefing) -> list[Figure]:
    region = briefing.zones.iloc[0]
    figures = [_expected(region)]
    if not np.isnan(region["normal"]):
        figures.append(Figure(tr("Normal for the date"), text.fires(region["normal"]), tr("fires, from past seasons")))
    busy_over = trn("more than {count} fire", "more than {count} fires", int(region["busy_over"]))
    figures.append(Figure(tr("Chance of a busy day"), text.whole_percent(region["chance_of_busy"]), busy_over))
    if not np.isnan(region["observed"]):
        figures.append(Figure(tr("Reported"), text.count(region["observed"]), tr("fires that started this day")))
    if not briefing.yesterday.empty:
        figures.append(_yesterday(briefing))
    return figures + (_issued_targets(briefing) if briefing.morning.is_past else _aircraft_targets(briefing))


def _with_range(name: str, totals: pd.Series) -> Figure:
    in_range = tr("90% range: {range}", range=text.between(totals["low"], totals["high"]))
    return Figure(name, text.fires(totals["expected"]), in_range)


def _expected(region: pd.Series) -> Figure:
    expected = text.fires(region["expected"])
    by_model = text.fires(region["model_expected"])
    if by_model == expected:
        return _with_range(tr("Expected fires"), region)
    words = tr("90% range: {range}; model: {fires}", range=text.between(region["low"], region["high"]), fires=by_model)
    return Figure(tr("Expected fires"), expected, words)


def _yesterday(briefing: Briefing) -> Figure:
    region = briefing.yesterday.set_index("zone").loc[REGION]
    values = {"fires": text.fires(region["expected"]), "range": text.between(region["low"], region["high"])}
    if pd.notna(region["issued"]):
        words = tr("forecast: {fires} ({range})", **values)
    elif np.isnan(region["expected"]):
        words = tr("no forecast was issued for it")
    elif briefing.results.study["weather"]:
        words = tr("with observed weather: {fires} ({range})", **values)
    else:
        words = tr("predicted: {fires} ({range})", **values)
    return Figure(briefing.reported_yesterday, text.count(region["observed"]), words)


def _targets(aircraft: str, totals: pd.Series) -> Figure:
    return _with_range(text.capitalised(tr("{aircraft} targets", aircraft=aircraft)), totals)


def _issued_targets(briefing: Briefing) -> list[Figure]:
    part = briefing.morning.forecast.parts.get(Aircraft.key)
    if not part:
        return []
    targets = TargetOutlook.from_arrays(part)
    figures = []
    for aircraft in targets.aircraft.tolist():
        of_day = {name: targets.on(np.array([briefing.date]), name, aircraft, briefing.cause)[0] for name in TOTALS}
        figures.append(_targets(aircraft, pd.DataFrame(of_day).iloc[days.REGION_COLUMN]))
    return figures


def _aircraft_targets(briefing: Briefing) -> list[Figure]:
    results = briefing.results
    if stored_targets.FOLDER not in results.manifest or not stored_targets.has_map(results)[briefing.day]:
        return []
    span = slice(briefing.day, briefing.day + 1)
    figures = []
    for aircraft in stored_targets.types(results):
        demand = Demand(results, aircraft, briefing.model, None, span, briefing.cause)
        figures.append(_targets(aircraft, demand.of_region().iloc[0]))
    return figures
