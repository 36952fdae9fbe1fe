"""How much a model leans on each predictor: what shuffling it costs on held-out rows."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.models.features import Features, LabelledRows

MOST_FIRE_ROWS = 2000
QUIET_ROWS = 8000


def shuffled_losses(
    predict: Callable[[Features], np.ndarray], held_out: LabelledRows, groups: list[str], random: np.random.Generator
) -> np.ndarray:
    """The summed log score of the held-out rows: as they are, then with each group of predictors shuffled."""
    names = list(dict.fromkeys(groups))
    if not (len(held_out.fire_rows) and len(held_out.quiet_rows)):
        return np.zeros(len(names) + 1)
    fire_rows = random.permutation(held_out.fire_rows)[:MOST_FIRE_ROWS]
    rows = np.r_[fire_rows, random.choice(held_out.quiet_rows, QUIET_ROWS)]
    has_fire = np.arange(len(rows)) < len(fire_rows)
    weight = np.where(has_fire, len(held_out.fire_rows) / len(fire_rows), len(held_out.quiet_rows) / QUIET_ROWS)
    table = held_out.features.take(rows)
    # Stand-ins come from ordinary rows. Shuffling within the sample would hand out fires' values too often.
    stand_ins = held_out.features.take(random.choice(held_out.quiet_rows, len(rows)))

    def loss(shuffled_group: str | None) -> float:
        is_shuffled = np.array(groups) == shuffled_group
        features = Features.of_rows(np.where(is_shuffled[:, None], stand_ins, table))
        probability = predict(features)[:, 0].astype(float)
        return float(-weight @ np.log(np.where(has_fire, probability, 1 - probability)))

    return np.array([loss(name) for name in (None, *names)])


def importance_table(terms: list[str], loss: float, shuffled: np.ndarray) -> pd.DataFrame:
    """A term's importance is the share by which shuffling it raises the loss."""
    return pd.DataFrame({"term": np.array(terms), "importance": shuffled / (loss or 1) - 1})
