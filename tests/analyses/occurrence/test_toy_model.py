"""A model is one module and one line in the registry. This module is such a model."""

import subprocess
import sys
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from pydantic import Field

import firemap
from firemap.analyses.occurrence.models import REGISTRY, Registration
from firemap.analyses.occurrence.models.base import CellDayModel, Fit, ModelCost
from firemap.analyses.occurrence.models.settings import ModelSettings, Varies
from firemap.analyses.occurrence.views.pickers import model_names
from firemap.numerics.outcomes import base_rate
from firemap.numerics.parameters import Parameters
from tests.conftest import ROOT


class EastwardSettings(ModelSettings):
    rise: Annotated[int, Field(ge=0), Varies("rise_{}".format)] = 1


@dataclass(frozen=True)
class EastwardParameters(Parameters):
    cell_rate: np.ndarray


class Eastward(CellDayModel):
    """Each column of cells is likelier than the last, by `rise` times the first."""

    settings_class = EastwardSettings
    parameters_class = EastwardParameters
    cost = ModelCost(seconds_per_million_cell_days=100_000)

    def fit(self, cube, fire, job):
        weight = 1 + job.settings.rise * cube["column"].values
        return Fit(EastwardParameters(base_rate(fire) * weight / weight.mean()))

    def predict(self, parameters, cube):
        return np.tile(parameters.cell_rate[cube["cell"].values], (cube.sizes["date"], 1))


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(REGISTRY, "eastward", Registration("Towards the east", __name__, "Eastward"))


def ask_for_it(tiny, settings):
    tiny.edit('"logistic"]', f'"eastward"]\nsettings.eastward = {{ {settings} }}')


def highest_over_lowest(probabilities):
    return probabilities.max() / probabilities.min()


def test_its_cost_reaches_the_check(tiny):
    without_it = firemap.check_study(tiny.write())
    ask_for_it(tiny, "rise = 2")
    assert firemap.check_study(tiny.write()).seconds > without_it.seconds + 1000


def test_it_is_built_exported_forecast_and_offered_with_each_value_of_its_setting(tiny):
    ask_for_it(tiny, "rise = [0, 2]")
    results = tiny.build()
    assert model_names(results)["eastward__rise_2"] == "Towards the east (rise 2)"
    assert results.occurrence.settings["eastward__rise_2"]["human"] == {"rise": 2}
    assert {"eastward__rise_0", "eastward__rise_2"} < set(firemap.table(results, "scores")["model"])

    firemap.export(results, "predictions", tiny.folder / "rows.csv")
    rows = pd.read_csv(tiny.folder / "rows.csv").query("cause == 'human'")
    assert highest_over_lowest(rows["eastward__rise_0"]) == 1
    assert highest_over_lowest(rows["eastward__rise_2"]) == pytest.approx(9, rel=1e-4)

    weather, _ = tiny.season_after()
    weather.to_csv(tiny.folder / "new.csv", index=False)
    forecast = firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-10")
    day = firemap.table(forecast, "map", cause="human", date="2021-05-10")
    assert highest_over_lowest(day["eastward__rise_2"]) == pytest.approx(9, rel=1e-4)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("rise = -1", "occurrence.settings.eastward.rise: Input should be greater than or equal to 0"),
        ("rize = 1", "occurrence.settings.eastward: unknown key 'rize'. Did you mean 'rise'"),
        ("trees = 1", "occurrence.settings.eastward: trees does not apply. Its settings are: rise"),
    ],
)
def test_its_settings_are_checked(tiny, settings, words):
    ask_for_it(tiny, settings)
    with pytest.raises(firemap.InputError, match=words):
        firemap.check_study(tiny.write())


def test_a_label_is_known_without_loading_any_model():
    script = "import sys; from firemap.analyses.occurrence import naming, settings; "
    script += "print(naming.model_name('gam'), *sys.modules)"
    label, *modules = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert label == "GAM"
    assert not {"numba", "firemap.analyses.occurrence.models.gam"} & set(modules)
