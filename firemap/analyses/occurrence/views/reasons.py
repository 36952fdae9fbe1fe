"""What raises and lowers a cell's chance, in words."""

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days, why
from firemap.names import ALL, Reason
from firemap.store.results import Results
from firemap.ui import markup, text
from firemap.ui.markup import Column
from firemap.weather.variables import is_further, weather_variable

NOTABLE = 1.15  # a smaller factor either way is left out
READINGS = {
    Reason.HEAT: {"temp": "{:.0f} °C"},
    Reason.DRYNESS: {"ffmc": "FFMC {:.0f}", "dmc": "DMC {:.0f}", "rh": "humidity {:.0f}%", "rain": "{:.1f} mm of rain"},
    Reason.WIND: {"wind": "{:.0f} km/h", "isi": "ISI {:.0f}"},
}


def is_quoted(variable: str) -> bool:
    return is_further(variable) or any(variable in forms for forms in READINGS.values())


def reasons_table(results: Results, day: int, cell: int, model: str, cause: str, weather: dict[str, float]) -> str:
    """For the cause that gives most of the chance."""
    if not (explained := results.occurrence.explained):
        return markup.note("Reasons come from the adaptive model, which this study does not have.")
    table = why.reasons(results, day, cell, cause)
    if table.empty:
        return markup.note("These results keep no reasons for this day.")
    leading = table["cause"].iloc[0]
    table = table[(table["cause"] == leading) & (np.abs(np.log(table["factor"])) > np.log(NOTABLE))]
    facts = _facts(results, day, cell, leading, weather)
    rows = pd.DataFrame(
        {
            "reason": table["reason"],
            "fact": table["reason"].map(facts).fillna(""),
            "effect": [
                f"▲ raises ×{text.significant(f)}" if f > 1 else f"▼ lowers ÷{text.significant(1 / f)}"
                for f in table["factor"]
            ],
            "look": np.where(table["factor"] > 1, "worse", "better"),
        }
    )
    title = "Why" + f", for {leading} fires" * (leading != ALL) + f" ({model_name(explained)})" * (model != explained)
    columns = [
        Column("reason", title, words=True, beside="fact"),
        Column("effect", "Effect on the odds", look="look"),
    ]
    if rows.empty:
        return markup.note("Nothing here is far from the average.")
    against = markup.note("Weather is set against what is usual for the date, and the rest against the average.")
    return f'<div class="why">{markup.table(rows, columns)}</div>{against}'


def _facts(results: Results, day: int, cell: int, cause: str, weather: dict[str, float]) -> dict[str, str]:
    nearby, everywhere, km = why.fires_before(results, day, cell, cause)
    earlier = days.fires_of(results, slice(0, day), cause)
    facts = {
        reason: ", ".join(form.format(weather[name]) for name, form in forms.items() if name in weather)
        for reason, forms in READINGS.items()
    }
    known = results.array("daily/fires_known")[max(day - why.RECENT_DAYS, 0) : day]
    week = f"in the {why.RECENT_DAYS} days before" + ", not all reported yet" * (not known.all())
    facts |= {
        Reason.PLACE: f"{text.counted(int((earlier['cell'] == cell).sum()), 'fire')} here since {results.season[0]}",
        Reason.CALENDAR: f"{results.dates[day].item():%A}",
        Reason.NEARBY: f"{nearby:,} within {km:g} km {week}",
        Reason.REGION: f"{everywhere:,} in the region {week}",
    }
    labels = results.occurrence.reasons
    further = [f"{weather_variable(name).label} {value:.3g}" for name, value in weather.items() if is_further(name)]
    if len(labels) > Reason.OTHER_WEATHER:
        facts[Reason.OTHER_WEATHER] = ", ".join(further)
    else:
        facts[Reason.WIND] = ", ".join(filter(None, [facts[Reason.WIND], *further]))
    return {labels[reason]: fact for reason, fact in facts.items()}
