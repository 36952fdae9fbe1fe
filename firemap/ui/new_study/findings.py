"""What was worked out from the files and has no control that shows it, in a few sentences beside the preview."""

from firemap.errors import listing
from firemap.inputs.setup.infer import Proposal
from firemap.inputs.setup.settings import Settings
from firemap.inputs.setup.writing import where_it_lies
from firemap.ui import layout, text
from firemap.ui.new_study import labels


def foremost(proposal: Proposal) -> None:
    """Where the study lies, any positions that were put right, and any places whose names did not match."""
    layout.finding(where_it_lies(proposal))
    for table in labels.COLUMNS:
        if remark := proposal.remarks.get(f"{table}.degrees"):
            degrees = proposal.settings[table]["degrees"]
            reason = remark if table == "fires" else f"the stations’ positions are read as “{degrees}”: {remark}"
            layout.banner(f"{text.capitalised(reason)}.", "alert")
    for note in proposal.survey.notes:
        layout.banner(note, "alert")


def show(proposal: Proposal) -> None:
    fires = proposal.survey.fires
    counted = f"{len(fires):,} fires, from {fires['date'].min():%Y-%m-%d} to {fires['date'].max():%Y-%m-%d}."
    layout.note(" ".join([counted, *_causes(proposal), *_left_out(proposal.settings), *_units(proposal)]))
    layout.note(_views(proposal.settings))


def _causes(proposal: Proposal) -> list[str]:
    if proposal.settings["fires"].get("causes"):
        return []
    why = proposal.remarks.get("fires.columns.*")
    return [f"{text.capitalised(why)}." if why else "All causes are taken as one."]


def _left_out(settings: Settings) -> list[str]:
    skipped = settings["fires"].get("skip", {})
    return [f"Rows whose {column!r} is {listing(values)} are left out." for column, values in skipped.items()]


def _units(proposal: Proposal) -> list[str]:
    sentences = []
    for table in labels.COLUMNS:
        if units := proposal.settings.get(table, {}).get("units"):
            sentences.append(f"Units of the {table}: {', '.join(f'{role} in {unit}' for role, unit in units.items())}.")
            if doubt := proposal.remarks.get(f"{table}.units.*"):
                sentences.append(f"Check these: {doubt}.")
    return sentences


def _views(settings: Settings) -> str:
    made = [label for table, label in labels.ANALYSES.items() if table in settings]
    sentence = f"The study will have: {', '.join(made)}." if made else ""
    if "size" not in settings["fires"].get("columns", {}):
        sentence += " Fire size and large fires need a column of sizes."
    return sentence
