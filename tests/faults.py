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


def start(action, most_bytes=None):
    if not (pid := os.fork()):
        status = 1
        try:
            if most_bytes:
                resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
            action()
            status = 0
        except firemap.InputError:
            status = 2
        finally:
            os._exit(status)
    return pid


def wait(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def main(folder, kills):
    tiny, before, chance = Tiny(folder), folder / "before", random.Random(1)
    tiny.build()
    tiny.season_after()[0].to_csv(weather := folder / "new.csv", index=False)
    firemap.table(tiny.out, "predictions").assign(mine=0.1).to_csv(folder / "mine.csv", index=False)
    old = firemap.forecast(tiny.out, weather=weather, issued="2021-05-09").manifest
    shutil.copytree(tiny.out, before)
    tiny.fires, outcomes = tiny.fires[1:], Counter()
    study = tiny.write()
    actions = {
        "build": lambda: firemap.build_study(study, tiny.out),
        "forecast": lambda: firemap.forecast(tiny.out, weather=weather, issued="2021-05-10"),
        "add-model": lambda: firemap.add_model(tiny.out, folder / "mine.csv", name="mine"),
    }

    def state():
        results = firemap.open_results(tiny.out)
        assert results.contents.name == f"v-{folder_digest(results.contents)}"
        return results.manifest

    def reset():
        shutil.rmtree(tiny.out)
        shutil.copytree(before, tiny.out)

    for name, action in actions.items():
        reset()
        began = time.perf_counter()
        assert wait(start(action)) == 0
        took, new = time.perf_counter() - began, state()
        reset()
        for _ in range(kills):  # each run also has to cope with what the last one left
            pid = start(action)
            time.sleep(took * chance.uniform(0, 1.1))
            os.kill(pid, signal.SIGKILL)
            assert wait(pid) in (0, -signal.SIGKILL)
            outcomes[f"{name} {['old', 'new'][is_new := [old, new].index(state())]}"] += 1
            reset() if is_new else None
        for most_bytes in (10, 3000):
            assert (wait(start(action, most_bytes)), state()) == (2, old)
        statuses = sorted(map(wait, [start(action), start(action)]))
        assert (statuses in ([0, 0], [0, 2]), state()) == (True, new)
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
