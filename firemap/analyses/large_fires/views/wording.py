"""Large-fire potential in words."""

import numpy as np
import pandas as pd

from firemap.analyses.large_fires.results.outlook import LargeFireOutlook
from firemap.analyses.large_fires.summary import LargeFireSummary
from firemap.names import ADAPTIVE, BASELINE, INDEX
from firemap.ui import text
from firemap.weather.variables import weather_variable

MOST_REASONS = 2  # each way, in a table's row


def large_fire(size_ha: float) -> str:
    return f"a new fire that reaches {size_ha:,g} ha"


def weekday(date: np.datetime64) -> str:
    return f"{date.item():%A} {text.short_day(date)}"


def answer(outlook: LargeFireOutlook, day: int) -> str:
    """The region's chance on a day, the zone with the highest, and any worse day that follows."""
    in_region = outlook.chance[:, 0]
    chance = text.whole_percent(in_region[day])
    usual = text.whole_percent(outlook.usual[day, 0])
    words = f"{weekday(outlook.dates[day])}: the chance of {large_fire(outlook.size_ha)} is {chance} in the region"
    words += f", against a usual {usual}."
    if len(outlook.zones) > 1:
        zone = 1 + int(np.nanargmax(outlook.chance[day, 1:]))
        words += f" It is highest in {outlook.zones[zone]}, at {text.whole_percent(outlook.chance[day, zone])}."
    worst_day = day + int(in_region[day:].argmax())
    worst_chance = text.whole_percent(in_region[worst_day])
    if worst_chance != chance:
        words += f" The region’s chance peaks on {weekday(outlook.dates[worst_day])}, at {worst_chance}."
    return words


def reasons(factors: pd.Series) -> str:
    """The strongest of some factors that all point one way."""
    phrases = []
    for reason, factor in factors.head(MOST_REASONS).items():
        effect = f"×{text.significant(factor)}" if factor > 1 else f"÷{text.significant(1 / factor)}"
        phrases.append(f"{reason} ({effect})")
    return "; ".join(phrases) or text.UNKNOWN


def model_names(summary: LargeFireSummary) -> dict[str, str]:
    index = weather_variable(summary.index).label if summary.index else "no weather to go by"
    return {BASELINE: "Climatology: zone and season", INDEX: f"Index: {index}", ADAPTIVE: "Large-fire potential"}


def interval(low: float, high: float) -> str:
    return "" if np.isnan(low) else f"{low:+.1%} to {high:+.1%}"


def verdict(scores: pd.DataFrame) -> str:
    """Of the model against both baselines. A difference counts only if its interval leaves out 0."""
    model = scores.set_index("model").loc[ADAPTIVE]
    comparisons = [
        _comparison("climatology", model["log_skill"], model["skill_low"], model["skill_high"]),
        _comparison("the index", model["gain_on_index"], model["gain_low"], model["gain_high"]),
    ]
    return (
        f"On the test seasons its log score is {', and '.join(comparisons)}. It expected "
        f"{model['predicted']:,.0f} days with a large fire, counted by zone, and there were {model['observed']:,.0f}."
    )


def _comparison(baseline: str, skill: float, low: float, high: float) -> str:
    if low > 0:
        return f"{skill:.0%} better than that of {baseline}"
    if high < 0:
        return f"{-skill:.0%} worse than that of {baseline}"
    return f"not clearly different from that of {baseline}"
