"""Large-fire potential in words."""

import numpy as np
import pandas as pd

from firemap.analyses.large_fires.results.outlook import LargeFireOutlook
from firemap.analyses.large_fires.summary import LargeFireSummary
from firemap.language import tr
from firemap.names import ADAPTIVE, BASELINE, INDEX
from firemap.ui import text

MOST_REASONS = 2  # each way, in a table's row


def weekday(date: np.datetime64) -> str:
    return f"{text.weekday(date)} {text.short_day(date)}"


def answer(outlook: LargeFireOutlook, day: int) -> str:
    """The region's chance on a day, the zone with the highest, and any worse day that follows."""
    in_region = outlook.chance[:, 0]
    chance = text.whole_percent(in_region[day])
    usual = text.whole_percent(outlook.usual[day, 0])
    words = tr(
        "{day}: the chance of a new fire that reaches {size} is {chance} in the region, against a usual {usual}.",
        day=text.capitalised(weekday(outlook.dates[day])),
        size=text.size(outlook.size_ha),
        chance=chance,
        usual=usual,
    )
    if len(outlook.zones) > 1:
        zone = 1 + int(np.nanargmax(outlook.chance[day, 1:]))
        highest = text.whole_percent(outlook.chance[day, zone])
        words += " " + tr("It is highest in {zone}, at {chance}.", zone=outlook.zones[zone], chance=highest)
    worst_day = day + int(in_region[day:].argmax())
    worst_chance = text.whole_percent(in_region[worst_day])
    if worst_chance != chance:
        peak_day = weekday(outlook.dates[worst_day])
        words += " " + tr("The region’s chance peaks on {day}, at {chance}.", day=peak_day, chance=worst_chance)
    return words


def reasons(factors: pd.Series) -> str:
    """The strongest of some factors that all point one way."""
    phrases = []
    for reason, factor in factors.head(MOST_REASONS).items():
        effect = f"×{text.significant(factor)}" if factor > 1 else f"÷{text.significant(1 / factor)}"
        phrases.append(f"{tr(str(reason))} ({effect})")
    return "; ".join(phrases) or text.UNKNOWN


def model_names(summary: LargeFireSummary) -> dict[str, str]:
    index = text.weather_label(summary.index) if summary.index else tr("no weather to go by")
    return {
        BASELINE: tr("Climatology: zone and season"),
        INDEX: tr("Index: {index}", index=index),
        ADAPTIVE: tr("Large-fire potential"),
    }


def interval(low: float, high: float) -> str:
    return "" if np.isnan(low) else tr("{low} to {high}", low=text.signed_percent(low), high=text.signed_percent(high))


def verdict(scores: pd.DataFrame) -> str:
    """Of the model against both baselines. A difference counts only if its interval leaves out 0."""
    model = scores.set_index("model").loc[ADAPTIVE]
    return tr(
        "On the test seasons its log score is {against_climatology} that of climatology, and {against_index} that of "
        "the index. It expected {expected} days with a large fire, counted by zone, and there were {observed}.",
        against_climatology=_comparison(model["log_skill"], model["skill_low"], model["skill_high"]),
        against_index=_comparison(model["gain_on_index"], model["gain_low"], model["gain_high"]),
        expected=text.number(model["predicted"]),
        observed=text.number(model["observed"]),
    )


def _comparison(skill: float, low: float, high: float) -> str:
    if low > 0:
        return tr("{share} better than", share=text.percent(skill))
    if high < 0:
        return tr("{share} worse than", share=text.percent(-skill))
    return tr("not clearly different from")
