"""Rebuilding the bundled demo: `python -m firemap.simulate.demo FOLDER`."""

import shutil
import sys
import tempfile
from pathlib import Path

from firemap.analyses.count_and_size.fitting import so_far
from firemap.operations.forecast.run import Request, forecast
from firemap.pipeline.building import build
from firemap.simulate.district import write_district
from firemap.store.folder import drafting, read_manifest, strip


def build_demo(out: Path) -> None:
    if out.exists():
        read_manifest(out)  # nothing but results is ever replaced
    with tempfile.TemporaryDirectory() as scratch:
        study, results = (
            write_district(Path(scratch, "district"), seed=1, seasons=21, troubles=True),
            Path(scratch, "out"),
        )
        text = study.read_text(encoding="utf-8").replace("# [count_and_size]\n# ", "[count_and_size]\n")
        study.write_text(text + "compact = true\n", encoding="utf-8")  # [occurrence] is the file's last table
        build(study, results, study.parent, {}, lambda step: None)
        for morning in sorted((study.parent / "mornings").iterdir()):
            request = Request(
                [morning / "weather.csv"],
                morning / "fires.csv",
                morning.name,
                "yesterday",
                lightning=morning / "lightning.csv",
            )
            forecast(results, request, lambda step: None)
        so_far.update(results, None, lambda step: None)
        set_today(results, morning.name)
        strip(results)
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(results, out)


def set_today(results: Path, today: str) -> None:
    """The demo has a today of its own, so that its forecast never goes stale."""
    manifest = read_manifest(results)
    with drafting(results) as draft:
        draft.copy(results / manifest["contents"])
        draft.publish(manifest | {"today": today})


if __name__ == "__main__":
    build_demo(Path(sys.argv[1]))
