"""A version's list of files, with the size and checksum of each. A file is checked whenever it is read."""

import hashlib
import json
import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from firemap.threads import in_parallel

LISTING = "files.json"
BLOCK_BYTES = 2**22


class Damaged(ValueError):
    """A file is not as it was written. The argument is its name in the listing."""


class Entry(NamedTuple):
    size: int
    crc32: int | None = None  # format 1 has none


class Measured(NamedTuple):
    entry: Entry
    sha256: bytes


@dataclass(frozen=True)
class Listing:
    contents: Path
    entries: dict[str, Entry]

    @classmethod
    def read(cls, contents: Path) -> Self:
        if not (contents / LISTING).exists():
            return cls._of_unlisted(contents)
        try:
            listed = json.loads((contents / LISTING).read_bytes())
            entries = {
                name: Entry(*entry) if isinstance(entry, list) else Entry(entry) for name, entry in listed.items()
            }
        except (OSError, ValueError, AttributeError, TypeError):
            raise Damaged(LISTING) from None
        if any(".." in name for name in entries):
            raise Damaged(LISTING)
        return cls(contents, entries)

    @classmethod
    def _of_unlisted(cls, contents: Path) -> Self:
        """Version 0.1.0 wrote no listing. Unlike a copy that stopped short, its files have the digest in its name."""
        measured = measure(contents, [name for name in file_names(contents) if not Path(name).name.startswith(".")])
        if f"v-{digest_of(measured)}" != contents.name:
            raise Damaged(LISTING)
        return cls(contents, {name: file.entry for name, file in measured.items()})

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
        if content is None or entry is None:
            is_whole = content is None and entry is None
        else:
            is_whole = len(content) == entry.size and entry.crc32 in (None, zlib.crc32(content))
        if not is_whole:
            raise Damaged(name)

    @property
    def has_checksums(self) -> bool:
        return all(entry.crc32 is not None for entry in self.entries.values())

    def check_all(self) -> None:
        """Without checksums, the folder's name is still the digest of all that it holds."""
        measured = measure(self.contents, list(self.entries))
        if not self.has_checksums:
            if f"v-{digest_of(measured | measure(self.contents, [LISTING]))}" != self.contents.name:
                raise Damaged("one of its files")
            return
        for name, entry in self.entries.items():
            if measured[name].entry != entry:
                raise Damaged(name)


def file_names(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def measure(folder: Path, names: list[str], sync: bool = False) -> dict[str, Measured]:
    """With `sync`, the files are also flushed to the disk."""

    def of_file(name: str) -> Measured:
        size, crc32, sha256 = 0, 0, hashlib.sha256()
        with (folder / name).open("r+b" if sync else "rb") as file:  # Windows syncs only a file open for writing
            if sync:
                os.fsync(file.fileno())
            while block := file.read(BLOCK_BYTES):
                size += len(block)
                crc32 = zlib.crc32(block, crc32)
                sha256.update(block)
        return Measured(Entry(size, crc32), sha256.digest())

    names = sorted(names)
    return dict(zip(names, in_parallel(of_file, names), strict=True))


def digest_of(measured: dict[str, Measured]) -> str:
    parts = [name.encode() + measured[name].sha256 for name in sorted(measured)]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def folder_digest(folder: Path) -> str:
    return digest_of(measure(folder, file_names(folder)))
