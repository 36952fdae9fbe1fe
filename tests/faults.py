"""Kills, a full disk and rival runs: `python -m tests.faults FOLDER KILLS`. Each run is a fork, to start at once."""

import json
import os
import random
import resource
import shutil
import signal
import sys
import time
from collections import Counter
from pathlib import Path

import firemap
from firemap.store.listing import folder_digest
from tests.tiny import Tiny

DONE = 0
CRASHED = 1
REFUSED = 2


def start(action, most_bytes=None):
    """Returns the id of the process that does it. None of its files may grow beyond `most_bytes`."""
    process_id = os.fork()
    if process_id:
        return process_id
    status = CRASHED
    try:
        if most_bytes:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
        action()
        status = DONE
    except firemap.InputError:
        status = REFUSED
    finally:
        os._exit(status)


def wait(process_id):
    _, status = os.waitpid(process_id, 0)
    return os.waitstatus_to_exitcode(status)


def whole_manifest(out):
    """Once every byte of the results is seen to be as it was written."""
    results = firemap.open_results(out)
    assert results.contents.name == f"v-{folder_digest(results.contents)}"
    return results.manifest


def writers(tiny):
    """Builds the study, issues a forecast, and returns each command that would change the results."""
    weather = tiny.folder / "new.csv"
    predictions = tiny.folder / "mine.csv"
    tiny.build()
    new_weather, _ = tiny.season_after()
    new_weather.to_csv(weather, index=False)
    firemap.table(tiny.out, "predictions").assign(mine=0.1).to_csv(predictions, index=False)
    firemap.forecast(tiny.out, weather=weather, issued="2021-05-09")
    tiny.fires = tiny.fires[1:]
    study = tiny.write()
    return {
        "build": lambda: firemap.build_study(study, tiny.out),
        "forecast": lambda: firemap.forecast(tiny.out, weather=weather, issued="2021-05-10"),
        "add-model": lambda: firemap.add_model(tiny.out, predictions, name="mine"),
    }


def main(folder, kills):
    tiny = Tiny(folder)
    actions = writers(tiny)
    old = whole_manifest(tiny.out)
    backup = shutil.copytree(tiny.out, folder / "before")
    chance = random.Random(1)
    outcomes = Counter()

    def reset():
        shutil.rmtree(tiny.out)
        shutil.copytree(backup, tiny.out)

    for name, action in actions.items():
        reset()
        began = time.perf_counter()
        assert wait(start(action)) == DONE
        seconds = time.perf_counter() - began
        new = whole_manifest(tiny.out)
        reset()
        for _ in range(kills):  # each run also has to cope with what the last one left
            process_id = start(action)
            time.sleep(seconds * chance.uniform(0, 1.1))
            os.kill(process_id, signal.SIGKILL)
            assert wait(process_id) in (DONE, -signal.SIGKILL)
            manifest = whole_manifest(tiny.out)
            assert manifest in (old, new)
            if manifest == old:
                outcomes[f"{name} old"] += 1
            else:
                outcomes[f"{name} new"] += 1
                reset()
        for most_bytes in (10, 3000):
            assert wait(start(action, most_bytes)) == REFUSED
            assert whole_manifest(tiny.out) == old
        rivals = [start(action), start(action)]
        assert sorted(map(wait, rivals)) in ([DONE, DONE], [DONE, REFUSED])
        assert whole_manifest(tiny.out) == new
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
