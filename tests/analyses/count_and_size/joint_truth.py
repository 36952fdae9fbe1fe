"""Seasons simulated from the joint model of count and size, written out apart from the code that fits it."""

import numpy as np
from scipy import special

from firemap.analyses.count_and_size.models.rounding import Rounding
from firemap.analyses.count_and_size.models.season import Season

HEAPS = np.array([0.1, 0.5, 1, 1.5, 2])


def simulate(random, links, days=214, level=0.0, effects=()):
    """`effects` are those of some weather on both count and size."""
    links, zones = np.array(links), len(links)
    shared = np.zeros(days)
    for day in range(days):
        shared[day] = 0.6 * shared[day - 1] + random.normal(0, 0.6)
    summer = np.sin(np.linspace(0, np.pi, days))[:, None]
    weather = random.normal(size=(days, zones, len(effects)))
    mean = np.exp(level + summer + shared[:, None] + np.linspace(-0.4, 0.4, zones) + weather @ np.array(effects))
    counts = np.zeros((days, zones), int)
    wanted = random.random(counts.shape) < special.expit(3 * summer - 2.8)
    while (again := wanted & (counts == 0)).any():
        counts[again] = random.negative_binomial(2, 1 / (1 + 0.5 * mean[again]))
    day, zone = (np.repeat(own, counts[counts > 0]) for own in np.nonzero(counts))
    true = random.lognormal(-1 + links[zone] * shared[day] + weather[day, zone] @ np.array(effects), 2)
    heaped = (random.random(len(day)) < 0.4) & (true < 2.25)
    written = np.where(heaped, HEAPS[np.abs(true[:, None] - HEAPS).argmin(axis=1)], true.round(1))
    return Season(np.ones(days, bool), day, zone, written, weather[day, zone], weather, Rounding())
