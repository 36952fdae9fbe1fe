"""A Dask cluster's part in a build. Its workers run the costly stages ahead, and the build then finds them done."""

import logging
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from firemap.errors import InputError
from firemap.store.stages import Ahead, code_digest

SECONDS_TO_CONNECT = 15


def _run(work: Callable[..., object], arguments: tuple[Any, ...], sign: Path, code: str) -> str | None:
    """On a worker. Returns what is amiss with it."""
    import dask
    from threadpoolctl import threadpool_limits

    if not sign.exists():
        return f"cannot see {sign.parent.parent}. Put the results on storage that all workers share, under one path"
    if code_digest() != code:
        return "has another version of firemap or its libraries. Install the same everywhere"
    threadpool_limits(1)
    dask.config.set(scheduler="synchronous")
    work(*arguments)
    return None


@contextmanager
def connected(address: str | None, folder: Path, report: Callable[[str], None]) -> Iterator[Ahead | None]:
    if address is None:
        yield None
        return
    import distributed

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Start one with: dask scheduler") from None
    (sign := folder / f"{uuid.uuid4().hex}.part").touch()

    def ahead(what: str, work: Callable[..., object], tasks: Sequence[tuple[Any, ...]]) -> None:
        report(f"{what}: waiting for the cluster's workers")
        with warnings.catch_warnings(
            action="ignore"
        ):  # of the inputs' size, but scattered data would die with a worker
            futures = [client.submit(_run, work, task, sign, code_digest(), pure=False) for task in tasks]
        try:
            for done, future in enumerate(distributed.as_completed(futures, loop=client.loop), 1):
                if problem := future.result():
                    raise InputError(f"A worker of {address} {problem}.")
                report(f"{what}: {done} of {len(tasks)} done on the cluster")
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
            raise InputError(
                f"The cluster at {address} lost its scheduler, or one task ended several workers, perhaps for lack of "
                "memory. What is done is kept, so run the build again."
            ) from error

    with client:
        yield ahead
