"""Reading a morning's files of fires and strikes, and wording the readers' errors for someone with no study file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.records import NoRows
from firemap.inputs.reports import read_reports
from firemap.inputs.strikes import read_strikes
from firemap.operations.forecast.forms import settings_for
from firemap.operations.forecast.input_log import no_strikes

# A file can say these of itself, in a name or an attribute.
SAID_IN_THE_FILE = ("weather.units", "fires.units", "weather.running_total")


@contextmanager
def remedy() -> Iterator[None]:
    """The readers' messages name settings, but a forecast has no study file to change."""
    try:
        yield
    except InputError as error:
        if not error.setting or error.setting.endswith(".path"):
            raise
        if error.file_remedy and error.setting.startswith(SAID_IN_THE_FILE):
            raise replace(error, setting="", remedy=error.file_remedy) from None
        advice = "That takes a new build. Or save this file as the study's was, with dates like 2021-06-02."
        raise replace(error, wording=f"{error.words} {advice}") from None


def new_fires(models: OperationalModels, path: Path, files: Files, audit: Audit) -> pd.DataFrame:
    with remedy():
        settings = settings_for(path, models.study.fires)
        return read_reports(settings, models.study, files, models.land.in_grid, audit, is_update=True)


def new_strikes(models: OperationalModels, path: Path, files: Files, audit: Audit) -> pd.DataFrame:
    if not models.study.lightning:
        raise InputError(
            "This study was built without [lightning], so no model takes strikes.",
            setting="--lightning",
            remedy="Leave --lightning out.",
        )
    with remedy():
        try:
            settings = settings_for(path, models.study.lightning)
            return read_strikes(settings, files, models.land.grid.locate, audit, models.study.timezone)
        except NoRows:
            return no_strikes()
