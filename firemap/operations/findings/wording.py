"""The findings as sentences, for the page and for the command line."""

from typing import NamedTuple

import pandas as pd

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days, leads, outlook
from firemap.names import REGION
from firemap.operations.findings import alarms, forecasts, ranges, rules
from firemap.operations.findings.forecasts import ALL_ZONES
from firemap.store.results import Results
from firemap.ui import text

FEWEST_TELLING_DAYS = 60
FEWEST_TELLING_EVENTS = 10
LEADS_TOLD = (3, 7)  # beside the shortest
WEATHER_OF_REPLAY = {
    "archived": "The weather forecasts were archived ones, as they were issued at the time.",
    "simulated": (
        "The weather forecasts were simulated: the weather that came, with errors like those of real forecasts. "
        "Your own weather service may do better or worse."
    ),
    "none": "The model uses no weather, so no weather forecast was needed.",
}
NOTHING_SCORED = "No forecast day has its fire reports yet, so there is nothing to find."


class Finding(NamedTuple):
    subject: str
    words: str


def when(lead: int) -> str:
    """
    >>> when(0), when(1), when(7)
    ('on the morning itself', '1 day ahead', '7 days ahead')
    """
    return f"{text.counted(int(lead), 'day')} ahead" if lead else "on the morning itself"


def what_was_issued(results: Results) -> str:
    issued = leads.forecast_table(results, "issued")
    mornings = issued["issued"].drop_duplicates().to_numpy("datetime64[D]")
    models = " and ".join(map(model_name, issued["model"].unique()))
    extent = f"{text.counted(len(mornings), 'morning')}, {text.day(mornings.min())} to {text.day(mornings.max())}"
    if not results.replay:
        return f"The live forecasts of {extent}, by the model {models}. Each morning’s last revision counts."
    return (
        f"A replay of the season {results.replay.season}: {extent}, each with only what was known by then. "
        f"The model, {models}, was fitted on the training seasons alone. {WEATHER_OF_REPLAY[results.replay.weather]}"
    )


def findings(results: Results) -> list[Finding]:
    by_lead = ranges.by_lead(results)
    of_region = by_lead[by_lead["zone"] == REGION].set_index("lead")
    if of_region.empty:
        return [Finding("Too soon", NOTHING_SCORED)]
    overall = ranges.over_all_leads(results).set_index("zone")
    found = [Finding("Ranges", _ranges_held(of_region, overall))]
    if forecasts.has_climatology(results):
        found.append(Finding("Against climatology", _interval_scores(of_region)))
    found.append(Finding("Numbers of fires", _totals(of_region)))

    counts = alarms.by_lead(results).set_index("lead")
    busy = counts[(counts["event"] == alarms.BUSY_DAY) & (counts["zone"] == REGION)]
    found.append(Finding("Busy days", _calls(busy, "busy day", "busy days", "in the whole region")))
    large = counts[(counts["event"] == alarms.LARGE_FIRE) & (counts["zone"] == area_of_large_fires(results))]
    if len(large):
        unit = "zone-day" if area_of_large_fires(results) == ALL_ZONES else "day"
        found.append(Finding("Large fires", _calls(large, unit, f"{unit}s", "with a large fire")))

    days_scored = forecasts.scored_totals(results)["date"].nunique()
    if days_scored < FEWEST_TELLING_DAYS:
        found.append(Finding("Caution", f"With only {text.counted(days_scored, 'day')} scored, much of this is luck."))
    return found


def area_of_large_fires(results: Results) -> str:
    """Their chance is forecast by zone."""
    return ALL_ZONES if ALL_ZONES in forecasts.areas(results) else REGION


def _further_leads(by_lead: pd.DataFrame) -> list[int]:
    return [lead for lead in LEADS_TOLD if lead in by_lead.index[1:]]


def _ranges_held(of_region: pd.DataFrame, overall: pd.DataFrame) -> str:
    held = of_region["in_range"]
    words = f"The region’s 90% range held on {overall.loc[REGION, 'in_range']:.0%} of days"
    if held.round(2).nunique() > 1:
        words += f", and on {held.min():.0%} to {held.max():.0%} at each lead"
    words += "."
    if ALL_ZONES in overall.index:
        of_zones = overall["in_range"].drop([REGION, ALL_ZONES])
        words += f" The zones’ ranges held on {overall.loc[ALL_ZONES, 'in_range']:.0%}"
        words += f", and least often in {of_zones.idxmin()}, on {of_zones.min():.0%}."
    return words


def _interval_scores(of_region: pd.DataFrame) -> str:
    score = of_region["interval_score"]
    usual = of_region["climatology_interval_score"]
    is_better = score < usual
    if is_better.all():
        verdict = "were better than climatology’s at every lead"
    elif not is_better.any():
        verdict = "were no better than climatology’s at any lead"
    else:
        verdict = f"were better than climatology’s at {is_better.sum()} of {len(is_better)} leads"
        if is_better.iloc[0]:
            verdict += f", and first fell short {when(is_better.idxmin())}"
    told = [score.index[0], *_further_leads(of_region)[-1:]]
    scores = ", and ".join(f"{score[lead]:.1f} against {usual[lead]:.1f} ({when(lead)})" for lead in told)
    return f"The ranges {verdict}. Their interval score, of which less is better, was {scores}."


def _totals(of_region: pd.DataFrame) -> str:
    lead = of_region.index[0]
    first = of_region.loc[lead]
    words = f"{text.capitalised(when(lead))}, {first['predicted']:,.0f} fires were expected in all, "
    words += f"and {first['observed']:,.0f} came{_off_by(first, ': the forecasts were {}')}."
    for further in _further_leads(of_region)[-1:]:
        words += _off_by(of_region.loc[further], f" At {when(further)} they were {{}}.")
    if pd.notna(first["climatology_predicted"]):
        words += f" Climatology expected {first['climatology_predicted']:,.0f}."
    return words


def _off_by(totals: pd.Series, form: str) -> str:
    """Nothing if there was no fire to compare with."""
    if not totals["observed"]:
        return ""
    excess = totals["predicted"] / totals["observed"] - 1
    if round(excess, 2) == 0:
        return form.format("within 1%")
    return form.format(f"{abs(excess):.0%} too {'high' if excess > 0 else 'low'}")


def _calls(counts: pd.DataFrame, one: str, several: str, where: str) -> str:
    """`counts` are of one kind of event and one area, by lead."""
    lead = counts.index[0]
    first = counts.loc[lead]
    events = int(first["events"])
    if not events:
        return f"There was no {one} {where}. {text.capitalised(when(lead))}, {_false_alarms(first)}."

    counted_events = f"{events:,} {one if events == 1 else several} {where}"
    if counts["alarms"].any():
        words = f"Of {counted_events}, {first['called']:,} had an alarm {when(lead)}, and {_false_alarms(first)}."
        for further in _further_leads(counts):
            row = counts.loc[further]
            words += f" At {when(further)}, {row['called']:,} of {row['events']:,} had one, and {_false_alarms(row)}."
    else:
        words = f"Of {counted_events}, none was called: no alarm was raised at any lead."
    if first["climatology_alarms"] == 0:
        words += " Climatology would have raised no alarm."
    elif pd.notna(first["climatology_called"]):
        words += f" Climatology would have called {first['climatology_called']:,.0f}, "
        words += f"with {text.counted(int(first['climatology_false_alarms']), 'false alarm')}."
    if events < FEWEST_TELLING_EVENTS:
        words += " That is too few to judge by."
    return words


def _false_alarms(counts: pd.Series) -> str:
    if not counts["alarms"]:
        return "no alarm was raised"
    if not counts["false_alarms"]:
        return "no alarm was false"
    verb = "was" if counts["false_alarms"] == 1 else "were"
    return f"{counts['false_alarms']:,} of {text.counted(counts['alarms'], 'alarm')} {verb} false"


def rules_in_words(results: Results) -> list[str]:
    return [rule for rule in (busy_rule(results), large_fire_rule(results)) if rule]


def busy_rule(results: Results, zone: str = REGION) -> str:
    rule = rules.busy_rule(results)
    is_stated = outlook.stated_busy_limit(results) is not None
    limit = "the study’s limit" if is_stated else "nine in ten training days had"
    busy = f"A busy day has more fires than {limit}"
    alarm = f"An alarm is preparedness level {rule.level} or higher"
    if zone == ALL_ZONES:
        busy += " in that zone"
    else:
        area = days.zone_column(results, zone)
        place = "the whole region" if zone == REGION else zone
        busy += f": over {rule.more_than[area]:,} in {place}"
        alarm += f", which starts there at {text.fires(rule.alarm_from[area])} expected fires"
    share = "the share of training days that were busy" if is_stated else "one training day in ten"
    words = f"{busy}. {alarm}. Of the study’s levels, it comes nearest to {share}."
    if forecasts.has_climatology(results):
        words += " Climatology’s alarms fall on the dates that are usually busiest, just as often in training."
    return words


def large_fire_rule(results: Results) -> str:
    """Empty if their chance was not forecast."""
    rule = rules.large_fire_rule(results)
    if rule is None:
        return ""
    least, most = rules.ALARM_CHANCE_LIMITS
    return (
        f"A large fire reaches {rule.size_ha:,g} ha. In training, one started on {text.chance(rule.training_share)} "
        f"of a zone’s days. An alarm is {rules.TIMES_THE_USUAL_CHANCE} times that chance, kept between {least:.0%} "
        f"and {most:.0%}: here {rule.alarm_from:.0%} or more. The same goes for climatology."
    )
