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
from benchmarks.gam import made_up
from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.learner import Training, features_of
from firemap.analyses.occurrence.models.networks import NEURAL_NETS, batch_size
from firemap.threads import CORES

SETTINGS = NEURAL_NETS.DEFAULTS | {"historical_rate": False}


def one_network(table: np.ndarray) -> None:
    epochs, fire = SETTINGS["epochs"], np.arange(len(table)) < len(table) / 2
    network = MLPClassifier(
        (SETTINGS["hidden"],), alpha=0, batch_size=batch_size(len(table)), max_iter=epochs, n_iter_no_change=epochs
    )
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        network.fit((table - table.mean(axis=0)) / table.std(axis=0), fire)


def main() -> None:
    for side, seasons in ((12, 10), (20, 11), (30, 16)):
        cube, fire = made_up(side, seasons)
        rows, random = Training(features_of(cube, None), fire), np.random.default_rng(0)
        tables = [rows.features.take(np.r_[rows.fires, rows.draw_others(random, False)]).T for _ in range(2 * CORES)]
        with ProcessPoolExecutor(CORES) as pool:
            list(pool.map(one_network, [table[::20] for table in tables]))
            baseline = seconds(lambda: list(pool.map(one_network, tables)), 1) * 100 / len(tables)  # noqa: B023
        with threadpool_limits(1):
            ours = seconds(partial(NEURAL_NETS.fit, cube, fire, Job(SETTINGS)), 1)
        report(
            f"{len(tables[0]):,} rows a network, batches of {batch_size(len(tables[0]))}", ours, baseline, "goal 20x"
        )


if __name__ == "__main__":
    main()
