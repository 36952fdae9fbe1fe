"""A table is a function of the results. Its other parameters are its choices, in Python and on the command line."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar, get_type_hints

import pandas as pd

Rows: TypeAlias = pd.DataFrame | Iterator[pd.DataFrame]  # a large table comes in parts
Maker = TypeVar("Maker", bound=Callable[..., Rows])


@dataclass(frozen=True)
class Choice:
    """Annotates a table's parameter with how `firemap export` takes it."""

    help: str
    kind: type = str
    form: Literal["one", "several", "pairs"] = "one"  # the last two repeat the option; a pair is NAME=VALUE
    option: str = ""  # if it is not the parameter's name


@dataclass(frozen=True)
class Table:
    make: Callable[..., Rows]
    with_forecasts: bool = False  # whether it gets the days of the forecasts too
    write_geotiff: Callable[..., None] | None = None  # for a map that is not of cells: takes results, file and choices

    @property
    def choices(self) -> dict[str, Choice]:
        hints = get_type_hints(self.make, include_extras=True)
        _, *names = inspect.signature(self.make).parameters
        return {name: hints[name].__metadata__[0] for name in names}


class Tables(dict[str, Table]):
    def add(self, name: str = "", **properties: Any) -> Callable[[Maker], Maker]:
        """A decorator. The table takes the function's name, unless it is given another."""

        def added(make: Maker) -> Maker:
            self[name or make.__name__] = Table(make, **properties)
            return make

        return added
