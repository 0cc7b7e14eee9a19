"""A full disk gives one message, and leaves the earlier result as it was."""

import errno
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from lib.engine.manifest import save_folder
from sentlab.cli.main import main
from sentlab.core import record
from sentlab.workbench import training, vectors

resource = pytest.importorskip("resource")


@contextmanager
def files_limited_to(size):
    """Writes beyond it fail in the kernel, as on a full disk, whichever library makes them."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def results(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize(
    "words",
    [
        "encode {} pairs.csv --column 1 -o out/v.npy --overwrite",
        "search {} pairs.csv tea --column 1",
        "mine {} pairs.csv pairs.csv -o out/pairs.tsv --format text --all --overwrite",
        "improve pairs.csv --model {} --no-teacher --out out/result --overwrite",
    ],
)
def test_each_command(words, tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(training, "train_student", lambda *_: 1.0)  # for speed
    names = [a + b for a in "abcdefgh" for b in "abcdefghij"]
    rows = [f"a {name},the {name}s,{i % 2}" for i, name in enumerate(names)]
    (tmp_path / "pairs.csv").write_text("\n".join(["text1,text2,label", *rows]))
    command = [word.format(tiny()) for word in words.split()]
    if command[0] == "mine":  # with its vectors in the cache, it gets as far as its result
        assert main(command) == 0
    save_folder("out/result", lambda root: (root / "report.html").write_text("earlier"), kind="improve")
    (tmp_path / "out/v.npy").write_text("earlier")
    earlier, _ = results(tmp_path / "out"), capsys.readouterr()
    with files_limited_to(1_000):
        status = main(command)
    said = capsys.readouterr().err
    assert status in (1, 2) and said.count("sentlab: ") == 1 and os.strerror(errno.EFBIG) in said
    assert results(tmp_path / "out") == earlier


@pytest.mark.parametrize(("second_figure", "notes"), [(2_000, 0), (0, 2_000)])
def test_figures_are_not_left_without_their_record(tmp_path, second_figure, notes):
    record.write(tmp_path / "run.json", {}, {tmp_path / "a.png": b"earlier"})
    earlier, figures = (
        results(tmp_path),
        {tmp_path / "a.png": b"new", tmp_path / "b.png": bytes(second_figure)},
    )
    with files_limited_to(1_000), pytest.raises(OSError, match=os.strerror(errno.EFBIG)):
        record.write(tmp_path / "run.json", {"notes": "x" * notes}, figures)
    assert results(tmp_path) == earlier and len(list(tmp_path.iterdir())) == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_results_redirected_to_a_full_disk(monkeypatch, capsys):
    monkeypatch.setattr(vectors, "search", lambda options: print("a result") or 0)
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert main(["search", "model", "corpus", "query"]) == 1
    assert capsys.readouterr().err == "sentlab: No space left on device.\n"
