"""The parts of the burned-area page."""

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.fire_size.results import exploration, scores, stored
from firemap.analyses.fire_size.results.distribution import INITIAL
from firemap.analyses.occurrence.views import costs
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, plots, text
from firemap.ui.markup import Column

MOST_DECIMALS = 2  # of a percentage
SETS = {"complete": "complete", "temp": "temperature", "none": "no predictors", "no_weekend": "all but the weekend"}
SETS |= {"temp_weekend": "temperature and weekend"}
LETTERS = "S is place, T month and weekend, FWI the four codes, and M temperature, humidity and wind."
NAMES = {
    "median": "The training median",
    "tree": "Regression tree",
    **dict.fromkeys(("forest", "forest_classifier"), "Random forest"),
    stored.HISTORICAL: "Historical sizes",
    stored.BEFORE: "Known before the fire",
    INITIAL: "Size at assessment alone",
    stored.ASSESSED: "All known at assessment",
}


def model_name(model: str) -> str:
    kind, _, own = model.partition("_")
    return NAMES.get(model) or f"{kind.capitalize()}, {SETS.get(own, own.upper())}"


def variable_name(name: str) -> str:
    return "Size at assessment (ha)" if name == INITIAL else text.term_name(name, logged=False).replace("_", " ")


MODEL = Column("model", "Model", model_name, words=True)


def signed_share(share: float, places: int = 1) -> str:
    """What rounds to zero has no sign."""
    if np.isnan(share):
        return "–"
    return "0%" if round(100 * share, places) == 0 else f"{share:+,.{places}%}"


def _skill(share: float) -> str:
    return signed_share(share, 1 if abs(share) >= 0.001 else MOST_DECIMALS)


def interval(low: float, high: float) -> str:
    """With enough decimals to tell its ends apart, and from zero."""
    for places in range(MOST_DECIMALS + 1):
        ends = signed_share(low, places), signed_share(high, places)
        if "0%" not in ends and ends[0] != ends[1]:
            break
    return f"within {10.0**-places:g} points of {ends[0]}" if ends[0] == ends[1] else " to ".join(ends)


def _with_interval(table: pd.DataFrame, name: str, title: str) -> Column:
    low, high = table[f"{name}_low"], table[f"{name}_high"]
    table[f"{name} interval"] = [
        note or interval(*ends) for note, *ends in zip(table[f"{name}_note"], low, high, strict=True)
    ]
    table[f"{name} look"] = np.select([low > 0, high < 0], ["better", "worse"], "")
    return Column(name, title, _skill, beside=f"{name} interval", look=f"{name} look")


def verdict(results: Results) -> str:
    area = scores.of_area(results).set_index("model")
    best, plain = area.loc[area["mae"].drop("median").idxmin()], area.loc["median", "mae"]
    clear = area[(area["mae_skill_low"] > 0) & (area["mae_skill"] > 0.02)]
    words = "The models of each fire’s hectares " + ("have some skill" if len(clear) else "have almost no skill here")
    words += f": the best is out by {best['mae']:,.2f} ha on average, and always saying the median by {plain:,.2f}. "
    chances = scores.of_chances(results, 0, 0)
    if (skilful := chances[chances["log_skill_low"] > 0]).empty:
        return words + "No model of the chance of a big fire clearly beats the historical share."
    top = skilful.sort_values(["threshold", "log_skill"]).iloc[-1]
    return words + (
        f"For the chance of passing {top['threshold']:g} ha, “{model_name(top['model'])}” has "
        f"{top['log_skill']:.0%} skill ({interval(top['log_skill_low'], top['log_skill_high'])})."
    )


def chances(results: Results) -> None:
    exported = scores.of_chances(results, *costs.choose())
    table = exported.copy()
    first = table["threshold"].ne(table["threshold"].shift())
    table["size"] = [f"Over {size:g} ha" * new for size, new in zip(table["threshold"], first, strict=True)]
    columns = [
        Column("size", "Size", words=True),
        MODEL,
        Column("observed", "Test fires that passed", text.count),
        Column("predicted", "Predicted", text.fires),
        Column("log_score", "Log score", text.fixed(4)),
        _with_interval(table, "log_skill", "Log skill"),
        *([_with_interval(table, "log_gain", "Gain on initial size")] if "log_gain" in table else []),
        Column("beta_score", "Beta score", "{:.3g}".format),
        _with_interval(table, "beta_skill", "Beta skill"),
    ]
    layout.table(table, columns, tight=True)
    layout.note(
        "Skill is the share of the historical sizes’ score that a model saves, with its 95% interval; it is shaded "
        "where that excludes zero. A miss is an unexpected big fire."
    )
    downloads.table("Chances", "size_chances", exported.copy)
    st.subheader("The whole distribution", anchor=False)
    quantiles = scores.of_quantiles(results).copy()
    columns = [
        Column("quantile", "Quantile", "{:.0%}".format, words=True),
        MODEL,
        Column("within", "Test fires at or under it", "{:.1%}".format),
        Column("pinball", "Pinball loss on ln(1 + ha)", text.fixed(4)),
        _with_interval(quantiles, "skill", "Skill"),
    ]
    layout.table(quantiles, columns, height=420, tight=True)
    layout.note("Where many fires share one recorded size, more than the quantile’s share lie at or under it.")
    downloads.table("Quantiles", "size_quantiles", lambda: scores.of_quantiles(results))


def errors(results: Results) -> None:
    table, hectares = scores.of_area(results).copy(), "{:,.3f}".format
    columns = [
        MODEL,
        Column("mae", "Test MAE (ha)", hectares, best="min"),
        _with_interval(table, "mae_skill", "Skill on the median"),
        Column("rmse", "Test RMSE (ha)", hectares, best="min"),
        Column("train_mae", "Training MAE", hectares),
        Column("train_rmse", "Training RMSE", hectares),
        Column("aic", "AIC", text.fixed(3), best="min"),
        Column("adjusted_r2", "Adjusted R²", text.fixed(4)),
    ]
    layout.table(table, columns, tight=True)
    layout.note(f"All predict ln(1 + ha). {LETTERS} The forest’s training errors are out of bag.")
    downloads.table("Scores", "burned_area_scores", lambda: scores.of_area(results))
    names = {name: model_name(name) for name in table["model"] if name != "median"}
    model = address.select("Look at", "fit", names, exploration.best_linear(results), width=260)
    rows, panel = exploration.residuals(results, model), layout.panels()
    train, test = (rows[rows["split"] == name] for name in ("train", "test"))
    with panel("Residuals", "Training fires. A sound model leaves a shapeless cloud."):
        plots.points(train["fitted"], train["residual"], "residuals", ("Fitted ln(1 + ha)", "Residual"), (0, 0))
    with panel("Normal quantiles", "Off the line, the errors are not normal, and the p-values are rough."):
        titles = "Normal quantile", "Residual"
        plots.points(train["normal_quantile"], train["residual"], "qq", titles, (0, train["residual"].std()))
    with panel("Predicted against true", "Test fires."):
        titles = "True ln(1 + ha)", "Predicted ln(1 + ha)"
        plots.points(np.log1p(test["size"]), test["fitted"], "predicted", titles, (0, 1))
        downloads.table("Predictions", "burned_area_residuals", lambda: rows)
    with panel("Nested F-tests", "A small p says that the larger model fits the training fires better."):
        columns = [Column(name, name.capitalize(), model_name, words=True) for name in ("smaller", "larger")]
        columns += [Column("df", "df"), Column("f", "F", text.fixed(4)), Column("p_value", "p", text.p_value)]
        layout.table(stored.table(results, "tests"), columns, height=330, tight=True)
        downloads.table("F-tests", "burned_area_tests", lambda: stored.table(results, "tests"))
    _coefficients(results, model)


def _coefficients(results: Results, model: str) -> None:
    every = stored.table(results, "coefficients")
    if len(rows := every[every["model"] == model]):
        st.subheader(f"Coefficients: {model_name(model)}", anchor=False)
        titles = {"estimate": "Estimate", "standard_error": "Standard error", "low": "2.5%", "high": "97.5%"}
        columns = [Column("term", "Term", words=True), *(Column(n, t, text.fixed(6)) for n, t in titles.items())]
        columns += [Column("statistic", "t or z", text.fixed(3)), Column("p_value", "p", text.p_value)]
        layout.table(rows, columns, height=420, tight=True)
        downloads.table("Coefficients", "burned_area_coefficients", lambda: every)


def classes(results: Results) -> None:
    table, percent = scores.of_classes(results).copy(), "{:.1%}".format
    table["found"] = [
        f"{row.large_called_large:,} of {row.large_called_large + row.large_called_small:,}"
        for row in table.itertuples()
    ]
    columns = [
        MODEL,
        Column("aic", "AIC", text.fixed(4), best="min"),
        Column("held_out_accuracy", "Accuracy, held out in training", percent, best="max"),
        Column("accuracy", "Test accuracy", percent),
        Column("found", "Large fires found"),
        _with_interval(table, "error_skill", "Errors saved on no predictors"),
    ]
    layout.table(table, columns, tight=True)
    layout.note(
        f"A large fire is over {results.analysis(stored.FOLDER)['large']:g} ha, and is called at a chance of one "
        "half. Always giving the commoner answer is often right, so compare each accuracy with that of no predictors. "
        f"Held out means ten-fold cross-validation, or for the forest out of bag. {LETTERS}"
    )
    downloads.table("Large against small", "burned_area_classes", lambda: scores.of_classes(results))
    best = table["model"][table["held_out_accuracy"].idxmax()]
    model = address.select(
        "Look at", "classifier", {name: model_name(name) for name in table["model"]}, best, width=300
    )
    row, sides = table.set_index("model").loc[model], ("small", "large")
    matrix = pd.DataFrame({"was": sides, **{call: [row[f"{was}_called_{call}"] for was in sides] for call in sides}})
    with st.container(width=420):
        called = [Column(call, f"Called {call}", text.count) for call in sides]
        layout.table(matrix, [Column("was", "Test fires", "Was {}".format, words=True), *called])
    _coefficients(results, model)


def trees(results: Results) -> None:
    st.subheader("The regression tree", anchor=False)
    nodes = stored.table(results, "tree")
    rules = [
        "\u2003\u2003" * own.depth + f"{variable_name(own.variable)} {own.rule}".strip() for own in nodes.itertuples()
    ]
    shown = nodes.assign(rule=rules, size=np.expm1(nodes["mean_log_area"]), look=np.where(nodes["leaf"], "strong", ""))
    columns = [
        Column("rule", "Each line narrows the one it is under; leaves are bold", words=True, look="look"),
        Column("fires", "Training fires", text.count),
        Column("size", "Predicted (ha)", text.fixed(2), bar=True),
    ]
    layout.table(shown, columns, tight=True)
    tuning, growth, panel = stored.table(results, "tuning"), stored.table(results, "growth"), layout.panels()
    for task, title, error in (
        ("area", "burned area", "Mean squared error"),
        ("large", "large or small", "Share wrong"),
    ):
        rows = tuning[tuning["task"] == task]
        best = rows[rows["chosen"]].iloc[0]
        with panel(
            f"Forest of {title}", f"{error}, out of bag. Chosen: depth {best['depth']}, {best['tries']} predictors."
        ):
            errors = rows.pivot(index="depth", columns="tries", values="error")
            plots.grid(errors, f"tuning_{task}", ".3f", titles=("Predictors tried at a split", "Depth"))
            plots.curve(growth["trees"], growth[task], f"growth_{task}", ("Trees", error))
    with layout.controls():
        for label, name in (("Tree", "tree"), ("Tuning", "tuning"), ("Error by trees", "growth")):
            downloads.table(label, f"burned_area_{name}", stored.table(results, name).copy)


def explore(results: Results) -> None:
    layout.note("Training fires only.")
    histograms, groups, panel = exploration.histograms(results), exploration.by_group(results), layout.panels()
    places, correlations = exploration.by_place(results), exploration.correlations(results)
    with panel("Sizes and weather", "Sizes are very skewed."):
        names = {name: variable_name(name) for name in histograms["variable"].unique()}
        name = address.select("Variable", "variable", names, "size", width=280, label_visibility="collapsed")
        plots.histogram(histograms[histograms["variable"] == name], "histogram", names[name])
    with panel("After the log transform", "The linear models, the tree and the forest predict this."):
        plots.histogram(histograms[histograms["variable"] == "ln(1 + size)"], "logged", "ln(1 + ha)")
    for column, title, form in (("fires", "Fires", ",.0f"), ("mean_log_area", "Mean ln(1 + ha)", ".1f"))[
        : 2 * (len(places) > 1)
    ]:
        with panel(f"{title} by place", "X runs from west to east, and Y from north to south."):
            plots.grid(places.pivot(index="Y", columns="X", values=column), f"place_{column}", form, titles=("X", "Y"))
    for name in ("month", "weekday"):
        if len(rows := groups[groups["by"] == name]):
            with panel(f"By {name}", "The models’ weekend is Friday to Sunday." * (name == "weekday")):
                plots.by_group(rows, name)
    st.subheader("Correlations", anchor=False)
    plots.grid(correlations.set_index("(variable)"), "correlations", ".2f", diverging=True)
    with layout.controls():
        for name, table in (
            ("histograms", histograms),
            ("places", places),
            ("groups", groups),
            ("correlations", correlations),
        ):
            downloads.table(name.capitalize(), f"burned_area_{name}", table.copy)
