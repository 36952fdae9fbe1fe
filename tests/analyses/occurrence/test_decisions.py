"""From a cost to a threshold, and to what acting on it brings."""

import numpy as np
import pytest
from scipy import special

import firemap
from firemap.analyses.occurrence import answers
from firemap.analyses.occurrence.figures import scores as figures
from firemap.analyses.occurrence.results import decisions
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.errors import InputError
from firemap.scoring import beta_score


@pytest.fixture(scope="module")
def human_rows(demo):
    return firemap.table(demo, "predictions", cause="human")


@pytest.mark.parametrize("filters", [{}, {"season": 2025, "zone": "Alder"}])
@pytest.mark.parametrize(("alpha", "beta"), [(1, 9), (1, 99), (2.5, 1000), (1, 9999), (3, 1)])
def test_the_counts_are_those_of_the_rows_within_the_stated_error(demo, human_rows, filters, alpha, beta):
    rows = human_rows
    if filters:
        cells = demo.table("cells").query("zone == 'Alder'")["cell"]
        rows = rows[(rows["date"].dt.year == 2025) & rows["cell"].isin(cells)]
    seasons = rows["date"].dt.year.nunique()
    choices = {"cause": "human", "alpha": alpha, "beta": beta, **filters}
    observed = firemap.table(demo, "leaderboard", **choices)["observed"].iloc[0]
    for entry in firemap.table(demo, "decisions", **choices).itertuples():
        outcomes = rows["fire"][rows[entry.model].astype(float) > alpha / (alpha + beta)]
        assert entry.caught == pytest.approx((outcomes == 1).sum() / seasons, abs=entry.caught_error + 1e-9)
        assert entry.false_alarms == pytest.approx((outcomes == 0).sum() / seasons, abs=entry.false_alarms_error + 1e-9)
        assert entry.false_alarms_error <= 0.05 * entry.false_alarms + 5
        assert (entry.caught + entry.missed) * seasons == pytest.approx(observed)


def test_a_dearer_miss_lowers_the_threshold_and_catches_more_with_more_false_alarms(demo):
    selection = Selection(demo, "lightning")
    tables = [decisions.decisions(selection, 1, beta) for beta in np.geomspace(1, 1e5, 60)]
    for column, sign in {"threshold": -1, "caught": 1, "missed": -1, "false_alarms": 1}.items():
        steps = sign * np.diff([table[column] for table in tables], axis=0)
        assert (steps >= 0).all()
        assert (steps.sum(axis=0) > 0).all()


@pytest.mark.parametrize(("alpha", "beta"), [(1, 99), (3, 20), (0, 0), (-0.5, 4)])
def test_the_drawn_weight_is_the_one_that_makes_the_score(alpha, beta):
    logit = np.linspace(-40, 40, 80_001)
    threshold = special.expit(logit)
    weight = decisions.weight(logit, alpha, beta)
    missed_fire = weight @ np.where(threshold > 0.02, 1 - threshold, 0)
    false_alarm = weight @ np.where(threshold < 0.3, threshold, 0)
    scores = [beta_score([fire], [chance], alpha=alpha, beta=beta) for fire, chance in ((1, 0.02), (0, 0.3))]
    assert missed_fire / false_alarm == pytest.approx(scores[0] / scores[1], rel=0.01)


def test_the_figure_peaks_at_the_threshold_over_whole_distributions(demo):
    for beta in (0.01, 9, 100_000):
        weight, *models = figures.weights(Selection(demo, "human"), 1, beta).data
        assert weight.x[weight.y.argmax()] == pytest.approx(-np.log(beta), abs=0.05)
        assert [line.y.sum() for line in models] == pytest.approx([1] * 8)


def test_without_a_cost_ratio_there_is_no_decision(demo):
    with pytest.raises(InputError, match="both above 0"):
        firemap.table(demo, "decisions", alpha=0, beta=0)


def test_the_sentence_owns_up_to_a_model_that_gains_nothing(demo):
    selection = Selection(demo, "human")
    assert answers.decision(selection, 1, 99, "adaptive").endswith("less than acting on climatology.")
    assert answers.decision(selection, 1, 99, "constant").endswith("no better than acting on climatology.")
    assert "would have raised no alarm" in answers.decision(selection, 1, 1, "constant")
