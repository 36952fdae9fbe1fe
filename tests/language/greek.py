"""A made-up language. Greek has no Latin letter in its dates, so any that is left in a text was never marked."""

import re

from babel.messages import Catalog, pofile

from firemap.analyses.aircraft.results import stored as aircraft
from firemap.language.catalogue import PLACEHOLDER
from firemap.language.template import marked_messages
from firemap.operations import stations
from firemap.store import places

AS_GREEK = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπϙρστθωςχυζ")
SAME_IN_ANY_LANGUAGE = "firemap English Ελληνικά km ha mm min AUC PR VIF GeoTIFF GeoPackage UTC"


def in_greek(english):
    parts = PLACEHOLDER.split(english)
    parts[::2] = [words.lower().translate(AS_GREEK) for words in parts[::2]]
    parts[1::2] = [f"{{{name}}}" for name in parts[1::2]]
    return "".join(parts)


def write_greek(folder, reworded=None):
    greek = Catalog("el", fuzzy=False)
    for message in marked_messages():
        forms = tuple(map(in_greek, message))
        greek.add(*((message, forms) if len(message) > 1 else (message[0], forms[0])))
    for english, words in (reworded or {}).items():
        greek.get(english).string = words
    with (folder / "el.po").open("wb") as file:
        pofile.write_po(file, greek)


def names_in(results):
    """Those that a study gives, which no language changes."""
    names = [results.name, results.study["credit"], *results.table("cells")["zone"], *places.towns(results)["name"]]
    names += list(stations.stations(results)["station"])
    if aircraft.FOLDER in results.manifest:
        names += [*aircraft.base_names(results), *aircraft.types(results)]
    return names


def english_in(words, names):
    allowed = _latin_words(" ".join([*names, SAME_IN_ANY_LANGUAGE]).lower())
    return sorted(word for word in _latin_words(words) if word.lower() not in allowed)


def _latin_words(words):
    return set(re.findall(r"[A-Za-z]{2,}", words))
