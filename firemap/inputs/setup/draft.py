"""A study that is being set up or edited. All of it is on disk, so that no error, reload or restart loses any.

`draft.json` holds the user's choices by dotted key, among them the paths of the uploads. Each set of uploads is a
folder under `files` that never changes, so a draft cannot disturb the study that it edits.
"""

import json
import os
import shutil
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from firemap.errors import InputError
from firemap.inputs import uploads
from firemap.inputs.files import Files
from firemap.inputs.questions import Candidate, Question
from firemap.inputs.setup import layer_files
from firemap.inputs.setup.settings import Settings, nested
from firemap.store.folder import MANIFEST
from firemap.store.workspace import Job, write_whole

DRAFT = "draft.json"
FILES = "files"
ID_DIGITS = 8  # hexadecimal ones, which end the name of a folder of uploads
# The choices under each of these wait while it has no file.
NEED_A_FILE = ("weather", "weather.places", "fires.places", "region.zones")
ZONE_COLUMN = "region.zones.column"

_one_writer = threading.RLock()  # every tab of the browser runs in a separate thread


@dataclass
class Choices:
    chosen: dict[str, Any] = field(default_factory=dict)  # "" takes an inferred setting away
    inferred: dict[str, Any] = field(default_factory=dict)  # the rest, as last worked out
    opened: dict[str, Any] = field(default_factory=dict)  # of an edited study: what its file had chosen
    asked: dict[str, Any] = field(default_factory=dict)  # by setting: the questions that have been answered

    @classmethod
    def read(cls, path: Path) -> "Choices":
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(path.read_bytes())
            return cls(
                dict(stored["chosen"]), dict(stored["inferred"]), dict(stored["opened"]), dict(stored.get("asked", {}))
            )
        return cls()

    def write(self, path: Path) -> None:
        write_whole(path, json.dumps(vars(self), indent=1, default=str))


@dataclass(frozen=True)
class Draft:
    folder: Path

    @property
    def choices(self) -> Choices:
        return Choices.read(self.folder / DRAFT)

    @property
    def exists(self) -> bool:
        return bool(self.choices.chosen)

    def value(self, setting: str) -> Any:
        """As chosen, or else as inferred, or else None."""
        choices = self.choices
        return (choices.inferred | choices.chosen).get(setting)

    @contextmanager
    def changing(self) -> Iterator[Choices]:
        with _one_writer:
            self.folder.mkdir(parents=True, exist_ok=True)
            choices = self.choices
            yield choices
            choices.write(self.folder / DRAFT)

    def choose(self, setting: str, value: Any) -> None:
        """None leaves the setting to be inferred."""
        with self.changing() as choices:
            if value is None:
                choices.chosen.pop(setting, None)
            else:
                choices.chosen[setting] = value

    @property
    def asked(self) -> list[Question]:
        questions = []
        for stored in self.choices.asked.values():
            candidates = tuple(Candidate(**candidate) for candidate in stored["candidates"])
            questions.append(Question(**stored | {"candidates": candidates}))
        return questions

    def answer(self, question: Question, number: int | None) -> None:
        """With the candidate of this number. None takes the answer back."""
        with self.changing() as choices:
            choices.asked[question.setting] = asdict(question)
        self.choose(question.setting, None if number is None else question.candidates[number].value)

    def _forget_answers(self, setting: str) -> None:
        """Those about the files of this setting, which have gone."""
        table = setting.removesuffix(".path").removesuffix(".boundary")
        with self.changing() as choices:
            for answered in [answered for answered in choices.asked if answered.startswith(f"{table}.")]:
                del choices.asked[answered]
                choices.chosen.pop(answered, None)

    def remember(self, inferred: dict[str, Any]) -> None:
        """So that the form can show these while a choice is in error."""
        with _one_writer:
            if self.exists:
                with self.changing() as choices:
                    choices.inferred |= inferred

    def stated(self) -> Settings:
        """The choices that apply to the files that there are."""
        chosen = self.choices.chosen
        waiting = []  # how their keys start
        for table in NEED_A_FILE:
            if f"{table}.path" not in chosen and f"{table}.source" not in chosen:
                waiting.append(f"{table}.")
        if chosen.get("fires.columns.cause") == "":
            waiting.append("fires.causes")
        applying = {setting: value for setting, value in chosen.items() if not setting.startswith(tuple(waiting))}
        if ZONE_COLUMN in chosen:  # it is a column of the fires
            applying[ZONE_COLUMN] = chosen[ZONE_COLUMN]
        return nested(applying)

    def files(self, setting: str) -> list[Path]:
        pattern = self.choices.chosen.get(setting)
        if isinstance(pattern, dict):  # a boundary that is picked from its file
            pattern = pattern.get("path")
        return Files(self.folder).matching(pattern) if pattern else []

    def add(self, setting: str, given: Sequence[tuple[str, IO[bytes]]], several: bool) -> list[InputError]:
        """Keep each of the named files that can be kept, and return what is wrong with the others."""
        refusals = []
        with _one_writer:
            folder = self._folder_with(setting, self.files(setting) if several else [])
            for name, content in given:
                try:
                    uploads.keep(name, content, folder)
                except InputError as error:
                    refusals.append(error)
            if len(refusals) < len(given):
                self._use(setting, folder)
                if not several:
                    self._forget_answers(setting)
            self.tidy()
        return refusals

    def remove(self, setting: str, name: str) -> None:
        with _one_writer:
            others = [path for path in self.files(setting) if path.name != name]
            self._use(setting, self._folder_with(setting, others))
            if not others:
                self._forget_answers(setting)
            self.tidy()

    @property
    def layers(self) -> list[Settings]:
        """The `[[layers]]` that come from files."""
        return [layer for layer in self.choices.chosen.get("layers", []) if "path" in layer]

    def add_layers(self, given: Sequence[tuple[str, IO[bytes]]]) -> list[InputError]:
        """A layer from each of the named files that can be one. Returns what is wrong with the others."""
        refusals = []
        with _one_writer:
            for name, content in given:
                try:
                    path = uploads.keep(name, content, self.new_folder("layer"))
                    layer = layer_files.first_settings(path, [layer["name"] for layer in self.layers])
                except InputError as error:
                    refusals.append(error)
                else:
                    layer["path"] = path.relative_to(self.folder).as_posix()
                    self.choose("layers", [*self.choices.chosen.get("layers", []), layer])
                    if self.choices.chosen.get("susceptibility") == "":  # left out while there was nothing to weigh
                        self.choose("susceptibility", None)
            self.tidy()
        return refusals

    def change_layer(self, name: str, changes: Settings) -> None:
        """None leaves a key out. A name that another layer has is not taken."""
        with self.changing() as choices:
            by_name = {layer["name"]: layer for layer in choices.chosen.get("layers", []) if "path" in layer}
            if name not in by_name or changes.get("name") in by_name:
                return
            layer = by_name[name]
            layer |= changes
            for key in [key for key, value in changes.items() if value is None]:
                del layer[key]

    def remove_layer(self, name: str) -> None:
        with _one_writer:
            listed = self.choices.chosen.get("layers", [])
            others = [layer for layer in listed if "path" not in layer or layer["name"] != name]
            self.choose("layers", others or None)
            self.tidy()

    def new_folder(self, setting: str) -> Path:
        folder = self.folder / FILES / f"{setting.removesuffix('.path')}-{uuid.uuid4().hex[:ID_DIGITS]}"
        folder.mkdir(parents=True)
        return folder

    def _folder_with(self, setting: str, paths: list[Path]) -> Path:
        folder = self.new_folder(setting)
        for path in paths:
            target = folder / path.name
            if target.exists():
                raise InputError("two files have this name.", file=path, remedy="Rename one of them.")
            try:
                os.link(path, target)
            except OSError:  # some file systems have no links
                shutil.copy(path, target)
        return folder

    def _use(self, setting: str, folder: Path) -> None:
        names = [path.name for path in folder.iterdir()]
        pattern = names[0] if len(names) == 1 else "*"
        self.choose(setting, f"{FILES}/{folder.name}/{pattern}" if names else None)
        if setting == "region.boundary":  # another region needs another projection
            self.choose("region.crs", None)

    def discard(self) -> None:
        with _one_writer:
            (self.folder / DRAFT).unlink(missing_ok=True)
            self.tidy()

    def tidy(self) -> None:
        """Delete the uploads that neither the draft, nor the study file, nor the results name."""
        job = Job(self.folder)
        documents = [path for path in (self.folder / DRAFT, job.study, job.results / MANIFEST) if path.is_file()]
        # Without the zeros, a study file that was saved as UTF-16 is searched too.
        mentioned = b"".join(path.read_bytes() for path in documents).replace(b"\0", b"")
        for folder in (self.folder / FILES).glob("*-" + "[0-9a-f]" * ID_DIGITS):
            if folder.name.encode() not in mentioned:
                shutil.rmtree(folder, ignore_errors=True)
