import numpy as np
import pandas as pd
import pytest
from firemap.analyses.fire_size.results.distribution import Distribution
from firemap.analyses.fire_size.views.burned_area import interval
from scipy import special

import firemap
from firemap import InputError
from firemap.analyses.fire_size.models import continuation_ratio, tree
from firemap.analyses.fire_size.results import scores, stored
from tests.tiny import Tiny

TABLE_STUDY = 'name = "Table"\n[burned_area]\npath = "fires.csv"\n'


def bare_fires(count=300):
    random = np.random.default_rng(1)
    temp = random.normal(20, 5, count).round(1)
    return pd.DataFrame(
        {
            "month": random.choice(["jun", "jul", "aug"], count),
            "day": random.choice(["mon", "wed", "fri", "sun"], count),
            "temp": temp,
            "RH": random.integers(15, 90, count),
            "area": np.exp(0.3 * (temp - 18) + random.normal(size=count)).round(2),
        }
    )


def build_table(folder, fires, more="", **options):
    folder.mkdir(exist_ok=True)
    fires.to_csv(folder / "fires.csv", index=False, **options)
    (folder / "study.toml").write_text(TABLE_STUDY + more)
    return firemap.build_study(folder / "study.toml", folder / "results")


def test_montesinho_matches_the_published_analysis_to_every_printed_digit(shared, tmp_path):
    study = TABLE_STUDY.replace("fires.csv", "data/montesinho/forestfires.csv")
    (tmp_path / "study.toml").write_text(study + 'split = "reference/montesinho_split.csv"')
    results = firemap.build_study(tmp_path / "study.toml", tmp_path / "results", data_dir=shared)
    scores = firemap.table(results, "burned_area_scores").set_index("model")
    sets = ["complete", "stfwi", "stm", "fwi", "m"]
    linear = scores.loc[[f"linear_{name}" for name in sets]]
    assert linear["aic"].round(3).tolist() == [1454.234, 1455.069, 1453.760, 1465.879, 1459.214]
    assert linear["train_mae"].round(5).tolist() == [13.18808, 13.22676, 13.24429, 14.01341, 14.01603]
    stm = scores.loc["linear_stm"]
    assert (round(stm["mae"], 6), round(stm["rmse"], 4), round(stm["adjusted_r2"], 10)) == (
        8.737015,
        23.9836,
        0.0788000487,
    )
    assert round(scores.loc["median", "mae"], 3) == 8.770
    tests = firemap.table(results, "burned_area_tests").set_index(["smaller", "larger"])
    assert tests.loc[("linear_m", "linear_stm"), ["df", "f"]].round(4).tolist() == [26, 2.1986]
    classes = firemap.table(results, "burned_area_classes").set_index("model")
    logistic = classes.loc[[f"logistic_{name}" for name in sets], "aic"]
    assert logistic.round(4).tolist() == [568.8374, 565.5052, 563.0079, 577.5332, 574.7315]


def test_a_bare_table_finds_a_real_effect_and_reads_the_same_however_it_is_saved(tmp_path):
    clean = build_table(tmp_path / "clean", fires := bare_fires())
    slope = firemap.table(clean, "burned_area_coefficients").query("model == 'linear_m' and term == 'temp'")
    assert slope["low"].item() > 0.1
    assert firemap.table(clean, "size_chances").query("threshold == 4")["log_skill_low"].max() > 0
    cool, hot = (firemap.table(clean, "size_what_if", given={"temp": temp})["chance"] for temp in (12, 28))
    assert cool.is_monotonic_decreasing
    assert (hot > cool).all()

    names = {"jun": " June", "jul": "JUL", "aug": "8"}
    messy = fires.assign(month=fires["month"].map(names), day=fires["day"].str.title()).rename(columns=str.upper)
    messy = build_table(tmp_path / "messy", messy, sep=";", decimal=",")
    pd.testing.assert_frame_equal(*(firemap.table(own, "burned_area_scores") for own in (clean, messy)))


@pytest.mark.parametrize(
    ("split", "words"),
    [
        ("row,split\n0,train", "line 2 names no fire"),
        ("row,split\n1,train\n1,test", "line 3 names a fire again"),
        ("row,split\n1,holdout", "neither train nor test"),
        ("a,b\n1,train", "not a split file"),
        ("row,split\n1,train\n2,test", "at least 50"),
    ],
)
def test_a_bad_split_is_refused(tmp_path, split, words):
    (tmp_path / "split.csv").write_text(split)
    with pytest.raises(InputError, match=words):
        build_table(tmp_path, bare_fires(), 'split = "split.csv"')


def test_the_distribution_recovers_true_chances():
    random = np.random.default_rng(2)
    fires = pd.DataFrame({"x": random.uniform(-2, 2, 6000), "noise": random.normal(size=6000)})
    hectares = np.exp(fires["x"].to_numpy() + 2 * random.normal(size=6000))
    model, _ = continuation_ratio.fit(fires, hectares, np.arange(6000) % 4, [4, 40], False, 1)
    x = np.array([-1.0, 0, 1.5])
    over = model.exceedance({"x": x, "noise": np.zeros(3)})
    assert over[model.rungs == 4][0] == pytest.approx(special.ndtr((x - np.log(4)) / 2), abs=0.04)
    assert np.log(model.quantiles(over, (0.5,))[0]) == pytest.approx(x, abs=0.3)


def test_the_tree_splits_where_the_response_steps():
    variables = pd.DataFrame({"a": np.arange(100.0), "b": pd.Categorical(["p", "q"] * 50)})
    nodes, predicted = tree.grow(variables, response := 3.0 * (variables["a"].to_numpy() >= 40), np.ones(100, bool))
    assert nodes["rule"].tolist() == ["All fires", "under 39.5", "39.5 or more"]
    assert predicted == pytest.approx(response)


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("sized"))
    tiny.fires["first"] = (tiny.fires["size"] * np.random.default_rng(1).uniform(0.2, 1, 900)).round(2)
    tiny.text += '[burned_area]\nthresholds = [1, 4]\ncolumns = { initial_size = "first" }\n'
    return tiny, tiny.build()


def test_the_map_of_large_fires_is_the_product_of_the_two_chances(sized):
    results = sized[1]
    model = stored.distribution(results, stored.BEFORE)
    assert "initial_size" not in [term.name for term in model.terms]
    day = firemap.table(results, "large_fires", date="2020-06-10", cause="human").iloc[7]
    chance = firemap.table(
        results, "size_what_if", model=stored.BEFORE, cell=7, date="2020-06-10", given={"cause": "human"}
    )
    assert day["over_4"] == pytest.approx(day["probability"] * chance.set_index("over_ha")["chance"][4], 1e-4)


def test_a_fire_assessed_at_0_ha_is_as_the_smallest_on_record(sized):
    smallest = stored.fires(sized[1], True)["initial_size"].min()
    assert smallest > 0
    tables = (firemap.table(sized[1], "size_what_if", given={"initial_size": size}) for size in (0, smallest))
    pd.testing.assert_frame_equal(*tables)


def test_no_size_model_sees_the_test_seasons(sized):
    tiny, before = sized
    tiny.fires.loc[tiny.fires["date"] >= "2019", "size"] *= 50
    tiny.out = tiny.folder / "other"
    after = tiny.build()
    for name in ("fitted", "chances", "distributions", "tuning"):
        pd.testing.assert_frame_equal(stored.table(before, name), stored.table(after, name))
    assert (firemap.table(after, "burned_area_scores")["mae"] > 10).all()


def test_a_tree_may_split_on_a_predictor_past_the_127th():
    arrays = {"splits": np.array([[[200, ~0, ~1]]]), "limits": np.array([[0.5]]), "leaves": np.array([[-1.0, 1.0]])}
    inputs = np.zeros((2, 300))
    inputs[1, 200] = 1
    trees = Distribution(np.ones(1), np.ones(1), [], arrays | {"trees_mean": np.array(0)})
    assert trees._trees(inputs).tolist() == [-1, 1]


def test_a_skill_has_a_finite_interval_or_the_reason_for_none():
    random = np.random.default_rng(3)
    baseline = 1.0 * (random.random(400) < 0.3)
    wrong = np.flatnonzero(baseline)
    losses = pd.DataFrame(dict.fromkeys(["baseline", "same", "rarely", "often"], baseline))
    losses.loc[wrong[:2], "rarely"] = 0
    losses.loc[wrong[::2], "often"] = 0
    block = np.arange(400) // 10
    table = scores.skill(losses, "baseline", block, "skill")
    notes = ["the baseline", "no different from the baseline", "too few differences for an interval", ""]
    assert table["skill_note"].tolist() == notes
    assert table["skill"]["rarely"] == pytest.approx(2 / len(wrong))
    assert table.loc["rarely", ["skill_low", "skill_high"]].isna().all()
    assert 0.4 < table["skill_low"]["often"] < 0.5 < table["skill_high"]["often"] < 0.6
    faultless = scores.skill(losses.assign(baseline=0.0), "baseline", block, "skill")
    assert faultless["skill"].isna().all()
    assert set(faultless["skill_note"]) == {"the baseline makes no error"}


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (0.12, 0.294, "+12% to +29%"),
        (-0.004, 0.003, "-0.4% to +0.3%"),
        (0.021, 0.024, "+2.1% to +2.4%"),
        (-1e-6, 0.05, "0% to +5.00%"),
        (-1e-6, 2e-6, "within 0.01 points of 0%"),
    ],
)
def test_an_interval_has_the_decimals_that_it_needs(low, high, words):
    assert interval(low, high) == words
