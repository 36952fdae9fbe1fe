"""A Dask cluster's part in a build. Its workers run the costly stages ahead, and the build then finds them done."""

import logging
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firemap.errors import InputError
from firemap.store.stages import Ahead, code_digest

SECONDS_TO_CONNECT = 15


def _run_on_worker(
    work: Callable[..., object], arguments: tuple[Any, ...], marker: Path, expected_code: str
) -> str | None:
    """Returns what is amiss with the worker, if anything. The build has put `marker` among its stages."""
    import dask
    from threadpoolctl import threadpool_limits

    if not marker.exists():
        results_folder = marker.parent.parent
        return f"cannot see {results_folder}. Put the results on storage that all workers share, under one path"
    if code_digest() != expected_code:
        return "has another version of firemap or its libraries. Install the same everywhere"
    threadpool_limits(1)
    dask.config.set(scheduler="synchronous")
    work(*arguments)
    return None


@dataclass(frozen=True)
class _Cluster:
    client: Any  # of `distributed`
    address: str
    marker: Path
    report: Callable[[str], None]

    def run_ahead(self, what: str, work: Callable[..., object], tasks: Sequence[tuple[Any, ...]]) -> None:
        import distributed

        self.report(f"{what}: waiting for the cluster's workers")
        futures = [self._submit(work, arguments) for arguments in tasks]
        try:
            for done, future in enumerate(distributed.as_completed(futures, loop=self.client.loop), start=1):
                problem = future.result()
                if problem:
                    raise InputError(f"A worker of {self.address} {problem}.")
                self.report(f"{what}: {done} of {len(tasks)} done on the cluster")
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
            raise InputError(
                f"The cluster at {self.address} lost its scheduler, or one task ended several workers, perhaps for "
                "lack of memory.",
                remedy="What is done is kept, so run the build again.",
            ) from error

    def _submit(self, work: Callable[..., object], arguments: tuple[Any, ...]) -> Any:
        # Dask warns of large arguments, but data that was scattered instead would die with its worker.
        with warnings.catch_warnings(action="ignore"):
            return self.client.submit(_run_on_worker, work, arguments, self.marker, code_digest(), pure=False)


def _connect(address: str) -> Any:
    import distributed

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}).",
            setting="--scheduler",
            action="Check",
            remedy="Start one with: dask scheduler",
        ) from None


@contextmanager
def connected(address: str | None, folder: Path, report: Callable[[str], None]) -> Iterator[Ahead | None]:
    """`folder` is that of the stages. Without an `address` there is no cluster."""
    if address is None:
        yield None
        return
    with _connect(address) as client:
        marker = folder / f"{uuid.uuid4().hex}.part"
        marker.touch()
        yield _Cluster(client, address, marker, report).run_ahead
