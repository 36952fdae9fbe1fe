"""What the models gain over today's practice, which is the model `index`."""

from collections.abc import Callable

import pandas as pd

from firemap.analyses.occurrence.naming import kind_of
from firemap.names import HINDSIGHT_MODELS, INDEX
from firemap.store.results import Results
from firemap.weather.variables import weather_variable

NO_INDEX = (
    "These results have no Index model, so they do not say what is gained over a fire danger index. "
    "To get one, build the study with “index” among its models."
)


def index_models(results: Results) -> list[str]:
    """Results of format 1 may hold a user's own model of that name, which is not one."""
    summary = results.occurrence
    return [model for model in results.models if kind_of(model) == INDEX and model not in summary.from_elsewhere]


def best_index(results: Results, scores: pd.DataFrame) -> str | None:
    """`scores` has a row for each model, on the same test rows."""
    of_indices = scores[scores["model"].isin(index_models(results))]
    return None if of_indices.empty else of_indices.sort_values("beta_score", kind="stable")["model"].iloc[0]


def best_rival(results: Results, scores: pd.DataFrame) -> str | None:
    """The best of the other models that a morning can run."""
    rivals = scores[~scores["model"].isin([*index_models(results), *HINDSIGHT_MODELS])]
    return None if rivals.empty else rivals.sort_values("beta_score", kind="stable")["model"].iloc[0]


def practice_in_words(results: Results, index: str, cause: str) -> str:
    variable = results.occurrence.settings[index][cause]["variable"]
    if variable is None:
        return "the usual rate, with no weather to give an index"
    return f"{weather_variable(variable).label} times the usual rate"


def gain_in_words(
    results: Results, scores: pd.DataFrame, is_clear: Callable[[str, str], bool], name: Callable[[str], str]
) -> str:
    """Empty if there is nothing to compare. `is_clear` says whether two Beta scores differ by more than luck."""
    index = best_index(results, scores)
    rival = best_rival(results, scores)
    if index is None or rival is None:
        return ""
    by_model = scores.set_index("model")
    of_index = by_model.loc[index]
    of_rival = by_model.loc[rival]
    if not (of_index["observed"] > 0 and of_index["beta_score"] > 0):
        return ""

    beta_gain = of_rival["beta_skill"] - of_index["beta_skill"]
    log_gain = of_rival["log_skill"] - of_index["log_skill"]
    practice = practice_in_words(results, index, of_index["cause"])
    words = f"Against today’s practice ({practice}), {name(rival)} {_points(beta_gain)} of Beta skill"
    if not is_clear(rival, index):
        words += ", which could be luck,"
    return f"{words} and {_points(log_gain)} of log skill."


def _points(gain: float) -> str:
    """
    >>> _points(0.0432), _points(-0.01)
    ('gains 4.3 points', 'loses 1.0 points')
    """
    verb = "gains" if gain >= 0 else "loses"
    return f"{verb} {100 * abs(gain):.1f} points"
