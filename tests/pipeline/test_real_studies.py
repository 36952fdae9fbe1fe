"""The reference studies, against figures from a trial with mgcv. They skip without the real data."""

import re

import pytest

import firemap
from firemap.study import load_study
from tests.conftest import ROOT

# By cause: test cell-days, those with fire, and the log skill against the constant of mgcv's GAM.
TRIAL = {
    "france": {"all": (1_561_230, 5650, 0.132)},
    "bc": {"human": (2_232_448, 1985, 0.131), "lightning": (2_232_448, 3433, 0.180)},
}
# The same skill of firemap's GAM, as docs/measurements.md has it.
MEASURED_SKILL = {"france": {"all": 0.144}, "bc": {"human": 0.158, "lightning": 0.188}}
DAYS_WITHOUT_POSITIONS = {"france": 6, "bc": 0}
TRIAL_PREDICTORS = {"france": 'weather = ["ffmc"]', "bc": 'weather = ["temp", "recent_rain"]'}


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.toml")), ids=lambda path: path.stem)
def test_an_example_is_valid_and_credits_its_data(path):
    assert load_study(path).credit


@pytest.mark.parametrize("name", TRIAL)
def test_the_gam_on_the_trials_predictors_beats_mgcv_and_keeps_its_measured_skill(shared, tmp_path, name):
    study = re.split(r"\[\[layers|\[occurrence", (ROOT / "examples" / f"{name}.toml").read_text(encoding="utf-8"))[0]
    study += f'[occurrence]\nmodels = ["constant", "gam"]\n{TRIAL_PREDICTORS[name]}'
    (tmp_path / "study.toml").write_text(study, encoding="utf-8")
    results = firemap.build_study(tmp_path / "study.toml", tmp_path / "results", data_dir=shared / "data")
    scores = firemap.score(results).set_index(["cause", "model"])
    # The trial kept the few days on which most fires have no position.
    is_left_out = ~results.array("daily/fires_known") & ~results.array("daily/out_of_fold")
    assert is_left_out.sum() == DAYS_WITHOUT_POSITIONS[name]
    left_out_rows = is_left_out.sum() * len(results.table("cells"))
    fires = results.table("fires")
    left_out_fires = len(fires[is_left_out[fires["day"]]].drop_duplicates(["day", "cell"]))
    for cause, (rows, observed, skill) in TRIAL[name].items():
        gam, constant = scores.loc[cause, "gam"], scores.loc[cause, "constant"]
        our_skill = 1 - gam["log_score"] / constant["log_score"]
        print(name, cause, "skill", our_skill, "AUC-PR", gam["auc_pr"])
        assert (gam["rows"] + left_out_rows, gam["observed"] + left_out_fires) == (rows, observed)
        assert our_skill > skill
        assert our_skill == pytest.approx(MEASURED_SKILL[name][cause], abs=0.001)
    assert results.manifest["occurrence"]["warnings"] == []
