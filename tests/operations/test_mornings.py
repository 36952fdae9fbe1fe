"""Random mornings of late, repeated, partial, corrected and stuck files, against a plain model of the truth."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.operations.forecast.feeding import feed
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.period import assemble
from firemap.operations.forecast.request import Request
from tests.tiny import COLUMNS, ROWS, Tiny, degrees

FIRST_DAY = np.datetime64("2021-05-01")
FIRES_A_DAY = 8  # so many that one quiet day is implausible, and no zero may be taken on trust
IDS = ("none", "lasting", "row numbers", "by district")


def random_fires(random, dates):
    lon, lat = degrees(random.uniform(0, COLUMNS, len(dates)), random.uniform(0, ROWS, len(dates)))
    fires = pd.DataFrame({"date": dates, "lat": lat.round(5), "lon": lon.round(5)})
    return fires.assign(cause=random.choice(["H", "L"], len(dates)), size=random.lognormal(size=len(dates)).round(3))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("busy"))
    random = np.random.default_rng(1)
    days = pd.date_range("2015-01-01", "2020-12-31")
    days = days[days.month.isin([5, 6])].astype(str)
    tiny.fires = random_fires(random, np.sort(random.choice(days, FIRES_A_DAY * len(days)))).assign(status="out")
    tiny.edit('path = "fires.csv"', 'path = "fires.csv"\nskip = { status = ["false alarm"] }')
    tiny.edit('"constant", "climatology", "logistic"', '"constant"')
    tiny.text = tiny.text.replace('[weather]\npath = "weather.csv"', "")
    return OperationalModels(tiny.build())


class Mornings(RuleBasedStateMachine):
    """`truth` is the agency's database. `told` has, by fire, the newest version that any file has held."""

    def __init__(self, models, folder):
        super().__init__()
        self.models = models
        self.path = folder / "fires.csv"
        self.log = InputLog.of(models.results)
        self.today = FIRST_DAY
        self.truth = pd.DataFrame()
        self.told = {}
        self.exports = []

    @initialize(seed=st.integers(0, 2**16), ids=st.sampled_from(IDS))
    def start(self, seed, ids):
        self.random = np.random.default_rng(seed)
        self.ids = ids
        self.days_pass(2)

    def days_pass(self, days):
        dates = np.arange(self.today, self.today + days).repeat(self.random.poisson(FIRES_A_DAY, days) + 1)
        fires = random_fires(self.random, dates.astype(str)).assign(status="out", version=0)
        twin = fires[:1].assign(size=fires["size"][0] + 50)  # a second fire at one place and date
        self.truth = pd.concat([self.truth, twin, fires], ignore_index=True)
        self.today += days

    def export(self, fires):
        is_west = self.truth["lon"] < degrees(2, 2)[0]
        by_district = self.truth.groupby(is_west).cumcount()[fires.index] + 1
        ids = {"lasting": fires.index + 1000, "row numbers": np.arange(len(fires)) + 1, "by district": by_district}
        fires = fires.assign(exported=f"{self.today} 06:{len(self.exports):02}")
        if self.ids != "none":
            fires = fires.assign(id=ids[self.ids])
        self.exports.append(fires)
        self.feed(fires)

    def feed(self, fires):
        fires.drop(columns="version").to_csv(self.path, index=False)
        request = Request(fires=self.path, issued=str(self.today), fires_through="yesterday")
        self.log = feed(self.models, self.log, request) or self.log
        for number, fire in fires.iterrows():
            if number not in self.told or self.told[number]["version"] <= fire["version"]:
                self.told[number] = fire

    @rule(days=st.integers(1, 3))
    def the_whole_season(self, days):
        self.days_pass(days)
        self.export(self.truth)

    @rule(days=st.integers(1, 3), reach=st.integers(1, 4))
    def only_the_last_days(self, days, reach):
        self.days_pass(days)
        self.export(self.truth[self.truth["date"] >= str(self.today - reach)])

    @rule(behind=st.integers(1, 2))
    def a_late_export(self, behind):
        self.days_pass(1)
        self.export(self.truth[self.truth["date"] < str(self.today - behind)])

    @rule()
    def half_of_the_rows(self):
        self.days_pass(1)
        # Two fires at one place go together. Apart and without ids, nobody could tell them from a correction.
        places = self.truth["lon"].drop_duplicates().sample(frac=0.5, random_state=self.random)
        self.export(self.truth[self.truth["lon"].isin(places)])

    @precondition(lambda self: self.exports)
    @rule(days=st.integers(0, 3))
    def a_stuck_export(self, days):
        if days:
            self.days_pass(days)
        self.feed(self.exports[-1])

    @precondition(lambda self: self.exports)
    @rule(which=st.integers(0, 100))
    def an_older_export(self, which):
        self.feed(self.exports[which % len(self.exports)])

    @rule()
    def fires_are_corrected(self):
        chosen = self.random.random(len(self.truth)) < 0.3
        chosen &= ~self.truth.duplicated(["date", "lat"], keep=False)
        self.truth.loc[chosen, "size"] += 1
        self.truth.loc[chosen, "lat"] += 0.0001
        self.truth.loc[chosen & (self.random.random(len(chosen)) < 0.2), "status"] = "false alarm"
        self.truth.loc[chosen, "version"] += 1

    @precondition(lambda self: self.log.runs)
    @invariant()
    def no_fire_is_doubled_or_lost_and_no_zero_is_false(self):
        period = assemble(self.models, self.log)
        dates = period.calendar.dates.astype(str)
        counted = np.bincount(period.fires["day"], minlength=len(dates))
        told = pd.DataFrame(list(self.told.values()), columns=self.truth.columns).query("status == 'out'")
        happened = self.truth.query("status == 'out'")["date"].value_counts().reindex(dates, fill_value=0)
        is_zero = period.known_days & (counted == 0)
        assert not (is_zero & (happened > 0) & ~np.isin(dates, self.dates_told())).any()
        assert counted.tolist() == told["date"].value_counts().reindex(dates, fill_value=0).tolist()
        assert sorted(period.fires["size_ha"]) == pytest.approx(sorted(told["size"]))

    def dates_told(self):
        return [fire["date"] for fire in self.told.values()]


def test_no_run_of_mornings_doubles_a_fire_or_makes_a_false_zero(models, tmp_path):
    chosen = settings(max_examples=10, stateful_step_count=8, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Mornings(models, tmp_path), settings=chosen)
