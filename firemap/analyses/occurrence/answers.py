"""The sentences that the analyst's pages lead with. Each is made from a table that its page shows."""

import pandas as pd

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import decisions, leads, misses, series
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.names import ALL, BASELINE
from firemap.store.results import Results
from firemap.ui import text

FEWEST_TELLING_FIRES = 300
SMALLEST_SKILL = 0.0005  # less is written as 0.0%
NO_SKILL_BY_LEAD = (
    "These results cannot say how skill fades with the days ahead. That takes the adaptive model and test seasons "
    "with fire records, or issued forecasts whose fires have been reported."
)


def totals(errors: pd.DataFrame) -> str:
    """How the first model of `series.daily_errors` followed the fires, beside climatology if the table has it."""
    first = errors.iloc[0]
    if not first["days"]:
        return "None of these days has both fire records and a prediction, so there is nothing to compare."
    words = (
        f"Over {text.counted(first['days'], 'day')}, {model_name(first['model'])} expected "
        f"{text.count(first['expected'])} fires, and {text.count(first['observed'])} came. Its 90% range held on "
        f"{text.whole_percent(first['in_range'])} of days. Its daily error (RMSE) was {first['rmse']:.2f} fires"
    )
    rmse = errors.set_index("model")["rmse"].astype(float).round(2)
    if first["model"] == BASELINE or BASELINE not in rmse:
        return f"{words}."
    comparison = "less than" if rmse[first["model"]] < rmse[BASELINE] else "no better than"
    return f"{words}, {comparison} climatology’s {rmse[BASELINE]:.2f}."


def decision(selection: Selection, alpha: float, beta: float, model: str, outcome: str = "fire") -> str:
    """The chance to act above, and what one model would then have caught, missed and called falsely in a season."""
    if decisions.threshold(alpha, beta) is None:
        return decisions.NO_THRESHOLD
    by_model = decisions.decisions(selection, alpha, beta).set_index("model")
    row = by_model.loc[model]
    false_alarms = "false alarm" if row["cost_ratio"] == 1 else "false alarms"
    rule = (
        f"If a missed {outcome} costs {row['cost_ratio']:,.6g} {false_alarms}, act where the chance is above "
        f"{text.chance(row['threshold'], digits=3)}."
    )
    when = f"In {selection.season}" if selection.season else "In an average test season"
    words = f"{rule} {when}, {model_name(model)} {_outcomes(row, outcome)}."

    fires = row["caught"] + row["missed"]
    simple_costs = {"never acting": row["cost_ratio"] * fires, "acting everywhere": row["cell_days"] - fires}
    if model != BASELINE and BASELINE in by_model.index:
        simple_costs["acting on climatology"] = by_model.loc[BASELINE, "cost"]
    simple_rule = min(simple_costs, key=simple_costs.__getitem__)
    if not simple_costs[simple_rule] > 0:
        return words
    saved = 1 - row["cost"] / simple_costs[simple_rule]
    if saved < SMALLEST_SKILL:
        return f"{words} That is no better than {simple_rule}."
    return f"{words} That costs {saved:.1%} less than {simple_rule}."


def _outcomes(row: pd.Series, outcome: str) -> str:
    if not row["caught"] + row["false_alarms"]:
        return f"would have raised no alarm, and missed {_number_of(row['missed'], outcome)}"
    return (
        f"would have caught {_number_of(row['caught'], outcome)} and missed {per_season(row['missed'])}, "
        f"with {_number_of(row['false_alarms'], 'false alarm')}"
    )


def per_season(mean: float) -> str:
    """A small mean keeps a decimal, so that one fire in three seasons is not written as none.

    >>> per_season(1 / 3), per_season(2), per_season(1234.4)
    ('0.3', '2', '1,234')
    """
    return f"{mean:.1f}".removesuffix(".0") if mean < 10 else f"{mean:,.0f}"


def _number_of(mean: float, noun: str) -> str:
    number = per_season(mean)
    return f"1 {noun}" if number == "1" else f"{number} {noun}s"


def days_ahead(results: Results, cause: str = ALL) -> str:
    """How skill fades with the lead. Issued forecasts are the fairer test, once they have enough fires."""
    on_test_seasons, as_issued = leads.skill_tables(results, cause)
    issued_fires = 0 if as_issued.empty else int(as_issued.groupby("lead")["observed"].sum().max())
    if issued_fires >= FEWEST_TELLING_FIRES:
        return _fading(as_issued, "As the forecasts were issued")
    if on_test_seasons.empty and as_issued.empty:
        return NO_SKILL_BY_LEAD
    if on_test_seasons.empty:
        words = _fading(as_issued, "As the forecasts were issued")
    else:
        words = _fading(on_test_seasons, "On the test seasons, with observed weather")
    if not as_issued.empty:
        words += f" The issued forecasts have met {text.counted(issued_fires, 'fire')}, too few to judge them by."
    return words


def _fading(skill: pd.DataFrame, opening: str) -> str:
    clauses = []
    for cause, rows in skill.groupby("cause", sort=False):
        subject = "the forecast" if cause == ALL else f"the forecast of {cause} fires"
        clauses.append(f"{subject} {_against_climatology(rows.set_index('lead')['log_skill'].sort_index())}.")
    first, *others = clauses
    return " ".join([f"{opening}, {first}", *map(text.capitalised, others)])


def _against_climatology(skill: pd.Series) -> str:
    """
    >>> _against_climatology(pd.Series({0: 0.05, 1: 0.01, 2: -0.02}))
    'beats climatology at 2 of 3 leads: its log skill is +5.0% on day 0 and -2.0% on day 2'
    """
    is_better = skill >= SMALLEST_SKILL
    if is_better.all():
        verdict = "beats climatology at every lead"
    elif is_better.any():
        verdict = f"beats climatology at {is_better.sum()} of {len(skill)} leads"
    else:
        verdict = "is no better than climatology at any lead"
    ends = dict.fromkeys(skill.index[[0, -1]])
    values = " and ".join(f"{text.signed_percent(skill[lead])} on day {lead}" for lead in ends)
    return f"{verdict}: its log skill is {values}"


def worst_misses(selection: Selection, model: str) -> str:
    """How often the fires passed a model's range, on which day most of all, and in which zone it fell shortest."""
    name = model_name(model)
    daily = series.daily_totals(selection.results, selection.seasons, selection.zone, selection.cause, [model])
    daily = series.shared_days(daily, [model])
    days_above = (daily["observed"] > daily[f"{model}_high"]).sum()
    sentences = [f"Fires passed the top of {name}’s 90% range on {days_above:,} of {text.counted(len(daily), 'day')}."]

    worst_days = misses.worst_days(selection, model)
    if not worst_days.empty:
        worst = worst_days.iloc[0]
        fires = text.counted(int(worst["observed"]), "fire")
        sentences.append(
            f"Its worst miss was {text.day(worst['date'])}: {fires}, where it expected {text.fires(worst['expected'])}."
        )

    by_zone = misses.cell_sums(selection).groupby("zone")[["observed", model]].sum()
    shortfall = by_zone["observed"] - by_zone[model]
    if len(by_zone) > 1 and shortfall.max() >= 1:
        observed, predicted = by_zone.loc[shortfall.idxmax()]
        sentences.append(
            f"It fell furthest short in {shortfall.idxmax()}, with {observed:,.0f} cell-days of fire against "
            f"{predicted:,.0f} predicted."
        )
    return " ".join(sentences)
