"""The studies that are made in the browser. Each is a folder, and its build a process that outlives any page."""

import itertools
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import filelock

from firemap.store.folder import MANIFEST

VARIABLE = "FIREMAP_WORKSPACE"
SECONDS_TO_START = 30


def root() -> Path:
    return Path(os.environ.get(VARIABLE) or Path.home() / "firemap-studies")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "firemap"


@dataclass(frozen=True)
class Job:
    folder: Path

    @classmethod
    def new(cls, name: str) -> "Job":
        stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "study"
        root().mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            with suppress(FileExistsError):
                (folder := root() / f"{stem}-{number}").mkdir()
                break
        return cls(folder)

    @property
    def study(self) -> Path:
        return self.folder / "study.toml"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def lock(self) -> filelock.BaseFileLock:
        return filelock.FileLock(self.folder / "running", timeout=2)

    def note(self, name: str) -> str | None:
        """The build's `step` or `error`; or whether it is `starting`, or has been told to `cancel`."""
        try:
            return (self.folder / name).read_text(encoding="utf-8")
        except OSError:
            return None

    def say(self, name: str, words: str) -> None:
        (self.folder / name).write_text(words, encoding="utf-8")

    @property
    def state(self) -> str:
        """One of running, done, cancelled, failed and stopped."""
        if time.time() - float(self.note("starting") or 0) < SECONDS_TO_START:
            return "running"
        try:
            with self.lock.acquire(timeout=0):
                pass
        except filelock.Timeout:
            return "running"
        if self.note("error"):
            return "failed"
        return (
            "done" if (self.results / MANIFEST).exists() else "stopped" if self.note("cancel") is None else "cancelled"
        )

    def start(self) -> None:
        for name in ("cancel", "error", "step"):
            (self.folder / name).unlink(missing_ok=True)
        self.say("starting", str(time.time()))
        with (self.folder / "log.txt").open("w") as log:
            command = [sys.executable, "-m", "firemap.build.job", str(self.folder)]
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        threading.Thread(target=process.wait, daemon=True).start()


def jobs() -> list[Job]:
    """The latest first."""
    folders = [own for own in root().glob("[a-z0-9]*") if (own / "study.toml").exists() or (own / "results").exists()]
    return [Job(own) for own in sorted(folders, key=lambda own: -own.stat().st_mtime)]
