"""A review's sections on the daily models. Their words, charts and tables are those of the pages."""

from firemap.analyses.occurrence import answers, learned_answer
from firemap.analyses.occurrence.figures import ahead, extreme_days, leaderboard, learned, scores, totals
from firemap.analyses.occurrence.figures import curves as curve_charts
from firemap.analyses.occurrence.figures.lines import usual_lines
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import comparison, curves, extremes, fits, series
from firemap.analyses.occurrence.results.summaries import Selection, selections
from firemap.names import BASELINE
from firemap.operations.review.parts import Chart, Section
from firemap.store.results import Results
from firemap.ui import text

MOST_EFFECTS = 4


def sections(results: Results, alpha: float, beta: float) -> list[Section]:
    with_fire = [selection for selection in selections(results) if comparison.weeks_with_fire(selection)]
    return [_scores(with_fire, alpha, beta), _calibration(results, with_fire), _learned(results), _days_ahead(results)]


def _name_the_cause(section: Section, results: Results, cause: str) -> None:
    if len(results.causes) > 1:
        section.subheading(f"{text.cause_name(cause)} fires")


def _scores(by_cause: list[Selection], alpha: float, beta: float) -> Section:
    section = Section("Scores")
    section.note(f"Every model on the same test cell-days. The Beta score has α = {alpha:g} and β = {beta:g}.")
    for selection in by_cause:
        results = selection.results
        _name_the_cause(section, results, selection.cause)
        section.finding(comparison.verdict(selection, alpha, beta, model_name))
        section.finding(answers.decision(selection, alpha, beta, results.occurrence.default_model), "decision")
        section.charts(
            Chart("Skill", "Bars are 95% intervals.", scores.skill(selection, alpha, beta)),
            Chart("At other costs", "Lines that cross change rank.", scores.skill_by_cost(selection, alpha, beta)),
        )
        section.add(leaderboard.without_hindsight(comparison.leaderboard(selection, alpha, beta), "fire"))
    return section


def _calibration(results: Results, by_cause: list[Selection]) -> Section:
    section = Section("Calibration")
    default = results.occurrence.default_model
    beside_baseline = [model for model in dict.fromkeys([default, BASELINE]) if model in results.models]
    daily = series.daily_totals(results, results.test_seasons, models=beside_baseline)
    section.finding(answers.totals(series.daily_errors(daily, beside_baseline)))
    section.charts(Chart("Observed and predicted", "All causes.", totals.observed_and_predicted(results)))

    models = usual_lines(results)
    for selection in by_cause:
        _name_the_cause(section, results, selection.cause)
        extreme = extremes.extreme_days(selection, models)
        section.finding(extreme_days.answer(extreme, default))
        reliability = curve_charts.reliability(results, curves.reliability(selection, models))
        by_season = curve_charts.by_season(results, curves.by_season(selection, models))
        section.charts(
            Chart("Reliability", "On the grey line, a chance of 1% burns one time in a hundred.", reliability),
            Chart("By season", "Above 1, a model expected too many.", by_season),
        )
        section.add(extreme_days.in_numbers(results, extreme, default))
    return section


def _learned(results: Results) -> Section:
    model = results.occurrence.default_model
    section = Section("What the default model learned")
    names = results.occurrence.findings.get(model, ())
    if not names:
        return section
    section.note("From the training seasons. These are associations, not causes. ×1 is the average cell-day.")
    for cause in results.causes:
        _name_the_cause(section, results, cause)
        tables = {name: fits.findings(results, name, cause, model) for name in names}
        section.finding(learned_answer.answer(results, model, tables))
        if "effects" in tables and not tables["effects"].empty:
            strongest = list(learned.effects(results, model, tables["effects"]).values())[:MOST_EFFECTS]
            section.charts(*(Chart("", "", figure) for figure in strongest))
    return section


def _days_ahead(results: Results) -> Section:
    section = Section("Days ahead")
    section.finding(answers.days_ahead(results))
    figure = ahead.skill_by_lead(results)
    if figure.data:
        section.charts(Chart("", "Day 0 is the morning of issue.", figure))
    return section
