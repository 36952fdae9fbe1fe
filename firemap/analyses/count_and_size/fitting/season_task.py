"""One season's fit as a stage, so that a stopped build keeps it and a cluster's worker can run it."""

from dataclasses import asdict, dataclass, fields, is_dataclass
from importlib.metadata import version
from typing import Any, get_args, get_type_hints

import numpy as np

from firemap.analyses.count_and_size.fitting.seasons import can_fit
from firemap.analyses.count_and_size.models.findings import SeasonFindings
from firemap.analyses.count_and_size.models.season import Season
from firemap.analyses.count_and_size.settings import Variant
from firemap.store.stages import Arrays, Stages, load, prefixed, section


@dataclass(frozen=True)
class SeasonTask:
    season: Season
    variant: Variant
    slots: int
    is_selecting: bool
    seed: list[int]


def run_task(stages: Stages, task: SeasonTask) -> SeasonFindings | None:
    """None if the season has too few fires."""
    from firemap.analyses.count_and_size.models import season_fit  # needs JAX, which planning must do without

    if not can_fit(task.season):
        return None

    def fit() -> Arrays:
        return _as_arrays(season_fit.whole_season(task.season, task.variant, task.slots, task.is_selecting, task.seed))

    inputs: list[object] = [asdict(task), version("jax"), version("numpyro")]
    return _from_arrays(SeasonFindings, load(stages.run("joint", inputs, fit)))


def _as_arrays(findings: Any) -> Arrays:
    """Nested dataclasses as a stage's arrays, with names like `links.by_zone.mean`. None is left out."""
    arrays: Arrays = {}
    for field in fields(findings):
        value = getattr(findings, field.name)
        if is_dataclass(value):
            arrays |= prefixed(f"{field.name}.", _as_arrays(value))
        elif value is not None:
            arrays[field.name] = np.asarray(value)
    return arrays


def _from_arrays(kind: type, arrays: Arrays) -> Any:
    values: dict[str, Any] = {}
    for name, hint in get_type_hints(kind).items():
        nested = section(f"{name}.", arrays)
        if name in arrays:
            values[name] = arrays[name] if arrays[name].ndim else arrays[name].item()
        elif nested:
            nested_kind, *_ = get_args(hint) or [hint]  # the X of `X | None`
            values[name] = _from_arrays(nested_kind, nested)
        else:
            values[name] = None
    return kind(**values)
