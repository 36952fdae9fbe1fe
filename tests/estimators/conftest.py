import numpy as np
import pandas as pd
import pytest
from scipy import special

FUEL_EFFECTS = {"aspen": -1.0, "grass": 1.0, "pine": 0.0}


def made_up(rows, seed):
    """A table, whether each row had fire, and its true chance."""
    random = np.random.default_rng(seed)
    temp = random.uniform(0, 35, rows)
    X = pd.DataFrame(
        {
            "temp": temp,
            "wind": random.uniform(0, 30, rows) + temp / 4,
            "noise": random.normal(size=rows),
            "fuel": random.choice(list(FUEL_EFFECTS), rows),
        },
        index=random.permutation(rows) + 100,
    )
    chance = special.expit(-5 + X["temp"] / 8 + np.sin(X["wind"] / 5) + X["fuel"].map(FUEL_EFFECTS))
    return X, (random.random(rows) < chance), chance


@pytest.fixture(scope="package")
def training():
    return made_up(6000, seed=1)[:2]


@pytest.fixture(scope="package")
def unseen():
    return made_up(6000, seed=2)
