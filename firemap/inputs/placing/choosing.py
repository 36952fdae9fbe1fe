"""Choosing how a whole file's positions are read: by the region if there is one, and else by the land."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from firemap.inputs.placing import evidence, readings
from firemap.inputs.placing.evidence import FAR_KM, Witnesses
from firemap.inputs.placing.readings import Points
from firemap.study.degrees import Reading

Test = Callable[[Points], np.ndarray]  # something that holds, or does not, of each point

GOOD_SHARE = 0.9  # of the positions, for a reading to fit
SOUND_SHARE = 0.8  # with so many on land, those in the sea are taken for single slips
FEWEST_TO_JUDGE = 10
NEXT_DOOR_KM = 150


@dataclass(frozen=True)
class Verdict:
    reading: Reading | None  # None if it cannot be decided
    rivals: list[Reading] = field(default_factory=list)  # then, those that are worth offering
    grounds: str = ""  # for a change, in words that follow "since"


def plain_reading(written: Points, usual: Reading | None) -> Reading:
    """The one to try first. `usual` is that of the study, if it has one."""
    if usual is None:
        return Reading(form=readings.form_after_the_point(written))
    if usual.form.startswith("DD.") and not readings.suits(written, usual.form):  # this file has true decimals
        return Reading(swapped=usual.swapped, lon_side=usual.lon_side, lat_side=usual.lat_side)
    return usual


def by_region(written: Points, plain: Reading, in_region: Test, ashore: Test) -> Verdict:
    """A file may cover far more than the region, so few inside it is no fault unless another reading does better."""

    def share_fitting(points: Points) -> float:
        is_inside = in_region(points)
        return np.count_nonzero(ashore(points.at(is_inside))) / points.size

    as_plain = readings.read(written, plain)
    plain_share = share_fitting(as_plain)
    if plain_share >= GOOD_SHARE:
        return Verdict(plain)
    plain_is_sound = ashore(as_plain).mean() >= SOUND_SHARE
    shares = {}
    for reading, points in readings.candidates(written, plain).items():
        share = share_fitting(points)
        if plain_is_sound and written.size < FEWEST_TO_JUDGE and np.nanmedian(as_plain.km_to(points)) < FAR_KM:
            continue  # a few fires next door
        most_fit = share > max(0.5, 2 * plain_share) or (share >= GOOD_SHARE and plain_share < 0.5)
        if reading.lacks_point:  # so many readings are tried that some put part of any numbers in the region
            most_fit = share >= SOUND_SHARE
        is_of_wider_file = plain_share == 0 and share * written.size >= FEWEST_TO_JUDGE and not reading.lacks_point
        if most_fit or (is_of_wider_file and ashore(points).mean() >= GOOD_SHARE):
            shares[reading] = share
    if not shares:
        return Verdict(plain)
    best = _distinct([reading for reading in shares if shares[reading] >= GOOD_SHARE * max(shares.values())], written)
    if len(best) > 1:
        return Verdict(None, best)
    return Verdict(best[0], grounds="only then do they lie in the region")


def by_land(written: Points, plain: Reading, ashore: Test, witnesses: Witnesses) -> Verdict:
    """Positions on land stand, unless something else speaks against them."""
    as_plain = readings.read(written, plain)
    plain_share = ashore(as_plain).mean()
    candidates = readings.candidates(written, plain)
    # A minus sign is often left out, but seldom put in.
    usual_slips = [reading for reading in candidates if not {"east", "north"} & set(reading.sides)]
    fitting = [reading for reading in usual_slips if ashore(candidates[reading]).mean() >= GOOD_SHARE]
    rivals = {reading: candidates[reading] for reading in _distinct(fitting, written)}
    if not rivals:
        if plain_share >= 0.5:
            return Verdict(plain)
        others = [reading for reading in candidates if ashore(candidates[reading]).mean() >= GOOD_SHARE]
        return Verdict(None, _distinct(others, written))
    if plain_share >= SOUND_SHARE:
        return _against_plain(plain, as_plain, rivals, witnesses)

    for supports, grounds in (
        (witnesses.names, "the file names places there"),
        (witnesses.has_stations_near, "the weather stations are there"),
        (evidence.follows_a_coast, "they then follow the coast"),
    ):
        supported = [reading for reading, points in rivals.items() if supports(points)]
        if len(supported) == 1:
            return Verdict(supported[0], grounds=grounds)
        if plain_share >= 0.5 and not supported and supports(as_plain):
            return Verdict(plain)
    likeliest = _likeliest(written, rivals, witnesses)
    if len(likeliest) == 1 and plain_share < 0.5:
        return Verdict(likeliest[0], grounds="they then lie on land")
    return Verdict(None, list(rivals))


def _against_plain(plain: Reading, as_plain: Points, rivals: dict[Reading, Points], witnesses: Witnesses) -> Verdict:
    """Both the positions as they stand and some of their mirror images lie on land."""
    for reading, points in rivals.items():
        if evidence.joins_the_rest(as_plain, points):
            return Verdict(reading, grounds="the rows that have their signs lie there")
    moved_km = {reading: np.nanmedian(as_plain.km_to(points)) for reading, points in rivals.items()}
    rivals = {reading: points for reading, points in rivals.items() if moved_km[reading] > NEXT_DOOR_KM}
    if not rivals or witnesses.names(as_plain):
        return Verdict(plain)
    named = [reading for reading, points in rivals.items() if witnesses.names(points)]
    if len(named) == 1 and moved_km[named[0]] > FAR_KM:
        return Verdict(named[0], grounds="the file names places there")
    if named:
        return Verdict(None, named)
    if evidence.follows_a_coast(as_plain):
        return Verdict(plain)

    # Near Greenwich or the equator a mirror image may share the stations and the coast.
    rivals = {reading: points for reading, points in rivals.items() if moved_km[reading] > FAR_KM}
    by_stations = []
    if rivals and not witnesses.has_stations_near(as_plain):
        by_stations = [reading for reading, points in rivals.items() if witnesses.has_stations_near(points)]
    # Of swapped columns, the stations' may as well be the wrong ones.
    if len(by_stations) == 1 and not by_stations[0].swapped:
        return Verdict(by_stations[0], grounds="the weather stations are there")
    # A coast is weak evidence, so it is heard only for the commonest slip.
    by_coast = [reading for reading in rivals if not reading.swapped and evidence.follows_a_coast(rivals[reading])]
    doubts = by_stations or by_coast
    return Verdict(None, doubts) if doubts else Verdict(plain)


def _likeliest(written: Points, rivals: dict[Reading, Points], witnesses: Witnesses) -> list[Reading]:
    """Of the readings that lie on land, with nothing else to tell them apart."""
    # Metres of a projection can pass for degrees without their point.
    likely = [reading for reading in rivals if not reading.lacks_point and evidence.is_settled(rivals[reading])]
    if len(likely) > 1:
        likely = [reading for reading in likely if witnesses.allows_the_season(rivals[reading])]
    if len(likely) <= 1:
        return likely
    fewest_slips = min(reading.swapped + len(reading.sides) for reading in likely)
    simplest = [reading for reading in likely if reading.swapped + len(reading.sides) == fewest_slips]
    if np.less(written, 0).any():
        return simplest
    # A file with no minus at all has more likely left out a sign than mislabelled its columns, and may lack both.
    in_order = [reading for reading in likely if not reading.swapped]
    if len(in_order) == 1 and in_order[0] not in simplest:
        return likely
    return in_order or simplest


def _distinct(among: list[Reading], written: Points) -> list[Reading]:
    """Without those that put most positions where an earlier one does."""
    kept: dict[Reading, Points] = {}
    for reading in among:
        points = readings.read(written, reading)
        if not any(points.is_same_as(earlier).mean() > 0.5 for earlier in kept.values()):
            kept[reading] = points
    return list(kept)
