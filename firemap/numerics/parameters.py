"""Fitted parameters: named fields in the code, and a flat set of named arrays in a file."""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields
from functools import cache
from typing import Annotated, Self, get_args, get_origin, get_type_hints

import numpy as np

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class StoredAs:
    """Marks an array that has another name in files. On further `Parameters`, it starts the names of their arrays."""

    name: str


class Parameters:
    """Subclasses are frozen dataclasses of arrays and of further `Parameters`. A field that is None is not stored.

    >>> @dataclass(frozen=True)
    ... class Line(Parameters):
    ...     intercept: Annotated[np.ndarray, StoredAs("a")]
    >>> Line.from_arrays({"a": np.array(2), "other": np.array(5)}).as_arrays()
    {'a': array(2)}
    """

    def as_arrays(self) -> Arrays:
        arrays: Arrays = {}
        for entry in _layout(type(self)):
            value = getattr(self, entry.field)
            if isinstance(value, Parameters):
                arrays |= {entry.prefix + name: array for name, array in value.as_arrays().items()}
            elif value is not None:
                arrays[entry.array_name] = np.asarray(value)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str = "") -> Self:
        """Arrays of other names are ignored."""
        entries = [entry for entry in _layout(cls) if entry.is_required or entry.is_in(arrays, prefix)]
        return cls(**{entry.field: entry.read(arrays, prefix) for entry in entries})

    @classmethod
    def is_in(cls, arrays: Arrays, prefix: str = "") -> bool:
        """Whether `arrays` has every field that has no default."""
        return all(entry.is_in(arrays, prefix) for entry in _layout(cls) if entry.is_required)


@dataclass(frozen=True)
class _Entry:
    """How one field is stored."""

    field: str
    stored_as: str | None
    is_required: bool
    nested_class: type[Parameters] | None

    @property
    def array_name(self) -> str:
        return self.stored_as or self.field

    @property
    def prefix(self) -> str:
        return self.stored_as or ""

    def is_in(self, arrays: Arrays, prefix: str) -> bool:
        if self.nested_class:
            return self.nested_class.is_in(arrays, prefix + self.prefix)
        return prefix + self.array_name in arrays

    def read(self, arrays: Arrays, prefix: str) -> Parameters | np.ndarray:
        if self.nested_class:
            return self.nested_class.from_arrays(arrays, prefix + self.prefix)
        return arrays[prefix + self.array_name]


def _read_layout(parameters_class: type) -> list[_Entry]:
    hints = get_type_hints(parameters_class, include_extras=True)
    entries = []
    for field in fields(parameters_class):
        hint = hints[field.name]
        stored_as = None
        if get_origin(hint) is Annotated:
            hint, mark = get_args(hint)
            stored_as = mark.name
        choices = get_args(hint) or [hint]  # it may also be None
        nested = [choice for choice in choices if isinstance(choice, type) and issubclass(choice, Parameters)]
        entries.append(_Entry(field.name, stored_as, field.default is MISSING, nested[0] if nested else None))
    return entries


_layout: Callable[[type], list[_Entry]] = cache(_read_layout)
