"""The command that starts or updates an agency's catalogue."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def messages(
    out: Annotated[Path, typer.Argument(metavar="LANGUAGE.po", help="Named for its language, like de.po or pt_BR.po.")],
) -> None:
    """Write every message to a gettext catalogue, to translate or reword. One that exists keeps its translations."""
    from firemap.language.catalogue import FOLDER_VARIABLE, USUAL_FOLDER, check_file
    from firemap.language.template import write_template

    untranslated = write_template(out)
    check_file(out)
    print(f"{out} has {untranslated:,} messages with no translation. Those keep firemap's wording.")
    print(f"firemap reads the catalogues in {USUAL_FOLDER}, or in the folder that {FOLDER_VARIABLE} names.")
