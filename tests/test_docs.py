"""The manual is true: its names exist, and its commands and code run.

A page's blocks run in order, in a copy of the folder that the tutorial leaves. One that cannot run there has a line
`<!-- not run: REASON -->` above it.
"""

import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import typer.main

import firemap
from firemap.cli import app
from tests.conftest import ROOT

BLOCK = re.compile(r"(?P<excuse><!-- not run: .+ -->\n)?^```(?P<language>sh|python)\n(?P<code>(?s:.*?))^```", re.M)
TUTORIAL = ROOT / "docs/tutorial.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


class Block(NamedTuple):
    excuse: str
    language: str
    code: str


def blocks(page):
    return [Block(*parts) for parts in BLOCK.findall(page.read_text(encoding="utf-8"))]


def code_to_run(page, language):
    return "".join(block.code for block in blocks(page) if block.language == language and not block.excuse)


def run_page(page, folder):
    """`firemap serve` never ends, and the tests in a browser run it."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "HOME": str(folder)}
    commands = re.sub(r"(?m)^firemap serve .*$", "", code_to_run(page, "sh"))
    for command in (["bash", "-ec", commands], [sys.executable, "-c", code_to_run(page, "python")]):
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def after_tutorial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    run_page(TUTORIAL, folder)
    return folder


@pytest.mark.release
def test_the_tutorial_ends_with_a_forecast_for_the_crews(after_tutorial):
    assert firemap.open_results(after_tutorial / "results/district").forecast.issued == "2026-07-17"
    assert (after_tutorial / "published/briefing.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.release
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page != TUTORIAL and any(not block.excuse for block in blocks(page))],
    ids=lambda page: page.stem,
)
def test_a_pages_commands_and_code_run(page, after_tutorial, tmp_path):
    shutil.copytree(after_tutorial, tmp_path, symlinks=True, dirs_exist_ok=True)
    run_page(page, tmp_path)


def test_every_command_that_is_shown_exists_with_its_options():
    commands = typer.main.get_command(app).commands
    scripts = [block.code for page in [*PAGES, ROOT / "README.md"] for block in blocks(page) if block.language == "sh"]
    lines = re.findall(r"(?m)^firemap .*", "".join(scripts).replace("\\\n", ""))
    assert len(lines) > 30
    for line in lines:
        _, name, *arguments = shlex.split(line, comments=True)
        if name != "export":  # its options depend on the table, and its examples all run
            options = {option for parameter in commands[name].params for option in parameter.opts}
            assert {argument for argument in arguments if argument.startswith("--")} <= options, line


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert set(re.findall(r"(?m)^::: firemap\.(\w+)", reference)) >= set(firemap.__all__)


def test_the_readmes_links_lead_to_files():
    links = re.findall(r"\]\(([^)#]+)", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert len(links) > 10
    assert [link for link in links if not (ROOT / link).exists()] == []


def test_every_function_in_the_table_of_sources_exists():
    names = re.findall(
        r"^\|[^|]+\| `([\w.]+)` \|", (ROOT / "docs/sources.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert len(names) > 50
    for name in names:
        assert callable(pkgutil.resolve_name(f"firemap.{name}")), name
