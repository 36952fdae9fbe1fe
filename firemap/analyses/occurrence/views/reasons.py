"""What raises and lowers a cell's chance, in words."""

from functools import lru_cache

import numpy as np
import pandas as pd
from markupsafe import Markup

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days, why
from firemap.language import tr, trn
from firemap.names import ALL, Reason
from firemap.store.results import Results
from firemap.ui import markup, text
from firemap.ui.markup import Column
from firemap.ui.templating import render
from firemap.weather.variables import is_further, weather_variable

NOTABLE_FACTOR = 1.15  # a smaller one either way is left out
# The weather that is quoted beside each reason.
QUOTED_WEATHER = {Reason.HEAT: ("temp",), Reason.DRYNESS: ("ffmc", "dmc", "rh", "rain"), Reason.WIND: ("wind", "isi")}


def reasons_table(results: Results, day: int, cell: int, model: str, cause: str) -> Markup:
    """For the cause that gives most of the chance."""
    explained_model = results.occurrence.explained
    if not explained_model:
        return markup.note(tr("Reasons come from the adaptive model, which this study does not have."))
    reasons = why.reasons(results, day, cell, cause)
    if reasons.empty:
        return markup.note(tr("These results keep no reasons for this day."))
    leading_cause = reasons["cause"].iloc[0]
    is_notable = np.abs(np.log(reasons["factor"])) > np.log(NOTABLE_FACTOR)
    reasons = reasons[(reasons["cause"] == leading_cause) & is_notable]
    if reasons.empty:
        return markup.note(tr("Nothing here is far from the average."))

    facts = _record_facts(results, day, cell, leading_cause) | _weather_facts(results, day, cell)
    fact_by_label = {results.occurrence.reasons[reason]: fact for reason, fact in facts.items()}
    rows = pd.DataFrame(
        {
            "reason": reasons["reason"].map(tr),
            "fact": reasons["reason"].map(fact_by_label).fillna(""),
            "factor": reasons["factor"],
            "look": np.where(reasons["factor"] > 1, "worse", "better"),
        }
    )
    title = tr("Why")
    if leading_cause != ALL:
        title = tr("Why, for {cause} fires", cause=text.cause_word(leading_cause))
    if model != explained_model:
        title += f" ({model_name(explained_model)})"
    columns = [
        Column("reason", title, words=True, beside="fact"),
        Column("factor", tr("Effect on the odds"), _effect, look="look"),
    ]
    return render("analyses/occurrence/views/templates/reasons.html", table=markup.table(rows, columns))


def _effect(factor: float) -> str:
    if factor > 1:
        return tr("▲ raises ×{factor}", factor=text.significant(factor))
    return tr("▼ lowers ÷{factor}", factor=text.significant(1 / factor))


def _record_facts(results: Results, day: int, cell: int, cause: str) -> dict[Reason, str]:
    """What the fire records and the calendar say."""
    earlier_fires = days.fires_of(results, slice(0, day), cause)
    fires_here = int((earlier_fires["cell"] == cell).sum())
    recent = why.recent_fires(results, day, cell, cause)
    nearby = tr(
        "{fires} within {distance} in the {days} days before",
        fires=text.number(recent.nearby),
        distance=text.measure(recent.radius_km, "km"),
        days=why.RECENT_DAYS,
    )
    in_region = tr(
        "{fires} in the region in the {days} days before", fires=text.number(recent.in_region), days=why.RECENT_DAYS
    )
    if not results.array("daily/fires_known")[max(day - why.RECENT_DAYS, 0) : day].all():
        nearby = tr("{fires}, not all reported yet", fires=nearby)
        in_region = tr("{fires}, not all reported yet", fires=in_region)
    here = trn("{count} fire here since {year}", "{count} fires here since {year}", fires_here, year=results.season[0])
    return {
        Reason.PLACE: here,
        Reason.CALENDAR: text.weekday(results.dates[day]),
        Reason.NEARBY: nearby,
        Reason.REGION: in_region,
    }


def _quote(name: str, value: float) -> str:
    unit = weather_variable(name).unit
    if name == "rh":
        return tr("humidity {percent}", percent=text.percent(value / 100))
    if name == "rain":
        return tr("{amount} of rain", amount=text.amount(value, unit, places=1))
    return text.amount(value, unit) if unit else f"{text.code_name(name)} {text.number(value)}"


def _weather_facts(results: Results, day: int, cell: int) -> dict[Reason, str]:
    weather = {name: float(values[cell]) for name, values in _quoted_weather(results, day).items()}
    quotes = {}
    for reason, names in QUOTED_WEATHER.items():
        quotes[reason] = [_quote(name, weather[name]) for name in names if name in weather]

    has_other_weather = len(results.occurrence.reasons) > Reason.OTHER_WEATHER
    for name in filter(is_further, weather):
        variable = weather_variable(name)
        reason = variable.reason
        if reason is Reason.OTHER_WEATHER and not has_other_weather:  # format 1 counts it with the wind
            reason = Reason.WIND
        quotes.setdefault(reason, []).append(
            f"{tr(variable.label)} {text.formatted(weather[name], '.3g')} {variable.unit}".strip()
        )
    return {reason: ", ".join(words) for reason, words in quotes.items()}


@lru_cache(maxsize=16)
def _quoted_weather(results: Results, day: int) -> dict[str, np.ndarray]:
    """For every cell, so that the next click reads nothing from disk."""
    return {name: results.part(f"daily/{name}", day) for name in days.weather_variables(results) if _is_quoted(name)}


def _is_quoted(variable: str) -> bool:
    return is_further(variable) or any(variable in names for names in QUOTED_WEATHER.values())
