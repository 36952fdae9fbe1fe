"""Numbers, dates, units and stored notes, as each reader sees them."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from firemap.language import Reader, cache_by_reader, reading_as, tr
from firemap.language.stored import retold
from firemap.operations.forecast import revisions
from firemap.store import places
from firemap.ui import text

DAY = np.datetime64("2026-08-02")


def with_plain_spaces(words):
    return " ".join(words.split())


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", "Sunday 2 August 2026 | 12,345.6 | 1.2% | a, b and c | 0 fires | 21st"),
        ("en-US", "Sunday, August 2, 2026 | 12,345.6 | 1.2% | a, b, and c | 0 fires | 21st"),
        ("fr", "dimanche 2 août 2026 | 12 345,6 | 1,2 % | a, b et c | 0 feu | 21e"),
        ("es", "domingo, 2 de agosto de 2026 | 12.345,6 | 1,2 % | a, b y c | 0 incendios | 21.º"),
        ("es-MX", "domingo, 2 de agosto de 2026 | 12,345.6 | 1.2% | a, b y c | 0 incendios | 21.º"),
        ("pt-PT", "domingo, 2 de agosto de 2026 | 12 345,6 | 1,2% | a, b e c | 0 ocorrências | 21.º"),
    ],
)
def test_local_forms(language, expected):
    with reading_as(Reader.of_study({}, language)):
        shown = [text.day(DAY, weekday=True), text.number(12345.6, 1), text.chance(0.012), text.listed("abc")]
        shown += [text.fire_count(0), text.ordinal(21)]
    assert with_plain_spaces(" | ".join(shown)) == expected


def test_us_units():
    with reading_as(Reader("en", "us")):
        assert text.amount(35, "°C") == "95 °F"
        assert text.amount(80.4672, "km/h") == "50 mph"
        assert text.amount(12.7, "mm") == "0.50 in"
        assert text.amount(304.8, "m") == "1,000 ft"
        sizes = [text.size(hectares) for hectares in (0.4047, 1, 10, 100, 404.686)]
        assert sizes == ["1 acre", "2.5 acres", "25 acres", "247 acres", "1,000 acres"]
        assert places._words("Talca", 16.1, 268) == "10 mi W of Talca"


def test_a_cache_keeps_readers_apart_across_threads():
    cached = cache_by_reader(maxsize=4)(lambda: tr("Fire"))

    def as_reader(language):
        with reading_as(Reader(language)):
            return cached()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(as_reader, ["fr", "en", "es"] * 5)) == ["Feu", "Fire", "Incendio"] * 5


def test_a_stored_revision_is_retold_with_its_names_untouched():
    place = pd.Series({"label": "High 1.5", "date": pd.Timestamp("2022-06-02")})
    changes = [revisions._in_words("temp", place, 20, 31.5), revisions._in_words("rh", place, np.nan, 30.5)]
    note = (
        "This revision moves the fires expected on 2022-06-03: Low from 1.0 to 2.5; and 2 more zones. "
        f"These changes to the weather weigh most: {'; '.join(changes)}."
    )
    assert retold(note) == note
    with reading_as(Reader("es", "us")):
        assert retold(note) == (
            "Esta revisión cambia los incendios previstos el 3 jun 2022: Low de 1,0 a 2,5; y 2 zona(s) más. "
            "Los cambios del tiempo que más pesan: temperatura en High 1.5 el 2 jun 2022, de 68 °F a 88,7 °F; "
            "humedad relativa en High 1.5 el 2 jun 2022, de ningún valor en uso a 30,5 %."
        )
        assert retold("A note that {nobody} knows.") == "A note that {nobody} knows."
        gap = retold("Readings have not yet replaced the forecast from 2022-06-01 to 2022-06-02.")
        assert gap == "Las lecturas aún no han sustituido al pronóstico del 1 jun 2022 al 2 jun 2022."
