"""The stored names of factors and their classes, in the reader's language and units."""

import re

from firemap.language import mark, tr
from firemap.language.stored import NUMBER
from firemap.language.units import shown_unit
from firemap.ui import text

# The names and units that firemap gives, and the usual ones. A study's others are shown as they are.
BUILT_IN = (
    mark("towns"),
    mark("population"),
    mark("elevation"),
    mark("ruggedness"),
    mark("water"),
    mark("roads"),
    mark("vegetation"),
    mark("slope"),
    mark("aspect"),
    mark("wetness"),
    mark("wind exposure"),
    mark("susceptibility map"),
    mark("constant"),
    mark("people nearby"),
    mark("any value"),
    mark("no data"),
    mark("No data"),
    mark("flat"),
)
# As `models.classes.class_names` writes them.
RANGE_OF_VALUES = re.compile(rf"(?:(?P<side>up to|over)|(?P<low>{NUMBER}) to) (?P<high>{NUMBER}) ?(?P<unit>.*)")


def factor_name(name: str) -> str:
    return tr(name) if name in BUILT_IN else name


def with_unit(number: str, metric_unit: str) -> str:
    space = "" if metric_unit in ("", "°") else " "
    return f"{number}{space}{shown_unit(metric_unit).symbol}"


def class_name(stored_name: str) -> str:
    """
    >>> from firemap.language import Reader, reading_as
    >>> with reading_as(Reader("en", "us")):
    ...     class_name("500 to 1,000 m"), class_name("Pine")
    ('1,640 to 3,281 ft', 'Pine')
    """
    found = RANGE_OF_VALUES.fullmatch(stored_name)
    if not found:
        return factor_name(stored_name)

    def limit(written: str) -> str:
        return text.measure(float(written.replace(",", "")), found["unit"], with_unit=False)

    high = with_unit(limit(found["high"]), found["unit"])
    if found["low"]:
        return tr("{low} to {high}", low=limit(found["low"]), high=high)
    return tr("over {number}", number=high) if found["side"] == "over" else tr("up to {number}", number=high)
