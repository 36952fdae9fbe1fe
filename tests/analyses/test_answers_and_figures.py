"""The sentences and the figures of the analyst's pages, without a page."""

import subprocess
import sys

import pandas as pd
import pytest

import firemap
from firemap.analyses.aircraft import answers as of_aircraft
from firemap.analyses.occurrence import answers
from firemap.analyses.occurrence.figures import ahead, scores, totals
from firemap.analyses.occurrence.results import leads, series
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.simulate import fires
from firemap.ui import audit_summary
from tests.conftest import ROOT


def test_no_figure_or_sentence_needs_streamlit():
    patterns = ("*/figures.py", "*/figures/[a-z]*.py", "*/answers.py")
    paths = [path for pattern in patterns for path in (ROOT / "firemap/analyses").glob(pattern)]
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths]
    assert len(modules) >= 10
    modules += ["firemap.operations.findings.charts", "firemap.ui.audit_summary"]
    program = f"import sys, {', '.join(modules)}; sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=False).returncode == 0


@pytest.mark.parametrize(
    ("models", "ending"),
    [(["adaptive", "climatology"], "less than climatology’s"), (["constant", "climatology"], "no better than")],
)
def test_totals_are_set_against_climatology(demo, models, ending):
    errors = series.daily_errors(series.daily_totals(demo, [2025]), models)
    assert ending in answers.totals(errors)
    assert f"and {errors['observed'][0]:.0f} came" in answers.totals(errors)
    assert "climatology" not in answers.totals(errors[:1])


@pytest.mark.parametrize(
    ("issued_fires", "words"),
    [
        (299, "On the test seasons, with observed weather, the forecast beats climatology at every lead"),
        (300, "As the forecasts were issued, the forecast is no better than climatology at any lead"),
    ],
)
def test_issued_forecasts_give_the_answer_once_they_have_met_enough_fires(demo, monkeypatch, issued_fires, words):
    tested = pd.DataFrame({"cause": "all", "lead": [0, 1], "log_skill": [0.1, 0.05], "observed": 1000})
    issued = tested.assign(log_skill=[0.0001, -0.02], observed=issued_fires)
    monkeypatch.setattr(leads, "skill_tables", lambda *_: (tested, issued))
    answer = answers.days_ahead(demo)
    assert answer.startswith(words)
    assert ("too few" in answer) == (issued_fires < 300)


def test_a_study_with_one_model_and_no_forecast(tiny):
    tiny.edit('"constant", "climatology", "logistic"', '"constant"')
    results = tiny.build()
    selection = Selection(results, results.causes[0])
    assert answers.days_ahead(results) == answers.NO_SKILL_BY_LEAD
    assert not ahead.skill_by_lead(results).data
    assert "Constant would have" in answers.decision(selection, 1, 99, "constant")
    assert "Constant’s 90% range" in answers.worst_misses(selection, "constant")
    assert [trace.name for trace in scores.weights(selection).data] == ["Weight", "Constant"]
    assert totals.observed_and_predicted(results).data[-1].name == "Constant"


def test_the_figure_of_skill_by_lead_has_the_tables_numbers(demo):
    tested, issued = ahead.skill_by_lead(demo, "human").data
    assert list(tested.y) == firemap.table(demo, "leads", cause="human")["log_skill"].tolist()
    assert list(issued.y) == firemap.table(demo, "issued_skill", cause="human")["log_skill"].tolist()


def test_a_model_of_aircraft_use_is_set_against_chance(demo):
    assert "which is clearly better than chance" in of_aircraft.verdict(demo, "airtanker")
    assert "50% of the time, which is no better than chance" in of_aircraft.verdict(demo, "airtanker", "constant")


def test_the_data_sentence_has_the_audits_numbers(demo):
    rows = firemap.table(demo, "audit").query("input == 'fires'").groupby("outcome")["rows"].sum()
    assert f"{rows['used']:,} of {rows['read']:,} rows of fires" in audit_summary.answer(demo)


def test_the_demo_finds_the_link_between_count_and_size_that_was_simulated(demo):
    true_link = fires.HUMAN.size_link / fires.OUTBREAK_LINK
    seasons = firemap.table(demo, "joint_fits", cause="human")
    assert (seasons["lower"] > 0).sum() >= 4
    assert ((seasons["lower"] < true_link) & (true_link < seasons["upper"])).sum() >= 5
