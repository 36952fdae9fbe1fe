import numpy as np
import pandas as pd
import pytest
from scipy import special

import firemap
from firemap.analyses.occurrence import learned_answer
from firemap.analyses.occurrence.results import strongest
from tests.tiny import Tiny, degrees

SLOPE = 0.2  # of the logit, per degree


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Fires follow the temperature alone. The rain goes with it, but has no effect."""
    tiny = Tiny(tmp_path_factory.mktemp("warm"))
    random = np.random.default_rng(1)
    dates = tiny.weather["date"].unique()
    temp = random.normal(18, 4, len(dates))
    rain = (6 - 0.5 * (temp - 18) + random.normal(0, 2, len(dates))).clip(min=0)
    tiny.weather["temp"] = np.tile(temp.round(1), 3)
    tiny.weather["rain"] = np.tile(rain.round(1), 3)
    day, cell = np.nonzero(random.random((len(dates), 20)) < special.expit(-2.5 + SLOPE * (temp - 18))[:, None])
    lon, lat = degrees(cell % 5 + 0.5, cell // 5 + 0.5)
    tiny.fires = pd.DataFrame({"date": dates[day], "lat": lat, "lon": lon, "cause": "H", "size": 1.0})
    tiny.edit(', lightning = ["L"]', "")
    tiny.edit('"constant", "climatology", "logistic"', '"gam", "adaptive"')
    return tiny.build()


def test_adaptive_finds_the_true_effect_and_not_that_of_its_companion(results):
    effects = firemap.table(results, "effects", model="adaptive")
    assert list(effects) == [*firemap.table(results, "effects", model="gam"), "vif"]
    assert effects[["low", "high"]].isna().all(axis=None)
    temp = effects.query("term == 'temp'")
    assert np.polyfit(temp["value"], temp["effect"], 1)[0] == pytest.approx(SLOPE, rel=0.25)
    assert np.interp(18, temp["value"], temp["effect"]) == pytest.approx(0, abs=0.25)
    assert temp["vif"].iloc[0] > 1.5  # they correlate at about -0.7
    assert np.ptp(effects.query("term == 'rain'")["effect"]) < 0.25 * np.ptp(temp["effect"])


@pytest.mark.parametrize("model", ["gam", "adaptive"])
def test_the_answer_names_the_true_predictor(results, model):
    tables = {name: firemap.table(results, name, model=model) for name in results.occurrence.findings[model]}
    assert "finds that “Temperature (°C)” matters most" in learned_answer.answer(results, model, tables)


def test_an_unsure_end_does_not_make_a_curve_strong():
    effects = pd.DataFrame({"term": ["wild"] * 2 + ["sure"] * 2, "value": [0, 1] * 2, "effect": [0, 5, 0, 1]})
    margin = np.array([0.1, 6, 0.1, 0.1])
    spans = strongest.spans(effects.assign(low=effects["effect"] - margin, high=effects["effect"] + margin))
    assert spans["term"].tolist() == ["sure", "wild"]
    assert spans["is_clear"].tolist() == [True, False]


def test_effects_that_may_cancel_are_not_the_answer(results):
    effects = pd.DataFrame({"term": ["k_index"] * 2 + ["temp"] * 2, "value": [0, 20] * 2, "effect": [0, 3, 0, 1]})
    effects = effects.assign(low=np.nan, high=np.nan, vif=[170, 170, 2, 2])
    words = learned_answer.answer(results, "adaptive", {"effects": effects})
    assert "“Temperature (°C)” matters most among the predictors that can be told apart" in words
    assert "K index" not in words
