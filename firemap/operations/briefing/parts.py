"""The parts of the morning briefing as HTML. The first page and the printed sheet are both made of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.demand import Demand
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days, fits, outlook
from firemap.analyses.occurrence.results.status import ForecastStatus
from firemap.dates import days_between
from firemap.names import ALL, BASELINE, REGION
from firemap.operations import stations
from firemap.scoring.ranges import chance_of_more
from firemap.store.results import Results
from firemap.ui import markup, text
from firemap.ui.markup import Column
from firemap.ui.text import escape

MOST_NAMED = 4
SHADES = 5  # of a level's colour


@dataclass(frozen=True)
class Briefing:
    results: Results
    standing: ForecastStatus
    day: int
    model: str
    cause: str
    more_than: int
    printed: bool = False  # then it may be read on another day, so it never says "today"

    @property
    def date(self) -> np.datetime64:
        return self.results.dates[self.day]

    @cached_property
    def zones(self) -> pd.DataFrame:
        return outlook.zone_table(self.results, self.day, self.model, self.cause, self.more_than)

    @cached_property
    def yesterday(self) -> pd.DataFrame:
        """The day before the morning of issue, whichever day is shown."""
        return outlook.yesterday(self.results, self.standing.span.start, self.model, self.cause)

    @cached_property
    def ahead(self) -> pd.DataFrame:
        return outlook.ahead(self.results, self.standing.span, self.model, self.cause, self.more_than)

    def heading(self) -> str:
        away = days_between(self.standing.today, self.date)
        when = {0: "today", 1: "tomorrow"}.get(away, f"{away:,} days ahead")
        kind = "The latest map" if self.standing.issued is None else "Fire occurrence forecast"
        causes = f", {self.cause} fires" * (self.cause != ALL)
        return markup.heading(
            self.results,
            text.day(self.date, weekday=True),
            kind + causes + ("." if self.printed or away < 0 else f", for {when}."),
        )

    def warnings(self) -> list[str]:
        found = [*freshness(self.results, self.standing), *self.standing.revision_notes]
        if not self.results.array("daily/has_weather")[self.day]:
            found.append("No usable weather on this day, so there is no prediction. That is not low risk.")
        warned = fits.warnings(self.results)
        warned = warned[
            (warned["model"] == self.model) & warned["cause"].isin([ALL, *self.results.parts_of(self.cause)])
        ]
        return found + [f"{model_name(self.model)}: {warning}" for warning in warned["warning"].unique()]

    def status(self) -> str:
        own, unreported = self.standing, self.standing.unreported(self.results)
        issued = "no current forecast" if own.issued is None else text.day(own.issued)
        reports = "None" if own.fires_through is None else f"complete through {text.day(own.fires_through)}"
        entries = [
            ("Issued", issued + f", revision {own.revision}" * (own.revision > 1 and own.issued is not None), False),
            ("Weather", self._weather(), False),
            ("Fire reports", reports + f" ({text.counted(unreported, 'day')} unknown)" * bool(unreported), unreported),
        ]
        if own.issued is not None and self.results.occurrence.weather:
            entries.append(("Silent stations", self._silent(), len(own.silent)))
        if set_aside := self._set_aside():
            entries.append(("Readings set aside", set_aside, True))
        parts = (
            f'<div class="{"amiss" * bool(bad)}"><b>{name}</b> {escape(words)}</div>' for name, words, bad in entries
        )
        alerts = f'<p class="alert" role="alert">{escape(" ".join(self.warnings()))}</p>' * bool(self.warnings())
        return f'{alerts}<div class="status">{"".join(parts)}</div>'

    def _weather(self) -> str:
        if not self.results.occurrence.predictors.weather and not self.results.study["weather"]:
            return "none used"
        origin = self.standing.forecast_weather.get(str(self.date))
        return f"forecast, of {text.day(np.datetime64(origin))}" if origin else "observed"

    def _set_aside(self) -> str:
        """A sensor that has been wrong for days is named once, by its latest reading."""
        suspects = stations.lately_set_aside(self.results)
        if suspects.empty:
            return ""
        named = suspects.drop_duplicates(["station", "reading"])[:MOST_NAMED]
        words = "; ".join(stations.in_words(suspect) for _, suspect in named.iterrows())
        more = len(suspects) - len(named)
        return f"{words}; and {more:,} more" if more else words

    def _silent(self) -> str:
        silent = self.standing.silent
        names = [
            f"{own.station or text.position(own.lat, own.lon)} (last {text.day(np.datetime64(own.last))})"
            for own in silent[:MOST_NAMED]
        ]
        return ", ".join(names) + f" and {len(silent) - MOST_NAMED} more" * (len(silent) > MOST_NAMED) or "none"

    def figures(self) -> str:
        results, region = self.results, self.zones.iloc[0]
        busy = outlook.busy_counts(results, self.cause)[0]
        dispersion = days.totals(results, "dispersion", self.cause, self.model)[self.day, 0]
        chance = text.whole_percent(float(chance_of_more(busy, region["expected"], dispersion)))
        entries = [
            (
                "Expected fires",
                text.fires(region["expected"]),
                f"90% range: {text.between(region['low'], region['high'])}",
            ),
            ("Chance of a busy day", chance, f"more than {text.counted(busy, 'fire')}"),
        ]
        if BASELINE in results.models:
            usual = days.totals(results, "expected", self.cause, BASELINE)[self.day, 0]
            entries.insert(1, ("Normal for the date", text.fires(usual), "fires, from past seasons"))
        if not np.isnan(region["observed"]):
            entries.append(("Reported", text.count(region["observed"]), "fires that started this day"))
        for before in self.yesterday[self.yesterday["zone"] == REGION].itertuples():
            how = (
                "forecast"
                if pd.notna(before.issued)
                else "with observed weather"
                if results.study["weather"]
                else "predicted"
            )
            predicted = f"{text.fires(before.expected)} ({text.between(before.low, before.high)})"
            entries.append((f"Reported {self._day_before()}", text.count(before.observed), f"{how}: {predicted}"))
        return markup.figures(entries + self._targets())

    def _targets(self) -> list[tuple[str, str, str]]:
        results, span, entries = self.results, slice(self.day, self.day + 1), []
        for name in (
            stored.types(results) if stored.FOLDER in results.manifest and stored.has_map(results)[self.day] else ()
        ):
            own = Demand(results, name, self.model, None, span, self.cause).of_region().iloc[0]
            spread = f"90% range: {text.between(own['low'], own['high'])}"
            entries.append((f"{text.cause_name(name)} targets", text.fires(own["expected"]), spread))
        return entries

    def _day_before(self) -> str:
        date = self.results.dates[self.standing.span.start] - 1
        return (
            "yesterday"
            if days_between(date, self.standing.today) == 1 and not self.printed
            else f"on {text.short_day(date)}"
        )

    def _shade(self, levels: pd.Series) -> list[str]:
        names = outlook.level_names(self.results)
        shades = dict(zip(names, np.linspace(1, SHADES, len(names)).round().astype(int), strict=True))
        return [f"level level-{shades.get(name, 0)}" for name in levels]

    def zone_table(self, most: int | None = None, height: int | None = None) -> str:
        table = self.zones[:most]
        table = table.assign(
            range=list(map(text.between, table["low"], table["high"])), look=self._shade(table["level"])
        )
        columns = [
            Column("zone", "Zone", words=True),
            Column("level", "Level" + ", all causes" * (self.cause != ALL), look="look"),
            Column("expected", "Expected fires", text.fires, bar=True),
            Column("range", "90% range"),
            Column("chance_of_more", f"Over {text.counted(self.more_than, 'fire')}", text.whole_percent),
        ]
        if len(self.yesterday):
            before = self.yesterday.set_index("zone").reindex(table["zone"])
            form = "({})" if self.printed else "predicted {}"
            predicted = [form.format(_tenths(value)) for value in before["expected"]]
            table = table.assign(before=before["observed"].to_numpy(), predicted=predicted)
            columns.append(
                Column(
                    "before",
                    f"Reported {self._day_before()}" + " (predicted)" * self.printed,
                    text.count,
                    beside="predicted",
                )
            )
        return markup.table(table, columns, True, height, tight=True) + self._left_out(most)

    def _left_out(self, most: int | None) -> str:
        more = len(self.zones) - (most or len(self.zones))
        return markup.note(f"And {text.counted(more, 'quieter zone')}." * (more > 0))

    def days_ahead(self, most: int | None = None, height: int | None = None) -> str:
        """Zones by days of expected fires, shaded by level, with the region's ranges."""
        zones = self.zones["zone"][:most]
        table, columns = pd.DataFrame({"zone": zones}), [Column("zone", "Expected fires", words=True)]
        for number, (date, rows) in enumerate(self.ahead.groupby("date")):
            rows, name = rows.set_index("zone").reindex(zones), f"day {number}"
            spread = text.between(rows["low"].iloc[0], rows["high"].iloc[0]).replace(" to ", "–")
            table[name], table[f"{name} look"] = rows["expected"].to_numpy(), self._shade(rows["level"])
            table[f"{name} range"] = [spread, *[""] * (len(zones) - 1)]
            title = f"{date:%a} {date.day}"
            columns.append(Column(name, title, _tenths, beside=f"{name} range", look=f"{name} look"))
        names = pd.Series(outlook.level_names(self.results))
        keys = "".join(
            f'<i class="{look}">{escape(name)}</i>' for name, look in zip(names, self._shade(names), strict=True)
        )
        key = f'<p class="level-key">Preparedness level {keys} Under the region’s number is its 90% range.</p>'
        return f'<div class="ahead">{markup.table(table, columns, True, height, tight=True)}{key}</div>'

    def notes(self) -> list[str]:
        cells, own = self.results.table("cells"), list(self.standing.notes)
        if self.results.array("daily/after_gap")[self.day]:
            own.append("After a gap in the weather, the moisture codes are partly estimated.")
        if str(self.date) in self.standing.forecast_weather:
            own.append("Ranges take the weather forecast as right, so they are too narrow far ahead.")
        if "reported" in self.results.table("fires") and self.standing.issued is not None:
            own.append("Fires that are reported late will still add to the last days’ counts.")
        if not cells["covered"].all():
            own.append(f"Totals are of the {cells['covered'].sum():,} of {len(cells):,} cells that the records cover.")
        return own + [f"Low may mean unrecorded. {caution}" for caution in self.results.manifest["cautions"]]


def freshness(results: Results, own: ForecastStatus) -> list[str]:
    """Warnings that the latest maps are not for today."""
    found = []
    if own.next_season is not None:
        found.append(f"Out of season: the next one starts on {text.day(own.next_season)}.")
    if own.issued is None and (age := days_between(results.dates[own.span.start], own.today)) > 0:
        found.append(f"This is not a forecast for today: the map is {text.counted(age, 'day')} old.")
    elif own.issued is not None and (age := days_between(own.issued, own.today)):
        found.append(
            f"Stale: this forecast was issued {text.counted(age, 'day')} ago, and none has been issued today."
            if age > 0
            else f"This forecast is dated {text.day(own.issued)}, a morning that has not come yet."
        )
    return found


def _tenths(expected: float) -> str:
    return "<0.1" if expected < 0.05 else text.fixed(1)(expected)


def models_on_offer(results: Results, standing: ForecastStatus) -> list[str]:
    """A forecast is made only by the models that were fitted again for it."""
    if not results.is_later(standing.span.start):
        return results.models
    return [name for name in results.models if results.occurrence.makes_forecasts(name)]
