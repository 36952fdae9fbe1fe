"""Single positions that are miswritten in a file whose others are right."""

from dataclasses import replace

import numpy as np

from firemap.inputs.placing import readings
from firemap.inputs.placing.choosing import SOUND_SHARE, Test
from firemap.inputs.placing.evidence import FAR_KM
from firemap.inputs.placing.readings import Points
from firemap.study.degrees import Reading


def repairs(
    written: Points, placed: Points, reading: Reading, is_inside: np.ndarray, is_lost: np.ndarray, fits: Test
) -> dict[Reading, np.ndarray]:
    """By reading: the numbers of the rows that it alone makes fit.

    `placed` is where the file's `reading` puts them. `is_lost` marks those that cannot be right, such as fires at sea.
    """
    options = _options(reading, placed.at(is_inside & ~is_lost))
    is_suspect = is_lost.copy()

    # A position on land outside the region is usually just that. It is a slip only if nearly all such are.
    is_elsewhere = written.is_given & ~is_inside & ~is_lost
    sample = readings.sample_of(is_elsewhere)
    if len(sample):
        choice, repaired = _only_fit(written.at(sample), options, fits)
        is_explained = (choice >= 0) & (repaired.km_to(placed.at(sample)) > FAR_KM)
        is_far = _km_from_all(placed.at(sample), placed.at(is_inside)) > 2 * FAR_KM
        if is_explained.any() and is_explained[is_far | is_explained].mean() >= SOUND_SHARE:
            is_suspect |= is_elsewhere

    rows = np.flatnonzero(is_suspect)
    if not len(rows):
        return {}
    choice, repaired = _only_fit(written.at(rows), options, fits)
    choice[~is_lost[rows] & ~(repaired.km_to(placed.at(rows)) > FAR_KM)] = -1
    return {options[number]: rows[choice == number] for number in np.unique(choice[choice >= 0])}


def _km_from_all(points: Points, sound: Points) -> np.ndarray:
    """From the middle of the sound positions. Without any, all are far."""
    if not sound.size:
        return np.full(points.size, np.inf)
    middle = np.argsort(sound.lat)[[sound.size // 2]]
    return points.km_to(sound.at(middle))


def _options(reading: Reading, sound: Points) -> list[Reading]:
    forms = [replace(reading, swapped=False), Reading(form="DDMMSS"), Reading(form="DDMM.mm")]
    if sound.size:
        near_lon, near_lat = np.median(np.abs(sound), axis=1)
        if min(near_lon, near_lat) >= 1:  # nearer to 0, the leading digits do not show where the point was
            forms.append(Reading(near=(float(near_lat), float(near_lon))))
    in_each_order = [replace(form, swapped=swapped) for swapped in (False, True) for form in forms]
    return [signed for form in in_each_order for signed in readings.with_each_sign(form)]


def _only_fit(written: Points, options: list[Reading], fits: Test) -> tuple[np.ndarray, Points]:
    """For each position: the first option that fits, or -1 if none does or two disagree; and where that puts it."""
    number_of_row, written = written.distinct()
    choice = np.full(written.size, -1)
    repaired = Points(*np.full((2, written.size), np.nan))
    is_ambiguous = np.zeros(written.size, bool)
    tried: list[Points] = []
    for number, option in enumerate(options):
        points = readings.read(written, option)
        if any(np.array_equal(points, earlier, equal_nan=True) for earlier in tried):
            continue
        tried.append(points)
        does_fit = fits(points)
        is_ambiguous |= does_fit & (choice >= 0) & ~points.is_same_as(repaired)
        is_first = does_fit & (choice < 0)
        choice[is_first] = number
        repaired.lon[is_first] = points.lon[is_first]
        repaired.lat[is_first] = points.lat[is_first]
    choice[is_ambiguous] = -1
    return choice[number_of_row], repaired.at(number_of_row)
