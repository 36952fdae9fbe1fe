import shutil
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.linear_model import LogisticRegression

import firemap
from firemap import InputError
from firemap.analyses.fire_size.distribution import BoostedTrees
from firemap.analyses.fire_size.models import continuation_ratio, regression, tree
from firemap.analyses.fire_size.results import stored
from firemap.analyses.fire_size.results.skill import skill
from firemap.analyses.fire_size.summary import BEFORE_FIRE, FireSizeSummary
from firemap.analyses.fire_size.views.wording import interval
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
    assert round(stm["mae"], 6) == 8.737015
    assert round(stm["rmse"], 4) == 23.9836
    assert round(stm["adjusted_r2"], 10) == 0.0788000487
    assert round(scores.loc["median", "mae"], 3) == 8.770
    tests = firemap.table(results, "burned_area_tests").set_index(["smaller", "larger"])
    assert tests.loc[("linear_m", "linear_stm"), ["df", "f"]].round(4).tolist() == [26, 2.1986]
    classes = firemap.table(results, "burned_area_classes").set_index("model")
    logistic = classes.loc[[f"logistic_{name}" for name in sets], "aic"]
    assert logistic.round(4).tolist() == [568.8374, 565.5052, 563.0079, 577.5332, 574.7315]


def test_a_linear_regression_and_its_f_test_agree_with_scipy():
    fires = bare_fires()
    log_area = np.log1p(fires["area"].to_numpy())
    is_training = np.arange(len(fires)) < 240
    with_a_copy = fires[["temp"]].assign(fahrenheit=32 + 1.8 * fires["temp"])
    fit = regression.linear(with_a_copy, log_area, is_training)
    expected = stats.linregress(fires["temp"][is_training], log_area[is_training])
    assert fit.coefficients["term"].tolist() == ["intercept", "temp"]
    assert fit.coefficients["estimate"].tolist() == pytest.approx([expected.intercept, expected.slope])
    assert fit.coefficients["standard_error"].tolist() == pytest.approx([expected.intercept_stderr, expected.stderr])
    assert fit.adjusted_r2 == pytest.approx(1 - (1 - expected.rvalue**2) * 239 / 238)
    residuals = (log_area - fit.predicted)[is_training]
    assert fit.aic == pytest.approx(-2 * stats.norm.logpdf(residuals, 0, residuals.std()).sum() + 2 * 3)

    by_month = regression.linear(regression.dummies(fires[["month"]].astype("category")), log_area, is_training)
    f_test = regression.f_test(regression.linear(fires[[]], log_area, is_training), by_month)
    anova = stats.f_oneway(*(log_area[is_training & (fires["month"] == month)] for month in ("jun", "jul", "aug")))
    assert (f_test.df, f_test.f, f_test.p_value) == pytest.approx((2, anova.statistic, anova.pvalue))


def test_a_logistic_regression_agrees_with_scikit_learn_beside_a_category_with_no_large_fire():
    fires = bare_fires()
    is_large = fires["area"].to_numpy() > 4
    is_apart = ~is_large & (np.arange(len(fires)) < 10)
    columns = fires[["temp", "RH"]].astype(float)
    fit = regression.logistic(columns.assign(apart=is_apart.astype(float)), is_large, np.ones(len(fires), bool))
    # The fires of that category are predicted perfectly, and so have no say in the other coefficients.
    expected = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    expected.fit(columns[~is_apart], is_large[~is_apart])
    chance = expected.predict_proba(columns[~is_apart])[:, 1]
    coefficients = fit.coefficients.set_index("term")
    estimates = coefficients["estimate"].drop("apart").to_numpy()
    assert estimates == pytest.approx([*expected.intercept_, *expected.coef_.ravel()], rel=1e-4)
    assert fit.aic == pytest.approx(-2 * stats.bernoulli.logpmf(is_large[~is_apart], chance).sum() + 2 * 4)
    assert fit.predicted[is_apart].max() < 1e-7
    assert coefficients["p_value"]["apart"] > 0.99


@pytest.mark.filterwarnings("error")
def test_a_logistic_regression_stays_sound_where_large_and_small_are_parted_perfectly():
    for seed in range(5):
        random = np.random.default_rng(seed)
        columns = pd.DataFrame(random.standard_cauchy((200, 6)))
        is_large = columns.sum(axis=1).to_numpy() > 0
        fit = regression.logistic(columns, is_large, np.ones(200, bool))
        assert ((fit.predicted > 0.5) == is_large).all()
        assert np.isfinite(fit.aic)


def test_a_bare_table_finds_a_real_effect_and_reads_the_same_however_it_is_saved(tmp_path):
    fires = bare_fires()
    clean = build_table(tmp_path / "clean", fires)
    slope = firemap.table(clean, "burned_area_coefficients").query("model == 'linear_m' and term == 'temp'")
    assert slope["low"].item() > 0.1
    assert firemap.table(clean, "size_chances").query("threshold == 4")["log_skill_low"].max() > 0
    cool, hot = (firemap.table(clean, "size_what_if", given={"temp": temp})["chance"] for temp in (12, 28))
    assert cool.is_monotonic_decreasing
    assert (hot > cool).all()

    names = {"jun": " June", "jul": "JUL", "aug": "8"}
    messy = fires.assign(month=fires["month"].map(names), day=fires["day"].str.title()).rename(columns=str.upper)
    messy = build_table(tmp_path / "messy", messy, sep=";", decimal=",")
    pd.testing.assert_frame_equal(*(firemap.table(results, "burned_area_scores") for results in (clean, messy)))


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
    model, _ = continuation_ratio.fit(fires, hectares, np.arange(6000) % 4, [4, 40], with_trees=False, seed=1)
    x = np.array([-1.0, 0, 1.5])
    over = model.exceedance({"x": x, "noise": np.zeros(3)})
    assert over[model.thresholds == 4][0] == pytest.approx(special.ndtr((x - np.log(4)) / 2), abs=0.04)
    assert np.log(model.quantiles(over, (0.5,))[0]) == pytest.approx(x, abs=0.3)


def test_the_tree_splits_where_the_response_steps():
    variables = pd.DataFrame({"a": np.arange(100.0), "b": pd.Categorical(["p", "q"] * 50)})
    response = np.where(variables["a"] >= 40, 3.0, 0.0)
    grown = tree.grow(variables, response, np.ones(100, bool))
    assert grown.nodes["rule"].tolist() == ["All fires", "under 39.5", "39.5 or more"]
    assert grown.predicted == pytest.approx(response)


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("sized"))
    tiny.fires["first"] = (tiny.fires["size"] * np.random.default_rng(1).uniform(0.2, 1, 900)).round(2)
    tiny.text += '[burned_area]\nthresholds = [1, 4]\ncolumns = { initial_size = "first" }\n'
    return tiny, tiny.build()


def test_the_map_of_large_fires_is_the_product_of_the_two_chances(sized):
    _, results = sized
    model = stored.distribution(results, BEFORE_FIRE)
    assert "initial_size" not in [term.name for term in model.terms]
    day = firemap.table(results, "large_fires", date="2020-06-10", cause="human").iloc[7]
    chance = firemap.table(
        results, "size_what_if", model=BEFORE_FIRE, cell=7, date="2020-06-10", given={"cause": "human"}
    )
    assert day["over_4"] == pytest.approx(day["probability"] * chance.set_index("over_ha")["chance"][4], 1e-4)


def test_a_fire_assessed_at_0_ha_is_as_the_smallest_on_record(sized):
    _, results = sized
    smallest = stored.fires_in_training(results)["initial_size"].min()
    assert smallest > 0
    tables = (firemap.table(results, "size_what_if", given={"initial_size": size}) for size in (0, smallest))
    pd.testing.assert_frame_equal(*tables)


def test_the_page_gives_a_test_fire_the_chance_that_was_scored(sized):
    _, results = sized
    fire = results.table("fires").query("date >= '2020'").iloc[-1]
    scored = stored.table(results, "distributions").query(f"model == '{BEFORE_FIRE}'")
    is_that_fire = (stored.fires_in_test(results)[["date", "cell"]] == fire[["date", "cell"]]).all(axis=1).to_numpy()
    choices = {"cell": int(fire["cell"]), "date": str(fire["date"].date()), "given": {"cause": fire["cause"]}}
    chances = firemap.table(results, "size_what_if", model=BEFORE_FIRE, **choices).set_index("over_ha")["chance"]
    assert chances[4] == pytest.approx(scored["over_4"][is_that_fire].item(), rel=0.01)


def test_the_level_follows_fires_fed_to_forecasts_once_their_sizes_could_be_known(sized, tmp_path):
    tiny, results = sized
    weather, fires = tiny.season_after()
    weather.to_csv(tmp_path / "weather.csv", index=False)
    fires = fires[fires["date"] < "2021-06-10"]

    def chance_ahead(name, enlarged_from):
        folder = shutil.copytree(results.folder, tmp_path / name)
        sizes = fires["size"].mask(fires["date"] >= enlarged_from, 50)
        fires.assign(size=sizes).to_csv(tmp_path / "fires.csv", index=False)
        firemap.forecast(folder, weather=tmp_path / "weather.csv", fires=tmp_path / "fires.csv", issued="2021-06-10")
        day = firemap.table(folder, "large_fires", date="2021-06-20", cause="human").iloc[7]
        return day["over_4"] / day["probability"]

    usual = chance_ahead("usual", enlarged_from="2022")
    assert chance_ahead("too_recent", enlarged_from="2021-05-28") == pytest.approx(usual)
    assert chance_ahead("known", enlarged_from="2021-05-01") > 1.2 * usual


def test_no_chance_falls_as_the_size_at_assessment_grows(sized):
    _, results = sized
    model = stored.distribution(results, "at_assessment")
    values = {term.name: np.array([term.usual]) for term in model.terms}
    values["initial_size"] = np.geomspace(0.001, 1000, 500)
    assert np.diff(replace(model, rises_with_initial_size=False).exceedance(values)).min() < -0.001
    chances = model.exceedance(values)
    assert np.diff(chances, axis=1).min() > -1e-12
    assert np.diff(chances, axis=0).max() < 1e-12
    assert chances[model.thresholds == 4, -1] > 0.8


def test_no_size_model_sees_the_test_seasons(sized):
    tiny, before = sized
    tiny.fires.loc[tiny.fires["date"] >= "2019", "size"] *= 50
    tiny.out = tiny.folder / "other"
    after = tiny.build()
    for name in ("fitted", "chances", "tuning"):
        pd.testing.assert_frame_equal(stored.table(before, name), stored.table(after, name))
    for name in before.summary(FireSizeSummary).distributions:
        np.testing.assert_equal(*(asdict(stored.distribution(results, name)) for results in (before, after)))

    # Only the level follows them, and only once their sizes could be known.
    dates = stored.fires_in_test(before)["date"]
    is_too_early = (dates < dates.min() + pd.Timedelta(days=14)).to_numpy()
    assert is_too_early.any()
    for name in before.summary(FireSizeSummary).distributions:
        old, new = (stored.table(results, "distributions").query(f"model == '{name}'") for results in (before, after))
        pd.testing.assert_frame_equal(old[is_too_early], new[is_too_early])
    assert new["over_4"].mean() > old["over_4"].mean()
    assert (firemap.table(after, "burned_area_scores")["mae"] > 10).all()


def test_a_tree_may_split_on_a_predictor_past_the_127th():
    trees = BoostedTrees(splits=np.array([[[200, ~0, ~1]]]), limits=np.array([[0.5]]), leaves=np.array([[-1.0, 1.0]]))
    inputs = np.zeros((2, 300))
    inputs[1, 200] = 1
    assert trees.logit(inputs).tolist() == [-1, 1]


def test_a_skill_has_a_finite_interval_or_the_reason_for_none():
    random = np.random.default_rng(3)
    baseline = (random.random(400) < 0.3).astype(float)
    wrong = np.flatnonzero(baseline)
    losses = pd.DataFrame(dict.fromkeys(["baseline", "same", "rarely", "often"], baseline))
    losses.loc[wrong[:2], "rarely"] = 0
    losses.loc[wrong[::2], "often"] = 0
    block = np.arange(400) // 10
    table = skill(losses, "baseline", block, "skill")
    notes = ["the baseline", "no different from the baseline", "too few differences for an interval", ""]
    assert table["skill_note"].tolist() == notes
    assert table["skill"]["rarely"] == pytest.approx(2 / len(wrong))
    assert table.loc["rarely", ["skill_low", "skill_high"]].isna().all()
    assert 0.4 < table["skill_low"]["often"] < 0.5 < table["skill_high"]["often"] < 0.6
    faultless = skill(losses.assign(baseline=0.0), "baseline", block, "skill")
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
