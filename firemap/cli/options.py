"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a file that firemap did not write.")]
Folder = Annotated[Path, typer.Argument(metavar="RESULTS", help="A folder that `firemap build` wrote.")]
StudyFile = Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The study file.")]
DataDir = Annotated[Path | None, typer.Option(help="Where the study's paths start; by default, its own folder.")]
Alpha = Annotated[float, typer.Option(help="The Beta family's α, above -1.")]
Beta = Annotated[float, typer.Option(help="Its β. A missed fire costs as much as β/α false alarms.")]
