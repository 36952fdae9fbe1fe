"""The catalogues agree with the code, and an agency's go over them."""

import ast
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from firemap.cli import app
from firemap.errors import InputError
from firemap.language import Reader, reading_as, template, tr, translation_note, trn
from firemap.language.catalogue import BUILT_IN, FOLDER_VARIABLE, IN_BRACES, PLACEHOLDER, catalogue, check_file, read_po
from firemap.language.stored_messages import MESSAGES

LANGUAGES = ("es", "fr", "pt")
HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=utf-8\\n"\n'
POLISH_PLURALS = "nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);"


@pytest.fixture
def agency(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))

    def write(name, entries, encoding="utf-8"):
        (tmp_path / name).write_text(HEADER + entries, encoding=encoding)

    return write


def reading(language):
    return reading_as(Reader.of_study({}, language))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_marked_message_has_a_translation_with_its_placeholders(language):
    path = BUILT_IN / f"{language}.po"
    check_file(path)
    marked = set(template.marked_messages())
    listed = {entry.id if entry.pluralizable else (entry.id,) for entry in read_po(path) if entry.id}
    assert listed == marked, "run make messages"
    assert [message for message in marked if message[0] not in catalogue(language).translations] == []


def test_a_message_has_only_plain_names_in_braces_and_one_plural():
    messages = list(template.marked_messages())
    in_braces = {found for message in messages for form in message for found in IN_BRACES.findall(form)}
    assert [found for found in in_braces if not PLACEHOLDER.fullmatch(found)] == []
    assert len({message[0] for message in messages}) == len(messages)


def test_the_code_still_writes_each_stored_message():
    written = []
    for path in template.PACKAGE.rglob("*.py"):
        if path.name != "stored_messages.py":
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            written += [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    all_words = "\n".join(written)
    put_together = {"No fire is reported from", "No fire is reported in", "Whole region from", "more zones"}
    put_together |= {
        "more readings",
        "the others explain it, with a VIF of over",
        "are usual, so those days are unknown",
    }
    for message in MESSAGES:
        for words in PLACEHOLDER.split(message)[::2]:
            for sentence in words.split(". "):
                assert sentence.strip(" .") in all_words or sentence.strip() in put_together, message


def test_english_loads_no_babel():
    script = (
        "import sys; from firemap.language import Reader, reading_as, tr; from firemap.language.stored import retold\n"
        "with reading_as(Reader.of_study({})): print(tr('Fire'), retold('on 2022-06-02'), 'babel' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed == "Fire on 2022-06-02 False\n"


def test_an_unknown_language_is_refused_with_the_choices():
    for language in ("de", "French", "../fr"):
        with pytest.raises(InputError, match="Choose from 'en', 'es', 'fr', 'pt'"):
            Reader.of_study({}, language)
    study = {"briefing": {"language": "pt_br", "units": "us"}}
    assert Reader.of_study(study) == Reader("pt-BR", "us")
    assert Reader.of_study(study, "FR", "metric") == Reader("fr", "metric")


def test_an_agency_rewords_any_language_and_keeps_the_rest(agency):
    agency("en.po", '\nmsgid "Zone"\nmsgstr "District"\n')
    agency("fr.po", '\nmsgid "Zone"\nmsgstr "Département"\n\n#, fuzzy\nmsgid "Fire"\nmsgstr "Non"\n', "utf-8-sig")
    agency("fr_CA.po", '\nmsgid "Cells"\nmsgstr "Cellules"\n')
    shown = {}
    for language in ("en", "fr", "fr-CA"):
        with reading(language):
            shown[language] = [tr("Zone"), tr("Fire"), tr("Cells"), bool(translation_note())]
    assert shown == {
        "en": ["District", "Fire", "Cells", False],
        "fr": ["Département", "Feu", "Mailles", True],
        "fr-CA": ["Département", "Feu", "Cellules", True],
    }


def test_a_new_language_has_its_own_plural_rule(agency):
    entry = 'msgid "{count} fire"\nmsgid_plural "{count} fires"\nmsgstr[0] "jeden pożar"\n'
    entry += 'msgstr[1] "{count} pożary"\nmsgstr[2] "{count} pożarów"\n'
    agency("pl.po", f'"Plural-Forms: {POLISH_PLURALS}\\n"\n\n{entry}')
    with reading("pl"):
        counts = [trn("{count} fire", "{count} fires", count) for count in (1, 22, 12_000)]
        assert counts == ["jeden pożar", "22 pożary", "12\xa0000 pożarów"]
        assert tr("Zone") == "Zone"


@pytest.mark.parametrize(
    ("entry", "encoding", "problem"),
    [
        ('msgid "at {town}"\nmsgstr "bei {stadt}"', "utf-8", "line 5: .* has {stadt}, which the English does not"),
        ('msgid "at {town}"\nmsgstr "{town} {town.__class__}"', "utf-8", "has {town.__class__}"),
        ('msgid "at {town}"\nmsgstr "bei"', "utf-8", "lacks {town}"),
        ('msgid "Zone"\nBezirk', "utf-8", "line 6 is not in gettext’s form"),
        ('msgid "Zone"\nmsgstr "Bezirk', "utf-8", "line 6 is not in gettext’s form"),
        ('msgid "Zone"\nmsgstr "Fläche"', "cp1252", "Save it as UTF-8"),
        ('msgid "a"\nmsgid_plural "b"\nmsgstr[0] "c"\nmsgstr[1] ""', "utf-8", "needs 2 plural forms"),
    ],
)
def test_a_broken_catalogue_is_named_with_its_fault(agency, entry, encoding, problem):
    agency("de.po", f"\n{entry}\n", encoding)
    with pytest.raises(InputError, match=f"de.po: .*{problem}"):
        Reader.of_study({}, "de")
    assert Reader.of_study({}, "fr").language == "fr"


def test_the_command_starts_a_catalogue_and_keeps_its_translations(tmp_path, monkeypatch):
    path = tmp_path / "de.po"
    assert CliRunner().invoke(app, ["messages", str(path)]).exit_code == 0
    started = path.read_text(encoding="utf-8")
    edited = started.replace('msgid "Zone"\nmsgstr ""', '# As the brigades say\nmsgid "Zone"\nmsgstr "Bezirk"')
    path.write_text(edited + '\nmsgid "Arson"\nmsgstr "Brandstiftung"\n', encoding="utf-8")
    assert CliRunner().invoke(app, ["messages", str(path)]).exit_code == 0
    assert "# As the brigades say" in path.read_text(encoding="utf-8")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with reading("de"):
        assert [tr("Zone"), tr("Arson"), tr("Fire")] == ["Bezirk", "Brandstiftung", "Fire"]
