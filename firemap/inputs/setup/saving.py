"""From a draft to a study file, and from a study file back to a draft."""

import json
import shutil
from pathlib import Path
from typing import Any

from firemap.errors import InputError
from firemap.inputs.setup import views, writing
from firemap.inputs.setup.draft import DRAFT, Choices, Draft
from firemap.inputs.setup.infer import Proposal
from firemap.inputs.setup.settings import dotted, merged
from firemap.store.folder import manifest_to_replace
from firemap.store.workspace import BUILD_FILES, Job, write_whole
from firemap.study import Study, load_study, read_tables
from firemap.study.inputs import Period, Region

SAVED = "choices.json"  # which of the study file's settings were chosen, and which inferred
PREVIOUS = "study.previous.toml"
DRAWN = "Drawn around the fires.geojson"
# Forecasts and added models are kept only while the cells, zones, causes and test days stay the same.
FIXED_BY_FORECASTS = ("region.", "period.", "fires.causes", "timezone")
# What a study file means by leaving out a setting that a form would infer. "" leaves it out again.
WHEN_LEFT_OUT: dict[str, Any] = {
    "period.season": list(Period.model_fields["season"].default),
    "region.cell_km": Region.model_fields["cell_km"].default,
    "region.crs": "",
    "fires.causes": {},
    "occurrence.models": "",
    **dict.fromkeys(("holidays", "region.zones.column", "fires.skip", "layers", "susceptibility", "burned_area"), ""),
}


def save(draft: Draft, proposal: Proposal, job: Job) -> None:
    """Make the draft the study of `job`, which is either the one that it edits or a new one."""
    job.require_idle()
    if job.folder != draft.folder:
        _copy_uploads(draft, job)
    saved = Draft(job.folder)
    chosen = draft.choices.chosen
    settings = proposal.settings
    if "region.boundary" not in chosen:
        drawn = saved.new_folder("region.boundary") / DRAWN
        writing.write_boundary(proposal, drawn)
        settings = merged(settings, {"region": {"boundary": drawn.relative_to(job.folder).as_posix()}})
    if job.study.exists():  # it may hold the user's comments
        shutil.copy(job.study, job.folder / PREVIOUS)
    write_whole(job.study, writing.as_text(settings, proposal.remarks))
    inferred = {setting: value for setting, value in dotted(settings).items() if setting not in chosen}
    Choices(chosen, inferred).write(job.folder / SAVED)
    draft.discard()
    saved.tidy()


def _copy_uploads(draft: Draft, job: Job) -> None:
    """And whatever else is in the draft's folder, but for a study and its build."""
    left_out = {*BUILD_FILES, DRAFT, job.study.name, PREVIOUS}

    def ignored(folder: str, names: list[str]) -> set[str]:
        return left_out if Path(folder) == draft.folder else set()

    shutil.copytree(draft.folder, job.folder, ignore=ignored, dirs_exist_ok=True)


def reopen(job: Job) -> Draft:
    """The study as its file stands now, with any changes that the form has made and not yet built."""
    draft = Draft(job.folder)
    in_file = _choices_in_file(job)
    if draft.choices.opened != in_file.chosen:
        with draft.changing() as choices:
            changed = {key: value for key, value in choices.chosen.items() if choices.opened.get(key) != value}
            withdrawn = choices.opened.keys() - choices.chosen.keys()
            kept = {key: value for key, value in in_file.chosen.items() if key not in withdrawn}
            choices.chosen = kept | changed
            choices.inferred = in_file.inferred
            choices.opened = in_file.chosen
    return draft


def _choices_in_file(job: Job) -> Choices:
    """Whatever was changed there by hand counts as chosen."""
    if not isinstance(load_study(job.study), Study):
        raise InputError("this study is a bare table, which has no form.", file=job.study, remedy="Edit that file.")
    written = json.loads(json.dumps(dotted(read_tables(job.study)), default=str))  # dates as the draft stores them
    saved = Choices.read(job.folder / SAVED)
    is_fixed = holds_the_irreplaceable(job)
    fixed = ("name", *FIXED_BY_FORECASTS) if is_fixed else ("name",)
    choices = Choices()
    for setting, value in written.items():
        if saved.inferred.get(setting) == value and not setting.startswith(fixed):
            choices.inferred[setting] = value
        else:
            choices.chosen[setting] = value

    # Built-in layers that merely came with the user's are inferred again, so that they give way to further ones.
    from_files = [layer for layer in choices.chosen.get("layers", []) if "path" in layer]
    if from_files and views.layers({"layers": from_files}) == choices.chosen["layers"]:
        choices.chosen["layers"] = from_files

    # A setting that the file leaves out must not be inferred again.
    left_out = {setting for setting, value in saved.chosen.items() if value == "" or setting in WHEN_LEFT_OUT}
    left_out |= saved.inferred.keys()
    if is_fixed or not saved.chosen:
        left_out |= WHEN_LEFT_OUT.keys()
    for setting in sorted(left_out - written.keys()):
        choices.chosen[setting] = WHEN_LEFT_OUT.get(setting, "")
    return choices


def holds_the_irreplaceable(job: Job) -> bool:
    """Whether its results have forecasts or added models. Those that cannot be read might."""
    try:
        manifest = manifest_to_replace(job.results) or {}
    except InputError:
        return True
    return "forecast" in manifest or bool(manifest.get("occurrence", {}).get("added"))
