"""The adaptive model when reports are late or withheld."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import firemap
from firemap.analyses.occurrence.models.adaptive import windows
from firemap.analyses.occurrence.models.adaptive.gaps import spread_earlier_mornings
from firemap.analyses.occurrence.models.adaptive.level import LEVEL_GAPS, follow_levels
from firemap.analyses.occurrence.models.adaptive.memory import CalendarDay, Memory
from firemap.analyses.occurrence.models.adaptive.reports import Reports
from firemap.analyses.occurrence.models.adaptive.state import EXPECTED, REPORTED, State
from firemap.analyses.occurrence.results import late_reports
from tests.tiny import Tiny

SIDE, DAYS = 30, 60
FIRST_DATE = np.datetime64("2020-05-01")
HALF_LATE = np.linspace(0.5, 1, 11)  # the other half take 1 to 10 days
STORM = 40  # the day with ten times the usual fires


@pytest.fixture(scope="module")
def storm():
    """Each cell-day's chance, and the reports of fires that followed it exactly."""
    random = np.random.default_rng(1)
    chance = np.full((DAYS, SIDE**2), 0.05)
    chance[STORM] = 0.5
    day, cell = np.nonzero(random.random(chance.shape) < chance)
    days_late = np.searchsorted(HALF_LATE, random.random(len(day)))
    counts = np.zeros(chance.shape, np.int16)
    counts[day[days_late == 0], cell[days_late == 0]] = 1
    is_late = (days_late > 0) & (day + days_late < DAYS)
    return chance, Reports(counts, (day + days_late)[is_late], cell[is_late], days_late[is_late], HALF_LATE)


def memory_after(storm, days, first_day=0, state=None):
    chance, reports = storm
    row, column = np.divmod(np.arange(SIDE**2), SIDE)
    coordinates = {"row": ("cell", row), "column": ("cell", column), "date": FIRST_DATE + np.arange(first_day, DAYS)}
    cube = xr.Dataset(coords=coordinates, attrs={"cell_km": 10, "season_days": DAYS, "year_round": True})
    memory = Memory(cube, state, reports.share_by_delay)
    for day in range(first_day, days):
        memory.add(
            CalendarDay(FIRST_DATE + day, day, 0, False, False), reports.of_day(day), chance[day] / (1 - chance[day])
        )
    return memory


@pytest.mark.parametrize("days_after", [1, 2, 5, 10])
def test_a_storm_whose_fires_trickle_in_is_neither_a_lull_nor_a_new_outbreak(storm, days_after):
    sums = memory_after(storm, STORM + days_after).morning.sums
    of_region = sums[:, windows.SUMS.index(windows.Window(windows.REGION, 1, 1)), 0]
    assert of_region[REPORTED] / of_region[EXPECTED] == pytest.approx(1, abs=0.25)


def test_reports_that_are_awaited_carry_over_into_the_next_year(storm):
    before = memory_after(storm, STORM + 1)
    morning = before.morning
    state = State(
        np.array(morning.date),
        np.array(0),
        morning.sums,
        before.by_time_of_year,
        np.empty(0),
        expected_lately=before.expected_lately,
    )
    resumed = memory_after(storm, STORM + 4, first_day=STORM + 1, state=state)
    np.testing.assert_array_equal(resumed.morning.sums, memory_after(storm, STORM + 4).morning.sums)


def test_each_gap_gets_the_level_that_its_own_predictions_need_though_counts_are_incomplete(storm):
    chance, reports = storm
    bias_by_gap = np.linspace(1, 0.6, len(LEVEL_GAPS))
    levels = follow_levels(np.outer(chance.sum(axis=1), bias_by_gap), np.ones(chance.shape, bool), reports, None)
    np.testing.assert_allclose(np.exp(levels.by_morning[STORM + 1]) * bias_by_gap, 1, atol=0.05)


def test_every_training_day_is_seen_with_short_and_long_gaps():
    gaps = (np.arange(200) - spread_earlier_mornings(200, np.random.default_rng(1)))[:, 40:]
    for shortest, longest in ((1, 1), (2, 5), (5, 15), (15, 40)):
        assert ((gaps >= shortest) & (gaps <= longest)).any(axis=0).all()


@pytest.fixture(scope="module")
def late_study(tmp_path_factory):
    """In its training seasons, but for the first, every second human fire is reported three days late."""
    tiny = Tiny(tmp_path_factory.mktemp("late"))
    tiny.edit('"constant", "climatology", "logistic"', '"adaptive"')
    tiny.edit(', lightning = ["L"]', "")
    fires = tiny.fires
    is_late = (fires["cause"] == "H") & fires["date"].between("2016", "2019") & (fires.index % 2 == 0)
    fires["reported"] = (pd.to_datetime(fires["date"]) + pd.to_timedelta(3 * is_late, "D")).astype(str)
    return tiny, tiny.build()


def test_the_delays_are_learned_by_cause_from_the_training_seasons_that_have_them(late_study):
    _, results = late_study
    of_model = results.arrays("models/adaptive/fit-0")["share_reported"]
    for share in (of_model, late_reports.share_reported(results, "human")):
        np.testing.assert_allclose(share, [0.5, 0.5, 0.5, 1], atol=0.06)
    assert late_reports.share_reported(results, "other").tolist() == [1]


def test_a_forecast_says_which_counts_are_incomplete(late_study):
    tiny, built = late_study
    dates = np.arange("2021-05-15", "2021-05-22", dtype="datetime64[D]")
    assert late_reports.incomplete_in_words(built, dates, "human") == ""

    weather, fires = tiny.season_after()
    weather.to_csv(tiny.folder / "new_weather.csv", index=False)
    fires[fires["date"] < "2021-05-20"].drop(columns="reported").to_csv(tiny.folder / "new_fires.csv", index=False)
    files = {name: tiny.folder / f"new_{name}.csv" for name in ("weather", "fires")}
    results = firemap.forecast(tiny.out, issued="2021-05-20", fires_through="yesterday", **files)
    np.testing.assert_allclose(late_reports.share_in(results, dates, "human"), [1, 1, 0.5, 0.5, 0.5, 0, 0], atol=0.06)
    assert late_reports.incomplete_in_words(results, dates, "human").startswith("The counts for the 3 days to 19 May")
    assert late_reports.incomplete_in_words(results, dates[:2], "human") == ""
