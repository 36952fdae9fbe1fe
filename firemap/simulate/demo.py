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

SEED = 1
SEASONS = 21


def build_demo(out: Path) -> None:
    if out.exists():
        read_manifest(out)  # nothing but results is ever replaced
    with tempfile.TemporaryDirectory() as scratch:
        district = Path(scratch, "district")
        results = Path(scratch, "out")
        study = write_district(district, SEED, SEASONS, troubles=True)
        _adapt_study(study)
        build(study, results, district, {}, _report_nothing)

        mornings = sorted((district / "mornings").iterdir())
        for morning in mornings:
            forecast(results, _morning_request(morning), _report_nothing)
        so_far.update(results, None, _report_nothing)
        set_today(results, mornings[-1].name)

        strip(results)
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(results, out)


def _adapt_study(study: Path) -> None:
    """The demo has the model of count and size too, and compact maps."""
    text = study.read_text(encoding="utf-8").replace("# [count_and_size]\n# ", "[count_and_size]\n")
    study.write_text(text + "compact = true\n", encoding="utf-8")  # [occurrence] is the file's last table


def _morning_request(morning: Path) -> Request:
    """A morning's folder is named for its date."""
    weather_files = [morning / "weather.csv"]
    return Request(weather_files, morning / "fires.csv", morning.name, "yesterday", lightning=morning / "lightning.csv")


def _report_nothing(step: str) -> None:
    pass


def set_today(results: Path, today: str) -> None:
    """The demo has a today of its own, so that its forecast never goes stale."""
    manifest = read_manifest(results)
    with drafting(results) as draft:
        draft.copy(results / manifest["contents"])
        draft.publish(manifest | {"today": today})


if __name__ == "__main__":
    build_demo(Path(sys.argv[1]))
