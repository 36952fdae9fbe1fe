import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import firemap
from firemap.scoring import auc_pr, beta_score, log_score, resampling
from firemap.scoring.beta import loss

FILTERS = [{}, {"season": 2024}, {"zone": "Alder"}, {"season": 2025, "zone": "Tamarack"}]


@pytest.fixture(scope="module")
def human(demo):
    rows = firemap.table(demo, "predictions").dropna().query("cause == 'human'")
    return rows.assign(season=rows["date"].dt.year)


def chosen(rows, filters):
    for column, value in filters.items():
        rows = rows[rows[column] == value]
    return rows[rows["fire"] >= 0]


def losses(rows, model, alpha=1, beta=99):
    p = rows[model].to_numpy()
    return np.where(rows["fire"] == 1, loss(True, p, alpha, beta), loss(False, p, alpha, beta))


@pytest.mark.parametrize("filters", FILTERS)
def test_filtered_scores_and_t_tests_equal_those_of_the_rows(demo, human, filters):
    rows = chosen(human, filters)
    for entry in firemap.table(demo, "leaderboard", cause="human", **filters).itertuples():
        fire = rows["fire"]
        p = rows[entry.model]
        assert (entry.rows, entry.observed) == (len(rows), fire.sum())
        exact = p.sum(), log_score(fire, p), beta_score(fire, p, alpha=1, beta=99)
        assert (entry.predicted, entry.log_score, entry.beta_score) == pytest.approx(exact, rel=1e-5)
        assert entry.auc_pr == pytest.approx(auc_pr(fire, p))
        assert entry.auc_pr_low < entry.auc_pr <= entry.auc_pr_high
    pairs = firemap.table(demo, "pairs", cause="human", **filters).set_index(["model", "other"])
    for model, other in (("gam", "constant"), ("random_forest", "neural_nets")):
        exact = stats.ttest_rel(losses(rows, other), losses(rows, model))
        assert pairs.loc[(model, other), ["t", "t_p_value"]].tolist() == pytest.approx(list(exact), rel=0.01, abs=1e-4)


def test_intervals_come_from_the_rows_summed_by_week(demo, human):
    day = (human["date"] - pd.to_datetime(human["season"].astype(str) + "-03-01")).dt.days
    weekly = pd.DataFrame({model: losses(human, model) for model in ("gam", "climatology")})
    weekly = weekly.groupby([human["season"].to_numpy(), day.to_numpy() // 7]).sum().to_numpy()
    estimate = resampling.ratio(weekly[:, 1:] - weekly[:, :1], weekly[:, 1])
    entry = firemap.table(demo, "leaderboard", cause="human").set_index("model").loc["gam"]
    assert (entry["beta_skill"], entry["beta_skill_high"]) == pytest.approx(
        (*estimate.value, *estimate.value + estimate.margin), rel=2e-3
    )


@pytest.mark.parametrize("seasons", [1, 4])
@pytest.mark.parametrize("shape", [(0, 0), (1, 99)])
def test_two_noisy_copies_of_one_model_are_called_different_in_about_5_percent_of_trials(seasons, shape):
    """The noise is shared within a week, as a model's errors are. The t-test over rows is then too sure."""
    random = np.random.default_rng(seasons)
    weeks = 35 * seasons
    trials = 600
    peak = 2 * np.exp(-(((np.arange(weeks) % 35 - 10) / 5) ** 2))[:, None]
    by_weeks = by_rows = 0
    for _ in range(trials):
        logit = -4.5 + peak + random.normal(0, 0.5, (weeks, 1)) + random.normal(size=150)
        fire = random.random(logit.shape) < special.expit(logit)
        copies = special.expit(logit + random.normal(0, 0.4, (2, weeks, 1)) + random.normal(0, 0.2, (2, *logit.shape)))
        scores = loss(False, copies, *shape)
        scores[:, fire] = loss(True, copies[:, fire], *shape)
        first, second = scores
        estimate = resampling.ratio((first - second).sum(axis=1, keepdims=True), (first + second).sum(axis=1))
        by_weeks += abs(estimate.value.item()) > estimate.margin.item()
        by_rows += stats.ttest_rel(first.ravel(), second.ravel()).pvalue < 0.05
    print(shape, seasons, "seasons:", by_weeks / trials, "by weeks,", by_rows / trials, "by rows")
    assert 0.025 <= by_weeks / trials <= 0.075
    assert by_rows > by_weeks


def test_the_verdict_says_when_there_is_no_clear_difference(tiny_results, tmp_path):
    def verdict(results, **filters):
        return firemap.table(results, "verdict", cause="human", **filters)["verdict"].item()

    assert "no clear difference" in verdict(tiny_results)  # its fires fall at random
    rows = firemap.table(tiny_results, "predictions")
    rows.assign(p=0.001 + 0.9 * rows["fire"]).to_csv(tmp_path / "p.csv")
    results = firemap.add_model(
        shutil.copytree(tiny_results.folder, tmp_path / "copy"), tmp_path / "p.csv", name="seer"
    )
    assert verdict(results).startswith("Best score: seer. It is clearly better than every other")


def test_too_few_weeks_with_fire_give_no_interval(demo):
    filters = {"cause": "lightning", "season": 2026, "zone": "Alder"}
    assert "Too few fires to tell" in firemap.table(demo, "verdict", **filters)["verdict"].item()
    assert firemap.table(demo, "leaderboard", **filters)["beta_skill_low"].isna().all()
    assert not firemap.table(demo, "pairs", **filters)["clear"].any()


def test_the_curves_agree_with_the_rows(demo, human):
    def table(name):
        return firemap.table(demo, name, cause="human").query("model == 'gam'")

    fire = human["fire"] == 1
    p = human["gam"]
    point = table("ranking").iloc[100]
    flagged = p >= point["threshold"]
    exact = flagged[fire].mean(), fire[flagged].mean(), flagged[~fire].mean(), flagged.mean()
    assert point[["fires_caught", "precision", "false_alarm_rate", "cell_days_flagged"]].tolist() == pytest.approx(
        exact, 0.03
    )

    theta, cost = table("murphy").iloc[50][["threshold", "mean_cost"]]
    false_alarms = np.mean(~fire & (p > theta))
    missed_fires = np.mean(fire & (p <= theta))
    assert cost == pytest.approx(theta * false_alarms + (1 - theta) * missed_fires, rel=0.02)

    groups = table("reliability")
    assert (groups["rows"].sum(), groups["fires"].sum()) == (len(p), fire.sum())
    top = human.nlargest(groups["rows"].iloc[-1], "gam")
    assert groups.iloc[-1][["predicted", "observed"]].tolist() == pytest.approx(
        [top["gam"].mean(), top["fire"].mean()], 0.001
    )

    sums = human.groupby("season")[["gam", "fire"]].sum()
    assert table("by_season")["ratio"].tolist() == pytest.approx((sums["gam"] / sums["fire"]).tolist(), 1e-4)


def test_residuals_and_worst_days_agree_with_the_rows(demo, human):
    filters = {"season": 2024, "zone": "Alder"}
    sums = firemap.table(demo, "cell_sums", cause="human", **filters)
    exact = chosen(human, filters).groupby("cell")[["fire", "gam"]].sum()
    np.testing.assert_allclose(sums[["observed", "gam"]], exact, rtol=1e-5)

    worst = firemap.table(demo, "worst_days", cause="human", model="constant")
    assert worst["observed"].iloc[0] == firemap.table(demo, "daily_totals", cause="human")["observed"].max()


def test_logistic_coefficients_errors_and_tests_agree_with_a_plain_fit(tiny):
    tiny.edit('"constant", "climatology", "logistic"]', '"logistic"]\nweather = ["temp"]')
    results = tiny.build()
    temp = results.array("daily/temp")[:244]  # four training seasons of 61 days
    fire = results.array("daily/fires")[0, :244] > 0
    by_season = fire.reshape(4, 61, 20).sum(axis=1)
    rate = (by_season.sum(axis=0) - by_season) / 183 + by_season.sum(axis=0).min() / 244
    columns = np.broadcast_arrays(1, np.arange(244)[:, None] % 61, temp, special.logit(rate).repeat(61, axis=0))
    table = np.stack(columns, axis=-1).reshape(-1, 4)

    def newton(table):
        weights = np.zeros(table.shape[1])
        for _ in range(10):
            p = special.expit(table @ weights)
            covariance = np.linalg.inv(table.T * (p * (1 - p)) @ table)
            weights += covariance @ table.T @ (fire.ravel() - p)
        return weights[1:], np.sqrt(np.diag(covariance))[1:], 2 * len(p) * log_score(fire.ravel(), p)

    weights, errors, deviance = newton(table)
    ours = firemap.table(results, "coefficients", cause="human")
    widening = ours["standard_error"] / errors  # these fires do not cluster, but the historical rate counts twice
    assert (widening > 0.99).all()
    assert (widening < [1.4, 1.4, 2.5]).all()
    assert ((ours["coefficient"] - weights).abs() < 0.05 * errors).all()
    ratios = [newton(np.delete(table, term, axis=1))[2] - deviance for term in (1, 2, 3)]
    tests = firemap.table(results, "term_tests", cause="human")
    assert tests["chi_squared"].tolist() == pytest.approx(ratios, rel=0.02, abs=0.02)
    wald = (weights / errors) ** 2 / tests["design_effect"]
    assert tests["p_value"].tolist() == pytest.approx(stats.chi2.sf(wald, 1), abs=0.04)


def test_ranges_are_scored_on_the_days_that_all_models_predict(demo):
    ranges = firemap.table(demo, "ranges", season=2026)
    errors = firemap.table(demo, "daily_errors", season=2026)
    predicted = firemap.table(demo, "daily_totals", season=2026).dropna(subset="observed")[demo.models].count()
    assert predicted.min() < predicted.max()
    assert set(ranges["days"]) == set(errors["days"]) == {predicted.min()}


def test_a_model_that_knows_the_days_strikes_is_never_crowned(demo):
    assert firemap.table(demo, "leaderboard", cause="lightning", alpha=0, beta=0)["model"][0] == "observed_lightning"
    assert "observed_lightning" not in firemap.table(demo, "verdict", cause="lightning", alpha=0, beta=0)["verdict"][0]


def test_a_difference_in_one_week_alone_gets_no_interval():
    saved = np.zeros((30, 1))
    saved[4] = 2
    estimate = resampling.ratio(saved, np.ones(30))
    assert estimate.value == pytest.approx(2 / 30)
    assert np.isnan(estimate.margin).all()
