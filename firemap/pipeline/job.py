"""A build that the dashboard started: `python -m firemap.pipeline.job FOLDER`."""

import os
import sys
import threading
import time
from pathlib import Path

from firemap.errors import InputError
from firemap.store.workspace import Job

SECONDS_BETWEEN_LOOKS = 0.2  # for a wish to cancel


def _watch(job: Job) -> None:
    """A build can be ended at any moment, and takes up its finished stages when it is started again."""
    while job.note("cancel") is None and job.folder.exists():
        time.sleep(SECONDS_BETWEEN_LOOKS)
    os._exit(1)


def run(job: Job) -> None:
    with job.lock:
        job.say("starting", "")  # from here on, the lock shows that it is running
        threading.Thread(target=_watch, args=[job], daemon=True).start()
        try:
            from firemap.pipeline.building import build  # slow to import, so only once it can be cancelled

            build(job.study, job.results, job.folder, classifiers={}, report=lambda step: job.say("step", step))
        except InputError as error:
            job.fail(error)
            raise
        except Exception:
            job.fail(InputError("The build failed; log.txt in its folder says why."))
            raise
        job.unsay("unfinished")


if __name__ == "__main__":
    run(Job(Path(sys.argv[1])))
