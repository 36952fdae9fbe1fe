"""The susceptibility page's account of the factors: their evidence, their regression and their collinearity."""

from functools import partial

import pandas as pd

from firemap.analyses.susceptibility.results import belief_tables, logistic_tables
from firemap.analyses.susceptibility.results.belief import MASSES
from firemap.analyses.susceptibility.results.collinearity import HIGHEST_VIF, HUGE_VIF
from firemap.analyses.susceptibility.results.maps import Maps
from firemap.analyses.susceptibility.results.regression import ENTER_BELOW, REMOVE_ABOVE
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column

TWO_DECIMALS = text.fixed(2)
THREE_DECIMALS = text.fixed(3)
FOUR_FIGURES = partial(text.significant, digits=4)


def evidence_by_class(maps: Maps) -> None:
    classes = belief_tables.class_table(maps, maps.factor_names)
    shown = classes.copy()
    shown["layer"] = classes["layer"].mask(classes["layer"].duplicated(), "")
    shown["class"] = classes["class"].mask(classes["rescaled"], classes["class"] + " *")
    columns = [
        Column("layer", "Factor", words=True),
        Column("class", "Class", words=True),
        Column("pixels", "Pixels", text.count),
        Column("with_fire", "With fire", text.count),
        *(Column(mass, mass.capitalize(), THREE_DECIMALS, bar=mass == "belief") for mass in MASSES),
    ]
    layout.table(shown, columns)
    layout.note("A pixel counts once, however many fires it had. With fire counts the training fires alone.")
    if classes["rescaled"].any():
        layout.note("* Belief and disbelief summed to more than 1, and were rescaled.")
    downloads.table("Classes", "evidence_classes", classes.copy)


def logistic_regression(maps: Maps) -> None:
    logistic = maps.logistic
    coefficients = logistic_tables.coefficients(logistic)
    layout.note(
        f"Fitted on {logistic.fire.sum():,} pixels with fire and {(~logistic.fire).sum():,} drawn at random from the "
        "rest, so its values rank pixels and are not chances. "
        f"A factor enters at p under {ENTER_BELOW:g}, and leaves at p over {REMOVE_ABOVE:g}."
    )
    _step_table(logistic.steps)
    _coefficient_table(coefficients)
    with layout.controls():
        downloads.table("Steps", "logistic_steps", logistic.steps.copy)
        downloads.table("Coefficients", "logistic_coefficients", coefficients.copy)
        downloads.table("Sample", "logistic_sample", partial(logistic_tables.sample, logistic, maps.stored))


def _step_table(steps: pd.DataFrame) -> None:
    changes = [f"{row.factor} {row.change}" for row in steps.itertuples()]
    columns = [
        Column("step", "Step"),
        Column("change", "Change", words=True),
        Column("chi_squared", "χ²", TWO_DECIMALS),
        Column("df", "df"),
        Column("p_value", "p", text.p_value),
        Column("minus_2_log_likelihood", "−2 log likelihood", "{:,.2f}".format),
        Column("cox_snell", "Cox and Snell R²", THREE_DECIMALS),
        Column("nagelkerke", "Nagelkerke R²", THREE_DECIMALS),
    ]
    layout.table(steps.assign(change=changes), columns)


def _coefficient_table(coefficients: pd.DataFrame) -> None:
    contrasts = [
        f"{class_name}, against {reference}" if class_name else ""
        for class_name, reference in zip(coefficients["class"], coefficients["against"], strict=True)
    ]
    intervals = [
        "unbounded" if row.separated else f"{FOUR_FIGURES(row.odds_low)} to {FOUR_FIGURES(row.odds_high)}"
        for row in coefficients.itertuples()
    ]
    columns = [
        Column("factor", "Term", words=True, beside="contrast"),
        Column("beta", "β", FOUR_FIGURES),
        Column("standard_error", "Standard error", FOUR_FIGURES),
        Column("wald", "Wald", TWO_DECIMALS),
        Column("p_value", "p", text.p_value),
        Column("odds_ratio", "Odds ratio", FOUR_FIGURES),
        Column("interval", "95% interval"),
    ]
    layout.table(coefficients.assign(contrast=contrasts, interval=intervals), columns)
    if coefficients["separated"].any():
        layout.note("Unbounded: the sample has only fires, or none, on one side of that term, so β has no limit.")


def collinearity(maps: Maps) -> None:
    table = maps.stored.collinearity
    outcomes = ["kept" if row.kept else f"left out: {row.reason}" for row in table.itertuples()]
    columns = [
        Column("factor", "Factor", words=True),
        Column("vif", "VIF", lambda vif: f"over {HUGE_VIF:,}" if vif > HUGE_VIF else TWO_DECIMALS(vif)),
        Column("tolerance", "Tolerance", THREE_DECIMALS),
        Column("outcome", "Outcome", words=True),
    ]
    layout.table(table.assign(outcome=outcomes), columns)
    layout.note(f"A factor with a VIF over {HIGHEST_VIF} is off until you switch it on.")
    downloads.table("Collinearity", "collinearity", table.copy)
