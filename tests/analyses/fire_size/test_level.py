"""Following the level of sizes, and falling back on the historical share."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

from firemap.analyses.fire_size.level import Level, Surprises
from firemap.analyses.fire_size.models import continuation_ratio, fallback

START = np.datetime64("2010-01-01")
THRESHOLD = np.array([4.0])


def level_of(true_shift, days=1500, fires_a_day=20):
    """Fires whose true logit of passing is the fitted one plus a shift by day."""
    random = np.random.default_rng(1)
    day = np.arange(days).repeat(fires_a_day)
    logits = random.normal(-2, 1.5, len(day))
    has_passed = random.random(len(day)) < special.expit(logits + true_shift(day))
    return Level(Surprises.of_fires(START + day, np.where(has_passed, 10, 1), THRESHOLD, logits[None]))


@pytest.mark.parametrize("shift", [-1, 0, 2])
def test_the_level_finds_a_lasting_shift(shift):
    found = level_of(lambda day: shift).shifts(START + np.arange(1000, 1500))
    assert found.mean() == pytest.approx(shift, abs=0.08)


def test_a_size_counts_from_14_days_after_its_fire_and_not_before():
    dates = START + np.arange(-5, 1100)
    steady = level_of(lambda day: 0).shifts(dates)[0]
    jumping = level_of(lambda day: np.where(day >= 1000, 2, 0)).shifts(dates)[0]
    assert dates[steady != 0][0] == START + 14
    assert dates[steady != jumping][0] == START + 1014
    assert jumping[dates == START + 1044] > 1.2


def test_the_level_fades_without_fires():
    level = level_of(lambda day: 2)
    assert level.shifts(level.latest_date + np.array([0, 20 * 365]))[0] == pytest.approx([2, 0], abs=0.25)


def test_trust_is_the_share_of_a_model_that_is_true():
    random = np.random.default_rng(2)
    chance = np.tile(random.uniform(0, 0.6, 20_000), (4, 1))
    share = np.full(chance.shape, 0.3)
    true_trust = np.array([[1], [0], [0.5], [0]])
    has_passed = random.random(chance.shape) < true_trust * chance + (1 - true_trust) * share
    has_passed[3, 5:] = False  # too few to judge by
    assert fallback.best_trust(chance, share, has_passed) == pytest.approx([1, 0, 0.5, 0.5], abs=0.051)


@pytest.mark.parametrize(("lasts", "least", "most"), [(True, 0.85, 1), (False, 0, 0.25)])
def test_a_model_falls_back_if_its_skill_does_not_last(monkeypatch, lasts, least, most):
    monkeypatch.setattr(continuation_ratio, "PENALTIES", (10,))
    random = np.random.default_rng(3)
    day = np.arange(3000)
    fires = pd.DataFrame({"temp": random.normal(size=3000)})
    effect = np.where(lasts | (day < 1400), 2, 0)
    hectares = np.exp(effect * fires["temp"].to_numpy() + np.sqrt(5 - effect**2) * random.normal(size=3000))
    model, _ = continuation_ratio.fit(fires, hectares, day % 2, [4], with_trees=False, seed=1, dates=START + day)
    assert least <= model.fallback.trust[model.thresholds == 4].item() <= most

    shifts = random.normal(size=(len(model.thresholds), 1))
    chances = model.exceedance({"temp": np.linspace(-3, 3, 50)}, shifts=shifts)
    assert np.diff(chances, axis=0).max() <= 0
    assert np.diff(chances, axis=1).min() > -1e-12
