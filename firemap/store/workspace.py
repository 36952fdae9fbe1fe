"""The studies that are made in the browser. Each is a folder, and its build a process that outlives any page."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
import tomllib
import unicodedata
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import filelock

from firemap.errors import InputError
from firemap.store.folder import drafting
from firemap.store.manifests import MANIFEST, whole_manifest
from firemap.text_encoding import encoding_of

VARIABLE = "FIREMAP_WORKSPACE"
SECONDS_TO_START = 30  # for which a build counts as running before it has taken its lock
SECONDS_TO_LOCK = 2
LONGEST_FOLDER_NAME = 40
# What a build leaves in a study's folder
BUILD_FILES = ("results", "running", "log.txt", "starting", "unfinished", "step", "error", "cancel")

State = Literal["running", "done", "cancelled", "failed", "stopped"]


def root() -> Path:
    return Path(os.environ.get(VARIABLE) or Path.home() / "firemap-studies")


def new_study_folder() -> Path:
    """Where the files and choices of a study wait until its first build."""
    return root() / ".new"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "firemap"


@dataclass(frozen=True)
class Job:
    """One study's folder. The page and the build tell each other things through small files in it, called notes."""

    folder: Path

    @classmethod
    def new(cls, name: str) -> "Job":
        unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        hyphenated = re.sub(r"[^a-z0-9]+", "-", unaccented.lower())
        stem = hyphenated[:LONGEST_FOLDER_NAME].strip("-") or "study"
        root().mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            folder = root() / f"{stem}-{number}"
            with suppress(FileExistsError):
                folder.mkdir()
                break
        return cls(folder)

    @property
    def key(self) -> str:
        """Its name in an address, which renaming leaves alone."""
        return self.folder.name

    @property
    def study(self) -> Path:
        return self.folder / "study.toml"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def lock(self) -> filelock.BaseFileLock:
        return filelock.FileLock(self.folder / "running", timeout=SECONDS_TO_LOCK)

    @property
    def has_results(self) -> bool:
        """Whole or damaged."""
        return (self.results / MANIFEST).exists() or any(self.results.glob("v-*"))

    @property
    def name(self) -> str:
        """From the study file, or else from the results, or else the folder's."""
        with suppress(OSError, ValueError, KeyError):
            return str(tomllib.loads(self._study_text())["name"])
        with suppress(OSError, ValueError, KeyError, TypeError):
            return str(json.loads((self.results / MANIFEST).read_bytes())["study"]["name"])
        return self.key

    def _study_text(self) -> str:
        content = self.study.read_bytes()
        return content.decode(encoding_of(content)).removeprefix("\ufeff")

    def note(self, name: str) -> str | None:
        """The build's `step` or `error`; or whether it is `starting`, is `unfinished`, or has been told to `cancel`."""
        try:
            return (self.folder / name).read_text(encoding="utf-8", errors="replace")
        except OSError:
            return None

    def say(self, name: str, words: str) -> None:
        (self.folder / name).write_text(words, encoding="utf-8")

    def unsay(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)

    def fail(self, error: InputError) -> None:
        self.say("error", json.dumps(asdict(error)))

    @property
    def error(self) -> InputError | None:
        """What stopped the last build."""
        written = self.note("error")
        if not written:
            return None
        try:
            return InputError(**json.loads(written))
        except (ValueError, TypeError):  # a note that is plain text
            return InputError(written)

    @property
    def state(self) -> State:
        """Of the last build. Unless that is done, there may still be an earlier one's results."""
        if self._is_running():
            return "running"
        if self.note("error"):
            return "failed"
        if self.has_results and self.note("unfinished") is None:
            return "done"
        return "stopped" if self.note("cancel") is None else "cancelled"

    def _is_starting(self) -> bool:
        try:
            started_at = float(self.note("starting") or 0)
        except ValueError:
            return False
        return 0 <= time.time() - started_at < SECONDS_TO_START

    def _is_running(self) -> bool:
        if self._is_starting():
            return True
        try:
            with self.lock.acquire(timeout=0):
                return False
        except filelock.Timeout:
            return True
        except OSError:  # a build could not take the lock either
            return False

    def require_idle(self) -> None:
        if self._is_running():
            raise InputError("This study is being built.", remedy="Wait for the build to end, or cancel it.")

    def start(self) -> None:
        self.require_idle()
        for name in ("cancel", "error", "step"):
            self.unsay(name)
        self.say("unfinished", "")
        self.say("starting", str(time.time()))
        command = [sys.executable, "-m", "firemap.pipeline.job", str(self.folder)]
        with (self.folder / "log.txt").open("w") as log:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        threading.Thread(target=process.wait, daemon=True).start()  # or it would linger once it has ended

    def rename(self, name: str) -> None:
        """In the study file and in the results, with no build."""
        import tomlkit

        self.require_idle()
        document = None
        if self.study.exists():
            try:
                document = tomlkit.parse(self._study_text())
            except ValueError as error:
                raise InputError(f"not valid TOML: {error}.", file=self.study) from None
        if self.has_results:
            self._rename_results(name)
        if document is not None:
            document["name"] = name
            write_whole(self.study, tomlkit.dumps(document))

    def _rename_results(self, name: str) -> None:
        with drafting(self.results) as draft:
            manifest = whole_manifest(self.results)
            renamed_study = manifest["study"] | {"name": name}
            draft.share(self.results / manifest["contents"], but="")
            draft.publish(manifest | {"study": renamed_study})

    def remove(self) -> None:
        """It leaves the list in one step, so that no page sees half a study."""
        self.require_idle()
        removed = self.folder.rename(self.folder.with_name(f".removed-{uuid.uuid4().hex}"))
        if removed.is_symlink():
            removed.unlink()
        else:
            shutil.rmtree(removed, ignore_errors=True)


def write_whole(path: Path, text: str) -> None:
    """No reader sees half of it, and a full disk leaves the file as it was."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        partial.write_text(text, encoding="utf-8", newline="")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def jobs() -> list[Job]:
    """The latest to be built first."""
    found = [Job(folder) for folder in root().glob("[!.]*")]
    studies = [job for job in found if job.study.exists() or job.results.exists()]
    return sorted(studies, key=_last_built, reverse=True)


def _last_built(job: Job) -> float:
    for path in (job.folder / "log.txt", job.results, job.study):
        with suppress(OSError):
            return path.stat().st_mtime
    return 0
