"""What raises and lowers a cell's chance, in words."""

from functools import lru_cache

import numpy as np
import pandas as pd
from markupsafe import Markup

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days, why
from firemap.names import ALL, Reason
from firemap.store.results import Results
from firemap.ui import markup, text
from firemap.ui.markup import Column
from firemap.ui.templating import render
from firemap.weather.variables import is_further, weather_variable

NOTABLE_FACTOR = 1.15  # a smaller one either way is left out
# The weather that is quoted beside each reason, and how it is written.
QUOTED_WEATHER = {
    Reason.HEAT: {"temp": "{:.0f} °C"},
    Reason.DRYNESS: {"ffmc": "FFMC {:.0f}", "dmc": "DMC {:.0f}", "rh": "humidity {:.0f}%", "rain": "{:.1f} mm of rain"},
    Reason.WIND: {"wind": "{:.0f} km/h", "isi": "ISI {:.0f}"},
}


def reasons_table(results: Results, day: int, cell: int, model: str, cause: str) -> Markup:
    """For the cause that gives most of the chance."""
    explained_model = results.occurrence.explained
    if not explained_model:
        return markup.note("Reasons come from the adaptive model, which this study does not have.")
    reasons = why.reasons(results, day, cell, cause)
    if reasons.empty:
        return markup.note("These results keep no reasons for this day.")
    leading_cause = reasons["cause"].iloc[0]
    is_notable = np.abs(np.log(reasons["factor"])) > np.log(NOTABLE_FACTOR)
    reasons = reasons[(reasons["cause"] == leading_cause) & is_notable]
    if reasons.empty:
        return markup.note("Nothing here is far from the average.")

    facts = _record_facts(results, day, cell, leading_cause) | _weather_facts(results, day, cell)
    fact_by_label = {results.occurrence.reasons[reason]: fact for reason, fact in facts.items()}
    rows = pd.DataFrame(
        {
            "reason": reasons["reason"],
            "fact": reasons["reason"].map(fact_by_label).fillna(""),
            "factor": reasons["factor"],
            "look": np.where(reasons["factor"] > 1, "worse", "better"),
        }
    )
    title = "Why"
    if leading_cause != ALL:
        title += f", for {leading_cause} fires"
    if model != explained_model:
        title += f" ({model_name(explained_model)})"
    columns = [
        Column("reason", title, words=True, beside="fact"),
        Column("factor", "Effect on the odds", _effect, look="look"),
    ]
    return render("analyses/occurrence/views/templates/reasons.html", table=markup.table(rows, columns))


def _effect(factor: float) -> str:
    if factor > 1:
        return f"▲ raises ×{text.significant(factor)}"
    return f"▼ lowers ÷{text.significant(1 / factor)}"


def _record_facts(results: Results, day: int, cell: int, cause: str) -> dict[Reason, str]:
    """What the fire records and the calendar say."""
    earlier_fires = days.fires_of(results, slice(0, day), cause)
    fires_here = int((earlier_fires["cell"] == cell).sum())
    recent = why.recent_fires(results, day, cell, cause)
    when = f"in the {why.RECENT_DAYS} days before"
    if not results.array("daily/fires_known")[max(day - why.RECENT_DAYS, 0) : day].all():
        when += ", not all reported yet"
    return {
        Reason.PLACE: f"{text.counted(fires_here, 'fire')} here since {results.season[0]}",
        Reason.CALENDAR: f"{results.dates[day].item():%A}",
        Reason.NEARBY: f"{recent.nearby:,} within {recent.radius_km:g} km {when}",
        Reason.REGION: f"{recent.in_region:,} in the region {when}",
    }


def _weather_facts(results: Results, day: int, cell: int) -> dict[Reason, str]:
    weather = {name: float(values[cell]) for name, values in _quoted_weather(results, day).items()}
    quotes = {}
    for reason, forms in QUOTED_WEATHER.items():
        quotes[reason] = [form.format(weather[name]) for name, form in forms.items() if name in weather]

    has_other_weather = len(results.occurrence.reasons) > Reason.OTHER_WEATHER
    for name in filter(is_further, weather):
        variable = weather_variable(name)
        reason = variable.reason
        if reason is Reason.OTHER_WEATHER and not has_other_weather:  # format 1 counts it with the wind
            reason = Reason.WIND
        quotes.setdefault(reason, []).append(f"{variable.label} {weather[name]:.3g} {variable.unit}".strip())
    return {reason: ", ".join(words) for reason, words in quotes.items()}


@lru_cache(maxsize=16)
def _quoted_weather(results: Results, day: int) -> dict[str, np.ndarray]:
    """For every cell, so that the next click reads nothing from disk."""
    return {name: results.part(f"daily/{name}", day) for name in days.weather_variables(results) if _is_quoted(name)}


def _is_quoted(variable: str) -> bool:
    return is_further(variable) or any(variable in forms for forms in QUOTED_WEATHER.values())
