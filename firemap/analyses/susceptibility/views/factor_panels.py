"""The susceptibility page's account of the factors: their evidence, their regression and their collinearity."""

from functools import partial

import pandas as pd

from firemap.analyses.susceptibility.results import belief_tables, logistic_tables
from firemap.analyses.susceptibility.results.belief import MASSES
from firemap.analyses.susceptibility.results.collinearity import HIGHEST_VIF, HUGE_VIF
from firemap.analyses.susceptibility.results.maps import Maps
from firemap.analyses.susceptibility.results.regression import ENTER_BELOW, REMOVE_ABOVE
from firemap.analyses.susceptibility.views import wording
from firemap.language import mark, tr
from firemap.language.stored import retold
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column

CHANGES = {"entered": mark("{factor} entered"), "removed": mark("{factor} removed")}
TWO_DECIMALS = text.fixed(2)
THREE_DECIMALS = text.fixed(3)
FOUR_FIGURES = partial(text.significant, digits=4)


def evidence_by_class(maps: Maps) -> None:
    classes = belief_tables.class_table(maps, maps.factor_names)
    shown = classes.copy()
    shown["layer"] = classes["layer"].mask(classes["layer"].duplicated(), "")
    class_names = classes["class"].map(wording.class_name)
    shown["class"] = class_names.mask(classes["rescaled"], class_names + " *")
    columns = [
        Column("layer", tr("Factor"), wording.factor_name, words=True),
        Column("class", tr("Class"), words=True),
        Column("pixels", tr("Pixels"), text.count),
        Column("with_fire", tr("With fire"), text.count),
        *(Column(mass, tr(mass.capitalize()), THREE_DECIMALS, bar=mass == "belief") for mass in MASSES),
    ]
    layout.table(shown, columns)
    layout.note(tr("A pixel counts once, however many fires it had. With fire counts the training fires alone."))
    if classes["rescaled"].any():
        layout.note(tr("* Belief and disbelief summed to more than 1, and were rescaled."))
    downloads.table(tr("Classes"), "evidence_classes", classes.copy)


def logistic_regression(maps: Maps) -> None:
    logistic = maps.logistic
    coefficients = logistic_tables.coefficients(logistic)
    layout.note(
        tr(
            "Fitted on {with_fire} pixels with fire and {without} drawn at random from the rest, so its values rank "
            "pixels and are not chances. A factor enters at p under {enter}, and leaves at p over {leave}.",
            with_fire=text.number(logistic.fire.sum()),
            without=text.number((~logistic.fire).sum()),
            enter=text.significant(ENTER_BELOW),
            leave=text.significant(REMOVE_ABOVE),
        )
    )
    _step_table(logistic.steps)
    _coefficient_table(coefficients)
    with layout.controls():
        downloads.table(tr("Steps"), "logistic_steps", logistic.steps.copy)
        downloads.table(tr("Coefficients"), "logistic_coefficients", coefficients.copy)
        downloads.table(tr("Sample"), "logistic_sample", partial(logistic_tables.sample, logistic, maps.stored))


def _step_table(steps: pd.DataFrame) -> None:
    changes = [tr(CHANGES[row.change], factor=wording.factor_name(row.factor)) for row in steps.itertuples()]
    columns = [
        Column("step", tr("Step")),
        Column("change", tr("Change"), words=True),
        Column("chi_squared", "χ²", TWO_DECIMALS),
        Column("df", tr("df")),
        Column("p_value", "p", text.p_value),
        Column("minus_2_log_likelihood", tr("−2 log likelihood"), partial(text.number, places=2)),
        Column("cox_snell", tr("Cox and Snell R²"), THREE_DECIMALS),
        Column("nagelkerke", tr("Nagelkerke R²"), THREE_DECIMALS),
    ]
    layout.table(steps.assign(change=changes), columns)


def _coefficient_table(coefficients: pd.DataFrame) -> None:
    contrasts = [
        tr("{one}, against {other}", one=wording.class_name(class_name), other=wording.class_name(reference))
        if class_name
        else ""
        for class_name, reference in zip(coefficients["class"], coefficients["against"], strict=True)
    ]
    intervals = [
        tr("unbounded")
        if row.separated
        else tr("{low} to {high}", low=FOUR_FIGURES(row.odds_low), high=FOUR_FIGURES(row.odds_high))
        for row in coefficients.itertuples()
    ]
    columns = [
        Column("factor", tr("Term"), wording.factor_name, words=True, beside="contrast"),
        Column("beta", "β", FOUR_FIGURES),
        Column("standard_error", tr("Standard error"), FOUR_FIGURES),
        Column("wald", tr("Wald"), TWO_DECIMALS),
        Column("p_value", "p", text.p_value),
        Column("odds_ratio", tr("Odds ratio"), FOUR_FIGURES),
        Column("interval", tr("95% interval")),
    ]
    layout.table(coefficients.assign(contrast=contrasts, interval=intervals), columns)
    if coefficients["separated"].any():
        layout.note(tr("Unbounded: the sample has only fires, or none, on one side of that term, so β has no limit."))


def collinearity(maps: Maps) -> None:
    table = maps.stored.collinearity
    outcomes = [
        tr("kept") if row.kept else tr("left out: {reason}", reason=retold(row.reason)) for row in table.itertuples()
    ]
    columns = [
        Column("factor", tr("Factor"), wording.factor_name, words=True),
        Column(
            "vif",
            "VIF",
            lambda vif: tr("over {number}", number=text.number(HUGE_VIF)) if vif > HUGE_VIF else TWO_DECIMALS(vif),
        ),
        Column("tolerance", tr("Tolerance"), THREE_DECIMALS),
        Column("outcome", tr("Outcome"), words=True),
    ]
    layout.table(table.assign(outcome=outcomes), columns)
    layout.note(tr("A factor with a VIF over {limit} is off until you switch it on.", limit=HIGHEST_VIF))
    downloads.table(tr("Collinearity"), "collinearity", table.copy)
