"""One fire's size, at a chosen place and in chosen weather."""

import json
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import firemap
from firemap import InputError
from firemap.analyses.fire_size.distribution_files import read_distribution, write_distribution
from firemap.analyses.fire_size.models import continuation_ratio
from firemap.analyses.fire_size.results import fire_choices, monotone, what_if
from firemap.analyses.fire_size.summary import DistributionTuning
from firemap.weather.changed_day import Day, changed
from firemap.weather.fire_weather import fire_weather, rain_memory
from firemap.weather.variables import FIRE_WEATHER, MOISTURE_CODES

DATE = np.datetime64("2020-07-10")
EVER_HARSHER = {
    "temp": np.linspace(-70, 58, 23),
    "rh": np.r_[np.linspace(100, 5, 12), 3, 2, 1, 0],
    "wind": np.r_[0, 0.1, 0.5, np.geomspace(1, 250, 12)],
    "rain": np.array([750, 80, 20, 5, 2.81, 2.8, 1.51, 1.5, 0.51, 0.5, 0]),
}
TYPED = {"temp": 24.3, "rh": 31.0, "wind": 22.0, "rain": 0.8}


def a_day_after(codes_before, readings):
    lat = np.full(len(readings["temp"]), 52.0)
    codes, _ = fire_weather({name: row[None] for name, row in readings.items()}, np.array([DATE]), lat, codes_before)
    return Day(readings | {name: by_day[0] for name, by_day in codes.items()}, codes_before, DATE, lat)


@pytest.fixture(scope="module")
def day():
    """Places in every state, from sodden to parched."""
    random = np.random.default_rng(6)
    places = 600
    readings = {
        "temp": random.uniform(-5, 42, places),
        "rh": random.uniform(5, 100, places),
        "wind": random.uniform(0, 50, places),
        "rain": random.exponential(5, places),
    }
    readings["rain"][random.random(places) >= 0.3] = 0
    codes_before = {
        "ffmc": 101 - random.exponential(15, places).clip(max=100),
        "dmc": random.exponential(50, places) * random.choice([0.01, 1], places),
        "dc": random.exponential(300, places) * random.choice([0.01, 1], places),
    }
    return a_day_after(codes_before, readings)


@pytest.mark.parametrize("others", [{}, TYPED, {"temp": 57.0, "rh": 90.0}])
@pytest.mark.parametrize("reading", EVER_HARSHER)
def test_no_code_falls_in_harsher_weather(day, reading, others):
    days = [changed(day, others | {reading: value}) for value in EVER_HARSHER[reading]]
    for code in FIRE_WEATHER:
        assert np.diff([weather[code] for weather in days], axis=0).min() > -1e-9, code


def test_the_fwi_does_not_dip_where_its_equations_meet(day):
    below, above = (changed(day, {"bui": bui})["fwi"] for bui in (80, 80.01))
    assert (above >= below).all()


def test_typed_weather_gives_the_codes_of_the_fwi_system_wherever_fuel_dries(day):
    typed = {name: np.full(len(day.lat), value) for name, value in TYPED.items()}
    expected = a_day_after(day.codes_before, typed).weather
    is_drying = (day.codes_before["ffmc"] < 60) & (day.codes_before["dc"] > 20)
    assert is_drying.sum() > 10
    found = changed(day, TYPED)
    for code in FIRE_WEATHER:
        assert found[code][is_drying] == pytest.approx(expected[code][is_drying], rel=0.005), code


def test_a_code_that_is_given_is_kept_and_the_indices_follow_it(day):
    weather = changed(day, {"ffmc": 90, "dmc": 60, "dc": 400, "wind": 20})
    # Van Wagner and Pickett (1985), equations 24 to 30
    for name, value in {"ffmc": 90, "isi": 11.75, "bui": 87.27, "fwi": 33.1}.items():
        assert np.median(weather[name]) == pytest.approx(value, rel=0.01)


def test_typed_rain_moves_the_memories_as_a_real_day_would():
    rain = np.random.default_rng(7).exponential(2, (150, 1))
    weather = {name: by_day[-1] for name, by_day in rain_memory(rain, {})[0].items()} | {"rain": rain[-1]}
    found = changed(Day(weather, {}, DATE, np.zeros(1)), {"rain": 30})
    rain[-1] = 30
    for name, by_day in rain_memory(rain, {})[0].items():
        assert found[name] == pytest.approx(by_day[-1], rel=0.01)


def fit_to_contrary_fires():
    """In the sample, sizes fall again in the greatest heat, and wind works both ways."""
    random = np.random.default_rng(8)
    fires = pd.DataFrame({name: random.uniform(0, 40, 2000) for name in ("temp", "wind", "slope")})
    logs = 3 - np.abs(fires["temp"] - 28) / 5 + (fires["wind"] - 20) * np.sign(fires["slope"] - 20) / 8
    hectares = np.exp(logs.to_numpy() + random.normal(size=2000))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(continuation_ratio, "PENALTIES", (10,))
        patch.setattr(continuation_ratio, "TREE_COUNTS", (0, 50))
        model, tuning = continuation_ratio.fit(fires, hectares, np.arange(2000) % 2, [4, 40], with_trees=True, seed=1)
    assert tuning.trees > 0
    return model


def steps_in(model, reading):
    """Sizes x fires x steps: what each step up in a reading adds to the chance."""
    random = np.random.default_rng(9)
    values = {name: random.uniform(0, 40, 20).repeat(41) for name in ("temp", "wind", "slope")}
    chances = model.exceedance(values | {reading: np.tile(np.arange(41.0), 20)})
    return np.diff(chances.reshape(-1, 20, 41))


@pytest.fixture(scope="module")
def model():
    return fit_to_contrary_fires()


def test_a_distribution_with_trees_reads_back_as_it_was_fitted(model, tmp_path):
    write_distribution(model, tmp_path, "model")
    document = json.loads((tmp_path / "model.json").read_text())
    with np.load(tmp_path / "model.npz") as arrays:
        results = SimpleNamespace(document=lambda name: document, arrays=lambda name: arrays)
        read = read_distribution(results, "model", DistributionTuning(penalty=10, trees=50))
    assert read.terms == model.terms
    assert (steps_in(read, "temp") == steps_in(model, "temp")).all()


def test_the_fit_and_its_trees_never_give_less_in_harsher_weather(model):
    assert monotone.made_monotone(model) is model
    for reading in ("temp", "wind"):
        assert steps_in(model, reading).min() > -1e-12
        assert steps_in(model, reading).max() > 0.02


def test_an_unconstrained_fit_of_format_1_is_made_monotone(monkeypatch):
    monkeypatch.setattr(continuation_ratio, "direction_of", lambda name: 0)
    model = fit_to_contrary_fires()
    for reading in ("temp", "wind"):
        assert steps_in(model, reading).min() < -0.01
        assert steps_in(monotone.made_monotone(model), reading).min() > -1e-12
    assert steps_in(monotone.made_monotone(model), "temp").max() > 0.02


@pytest.mark.parametrize("reading", EVER_HARSHER)
def test_harsher_weather_never_gives_less_at_any_size_or_place(demo, reading):
    fire = what_if.one_fire(demo.current, None, None, None, None)
    everywhere = replace(fire, cells=np.flatnonzero(demo.table("cells")["covered"]))
    chances = np.array([replace(everywhere, given={reading: value}).exceedance() for value in EVER_HARSHER[reading]])
    assert np.diff(chances, axis=0).min() >= 0
    assert (chances[-1] > chances[0]).all()


def test_the_table_starts_from_the_forecast_of_the_day_and_place(demo):
    for date in (None, "2025-07-20"):
        forecast = firemap.table(demo, "map", date=date).iloc[250]
        untouched = firemap.table(demo, "size_conditions", cell=250, date=date).set_index("variable")["value"]
        for name in (*EVER_HARSHER, *FIRE_WEATHER):
            assert untouched[name] == pytest.approx(forecast[name], abs=0.06)
        for temp, moved in ((untouched["temp"], 0), (untouched["temp"] + 10, 1)):
            typed = firemap.table(demo, "size_conditions", cell=250, date=date, given={"temp": temp})
            change = typed.set_index("variable")["value"] - untouched
            assert np.sign(change[list(MOISTURE_CODES)]).tolist() == [moved] * 3


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"given": {"rh": 250}}, "Relative humidity must be from 0 to 100 %, but is 250"),
        ({"given": {"wind": "-1"}}, "Wind speed must be from 0"),
        ({"given": {"ffmc": 102}}, "from 0 to 101"),
        ({"given": {"temp": "nan"}}, "must be a number"),
        ({"given": {"temp": None}}, "must be a number"),
        ({"given": {"tmp": 3}}, "Did you mean 'temp'"),
        ({"cell": 100_000}, "There is no cell"),
        ({"date": "2025-01-01"}, "There is no map"),
    ],
)
def test_the_impossible_is_refused(demo, choices, words):
    with pytest.raises(InputError, match=words):
        firemap.table(demo, "size_what_if", **choices)


def test_a_position_is_in_its_cell_or_is_refused(demo):
    cells = demo.table("cells")
    north = cells.loc[cells["lat"].idxmax()]
    assert fire_choices.cell_at(demo, north["lat"] + 0.04, north["lon"]) == north["cell"]
    with pytest.raises(InputError, match="outside"):
        fire_choices.cell_at(demo, north["lat"] + 0.08, north["lon"])


def test_no_heavy_library_is_loaded_until_the_weather_is_changed(demo):
    script = (
        "import sys, firemap; from firemap.analyses.fire_size.views import answer, fire_form, place_form;"
        "firemap.table(sys.argv[1], 'size_what_if', given={'cause': 'lightning'});"
        "print({'xclim', 'numba', 'statsmodels'} & set(sys.modules))"
    )
    ran = subprocess.run([sys.executable, "-c", script, demo.folder], capture_output=True, text=True, check=True)
    assert ran.stdout.strip() == "set()"
