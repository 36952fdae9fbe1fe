import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import firemap
from firemap.analyses.occurrence.fitting.candidates import list_candidates
from firemap.analyses.occurrence.models import MODELS, networks
from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.calibration import fit_calibration
from firemap.analyses.occurrence.models.features import features_of
from firemap.analyses.occurrence.settings import Occurrence
from firemap.numerics import trees
from firemap.study import load_study
from tests.analyses.occurrence.test_models import make_cube
from tests.conftest import ROOT

LEARNERS = ["bagged_trees", "random_forest", "neural_nets"]


def small(name):
    sizes = {"networks": 3, "epochs": 5} if name == "neural_nets" else {"trees": 25}
    return Job(MODELS[name].settings_class(**sizes))


def walk(child, rule, codes):
    node = 0
    while child[node] >= 0:
        node = child[node] + (codes[rule[node] >> 8] > rule[node] & 255)
    return child[node] == trees.POSITIVE


def test_a_tree_splits_as_scikit_learns_does_and_grows_until_pure():
    random = np.random.default_rng(0)
    codes = random.integers(0, 256, (4, 3000)).astype(np.uint8)
    fire = (codes[2] + codes[0] / 2 + random.normal(0, 40, 3000) > 190).astype(int)
    weight = random.poisson(1, 3000)
    child, rule = trees.grow(codes, fire, weight, 4, random)
    theirs = DecisionTreeClassifier(random_state=0).fit(codes.T, fire, weight).tree_
    for ours, node in ((0, 0), (1, theirs.children_left[0]), (2, theirs.children_right[0])):
        assert divmod(rule[ours], 256) == (theirs.feature[node], int(theirs.threshold[node]))
    assert len(child) == pytest.approx(theirs.node_count, rel=0.05)
    assert all(walk(child, rule, codes[:, row]) == fire[row] for row in np.flatnonzero(weight))


@pytest.mark.parametrize("name", LEARNERS[:2])
def test_votes_counted_in_bits_equal_walking_each_row_down_each_tree(name):
    cube, fire, _ = make_cube(seasons=5)  # more days than one block of bits holds
    learned = MODELS[name].fit(cube, fire, small(name)).parameters
    grown = learned.ensemble
    shares = MODELS[name].predict(learned, cube).ravel()
    rows = np.random.default_rng(0).choice(shares.size, 150)
    values = features_of(cube, learned.historical_rate).take(rows)
    codes = np.array([np.searchsorted(cuts, predictor) for cuts, predictor in zip(grown.cuts, values, strict=True)])
    forest = list(zip(np.split(grown.child, grown.roots[1:-1]), np.split(grown.rule, grown.roots[1:-1]), strict=True))
    assert shares[rows] == pytest.approx([np.mean([walk(*tree, row) for tree in forest]) for row in codes.T])
    assert len(np.unique(shares[rows])) > 10


def test_bagged_trees_try_every_predictor_and_a_random_forest_only_some():
    cube, _, _ = make_cube()
    fire = (cube["weather"].values[1] > 240).astype(np.int8)
    fits = [MODELS[name].fit(cube, fire, small(name)).parameters.ensemble for name in LEARNERS[:2]]
    bagged, forest = (set(grown.rule[grown.roots[:-1]] >> 8) for grown in fits)
    assert bagged == {1}
    assert len(forest) > 2


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_stacked_network_takes_the_same_steps_as_scikit_learns():
    random = np.random.default_rng(0)
    table = random.normal(size=(200, 3))
    fire = table[:, 0] * table[:, 1] > 0
    inputs, labels = np.float32(np.c_[table, np.ones(200)])[:, None], np.float32(fire)[:, None]
    start, end = (networks.train_stack(inputs, labels, 5, epochs, 200, np.random.default_rng(1)) for epochs in (0, 60))

    class SameStart(MLPClassifier):
        def _init_coef(self, fan_in, fan_out, dtype):
            if fan_in == 3:
                hidden = np.float64(start.hidden[0])
                return hidden[:, :-1].T.copy(), hidden[:, -1].copy()
            return np.float64(start.output.T), start.output_bias.astype(float)

    theirs = SameStart((5,), alpha=0, batch_size=200, max_iter=60, tol=0, epsilon=1e-7).fit(table, fire)
    assert np.abs(end.hidden - start.hidden).max() > 0.04
    np.testing.assert_allclose(end.hidden[0, :, :-1], theirs.coefs_[0].T, atol=2e-3)
    np.testing.assert_allclose(end.output[0], theirs.coefs_[1][:, 0], atol=2e-3)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_predicts_the_same_after_saving_and_follows_its_seed(name, tmp_path):
    cube, fire, _ = make_cube()
    model, job = MODELS[name], small(name)
    np.savez(tmp_path / "fit.npz", allow_pickle=False, **model.fit(cube, fire, job).parameters.as_arrays())
    loaded = model.predict(model.load(dict(np.load(tmp_path / "fit.npz"))), cube)
    np.testing.assert_array_equal(loaded, model.predict(model.fit(cube, fire, job).parameters, cube))
    assert not np.array_equal(loaded, model.predict(model.fit(cube, fire, Job(job.settings, (2,))).parameters, cube))


def test_the_undersampling_formula_by_hand():
    fire = np.array([[1] + [0] * 10], np.int8)  # a balanced sample keeps a tenth of the no-fire rows
    half = np.full(fire.shape, 0.5)
    assert fit_calibration("formula", half, fire).parameters.apply(half) == pytest.approx(1 / 11)


def calibration_faults(calm_district, model):
    """Which of the slope, the total and the top decile are off, against the true probabilities."""
    results, known = calm_district
    test = slice(results.span(2023).start, None)
    predicted, true = results.probability(model, "human", test).ravel(), known["human"][test].ravel()
    logit = np.log(predicted / (1 - predicted))[::5, None].astype(float)
    weights = np.r_[true[::5], 1 - true[::5]]
    line = LogisticRegression(tol=1e-8).fit(np.r_[logit, logit], np.repeat([1, 0], len(logit)), 1000 * weights)
    top = predicted >= np.quantile(predicted, 0.9)
    ratios = {"slope": line.coef_.item(), "total": predicted.sum() / true.sum()}
    ratios["top decile"] = predicted[top].sum() / true[top].sum()
    print(model, ratios)
    return {name for name, ratio in ratios.items() if abs(ratio - 1) > 0.15}


@pytest.mark.parametrize(
    "model",
    [
        "logistic",
        "gam",
        "own",
        "bagged_trees__gam_scaling",
        "bagged_trees__logistic_scaling",
        "random_forest__gam_scaling",
        "random_forest__logistic_scaling",
        "neural_nets__formula_scaling",
    ],
)
def test_a_calibrated_model_matches_the_truth(calm_district, model):
    assert calibration_faults(calm_district, model) == set()


@pytest.mark.parametrize("name", LEARNERS)
def test_the_same_check_fails_without_calibration(calm_district, name):
    assert calibration_faults(calm_district, f"{name}__uncalibrated") >= {"total", "top decile"}


def test_importance_finds_the_true_causes(calm_district):
    table = firemap.table(calm_district[0], "importance", model="neural_nets__formula_scaling")
    importance = table.set_index("term")["importance"]
    assert importance[["ffmc", "day of the season"]].min() > 5 * abs(importance["lakes"])


def test_the_whole_table_of_phelps_and_woolford_is_a_study_file():
    candidates = list_candidates(load_study(ROOT / "examples/france_candidates.toml").settings(Occurrence), {})
    kinds = pd.Series([candidate.kind for candidate in candidates]).value_counts().to_dict()
    assert kinds == {"constant": 1, "logistic": 1, "gam": 1, "bagged_trees": 8, "random_forest": 8, "neural_nets": 4}
    assert len({candidate.name for candidate in candidates}) == 23
    assert candidates[2].settings == {"undersample": 0.1}


def test_the_four_predictor_sets_differ_and_choosing_uses_the_training_seasons(tiny):
    tiny.edit('"constant", "climatology", "logistic"]', '"random_forest"]\nweather = ["temp"]')
    tiny.text += (
        'settings.random_forest = { trees = 10, predictors = ["all", "gam"], historical_rate = [true, false] }\n'
    )
    every = tiny.build()
    terms = firemap.table(every, "importance").groupby("model")["term"].agg(set)
    assert terms["random_forest__all_predictors__with_rate"] - terms["random_forest__gam_predictors__no_rate"] == {
        "rain",
        "recent_rain",
        "long_rain",
        "historical rate (logit)",
    }
    best = firemap.table(every, "candidates").sort_values("training_log_score").groupby("cause")["candidate"].first()
    tiny.text += "choose = true"
    tiny.fires = tiny.fires[(tiny.fires["date"] < "2019") | (tiny.fires.index % 2 == 0)]
    chosen = tiny.build()
    assert chosen.models == ["random_forest"]
    for cause, name in best.items():
        days = slice(None)
        np.testing.assert_array_equal(
            chosen.probability("random_forest", cause, days), every.probability(name, cause, days)
        )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("random_forest.trees = 5", "'random_forest', which this build does not fit"),
        ("logistic.trees = 5", "trees does not apply. Its settings are: undersample"),
        ("logistic.undersampel = 0.1", "Did you mean 'undersample'"),
        (
            "bagged_trees.calibration = 'formula'",
            r"toml: occurrence.settings.bagged_trees: the formula is not valid for trees",
        ),
        ("bagged_trees.trees = 0", r"study.toml: occurrence.settings.bagged_trees.trees: Input should be greater"),
        ("bagged_trees.trees = [5, 9]", r"bagged_trees.trees: Input should be a valid integer, but it is \[5, 9\]"),
        (
            "logistic.undersample = [0.5, 2]",
            r"logistic.undersample: Input should be less than or equal to 1, but it is 2",
        ),
    ],
)
def test_a_setting_that_cannot_apply_is_refused(tiny, settings, words):
    tiny.edit('"logistic"]', f'"logistic", "bagged_trees"]\nsettings.{settings}')
    with pytest.raises(firemap.InputError, match=words):
        tiny.build()


def test_settings_stored_with_nulls_for_those_left_out_are_read():
    stored = {"gam": {"undersample": [0.1], "trees": None, "predictors": None}}
    [candidate] = list_candidates(Occurrence(models=["gam"], settings=stored), {})
    assert candidate.settings == {"undersample": 0.1}


def test_any_classifier_is_sampled_calibrated_and_not_stored(tiny):
    tiny.weather = tiny.weather[~tiny.weather["date"].between("2019-05-10", "2019-05-19")]
    classifiers = {
        "my tree": DecisionTreeClassifier(max_depth=3, max_features=2),
        "svm": make_pipeline(StandardScaler(), LinearSVC()),
    }
    results = firemap.build_study(tiny.write(), tiny.out, classifiers=classifiers)
    scores = firemap.score(results).set_index("model").loc[list(classifiers)]
    assert (scores["predicted"] / scores["observed"]).between(0.7, 1.4).all()
    before = firemap.table(results, "calibration", cause="human").iloc[0]
    assert before["predicted"] / before["rows"] == pytest.approx(0.5, abs=0.1)
    assert not hasattr(classifiers["my tree"], "tree_")
    assert not list((results.contents / "models/svm").glob("fit-*"))
    assert firemap.build_study(tiny.write(), tiny.out, classifiers=classifiers).manifest == results.manifest
    with pytest.raises(firemap.InputError, match="must be a scikit-learn classifier"):
        firemap.build_study(tiny.write(), tiny.out, classifiers={"line": LinearRegression()})
    with pytest.raises(firemap.InputError, match=r"classifiers\['bayes'\] cannot work.*Negative values"):
        firemap.build_study(tiny.write(), tiny.out, classifiers={"bayes": MultinomialNB()})


def test_calibration_keeps_the_order_and_warns_when_there_is_no_signal():
    random = np.random.default_rng(0)
    output = np.tile(np.linspace(0, 1, 101, dtype=np.float32), (500, 1))
    fitted = fit_calibration("gam", output, (random.random(output.shape) < 0.1 - 0.05 * output).astype(np.int8))
    assert (np.diff(fitted.parameters.apply(output)[0]) > 0).all()
    assert "all but constant" in fitted.warnings[0]
