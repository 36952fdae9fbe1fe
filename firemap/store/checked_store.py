"""A Zarr array's files, each checked as it is read."""

from collections.abc import Callable
from pathlib import Path

from zarr.abc.buffer import Buffer, BufferPrototype
from zarr.abc.store import ByteRequest
from zarr.storage import LocalStore


class CheckedStore(LocalStore):
    def __init__(self, root: Path, check: Callable[[str, memoryview | None], None]) -> None:
        """`check` gets each file's name and content, and raises if it is damaged."""
        super().__init__(root, read_only=True)
        self._check = check

    async def get(
        self, key: str, prototype: BufferPrototype | None = None, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        return self._checked(key, await super().get(key, prototype, byte_range))

    def get_sync(
        self, key: str, *, prototype: BufferPrototype | None = None, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        return self._checked(key, super().get_sync(key, prototype=prototype, byte_range=byte_range))

    def _checked(self, key: str, content: Buffer | None) -> Buffer | None:
        self._check(key, None if content is None else content.as_numpy_array().data)
        return content
