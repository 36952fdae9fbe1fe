"""Fires drawn again and again on one built landscape, so that belief's true spread is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.results.maps import Maps
from firemap.analyses.susceptibility.results.stored import NO_CLASS, ClassCounts, StoredSusceptibility

CLUSTER_PIXELS = 2.5  # the standard deviation of a cluster's fires about its centre


class WithFires(StoredSusceptibility):
    """Built results whose sample has every pixel, with other training fires: a row per `fire` and `pixel`."""

    def __init__(self, results, marks):
        super().__init__(results)
        self.summary = self.summary.model_copy(update={"resamples": 0})
        self.marks = marks
        self.is_marked = np.isin(self.sample_pixel, marks["pixel"])

    def counts(self, cause, name):
        classes = self.sample_classes(name)
        size = len(self.factors[name].class_names)
        learned = self.is_random_land("train") & (classes != NO_CLASS)
        return ClassCounts(
            pixels=np.bincount(classes[learned], minlength=size),
            with_fire=np.bincount(classes[learned & self.is_marked], minlength=size),
        )

    def fire_points(self, cause):
        return self.marks

    def is_drawn_fire(self, cause, split="train"):
        return self.is_marked


def learn(results, marks, wanted, discount=5, weighting="likelihood_ratio", combination="dempster"):
    """Some maps at every pixel, as learned from these fires."""
    stored = WithFires(results, marks)
    maps = Maps(stored, "all", tuple(sorted(stored.factor_names)), discount, weighting, combination)
    values = maps.values(wanted, stored.sample_levels)
    return {name: image[stored.is_random_land()] for name, image in values.items()}


@dataclass(frozen=True)
class Regime:
    fires: int
    seasons: int
    cluster: int = 1  # fires that one storm lights
    burn_side: int = 1  # the most pixels along a square burn
    season_swing: float = 0.4  # the standard deviation of the logarithm of a season's fires

    def draw(self, liking, random):
        """`liking` is an image of where fires start. Seasons keep their sizes from one draw to the next."""
        sizes = np.random.default_rng(0).lognormal(0, self.season_swing, self.seasons)
        storms = random.poisson(self.fires / self.cluster)
        season = random.choice(self.seasons, storms, p=sizes / sizes.sum()).repeat(self.cluster)
        centres = random.choice(liking.size, storms, p=liking.ravel() / liking.sum()).repeat(self.cluster)
        place = np.column_stack(np.divmod(centres, liking.shape[1]))
        if self.cluster > 1:
            place += random.normal(0, CLUSTER_PIXELS, place.shape).round().astype(int)
        side = random.integers(1, self.burn_side + 1, len(place))
        offsets = np.argwhere(np.ones((self.burn_side, self.burn_side)))
        fire, offset = np.nonzero(offsets.max(axis=1) < side[:, None])
        row, column = (place[fire] + offsets[offset]).T
        inside = (row >= 0) & (row < liking.shape[0]) & (column >= 0) & (column < liking.shape[1])
        return pd.DataFrame({"fire": fire, "season": season[fire], "pixel": row * liking.shape[1] + column})[inside]


def coverage(results, liking, regime, studies, refits, seed=1, **settings):
    """The share of refits on fresh fires that lie in the interval, over pixels and over `studies` training sets."""
    random = np.random.default_rng(seed)
    fresh = np.array(
        [learn(results, regime.draw(liking, random), ["belief"], **settings)["belief"] for _ in range(refits)]
    )
    held = []
    for _ in range(studies):
        limits = learn(results, regime.draw(liking, random), ["belief_low", "belief_high"], **settings)
        held.append(((limits["belief_low"] <= fresh) & (fresh <= limits["belief_high"])).mean())
    return float(np.mean(held))


def quarter_ratio(results, marks, repeats, seed=1, **settings):
    """The median spread with a random quarter of the fires, over that with all."""
    random = np.random.default_rng(seed)
    fires = marks["fire"].unique()
    quarters = [marks[marks["fire"].isin(random.permutation(fires)[::4])] for _ in range(repeats)]
    whole, *parts = (np.median(learn(results, some, ["spread"], **settings)["spread"]) for some in (marks, *quarters))
    return float(np.mean(parts) / whole)


def liking_of(results):
    """For the test landscape: fires favour the road, high ground and a hot spot that no layer shows. Rock has none."""
    stored = StoredSusceptibility(results)
    road, height = (stored.factors[name].values[stored.sample_levels(name)] for name in ("road", "height"))
    is_rock = stored.sample_classes("cover") == stored.factors["cover"].class_names.index("rock")
    row, column = np.divmod(stored.sample_pixel, stored.pixels.columns)
    hot_spot = np.where(np.hypot(row - 60, column - 70) < 8, 10, 1)
    liking = np.where(is_rock, 0, np.exp(-road / 20 + height / 400) * hot_spot)
    return liking.reshape(stored.pixels.whole.shape)
