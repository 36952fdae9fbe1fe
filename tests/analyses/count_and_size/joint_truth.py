"""Seasons simulated from the joint model of count and size, written out apart from the code that fits it."""

import numpy as np
from scipy import special

from firemap.analyses.count_and_size.models.rounding import Rounding
from firemap.analyses.count_and_size.models.season import Season

HEAPS = np.array([0.1, 0.5, 1, 1.5, 2])


def simulate(random, links, days=214, level=0.0, effects=()):
    """`effects` are those of some weather on both count and size."""
    links = np.array(links)
    effects = np.array(effects)
    zones = len(links)
    daily_effect = np.zeros(days)
    for day in range(days):
        daily_effect[day] = 0.6 * daily_effect[day - 1] + random.normal(0, 0.6)
    summer = np.sin(np.linspace(0, np.pi, days))[:, None]
    weather = random.normal(size=(days, zones, len(effects)))
    mean = np.exp(level + summer + daily_effect[:, None] + np.linspace(-0.4, 0.4, zones) + weather @ effects)

    counts = np.zeros((days, zones), int)
    to_draw = random.random(counts.shape) < special.expit(3 * summer - 2.8)
    while to_draw.any():
        counts[to_draw] = random.negative_binomial(2, 1 / (1 + 0.5 * mean[to_draw]))
        to_draw &= counts == 0

    day, zone = np.repeat(np.nonzero(counts), counts[counts > 0], axis=1)
    true_hectares = random.lognormal(-1 + links[zone] * daily_effect[day] + weather[day, zone] @ effects, 2)
    is_heaped = (random.random(len(day)) < 0.4) & (true_hectares < 2.25)
    nearest_heap = HEAPS[np.abs(true_hectares[:, None] - HEAPS).argmin(axis=1)]
    written = np.where(is_heaped, nearest_heap, true_hectares.round(1))
    return Season(np.ones(days, bool), day, zone, written, weather[day, zone], weather, Rounding())
