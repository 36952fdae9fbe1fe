from pathlib import Path

import pytest
from hypothesis import settings

import firemap
from tests.tiny import Tiny

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def tiny(tmp_path):
    return Tiny(tmp_path)


@pytest.fixture(scope="session")
def tiny_results(tmp_path_factory):
    return Tiny(tmp_path_factory.mktemp("tiny")).build()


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
