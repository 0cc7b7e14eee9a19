"""What a save leaves when its process is killed."""

import subprocess
import sys

import pytest

from lib.engine.manifest import save_folder
from lib.files import atomic, write_bytes

# os._exit runs no `finally`, just as kill -9 doesn't.
SAVE = """
import os, pathlib, sys
from lib.engine.manifest import save_folder

def rename_and_die(path, target, rename=pathlib.Path.rename):
    rename(path, target)
    os._exit(9)

if sys.argv[2] == "writing":
    save_folder(sys.argv[1], lambda root: os._exit(9))
pathlib.Path.rename = rename_and_die
save_folder(sys.argv[1], lambda root: None)
"""
WRITE = """
import os, pathlib, sys
from lib.files import atomic

with atomic(pathlib.Path(sys.argv[1])) as scratch:
    scratch.write_text("half")
    os._exit(9)
"""


@pytest.mark.parametrize("moment", ["writing", "swapping"])
def test_the_next_save_clears_up_and_keeps_the_users_files(tmp_path, moment):
    out = tmp_path / "out [1]"
    save_folder(out, lambda root: (root / "weights").write_text("first"))
    (out / "notes.txt").write_text("mine")
    assert subprocess.run([sys.executable, "-c", SAVE, out, moment]).returncode == 9
    assert list(tmp_path.glob(".*"))
    save_folder(out, lambda root: (root / "weights").write_text("second"))
    assert list(tmp_path.iterdir()) == [out]
    assert [(out / name).read_text() for name in ("weights", "notes.txt")] == ["second", "mine"]


def test_a_dead_writers_scratch_file_goes_and_a_living_ones_stays(tmp_path):
    out = tmp_path / "scores.csv"
    assert subprocess.run([sys.executable, "-c", WRITE, out]).returncode == 9
    assert list(tmp_path.glob(".*"))
    with atomic(out) as scratch:
        scratch.write_text("outer")
        write_bytes(out, b"inner")
    assert list(tmp_path.iterdir()) == [out] and out.read_text() == "outer"
