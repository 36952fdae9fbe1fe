"""The briefing in a few lines, for a crew leader's phone: where, how many, how big and why."""

import unicodedata
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from firemap.errors import choose
from firemap.language import tr, trn
from firemap.language.translating import translation_note
from firemap.names import REGION
from firemap.operations.briefing import masthead, weather_words
from firemap.operations.briefing.content import Briefing
from firemap.operations.briefing.facts import RECENT_FIRES
from firemap.operations.publishing.standing import status_of, warnings_of
from firemap.ui import text

MOST_ZONES = 5  # besides those that a forecaster has changed
MOST_HOT_SPOTS = 3
MOST_DAYS_AHEAD = 3

Zones = Collection[str] | None


def plain_text(briefing: Briefing, zones: Zones = None, site: str | None = None) -> str:
    """With `zones`, it has all of those, and of the rest of the region only its total."""
    briefing = replace(briefing, printed=True)
    paragraphs = [
        _heading(briefing),
        [tr("WARNING: {warning}", warning=warning) for warning in warnings_of(briefing)],
        [] if zones else [" ".join(briefing.opening)],
        [tr("Note from {who}: {note}", who=note.who, note=note.text) for note in briefing.changes.notes],
        _zone_lines(briefing, zones),
        _hot_spots(briefing, zones),
        _days_ahead(briefing, zones),
        [briefing.records, translation_note(), masthead.public_address(briefing.results, site)],
    ]
    written = ["\n".join(_one_line(line) for line in lines if line) for lines in paragraphs]
    return "\n\n".join(paragraph for paragraph in written if paragraph) + "\n"


def subject(briefing: Briefing, zones: Zones = None) -> str:
    """One line, which names the zone with the highest level."""
    values = {"study": briefing.results.name, "date": text.short_day(briefing.date, weekday=True)}
    ranked = _ranked(briefing, zones)
    known = ranked[ranked["level"].isin(briefing.level_names)]
    if known.empty:
        words = tr("{study}, {date}: no prediction", **values)
    else:
        highest = known.iloc[0]
        words = tr(
            "{study}, {date}: level {level} in {zone}",
            level=highest["level"],
            zone=text.zone_name(highest["zone"]),
            **values,
        )
        if len(known) < len(ranked):
            words = tr("{subject}; some zones have no prediction", subject=words)

    status = status_of(briefing)
    if status == "replay":
        words = tr("REPLAY: {subject}", subject=words)
    elif status != "current" and (status != "no_forecast" or briefing.date != briefing.morning.status.today):
        words = tr("NOT FOR TODAY: {subject}", subject=words)
    if briefing.results.study["simulated"]:
        words = tr("SIMULATED: {subject}", subject=words)
    return _one_line(words)


def _one_line(words: str) -> str:
    """A name or a note cannot start a line that looks like firemap's, add a mail header or steer a terminal."""
    return "".join(" " if unicodedata.category(letter) in ("Cc", "Zl", "Zp") else letter for letter in words)


def _heading(briefing: Briefing) -> list[str]:
    status = briefing.morning.status
    lines = [tr("{study}: fires on {date}", study=briefing.results.name, date=text.day(briefing.date, weekday=True))]
    if status.issued is not None and status.revision > 1:
        lines.append(tr("Issued {date}, revision {number}", date=text.day(status.issued), number=status.revision))
    elif status.issued is not None and status.issued != briefing.date:
        lines.append(tr("Issued {date}", date=text.day(status.issued)))
    return lines


def _of_zones(briefing: Briefing, table: pd.DataFrame, zones: Zones) -> pd.DataFrame:
    """A study with no zones has only its region."""
    names = briefing.morning.forecast.zone.tolist()
    wanted = [choose("zone", zone, names) for zone in zones or ()] or names[1:] or names
    return table[table["zone"].isin(wanted)]


def _ranked(briefing: Briefing, zones: Zones) -> pd.DataFrame:
    """From the highest level down, and within a level from the most fires. Unknown levels come first."""
    table = _of_zones(briefing, briefing.zones, zones)
    rank = table["level"].map({name: number for number, name in enumerate(briefing.level_names)})
    return table.assign(rank=rank).sort_values(["rank", "expected"], ascending=False, na_position="first")


def _zone_lines(briefing: Briefing, zones: Zones) -> list[str]:
    lines = [_zone_line(briefing, briefing.zones.iloc[0])]
    ranked = _ranked(briefing, zones)
    ranked = ranked[ranked["zone"] != REGION]
    unknown = ranked[ranked["rank"].isna()]
    known = ranked[ranked["rank"].notna()].reset_index(drop=True)
    is_shown = (known.index < (len(known) if zones else MOST_ZONES)) | (known["override_by"] != "")
    lines += [f"- {_zone_line(briefing, row)}" for _, row in known[is_shown].iterrows()]
    if len(left_out := known[~is_shown]):
        lines.append(
            trn(
                "{count} more zone is at level {level}.",
                "{count} more zones are at level {level} or below.",
                len(left_out),
                level=left_out["level"].iloc[0],
            )
        )
    if len(unknown) and len(known):
        lines.append(tr("No prediction, which is not low risk: {zones}.", zones=text.listed(unknown["zone"])))
    return lines


def _zone_line(briefing: Briefing, row: pd.Series) -> str:
    zone = text.zone_name(row["zone"])
    if pd.notna(row["expected"]):
        numbers = {"level": row["level"], "fires": text.fires(row["expected"])}
        spread = text.between(row["low"], row["high"])
        sentences = [
            tr("{zone}: level {level}. Expected fires: {fires} ({range}).", zone=zone, range=spread, **numbers)
        ]
    elif row["level"] in briefing.level_names:
        sentences = [tr("{zone}: level {level}.", zone=zone, level=row["level"])]
    else:
        sentences = [tr("{zone}: no prediction, which is not low risk.", zone=zone)]

    if briefing.large_fire_ha is not None and pd.notna(row["large_fire_chance"]):
        size = text.measure(briefing.large_fire_ha, "ha")
        chance = text.whole_percent(row["large_fire_chance"])
        sentences.append(tr("Chance of one of {size} or more: {chance}.", size=size, chance=chance))
    driver = briefing.driver_of(row["zone"])
    if driver == RECENT_FIRES:
        sentences.append(tr("Why: recent fires."))
    elif driver:
        sentences.append(tr("Why: {weather}.", weather=weather_words.as_driver(driver, row)))
    if row["override_by"]:
        sentences.append(
            tr(
                "Set by {who} ({reason}). The model had level {level}, and expected fires: {fires}.",
                who=row["override_by"],
                reason=row["override_reason"],
                level=row["model_level"],
                fires=text.fires(row["model_expected"]),
            )
        )
    return " ".join(sentences)


def _hot_spots(briefing: Briefing, zones: Zones) -> list[str]:
    spots = briefing.hot_spots
    if zones and REGION not in zones and len(spots):
        spots = spots[spots["zone"].isin(zones)]
    places = spots["near"].head(MOST_HOT_SPOTS).tolist()
    return [tr("Hot spots: {places}.", places="; ".join(places))] if places else []


def _days_ahead(briefing: Briefing, zones: Zones) -> list[str]:
    """The expected fires of the reader's zones together. They are unknown if any zone's are."""
    is_of_region = not zones or REGION in zones
    ahead = _of_zones(briefing, briefing.ahead, [REGION] if is_of_region else zones)
    totals = ahead[ahead["date"] > briefing.date].groupby("date")["expected"].sum(skipna=False)
    days = [
        tr("{date}: {fires}", date=text.short_day(date, weekday=True), fires=text.fires(expected))
        for date, expected in totals.head(MOST_DAYS_AHEAD).items()
    ]
    if not days:
        return []
    if is_of_region:
        return [tr("Fires expected next in the whole region: {days}.", days="; ".join(days))]
    return [tr("Fires expected next in your zones: {days}.", days="; ".join(days))]
