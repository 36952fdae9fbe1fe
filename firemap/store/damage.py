"""The error for a damaged file, whose remedy depends on whether a build can make that file again.

No build can make the input log, the issued forecasts or an added model. A rebuild repairs any other loss.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from firemap.errors import InputError

FORECAST_RECORDS = re.compile(r"forecast/(fed_\w+\.parquet|runs\.json|issues/.*)")


def damaged(folder: Path, name: str, added_models: Iterable[str] = ()) -> InputError:
    is_added_model = any(f"{name}/".startswith(f"daily.zarr/{model}/") for model in added_models)
    if FORECAST_RECORDS.fullmatch(name) or is_added_model:
        remedy = "No build can make it again: restore it from a copy, or build into another folder."
    else:
        remedy = "Copy the whole folder again, or rebuild the study, which keeps its forecasts."
    return InputError(f"{name} is missing or damaged.", file=folder, remedy=remedy)
