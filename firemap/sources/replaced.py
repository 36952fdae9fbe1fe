"""The results that a build replaces. They may be damaged, so only what cannot be made again is relied on."""

from pathlib import Path

import pandas as pd

from firemap.errors import InputError
from firemap.sources.reading import Sources
from firemap.store.folder import manifest_to_replace
from firemap.store.listing import Damaged, Listing
from firemap.store.results import Results


def results_in(folder: Path) -> Results | None:
    if not (manifest := manifest_to_replace(folder)):
        return None
    try:
        Listing.read(folder / manifest["contents"])
    except Damaged:
        return Results(folder, manifest, is_listed=False)
    return Results(folder, manifest)


def has_same_cells(old: Results, sources: Sources, cells: pd.DataFrame, columns: list[str]) -> bool:
    try:
        return old.table("cells")[columns].to_numpy().tolist() == cells[columns].to_numpy().tolist()
    except InputError:  # the same settings and files make the same cells
        region = sources.study.region
        names = {Path(region.boundary).name, Path(region.zones.path if region.zones else "").name}
        read = {name: digest for name, digest in sources.files.digests.items() if Path(name).name in names}
        return old.study["region"] == region.model_dump(mode="json") and read.items() <= old.manifest["inputs"].items()
