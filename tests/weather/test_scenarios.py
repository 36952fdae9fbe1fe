"""Scenarios around forecasts of an invented climate, whose errors are made here in another way than firemap's own."""

import numpy as np
import pytest
from scipy import signal

from firemap.weather.fire_weather import fire_weather
from firemap.weather.scenarios.carrying_on import carried_on, state_before
from firemap.weather.scenarios.climate import Climate
from firemap.weather.scenarios.drawing import MorningWeather, WeatherDays, draw_scenarios
from firemap.weather.scenarios.spells import draw_errors

DAYS, PLACES, AHEAD = 360, 3, 14
DATES = np.datetime64("2030-01-01") + np.arange(DAYS)
NORMAL = 20 + 5 * np.sin(np.arange(DAYS) / DAYS * np.pi)[:, None] + np.arange(PLACES)
SPREAD = 4


def lasting_noise(random, days):
    shared = signal.lfilter([0.71], [1, -0.7], random.normal(size=days + 20))[20:, None]
    return 0.9 * shared + 0.44 * random.normal(size=(days, PLACES))


def season(random):
    """Hot days are dry."""
    heat = lasting_noise(random, DAYS)
    showers = 0.7 * lasting_noise(random, DAYS) - 0.7 * heat
    return {"temp": NORMAL + SPREAD * heat, "rain": 6 * np.maximum(showers - 0.4, 0)}


@pytest.fixture(scope="module")
def climates():
    random = np.random.default_rng(1)
    seasons = [season(random) for _ in range(10)]
    return {name: Climate(name, np.array([one[name] for one in seasons]), False) for name in ("temp", "rain")}


def morning(day, forecast, truth=None, members=None, made_on=None):
    ahead = np.arange(day, day + AHEAD)
    past = np.arange(max(day - AHEAD, 0) if truth else day, day)
    observed = {name: (truth or {name: NORMAL})[name][past] for name in forecast}
    made_on = np.full(AHEAD, DATES[day] if made_on is None else made_on)
    forecast_days = WeatherDays(DATES[ahead], ahead, forecast)
    return MorningWeather(DATES[day], forecast_days, members or {}, made_on, WeatherDays(DATES[past], past, observed))


def temperatures(climates, *arguments, **options):
    return draw_scenarios({"temp": climates["temp"]}, morning(*arguments, **options), []).readings["temp"]


def test_a_reading_comes_back_from_its_score_even_when_it_breaks_the_record(climates):
    normals = climates["temp"].on(np.array([100]))
    readings = np.array([-10, 15, 24, 31, 55.0])[:, None, None] * np.ones(PLACES)
    np.testing.assert_allclose(normals.readings(normals.scores(readings)), readings, atol=0.01)
    assert normals.scores(NORMAL[100:101] + SPREAD).mean() == pytest.approx(1, abs=0.2)


def test_dry_days_share_their_scores(climates):
    rain = climates["rain"]
    normals = rain.on(np.arange(DAYS))
    scores = normals.score_range(rain.history).at(np.random.default_rng(1).random(rain.history.shape))
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.08)
    assert (normals.readings(scores) < 0.1).mean() == pytest.approx((rain.history == 0).mean(), abs=0.03)


def test_errors_hang_together_across_days_places_and_readings(climates):
    errors = draw_errors(climates, 150, AHEAD, 200, np.random.default_rng(1))
    temp = errors["temp"]

    def correlation(one, other):
        return np.corrcoef(one.ravel(), other.ravel())[0, 1]

    assert correlation(temp[:, 1:], temp[:, :-1]) == pytest.approx(0.7 * 0.81, abs=0.1)
    assert correlation(temp[..., 0], temp[..., 1]) == pytest.approx(0.81, abs=0.07)
    assert correlation(temp, errors["rain"]) < -0.4
    np.testing.assert_allclose(temp.mean(axis=0), 0, atol=1e-5)


def test_far_days_fade_towards_normal(climates):
    normal = NORMAL[100 : 100 + AHEAD]
    scenarios = temperatures(climates, 100, {"temp": normal + 8})
    departure = (scenarios - normal).mean(axis=(0, 2))
    assert departure[0] > 7
    assert departure[-1] < 3
    assert scenarios[:, 0].std(axis=0).mean() < 0.45 * SPREAD
    assert scenarios[:, -1].std(axis=0).mean() == pytest.approx(SPREAD, rel=0.15)


def test_an_old_forecast_is_as_unsure_as_its_own_lead(climates):
    forecast = {"temp": NORMAL[100 : 100 + AHEAD] + 8}
    fresh = temperatures(climates, 100, forecast).std(axis=0).mean(axis=1)
    old = temperatures(climates, 100, forecast, made_on=DATES[95]).std(axis=0).mean(axis=1)
    assert old[0] == pytest.approx(fresh[5], rel=0.2)
    assert old[0] > 1.5 * fresh[0]


def test_members_set_the_spread_on_the_days_that_they_reach(climates):
    normal = NORMAL[100 : 100 + AHEAD]

    def spread(between_members):
        members = normal + between_members * np.linspace(-1.6, 1.6, 20)[:, None, None]
        members[:, 10:] = np.nan
        return temperatures(climates, 100, {"temp": normal}, members={"temp": members}).std(axis=0).mean(axis=1)

    tight, wide = spread(0.3), spread(4)
    assert tight[8] < 1.8
    assert wide[8] == pytest.approx(4, rel=0.25)
    assert tight[12] == pytest.approx(SPREAD, rel=0.2)


@pytest.mark.parametrize(("bias", "error_a_day"), [(3, 0.25), (-2, 0.9)])
def test_a_feeds_own_bias_and_error_are_learned(climates, bias, error_a_day):
    random = np.random.default_rng(2)
    truth = {"temp": season(random)["temp"]}
    errors = 1 + error_a_day * np.arange(AHEAD)[:, None]
    issued, misses, held = [], [], []
    for day in range(DAYS - AHEAD):
        came = truth["temp"][day : day + AHEAD]
        forecast = {"temp": came + bias + errors * lasting_noise(random, AHEAD)}
        drawn = draw_scenarios({"temp": climates["temp"]}, morning(day, forecast, truth), issued)
        issued.append(drawn.issued)
        low, high = np.quantile(drawn.readings["temp"], [0.05, 0.95], axis=0, method="hazen")
        held.append((low <= came) & (came <= high))
        misses.append(drawn.readings["temp"].mean(axis=0) - came)

    assert np.mean(misses[60:], axis=(0, 2))[:4] == pytest.approx(0, abs=0.35)
    assert issued[-1].bias[0, 0] == pytest.approx(bias, abs=0.5)
    # One season leaves a single lead's share unsure by about 0.025, so the leads are taken in three bands.
    by_lead = np.mean(held[60:], axis=(0, 2))
    assert [band.mean() for band in np.array_split(by_lead, 3)] == pytest.approx([0.9] * 3, abs=0.04)


def test_the_codes_go_on_from_the_morning_in_every_scenario():
    random = np.random.default_rng(3)
    readings = season(random) | {"rh": np.full((DAYS, PLACES), 40.0), "wind": np.full((DAYS, PLACES), 12.0)}
    lat = np.full(PLACES, 50.0)
    whole, _ = fire_weather(readings, DATES, lat, {})
    days, cells = slice(150, 164), np.array([2, 0])
    scenarios = {name: np.array([values[days][:, cells]] * 2) for name, values in readings.items()}
    scenarios["rain"][1] += 20
    ahead = carried_on(scenarios, DATES[days], lat[cells], state_before(150, readings | whole, {}, cells))
    np.testing.assert_allclose(ahead["fwi"][0], whole["fwi"][days][:, cells], rtol=1e-4)
    assert (ahead["dc"][1] < ahead["dc"][0]).all()
