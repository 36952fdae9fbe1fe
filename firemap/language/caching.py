"""A cache for anything that holds words, numbers or units."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from firemap.language.reader import Reader, reader

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def cache_by_reader(maxsize: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """As `lru_cache`, but what was made for one reader is never given to another."""

    def decorate(make: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @lru_cache(maxsize=maxsize)
        def cached(_reader: Reader, *arguments: Any, **options: Any) -> Result:
            return make(*arguments, **options)

        @wraps(make)
        def for_reader(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
            return cached(reader(), *arguments, **options)  # type: ignore[arg-type]

        return for_reader

    return decorate
