"""The power study of Becker, Woolford and Dean (2022): how often each test finds a link that is known."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import pandas as pd

from firemap.analyses.count_and_size.models import independence
from firemap.analyses.count_and_size.models.posterior import fit_joint
from firemap.analyses.count_and_size.models.rounding import Rounding
from firemap.analyses.count_and_size.models.season import Season, Variant, as_data
from firemap.errors import InputError

DAYS, DISPERSION, SIZE_SPREAD, HEAPING = 214, 0.8, 1.0, 0.5


def simulate(level: float, spread: float, link: float, random: np.random.Generator) -> Season:
    """One zone with no hurdle and no seasonal trend."""
    effect, rounding = random.normal(0, spread, DAYS), Rounding()
    counts = random.negative_binomial(1 / DISPERSION, 1 / (1 + DISPERSION * np.exp(level + effect)))
    day = np.repeat(np.arange(DAYS), counts)
    true = random.lognormal(link * effect[day], SIZE_SPREAD)
    hectares = rounding.written(true, random.random(len(day)) < HEAPING) * rounding.step
    nothing = np.zeros((len(day), 0)), np.zeros((DAYS, 1, 0))
    return Season(np.ones(DAYS, bool), day, np.zeros(len(day), int), hectares, *nothing, rounding)


def _outcome(season: Season, link: float, room: int, random: np.random.Generator) -> dict[str, float]:
    data = as_data(season, Variant(effect="independent"), room)
    data = data._replace(walk=data.walk[:, :0], counted=np.ones_like(data.counted), truncated=0 * data.truncated)
    fits = [fit_joint(own, random) for own in (data, data._replace(linked=0 * data.linked))]
    if not all(fit.sample.passed for fit in fits):
        return {"failed": 1}
    draws = fits[0].values["link"][:, 0].astype(float)
    tests = independence.of_link(draws) | independence.against_unlinked(fits[0], fits[1], random)
    low, high = np.quantile(draws, [0.05, 0.95])
    right = float(draws.mean() * link > 0) if link else np.nan
    return {"failed": 0, "covered": low <= link <= high, "right_sign": right, **independence.decisions(tests)}


def power_study(
    levels: Sequence[float],
    spreads: Sequence[float],
    links: Sequence[float],
    repeats: int,
    seed: int,
    report: Callable[[str], None],
) -> pd.DataFrame:
    """A row for each setting: the fits that failed, and among the others the share in which each thing held."""
    for name, given, low, high in (
        ("level", levels, -2, 3),
        ("spread", spreads, 0, 2),
        ("link", links, -3, 3),
        ("repeats", [repeats], 1, 10_000),
    ):
        if not (len(given) and all(low <= value <= high for value in given)):
            raise InputError(f"{name} must be from {low} to {high:,}, but is {', '.join(map(str, given)) or 'empty'}.")
    random, rows = np.random.default_rng(seed), []
    for level, spread in product(levels, spreads):
        seasons = {link: [simulate(level, spread, link, random) for _ in range(repeats)] for link in links}
        room = 2 ** int(np.log2(max(len(season.day) for own in seasons.values() for season in own)) + 1)
        for link, own in seasons.items():
            outcomes = []
            for number, season in enumerate(own, 1):
                report(f"level {level:g}, spread {spread:g}, γ {link:g}: season {number} of {repeats}")
                outcomes.append(_outcome(season, link, room, random))
            table = pd.DataFrame(outcomes).astype(float)
            counts = {"seasons": repeats, "failed": int(table.pop("failed").sum())}
            rows.append({"level": level, "spread": spread, "link": link, **counts, **table.mean()})
    return pd.DataFrame(rows)
