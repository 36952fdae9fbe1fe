"""What a group of recipients is told, given what they have been told already this morning."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from firemap.errors import choose
from firemap.language import mark, tr
from firemap.names import REGION
from firemap.operations.briefing.content import Briefing
from firemap.operations.daily.intake import Subject
from firemap.operations.daily.job import Recipients
from firemap.operations.daily.ledger import Told, fingerprint
from firemap.operations.daily.sending import Message
from firemap.operations.publishing import plain
from firemap.seasons import DAY
from firemap.ui import text

CAVEATS = {
    "weather": mark("WARNING: Some of this morning’s weather did not arrive, so this briefing rests on older weather."),
    "fires": mark("WARNING: The latest fire reports did not arrive. Those fires are unknown, which is not none."),
    "lightning": mark("WARNING: The latest lightning strikes did not arrive."),
}


def no_briefing(study_name: str, morning: np.datetime64, told: Told | None) -> Message | None:
    """Whoever has had this morning's briefing keeps it."""
    if told:
        return None
    subject = tr("{study}, {date}: NO BRIEFING", study=study_name, date=text.short_day(morning, weekday=True))
    body = tr(
        "There is no fire briefing and there are no level warnings for {date}, because the morning job failed. "
        "This does not mean a quiet day.",
        date=text.day(morning, weekday=True),
    )
    return Message("no briefing", "", " ".join(subject.split()), body)


@dataclass(frozen=True)
class Audience:
    """One group, and the morning's briefing in its language."""

    recipients: Recipients
    briefing: Briefing
    lacking: set[Subject]
    site: str | None

    def message(self, told: Told | None) -> Message | None:
        """None if they need not hear, or have heard it all."""
        if told and told.gist == self._gist:
            return None
        if self.recipients.level and self._reached.empty:
            return self._below_level(told)
        subject = plain.subject(self.briefing, self.recipients.zones)
        paragraphs = [*self._caveats, self._warnings, plain.plain_text(self.briefing, self.recipients.zones, self.site)]
        if self.recipients.level and self.recipients.days > 1:  # the day's own level may be lower
            subject = tr("{subject}; level {level} is forecast", subject=subject, level=self.recipients.level)
        if told and told.kind not in ("no briefing", "below level"):
            paragraphs.insert(0, tr("This replaces the briefing that you were sent earlier."))
            return Message("revision", self._gist, tr("REVISED: {subject}", subject=subject), _joined(paragraphs))
        return Message("warning" if self.recipients.level else "briefing", self._gist, subject, _joined(paragraphs))

    def _below_level(self, told: Told | None) -> Message | None:
        """Silence says this well enough, unless it is in doubt or they have heard otherwise."""
        has_unknown_level = self._levels["rank"].isna().any()
        if not (told or self.lacking or has_unknown_level):
            return None
        values = {"study": self.briefing.results.name, "level": self.recipients.level}
        date = text.short_day(self.briefing.date, weekday=True)
        if has_unknown_level or self.lacking:
            subject = tr("{study}, {date}: no warning of level {level}, but some data is missing", date=date, **values)
        else:
            subject = tr("{study}, {date}: none of your zones reaches level {level}", date=date, **values)
        paragraphs = [*self._caveats, plain.plain_text(self.briefing, self.recipients.zones, self.site)]
        return Message("below level", self._gist, " ".join(subject.split()), _joined(paragraphs))

    @property
    def _caveats(self) -> list[str]:
        return [tr(words) for subject, words in CAVEATS.items() if subject in self.lacking]

    @cached_property
    def _levels(self) -> pd.DataFrame:
        """Of their zones, on the days that matter to them."""
        names = self.briefing.morning.forecast.zone.tolist()
        zones = [choose("zone", zone, names) for zone in self.recipients.zones or ()] or names[1:] or names
        ahead = self.briefing.ahead
        is_soon = ahead["date"] < self.briefing.date + self.recipients.days * DAY
        levels = ahead[is_soon & ahead["zone"].isin(zones)].sort_values(["date", "zone"])
        ranks = {name: rank for rank, name in enumerate(self.briefing.level_names)}
        return levels.assign(rank=levels["level"].map(ranks))

    @cached_property
    def _reached(self) -> pd.DataFrame:
        """The rows at their level or above. Without one, all."""
        if not self.recipients.level:
            return self._levels
        names = self.briefing.level_names
        return self._levels[self._levels["rank"] >= names.index(choose("level", self.recipients.level, names))]

    @property
    def _warnings(self) -> str:
        if not self.recipients.level:
            return ""
        lines = [
            tr(
                "{date}: level {level} in {zone}.",
                date=text.short_day(row.date, weekday=True),
                level=row.level,
                zone=tr("Whole region") if row.zone == REGION else " ".join(row.zone.split()),
            )
            for row in self._reached.itertuples()
        ]
        return "\n".join(lines)

    @cached_property
    def _gist(self) -> str:
        """Their levels and the forecaster's word. A late report that only moves a decimal is no reason to write."""
        if self._reached.empty:
            return fingerprint("below level")
        changes = self.briefing.changes
        zones = {*self._levels["zone"], REGION}
        overrides = [
            (str(override.date), override.zone, override.level, override.expected, override.reason)
            for override in changes.overrides
            if override.zone in zones or REGION in (self.recipients.zones or ())
        ]
        levels = self._reached[["date", "zone", "level"]].astype(str).to_numpy().tolist()
        return fingerprint(levels, overrides, [note.text for note in changes.notes])


def _joined(paragraphs: list[str]) -> str:
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)
