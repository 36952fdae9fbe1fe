"""Training the 100 networks, against 100 of scikit-learn's MLPClassifier with the same batches and epochs.

The baseline fits two networks on each core at once, in processes, and is scaled up to 100.
"""

import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.common import report, seconds
from benchmarks.gam import IS_TINY, made_up
from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.features import LabelledRows, features_of
from firemap.analyses.occurrence.models.networks import NetworkSettings, NeuralNets, default_batch_size
from firemap.threads import CORES

SETTINGS = NetworkSettings(historical_rate=False, epochs=5) if IS_TINY else NetworkSettings(historical_rate=False)
# The cells along a side, and the seasons.
SIZES = [(8, 4)] if IS_TINY else [(12, 10), (20, 11), (30, 16)]
WARM_UP_ROWS = 50

Sample = tuple[np.ndarray, np.ndarray]  # predictors x rows, and whether each row had fire


def one_network(sample: Sample) -> None:
    predictors, fire = sample
    table = predictors.T
    network = MLPClassifier(
        (SETTINGS.hidden,),
        alpha=0,
        batch_size=default_batch_size(len(fire)),
        max_iter=SETTINGS.epochs,
        n_iter_no_change=SETTINGS.epochs,
    )
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        network.fit((table - table.mean(axis=0)) / table.std(axis=0), fire)


def baseline_seconds(rows: LabelledRows) -> float:
    random = np.random.default_rng(0)
    samples = [rows.balanced_sample(random) for _ in range(2 * CORES)]
    warm_up = [(predictors[:, :WARM_UP_ROWS], fire[:WARM_UP_ROWS]) for predictors, fire in samples]
    with ProcessPoolExecutor(CORES) as pool:
        list(pool.map(one_network, warm_up))
        return seconds(lambda: list(pool.map(one_network, samples)), 1) * SETTINGS.networks / len(samples)


def main() -> None:
    for side, seasons in SIZES:
        cube, fire = made_up(side, seasons)
        rows = LabelledRows(features_of(cube, None), fire)
        their_seconds = baseline_seconds(rows)
        with threadpool_limits(1):
            our_seconds = seconds(partial(NeuralNets().fit, cube, fire, Job(SETTINGS)), 1)
        sample_size = 2 * len(rows.fire_rows)
        what = f"{sample_size:,} rows a network, batches of {default_batch_size(sample_size)}"
        report(what, our_seconds, their_seconds, "goal 20x")


if __name__ == "__main__":
    main()
