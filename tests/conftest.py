from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from sklearn.tree import DecisionTreeClassifier

import firemap
from tests.tiny import Tiny

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def workspace(tmp_path_factory):
    """No test's server may see the studies in the home folder."""
    receipts = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIREMAP_WORKSPACE", str(tmp_path_factory.mktemp("workspace")))
        patch.setattr("firemap.exports.overwriting.cache_folder", lambda: receipts)
        yield


@pytest.fixture
def tiny(tmp_path):
    return Tiny(tmp_path)


@pytest.fixture(scope="session")
def tiny_results(tmp_path_factory):
    return Tiny(tmp_path_factory.mktemp("tiny")).build()


@pytest.fixture(scope="session")
def lisbon_results(tmp_path_factory):
    from tests.coastal import lisbon

    return lisbon(tmp_path_factory.mktemp("lisbon")).build()


@pytest.fixture(scope="session")
def replay_with_known_forecasts(tmp_path_factory):
    from tests.operations.replayed import tiny_replay

    return tiny_replay(Tiny(tmp_path_factory.mktemp("replayed")))


@pytest.fixture(scope="session")
def calm_district(tmp_path_factory):
    """The human fires of a simulated district with no trend, and the true probabilities."""
    study = firemap.simulate_district(tmp_path_factory.mktemp("district"), seed=2, troubles=False)
    models = """models = ["logistic", "gam", "bagged_trees", "random_forest", "neural_nets"]
        settings.bagged_trees = { trees = 100, calibration = ["gam", "logistic", "none"] }
        settings.random_forest = { trees = 200, calibration = ["gam", "logistic", "none"] }
        settings.neural_nets = { networks = 20, calibration = ["formula", "none"] }"""
    text = study.read_text().replace('weather = ["ffmc", "dmc", "temp"]', models)
    study.write_text(text.replace(', lightning = ["Lightning"]', ""))
    classifiers = {"own": DecisionTreeClassifier(min_samples_leaf=40)}
    return firemap.build_study(study, study.parent / "results", classifiers=classifiers), np.load(
        study.parent / "truth.npz"
    )


@pytest.fixture(scope="session")
def demo():
    return firemap.open_results(ROOT / "data")


@pytest.fixture(scope="session")
def shared():
    """The outside reference values and real data, which are not part of the repository."""
    folder = ROOT.parent / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip("the reference values and real data are not beside this checkout")
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture run in one process."""
    for item in items:
        calm = "calm_district" in getattr(item, "fixturenames", ())
        item.add_marker(pytest.mark.xdist_group("calm" if calm else item.path.stem))
