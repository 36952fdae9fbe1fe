import numpy as np
import pandas as pd
import pytest
import xarray as xr

import firemap
from firemap.analyses.occurrence import printing
from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.climatology import Climatology
from firemap.analyses.occurrence.models.index import Index, IndexSettings
from tests.analyses.occurrence import clustered_fires
from tests.tiny import Tiny

SEASONS, DAYS, SIDE = 8, 150, 10
TRUE_SLOPE = 0.08  # of the log rate, per unit of the index


def invented(variable, slope):
    """An index that follows the season and the place strongly, a cube of it, and fires with their true chances."""
    random = np.random.default_rng(1)
    day_of_season = np.tile(np.arange(DAYS), SEASONS)
    season = np.repeat(np.arange(SEASONS), DAYS)
    row, column = np.divmod(np.arange(SIDE**2), SIDE)
    of_day = 20 * np.sin(np.pi * day_of_season / DAYS) + random.normal(0, 6, len(season))
    index = of_day[:, None] + 2 * column + random.normal(0, 3, (len(season), SIDE**2))
    truth = 0.02 * np.exp(slope * (index - index.mean()))
    cube = xr.Dataset(
        {"weather": (("variable", "date", "cell"), index[None].astype(np.float32))},
        coords={"variable": [variable], "day_of_season": ("date", day_of_season), "block": ("date", season)}
        | {"row": ("cell", row), "column": ("cell", column), "inside": ("cell", np.ones(SIDE**2))},
        attrs={"year_round": False, "season_days": DAYS},
    )
    fire = (random.random(truth.shape) < truth).astype(np.int8)
    return cube, fire, truth


def fitted(cube, fire):
    return Index().fit(cube, fire, Job(IndexSettings(variable=cube["variable"].item()))).parameters


@pytest.mark.parametrize(("variable", "slope"), [("fwi", TRUE_SLOPE), ("rh", -TRUE_SLOPE)])
def test_it_finds_the_true_response_and_counts_neither_season_nor_place_twice(variable, slope):
    cube, fire, truth = invented(variable, slope)
    parameters = fitted(cube, fire)
    curve = Index().findings(parameters)["effects"].iloc[50:-50]
    assert np.polyfit(curve["value"], curve["effect"], 1)[0] == pytest.approx(slope, rel=0.1)

    chance = Index().predict(parameters, cube)
    usual = Climatology().predict(Climatology().fit(cube, fire, Job(IndexSettings())).parameters, cube)
    by_month = (SEASONS, 5, 30, -1)
    np.testing.assert_allclose(*(table.reshape(by_month).sum(axis=(0, 2, 3)) for table in (chance, usual)), rtol=0.06)
    np.testing.assert_allclose(chance.sum(axis=0), usual.sum(axis=0), rtol=0.01)
    assert np.std(np.log(chance / truth)) < 0.5 * np.std(np.log(usual / truth))


def test_a_higher_index_never_lowers_the_chance():
    cube, fire, _ = invented("fwi", -TRUE_SLOPE)
    assert np.ptp(fitted(cube, fire).effect.response.log_factor) < 0.01


def test_its_band_holds_the_true_response_when_fires_come_in_spells():
    regime = clustered_fires.Regime(spells=0.6, places=0.6)
    coverage = []
    for seed in range(20):
        cube, fire = clustered_fires.draw("logistic", regime, np.random.default_rng(seed))
        cube = cube.assign_coords(inside=("cell", np.ones(regime.side**2)))
        fit = Index().fit(cube, fire, Job(IndexSettings(variable="ffmc"), explain=True))
        curve = Index().findings(fit.parameters)["effects"]
        seen = cube["weather"].sel(variable="ffmc").values.ravel()[::97]
        truth = clustered_fires.true_effect("logistic", regime, "ffmc", seen)
        miss = np.interp(seen, curve["value"], curve["effect"]) - truth
        margin = np.interp(seen, curve["value"], curve["high"] - curve["effect"])
        coverage.append(np.mean(np.abs(miss - miss.mean()) <= margin))
    assert 0.95 <= np.mean(coverage) < 1


def ask_for_it(tiny, weather_settings=""):
    tiny.edit('"constant", "climatology", "logistic"', '"climatology", "index", "logistic"')
    tiny.edit('path = "weather.csv"', f'path = "weather.csv"\n{weather_settings}')


def variable_of(results):
    return results.occurrence.settings["index"]["human"]["variable"]


@pytest.fixture(scope="module")
def with_erc(tmp_path_factory):
    """Its agency's index knows which days have fires, and its other weather does not."""
    tiny = Tiny(tmp_path_factory.mktemp("erc"))
    fires_of_day = tiny.weather["date"].map(tiny.fires["date"].value_counts()).fillna(0)
    tiny.weather["ERC"] = 20 + 10 * fires_of_day
    ask_for_it(tiny, 'index = "ERC"')
    return tiny, tiny.build()


def test_every_leaderboard_says_what_is_gained_over_the_agencys_index(with_erc):
    _, results = with_erc
    board = firemap.table(results, "leaderboard", cause="human").set_index("model")
    assert board.index[0] == "index"
    rival = board.iloc[1]
    assert rival["log_skill_over_index"] == pytest.approx(rival["log_skill"] - board["log_skill"]["index"])
    words = rival["against_index"]
    assert f"(Energy Release Component (ERC) times the usual rate), {rival.name} loses" in words
    assert words.endswith(f"loses {-100 * rival['log_skill_over_index']:.1f} points of log skill.")
    assert firemap.table(results, "verdict", cause="human")["verdict"].item().endswith(words)
    assert f"human: {words}" in printing.describe(results)


def test_its_forecast_follows_the_agencys_index(with_erc):
    tiny, _ = with_erc
    weather, _ = tiny.season_after()
    weather["ERC"] = np.where(weather["date"] == "2021-05-12", 70, 25)
    weather.to_csv(tiny.folder / "new.csv", index=False)
    forecast = firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-10")
    calm, severe = (firemap.table(forecast, "map", cause="human", date=f"2021-05-{day}")["index"] for day in (11, 12))
    assert (severe > 3 * calm).all()


def test_it_takes_the_fwi_and_no_column_that_was_not_asked_for(tiny):
    tiny.use_fire_weather(months=range(4, 7))
    tiny.weather["ERC"] = 30.0
    ask_for_it(tiny)
    results = tiny.build()
    assert variable_of(results) == "fwi"
    assert "extra__erc" not in results.occurrence.weather.variables
    assert (firemap.score(results).query("model == 'index'")["log_skill"] > 0.02).all()


def test_several_indices_can_be_scored_side_by_side(tiny):
    ask_for_it(tiny)
    tiny.text += 'settings.index.variable = ["temp", "long_rain"]\n'
    effects = firemap.table(tiny.build(), "effects").groupby("model")["term"].first()
    assert effects.to_dict() == {"index__temp": "temp", "index__long_rain": "long_rain"}


def test_without_weather_it_is_climatology(tiny):
    ask_for_it(tiny)
    tiny.edit('[weather]\npath = "weather.csv"', "")
    results = tiny.build()
    scores = firemap.score(results).set_index(["model", "cause"])["log_score"]
    pd.testing.assert_series_equal(scores["index"], scores["climatology"])
    assert "no weather to give an index" in firemap.table(results, "verdict")["verdict"].iloc[0]


@pytest.mark.parametrize(
    ("index", "words"), [("fwi", "weather.index names 'fwi'.* It gives: temp, rain"), ("kbdi", "no column.*'kbdi'")]
)
def test_an_index_that_the_weather_lacks_is_refused(tiny, index, words):
    ask_for_it(tiny, f'index = "{index}"')
    with pytest.raises(firemap.InputError, match=words):
        firemap.check_study(tiny.write())
