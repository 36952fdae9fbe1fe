from dataclasses import replace

import numpy as np
import pytest

from firemap.analyses.aircraft.models.base_rate import Rows, base_rates
from firemap.geography.grid import Grid
from firemap.weather.fuels import sheltered_dmc, sustained_flaming

RANK = "rank of the cell’s targets"


def test_a_base_rate_never_holds_its_own_seasons_targets():
    grid = Grid(None, 1, 0, 0, np.ones((6, 6), bool))
    random = np.random.default_rng(3)
    rows = Rows(np.arange(3000) % 5, np.zeros(3000, int), random.integers(36, size=3000), random.random(3000) < 0.3)
    moved = replace(rows, cell=np.where(rows.block == 2, 7, rows.cell))
    before = base_rates(rows, grid, 1)[RANK]
    after = base_rates(moved, grid, 1)[RANK]
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [False, False, True, *[False] * 3]


def sheltered_dmc_at_50_north(dates, **weather):
    fields = {name: np.array(values)[:, None] for name, values in weather.items()}
    return sheltered_dmc(fields, np.array(dates, "M8[D]"), np.array([50]))[:, 0]


def test_the_further_indices_by_hand():
    assert sustained_flaming(np.array(2.107 / 0.727)) == pytest.approx(0.5)
    dates = ["2020-07-01", "2020-07-02"]
    codes = sheltered_dmc_at_50_north(dates, temp=[20, 20], rh=[40, 100], rain=[0, 10], dmc=[30, 0])
    # 47.6 + 1.3754 x 1.894e-4 x 21.1 x 60 x 12.4; then 3.5 mm reach the duff, with b = 8.871 and M = 149.13.
    assert codes == pytest.approx([51.689, 33.62], abs=0.02)


@pytest.mark.parametrize(
    ("month", "temp", "rh", "rain", "dmc", "published"),
    [
        (1, 19.8, 55.61, 0, 0, 13.570862),
        (1, -5.5, 55.61, 11.87, 0, 6.363222),
        (1, 26.9, 55.61, 11.87, 0, 8.467726),
        (1, 17.8, 55.61, 33.74, 0, 6.305551),
        (10, 18.6, 55.61, 252.44, 656.1, 88.904166),
    ],
)
def test_the_sheltered_dmc_agrees_with_the_canadian_forest_services(month, temp, rh, rain, dmc, published):
    """Cases from tests/data/ShelteredDuffMoistureCode.csv of its R package, cffdrs."""
    codes = sheltered_dmc_at_50_north([f"2020-{month:02}-15"], temp=[temp], rh=[rh], rain=[rain], dmc=[dmc])
    assert codes == pytest.approx([published], rel=1e-6)
