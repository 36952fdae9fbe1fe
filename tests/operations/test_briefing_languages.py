"""No English is left in what is published or sent in another language."""

import re
from html import unescape

import numpy as np
import pytest

import firemap
from firemap.language import Reader, reading_as
from firemap.language.catalogue import FOLDER_VARIABLE
from firemap.operations.briefing import parts
from firemap.operations.briefing.choosing import chosen_briefing
from firemap.operations.briefing.sheet import sheet
from firemap.operations.daily.job import Recipients
from firemap.operations.daily.ledger import Told
from firemap.operations.daily.messages import CAVEATS, Audience, no_briefing
from firemap.operations.publishing.plain import plain_text, subject
from tests.language.greek import english_in, names_in, write_greek
from tests.operations.forecast_desk import MORNING, Desk

GREEK = Reader("el")


@pytest.fixture(scope="module", autouse=True)
def greek(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    write_greek(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(folder))
        yield


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The model's second revision has moved far, and forecasters have made four more."""
    desk = Desk(tmp_path_factory.mktemp("desk"))
    temp = desk.tiny.weather.groupby("date")["temp"].mean().filter(regex="-0[56]-")
    weights = np.exp(temp / 6)
    desk.tiny.fires["date"] = temp.sample(900, replace=True, weights=weights, random_state=1).index.sort_values()
    desk.tiny.build()
    desk.run()
    desk.run(warmer=12)
    firemap.note(desk.out, "Σημείωση", who="Γραφείο")
    firemap.override(desk.out, "West", expected=6, through="2021-05-21", reason="Λόγος", who="Γραφείο")
    firemap.override(desk.out, "Whole region", level=4, reason="Λόγος", who="Γραφείο")
    firemap.override(desk.out, "East", level=1, through="2021-05-22", reason="Λόγος", who="Γραφείο")
    return desk


def english_left(results, **choices):
    in_english = chosen_briefing(results.current, **choices)
    sheet(in_english)  # so that any cache holds English
    with reading_as(GREEK):
        briefing = chosen_briefing(results.current, **choices)
        shown = unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", sheet(briefing)))
        return english_in(" ".join([shown, plain_text(briefing), subject(briefing)]), names_in(results))


@pytest.mark.parametrize("choices", [{}, {"cause": "lightning"}, {"issued": "2026-07-20"}], ids=str)
def test_the_demos_sheet_and_text(demo, choices):
    assert english_left(demo, **choices) == []


@pytest.mark.parametrize("revision", [None, 2, 4])
def test_a_sheet_and_text_with_revisions_and_overrides(desk, revision):
    assert english_left(firemap.open_results(desk.out), revision=revision) == []


def test_the_daily_messages(desk):
    results = firemap.open_results(desk.out)
    sent_before = Told(kind="briefing", gist="another")
    groups = [{}, {"zones": ["West"], "level": "2", "days": 3}, {"zones": ["East"], "level": "5"}]
    with reading_as(GREEK):
        briefing = chosen_briefing(results.current)
        messages = [no_briefing(results.name, np.datetime64(MORNING), None)]
        for group in groups:
            recipients = Recipients(to="json://127.0.0.1", **group)
            messages.append(Audience(recipients, briefing, set(CAVEATS), None).message(None))
            messages.append(Audience(recipients, briefing, set(), None).message(sent_before))
    assert {message.kind for message in messages} == {"no briefing", "briefing", "warning", "revision", "below level"}
    words = " ".join(f"{message.subject} {message.body}" for message in messages)
    assert english_in(words, names_in(results)) == []


def test_an_issue_keeps_its_revision_notes(desk, tmp_path):
    def notes(results, **choices):
        briefing = chosen_briefing(results.current, **choices)
        return [warning for warning in parts.warnings(briefing) if "moves the fires expected" in warning]

    desk = desk.copy(tmp_path / "desk")
    [live] = notes(firemap.open_results(desk.out))
    assert live.startswith("Revision 2 moves")

    later = desk.run("2021-05-21")
    assert notes(later) == notes(later, issued=MORNING, revision=1) == []
    assert notes(later, issued=MORNING, revision=2) == [live.replace("Revision 2", "This revision")]
    firemap.publish(later, tmp_path / "again", issued=MORNING, revision=5)
    assert live in (tmp_path / "again/briefing.txt").read_text(encoding="utf-8")


def test_a_level_that_a_rebuild_has_left_without_meaning_is_a_warning(desk, tmp_path):
    desk = desk.copy(tmp_path / "desk")
    desk.tiny.text += '\n[briefing]\nlevels = ["Λ", "Ω"]\nlimits = [9]'
    rebuilt = desk.tiny.build()
    briefing = chosen_briefing(rebuilt.current)
    for words in (sheet(briefing), plain_text(briefing)):
        assert re.search("Whole region, 20 May: level 4.* this level is not applied", words)
    assert english_left(rebuilt) == []
