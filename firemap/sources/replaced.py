"""The results that a build replaces. They may be damaged, so only what cannot be made again is relied on."""

from pathlib import Path

import pandas as pd

from firemap.errors import InputError
from firemap.sources.reading import Sources
from firemap.store.listing import Damaged, Listing
from firemap.store.manifests import manifest_to_replace
from firemap.store.results import Results
from firemap.study.inputs import Region


def results_in(folder: Path) -> Results | None:
    manifest = manifest_to_replace(folder)
    if not manifest:
        return None
    try:
        Listing.read(folder / manifest["contents"], manifest)
    except Damaged:
        return Results(folder, manifest, is_listed=False)
    return Results(folder, manifest)


def has_same_cells(old: Results, sources: Sources, cells: pd.DataFrame, columns: list[str]) -> bool:
    try:
        old_cells = old.table("cells")
    except InputError:
        return _has_same_region(old, sources)
    return old_cells[columns].to_numpy().tolist() == cells[columns].to_numpy().tolist()


def _has_same_region(old: Results, sources: Sources) -> bool:
    """The same settings and the same files make the same cells."""
    region = sources.study.region
    file_names = {Path(region.boundary_file.path).name}
    if region.zones and region.zones.path:
        file_names.add(Path(region.zones.path).name)
    digests = {name: digest for name, digest in sources.files.digests.items() if Path(name).name in file_names}
    has_same_files = digests.items() <= old.manifest["inputs"].items()
    return has_same_files and Region.model_validate(old.study["region"]) == region
