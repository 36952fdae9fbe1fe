import itertools
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from firemap import InputError
from firemap.operations.publishing import folder

NAMES = ("briefing.txt", "map.png", "forecast.json")


def put(out, words):
    with folder.holding(out):
        folder.switch_to(out, dict.fromkeys(NAMES, words.encode()))


def seen(out):
    return {(out / name).read_text() if (out / name).exists() else None for name in NAMES}


@pytest.mark.parametrize("before", [None, "old"])
def test_a_crash_at_any_step_leaves_one_whole_set(tmp_path, monkeypatch, before):
    """A copy of the folder as it is before each change to the disk is what a crash there would leave."""
    out = tmp_path / "out"
    out.mkdir()
    for _ in range(2 if before else 0):
        put(out, before)
    crashes = []
    is_copying = False

    def with_copy_before(change):
        def changed(*arguments, **options):
            nonlocal is_copying
            if not is_copying:
                is_copying = True
                crashes.append(shutil.copytree(out, tmp_path / str(len(crashes)), symlinks=True))
                is_copying = False
            return change(*arguments, **options)

        return changed

    with monkeypatch.context() as patch:
        for name in ("mkdir", "fsync", "symlink", "replace", "rename", "unlink", "rmdir"):
            patch.setattr(os, name, with_copy_before(getattr(os, name)))
        put(out, "new")

    assert [state for state, _ in itertools.groupby(map(seen, crashes))] == [{before}, {"new"}]
    for crashed in crashes:
        put(crashed, "next")
        assert seen(crashed) == {"next"}
        assert len(list(crashed.glob(".firemap/set-*"))) <= 2


def test_publishes_at_once_take_turns(tmp_path):
    out = tmp_path / "out"
    start = threading.Barrier(4)

    def several(writer):
        start.wait()
        for number in range(3):
            put(out, f"{writer} {number}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(several, range(4)))
    (last,) = seen(out)
    assert last.endswith(" 2")
    assert len(list(out.glob(".firemap/set-*"))) == 2


def test_a_full_disk_leaves_the_last_set(tmp_path, monkeypatch):
    put(tmp_path, "old")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        put(tmp_path, "new")
    assert seen(tmp_path) == {"old"}
    assert len(list(tmp_path.glob(".firemap/set-*"))) == 1


@pytest.mark.parametrize("name", ["index.html", "briefing.txt"])
def test_a_foreign_folder_is_refused_and_left_as_it_is(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="which firemap did not publish"):
        put(tmp_path, "new")
    with pytest.raises(InputError, match="it is a file"):
        put(tmp_path / name, "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_what_others_add_or_change_is_kept(tmp_path):
    put(tmp_path / "fr", "French")
    put(tmp_path, "first")
    (tmp_path / "forecast.tif.aux.xml").write_text("a GIS's")
    put(tmp_path, "second")
    assert (tmp_path / "forecast.tif.aux.xml").read_text() == "a GIS's"
    assert seen(tmp_path / "fr") == {"French"}

    for _ in ("edited through its link", "saved as a new file"):
        (tmp_path / "briefing.txt").write_text("mine")
        with pytest.raises(InputError, match="not as firemap published it"):
            put(tmp_path, "third")
        assert seen(tmp_path) == {"mine", "second"}
        (tmp_path / "briefing.txt").unlink()
    put(tmp_path, "third")
    assert seen(tmp_path) == {"third"}


@pytest.mark.parametrize("rights", [0o755, 0o750, 0o700])
def test_the_files_are_as_readable_as_the_folder_whatever_the_umask(tmp_path, rights):
    tmp_path.chmod(rights)
    usual = os.umask(0o077 if rights == 0o755 else 0)
    try:
        put(tmp_path, "new")
    finally:
        os.umask(usual)
    file = (tmp_path / "map.png").resolve()
    assert [path.stat().st_mode & 0o777 for path in (file, *file.parents[:2])] == [rights & 0o666, rights, rights]


def test_a_copy_of_the_folder_and_a_drive_without_links_can_be_published_to(tmp_path, monkeypatch):
    put(tmp_path / "out", "old")
    copy = shutil.copytree(tmp_path / "out", tmp_path / "copy")
    put(copy, "new")
    assert seen(copy) == {"new"}

    def no_links(path, target):
        raise OSError(95, "Operation not supported")

    monkeypatch.setattr(Path, "symlink_to", no_links)
    for words in ("first", "second", "third"):
        put(tmp_path / "drive", words)
        assert seen(tmp_path / "drive") == {words}
    assert len(list(tmp_path.glob("drive/.firemap/set-*"))) == 1
