"""A version's list of files, with the size and checksum of each. A file is checked whenever it is read."""

import hashlib
import json
import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from firemap.store.migrations import Manifest, is_sealed, upgraded_listing
from firemap.threads import in_parallel

LISTING = "files.json"
BLOCK_BYTES = 2**22
DIGEST_DIGITS = 16


class Damaged(ValueError):
    """A file is not as it was written."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name  # as the listing has it


class Entry(NamedTuple):
    size: int  # bytes
    crc32: int | None  # None in a version that is not sealed


class Measured(NamedTuple):
    entry: Entry
    sha256: bytes


@dataclass(frozen=True)
class Listing:
    contents: Path
    entries: dict[str, Entry]
    has_checksums: bool = True

    @classmethod
    def read(cls, contents: Path, manifest: Manifest) -> Self:
        try:
            listed = upgraded_listing(manifest, json.loads((contents / LISTING).read_bytes()))
            entries = {name: Entry(*entry) for name, entry in listed.items()}
        except (OSError, ValueError, AttributeError, TypeError):
            raise Damaged(LISTING) from None
        if any(".." in name for name in entries):
            raise Damaged(LISTING)
        return cls(contents, entries, has_checksums=is_sealed(manifest))

    def write(self) -> None:
        (self.contents / LISTING).write_text(json.dumps(self.entries, separators=(",", ":")))

    def check_sizes(self) -> None:
        """This is quick enough for every opening."""
        for name, entry in self.entries.items():
            try:
                size = os.stat(f"{self.contents}/{name}").st_size  # noqa: PTH116 (a Path takes twice as long)
            except OSError:
                size = None
            if size != entry.size:
                raise Damaged(name)

    def check(self, name: str, content: bytes | memoryview | None) -> None:
        """`content` is None for a file that is not there, as an array's empty parts need not be."""
        entry = self.entries.get(name)
        if content is None and entry is None:
            return
        if content is None or entry is None or len(content) != entry.size:
            raise Damaged(name)
        if self.has_checksums and zlib.crc32(content) != entry.crc32:
            raise Damaged(name)

    def check_all(self) -> None:
        measured = measure(self.contents, list(self.entries))
        if self.has_checksums:
            for name, entry in self.entries.items():
                if measured[name].entry != entry:
                    raise Damaged(name)
        elif version_name(measured | measure(self.contents, [LISTING])) != self.contents.name:
            raise Damaged("one of its files")


def file_names(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def measure(folder: Path, names: list[str], sync: bool = False) -> dict[str, Measured]:
    """With `sync`, the files are also flushed to the disk."""
    names = sorted(names)
    measured = in_parallel(lambda name: _measure_file(folder / name, sync), names)
    return dict(zip(names, measured, strict=True))


def _measure_file(path: Path, sync: bool) -> Measured:
    size = 0
    crc32 = 0
    sha256 = hashlib.sha256()
    with path.open("r+b" if sync else "rb") as file:  # Windows syncs only a file that is open for writing
        if sync:
            os.fsync(file.fileno())
        while block := file.read(BLOCK_BYTES):
            size += len(block)
            crc32 = zlib.crc32(block, crc32)
            sha256.update(block)
    return Measured(Entry(size, crc32), sha256.digest())


def _digest_of(measured: dict[str, Measured]) -> str:
    named_digests = [name.encode() + measured[name].sha256 for name in sorted(measured)]
    return hashlib.sha256(b"".join(named_digests)).hexdigest()[:DIGEST_DIGITS]


def version_name(measured: dict[str, Measured]) -> str:
    """A version is named after all that it holds."""
    return f"v-{_digest_of(measured)}"


def folder_digest(folder: Path) -> str:
    return _digest_of(measure(folder, file_names(folder)))
