"""The whole review: its sections in order, in one file with all that it needs."""

from pathlib import Path

import pandas as pd
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.settings import Occurrence
from firemap.analyses.registry import ANALYSES
from firemap.errors import InputError
from firemap.exports.files import write_whole
from firemap.language import Reader, reading_as
from firemap.operations.review import occurrence
from firemap.operations.review.limits import limits
from firemap.operations.review.parts import Section
from firemap.scoring.beta import check_shape
from firemap.store.results import Results
from firemap.ui import audit_summary, markup, text
from firemap.ui.markup import Column
from firemap.ui.templating import render

DIGEST_SHOWN = 12  # characters


def write_review(results: Results, out: Path, alpha: float, beta: float, overwrite: bool) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError("the review is a web page, so end the name with .html.", file=out)
    check_shape(alpha, beta)
    with reading_as(Reader()):
        page = _page(results.built, alpha, beta)
    write_whole(results, out, lambda file: file.write(page.encode()), overwrite)


def _page(results: Results, alpha: float, beta: float) -> Markup:
    sections = [_data(results), _split(results)]
    if results.has_daily_maps and results.occurrence.scored:
        sections += occurrence.sections(results, alpha, beta)
    sections += [_other_analyses(results), _limits(results), _provenance(results)]
    return render(
        "operations/review/templates/review.html",
        name=results.name,
        heading=markup.heading(results, "Model review", "How far to trust this study’s models."),
        style=markup.style("pages.css", "../operations/review/templates/review.css"),
        plotly=Markup(get_plotlyjs()),
        sections=[section for section in sections if section.parts],
        credit=text.credit(results.study),
    )


def _data(results: Results) -> Section:
    section = Section("Data")
    section.finding(audit_summary.answer(results))
    section.add(audit_summary.every_row(results))
    section.points(results.manifest["notes"])
    return section


def _split(results: Results) -> Section:
    section = Section("Split")
    if not results.study.get("period"):
        section.note("This study is a bare table of fires. Its study file says which of them are tested on.")
        return section
    section.add(markup.figures(audit_summary.seasons_and_cells(results)))
    if results.has_daily_maps:
        is_training = results.array("daily/out_of_fold")[results.table("fires")["day"]]
        default = model_name(results.occurrence.default_model)
        section.finding(
            f"The models learned from {text.counted(int(is_training.sum()), 'fire')}, and the test seasons have "
            f"{(~is_training).sum():,}. {default} is the default, chosen on held-out training seasons."
        )
    return section


def _other_analyses(results: Results) -> Section:
    section = Section("Other analyses")
    for analysis in ANALYSES:
        if analysis.key in results.manifest and analysis.key != Occurrence.key:
            printed = "\n".join(analysis.describe(results)).strip()
            if printed:
                section.printed(printed)
    return section


def _limits(results: Results) -> Section:
    section = Section("Limits")
    section.points(limits(results))
    return section


def _provenance(results: Results) -> Section:
    section = Section("What it was built from")
    files = pd.DataFrame(results.manifest["inputs"].items(), columns=["file", "digest"])
    columns = [
        Column("file", "File", words=True),
        Column("digest", "Start of its SHA-256", lambda digest: digest[:DIGEST_SHOWN], words=True),
    ]
    section.add(markup.table(files, columns, height=320, tight=True))
    libraries = ", ".join(f"{name} {version}" for name, version in results.manifest["libraries"].items())
    section.note(f"The seed was {results.manifest['seed']}. Libraries: {libraries}.")
    return section
