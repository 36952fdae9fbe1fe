"""What a job remembers between runs: who has been told what, and when each feed was last read."""

import hashlib
import os
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, ValidationError

from firemap.operations.daily.report import Kind, Report

MORNINGS_KEPT = 60


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


class Told(BaseModel):
    """The last message that reached an address on one morning."""

    kind: Kind
    gist: str  # a fingerprint of what mattered in it


class Memory(BaseModel):
    told: dict[str, dict[str, Told]] = {}  # by morning, and then by the address's key
    read: dict[str, str] = {}  # by feed: the last morning on which it was read, with no day left out
    finished: str | None = None  # the last morning whose run came to its end
    unsent_alerts: dict[str, list[str]] = {}  # by morning: what no alert has got through with


@dataclass
class Ledger:
    path: Path | None  # None if nothing may be written
    memory: Memory = field(default_factory=Memory)
    write_error: OSError | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def read(cls, path: Path, report: Report, may_write: bool) -> Self:
        memory = Memory()
        try:
            memory = Memory.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            pass
        except (OSError, ValidationError):
            report.add_problem(f"{path.name} cannot be read, so some of today's messages may be sent again.")
        return cls(path if may_write else None, memory)

    def told(self, morning: str, key: str) -> Told | None:
        return self.memory.told.get(morning, {}).get(key)

    def record(self, morning: str, key: str, told: Told) -> None:
        """At once, so that a run that is killed repeats at most the messages that were then on their way."""
        with self._lock:
            self.memory.told.setdefault(morning, {})[key] = told
            others = sorted(self.memory.told.keys() - {morning})
            for old_morning in others[:-MORNINGS_KEPT]:
                del self.memory.told[old_morning]
        self.save()

    def last_read(self, feed_name: str) -> np.datetime64 | None:
        morning = self.memory.read.get(feed_name)
        return np.datetime64(morning, "D") if morning else None

    def save(self) -> None:
        """In one step. A full disk must not keep a briefing from anyone, so a failure is only noted."""
        if self.path is None:
            return
        partial = self.path.with_suffix(".partial")
        with self._lock:
            try:
                with partial.open("wb") as file:
                    file.write(self.memory.model_dump_json(indent=1).encode())
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(self.path)
            except OSError as error:
                self.write_error = error
