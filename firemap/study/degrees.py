"""How a table's latitudes and longitudes are to be read: the setting `degrees`, such as "DDMMSS, west"."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import AfterValidator

from firemap.errors import InputError

AS_WRITTEN = "as written"
SWAPPED = "swapped"
# The forms that hold minutes, each with what it means
SEXAGESIMAL = {
    "DDMMSS": "degrees, minutes and seconds run together",
    "DDMM.mm": "degrees and minutes run together",
    "DD.MMSS": "minutes and seconds after the point",
    "DD.MMmm": "minutes after the point",
}
OPPOSITE = {"west": "east", "east": "west", "south": "north", "north": "south"}
_DIVIDED = re.compile(r"divided by (10+)")
_NO_POINT = re.compile(r"no point near (\d+(?:\.\d+)?) (\d+(?:\.\d+)?)")


@dataclass(frozen=True)
class Reading:
    """The columns are swapped first, then the numbers become decimal degrees, and then they get their signs."""

    swapped: bool = False
    form: str = ""  # a key of SEXAGESIMAL
    divisor: int = 1
    near: tuple[float, float] | None = None  # an unsigned lat and lon, by which a lost decimal point is put back
    lon_side: str = ""  # "west" or "east", whatever sign is written
    lat_side: str = ""

    @classmethod
    def parse(cls, setting: str) -> Self:
        """The reverse of `str`.

        >>> str(Reading.parse("South,  ddmmss"))
        'DDMMSS, south'
        """
        forms = {form.casefold(): form for form in SEXAGESIMAL}
        reading = cls()
        for written in setting.split(","):
            term = " ".join(written.casefold().split())
            has_form = bool(reading.form) or reading.lacks_point
            if term == SWAPPED:
                reading = replace(reading, swapped=True)
            elif term in ("west", "east") and not reading.lon_side:
                reading = replace(reading, lon_side=term)
            elif term in ("south", "north") and not reading.lat_side:
                reading = replace(reading, lat_side=term)
            elif term in forms and not has_form:
                reading = replace(reading, form=forms[term])
            elif (divided := _DIVIDED.fullmatch(term)) and not has_form:
                reading = replace(reading, divisor=int(divided[1]))
            elif (near := _NO_POINT.fullmatch(term)) and float(near[1]) * float(near[2]) > 0 and not has_form:
                reading = replace(reading, near=(float(near[1]), float(near[2])))
            elif term != AS_WRITTEN:
                raise InputError(
                    f"{written.strip()!r} is not a way to read degrees, or contradicts another.",
                    example="west, south",
                    remedy='Write "as written", or join with commas any of: swapped; west or east; south or north; '
                    f'and one of {", ".join(SEXAGESIMAL)}, "divided by 1000000" or "no point near 41 7".',
                )
        return reading

    @property
    def lacks_point(self) -> bool:
        return self.divisor > 1 or self.near is not None

    @property
    def sides(self) -> list[str]:
        return [side for side in (self.lon_side, self.lat_side) if side]

    def __str__(self) -> str:
        terms = [SWAPPED] if self.swapped else []
        if self.form:
            terms.append(self.form)
        if self.divisor > 1:
            terms.append(f"divided by {self.divisor}")
        if self.near:
            terms.append("no point near {:g} {:g}".format(*self.near))
        return ", ".join(terms + self.sides) or AS_WRITTEN

    @property
    def in_words(self) -> str:
        """Such as "with west for east"."""
        changes = ["latitude and longitude swapped"] if self.swapped else []
        if self.form:
            changes.append(SEXAGESIMAL[self.form])
        if self.lacks_point:
            changes.append("the decimal point put back")
        changes += [f"{side} for {OPPOSITE[side]}" for side in self.sides]
        return f"with {' and '.join(changes)}" if changes else AS_WRITTEN


Degrees = Annotated[str, AfterValidator(lambda setting: str(Reading.parse(setting)))]
