"""How much a learner leans on each predictor: what shuffling it costs on held-out rows."""

from collections.abc import Callable

import numpy as np

from firemap.analyses.occurrence.models.learner import Features, Training

MOST_FIRES, OTHERS = 2000, 8000


def shuffled_losses(
    predict: Callable[[Features], np.ndarray], held_out: Training, groups: list[str], random: np.random.Generator
) -> np.ndarray:
    """The summed log score of the held-out rows: as they are, then with each group of predictors shuffled."""
    names = list(dict.fromkeys(groups))
    if not (len(held_out.fires) and len(held_out.others)):
        return np.zeros(len(names) + 1)
    fires = random.permutation(held_out.fires)[:MOST_FIRES]
    rows = np.r_[fires, random.choice(held_out.others, OTHERS)]
    fire = np.arange(len(rows)) < len(fires)
    weight = np.where(fire, len(held_out.fires) / len(fires), len(held_out.others) / OTHERS)
    table = held_out.features.take(rows)
    # Stand-ins come from ordinary rows. Shuffling within the sample would hand out fires' values too often.
    stand_ins = held_out.features.take(random.choice(held_out.others, len(rows)))

    def loss(name: str | None) -> float:
        shuffled = np.where((np.array(groups) == name)[:, None], stand_ins, table)
        p = predict(Features.of_rows(shuffled))[:, 0].astype(float)
        return float(-weight @ np.log(np.where(fire, p, 1 - p)))

    return np.array([loss(name) for name in (None, *names)])
