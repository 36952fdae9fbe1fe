"""How often each test finds a link that is known (Becker, Woolford and Dean 2022, section 6.1)."""

from collections.abc import Callable, Sequence
from itertools import chain, product

import numpy as np
import pandas as pd

from firemap.analyses.count_and_size.models import independence
from firemap.analyses.count_and_size.models.findings import Estimate
from firemap.analyses.count_and_size.models.posterior import fit_joint
from firemap.analyses.count_and_size.models.rounding import Rounding
from firemap.analyses.count_and_size.models.season import JointData, Season, joint_data
from firemap.analyses.count_and_size.settings import Variant
from firemap.errors import InputError

DAYS = 214  # April to October
DISPERSION = 0.8
SIZE_SPREAD = 1.0  # in ln(ha)
CHANCE_OF_HEAPING = 0.5


def power_study(
    levels: Sequence[float],
    spreads: Sequence[float],
    links: Sequence[float],
    repeats: int,
    seed: int,
    report: Callable[[str], None],
) -> pd.DataFrame:
    """A row for each setting: the fits that failed, and among the others the share in which each thing held."""
    _require_between("level", levels, -2, 3)
    _require_between("spread", spreads, 0, 2)
    _require_between("link", links, -3, 3)
    _require_between("repeats", [repeats], 1, 10_000)
    random = np.random.default_rng(seed)
    rows = []
    for level, spread in product(levels, spreads):
        seasons_by_link = {}
        for link in links:
            seasons_by_link[link] = [simulate(level, spread, link, random) for _ in range(repeats)]
        most_fires = max(season.fires for season in chain.from_iterable(seasons_by_link.values()))
        slots = 2 ** most_fires.bit_length()  # a power of two, so that few samplers are compiled
        for link, seasons in seasons_by_link.items():
            outcomes = []
            for number, season in enumerate(seasons, 1):
                report(f"level {level:g}, spread {spread:g}, γ {link:g}: season {number} of {repeats}")
                outcomes.append(_outcome(_simple_model_data(season, slots), link, random))
            converged = [outcome for outcome in outcomes if outcome is not None]
            shares = pd.DataFrame(converged).astype(float).mean()
            setting = {"level": level, "spread": spread, "link": link}
            rows.append({**setting, "seasons": repeats, "failed": repeats - len(converged), **shares})
    return pd.DataFrame(rows)


def _require_between(name: str, values: Sequence[float], low: float, high: float) -> None:
    if len(values) == 0 or not all(low <= value <= high for value in values):
        given = ", ".join(map(str, values)) or "empty"
        raise InputError(f"{name} must be from {low} to {high:,}, but is {given}.")


def simulate(level: float, spread: float, link: float, random: np.random.Generator) -> Season:
    """One zone with no hurdle and no seasonal trend. `level` is ln(fires a day), `spread` is σ_b and `link` is γ."""
    rounding = Rounding()
    daily_effect = random.normal(0, spread, DAYS)
    mean_count = np.exp(level + daily_effect)
    counts = random.negative_binomial(1 / DISPERSION, 1 / (1 + DISPERSION * mean_count))
    day = np.repeat(np.arange(DAYS), counts)
    true_hectares = random.lognormal(link * daily_effect[day], SIZE_SPREAD)
    is_heaped = random.random(len(day)) < CHANCE_OF_HEAPING
    return Season(
        is_known=np.ones(DAYS, bool),
        day=day,
        zone=np.zeros(len(day), int),
        hectares=rounding.written(true_hectares, is_heaped) * rounding.step,
        weather_at_fires=np.zeros((len(day), 0)),
        weather_in_zones=np.zeros((DAYS, 1, 0)),
        rounding=rounding,
    )


def _simple_model_data(season: Season, slots: int) -> JointData:
    """The model that was simulated: it has no splines, and its counts of 0 need no hurdle."""
    data = joint_data(season, Variant(effect="independent"), slots)
    return data._replace(
        spline_basis=data.spline_basis[:, :0],
        is_counted=np.ones_like(data.is_counted),
        is_truncated=np.zeros_like(data.is_truncated),
    )


def _outcome(data: JointData, true_link: float, random: np.random.Generator) -> dict[str, float] | None:
    """What holds in one season, by the column that counts it. None if either fit failed."""
    linked = fit_joint(data, random)
    unlinked = fit_joint(data.without_link(), random)
    if not (linked.sample.convergence.passed and unlinked.sample.convergence.passed):
        return None
    link = Estimate.of(linked.parameters.link.ravel().astype(float))
    zone_tests = independence.zone_tests(linked.parameters.link)
    region_tests = independence.region_tests(linked, unlinked, random)
    return {
        "covered": bool(link.lower <= true_link <= link.upper),
        "right_sign": bool(link.mean * true_link > 0) if true_link else np.nan,
        **independence.decisions(zone_tests, region_tests),
    }
