"""Encoding to disk, and searching from it."""

import gzip
import random

import numpy as np
import pytest
from filelock import FileLock

import lib
from lib.engine.approximate import near_k, recall
from lib.engine.neighbours import top_k
from sentlab.cli.main import main
from sentlab.readers import lines
from sentlab.trials.cache import Stages
from sentlab.workbench import streaming

TEXTS = [f"{'ab ' * (i % 7)}{chr(97 + i % 26)}" for i in range(50)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_streamed_lines_are_the_whole_files_wherever_a_chunk_ends(encoding, tmp_path, monkeypatch):
    rng, path = random.Random(0), tmp_path / "texts"
    for case in range(40):
        monkeypatch.setattr(lines, "CHUNK", rng.randint(4, 9))
        text = "tea " + "".join(rng.choices(["a", " é ", "\n", "\r", "\r\n", "\r\r\n"], k=rng.randint(0, 20)))
        path.write_bytes(gzip.compress(text.encode(encoding)) if case % 2 else text.encode(encoding))
        streamed = lines.stream_lines(path, 100, None if encoding.startswith("utf") else encoding)
        assert list(streamed) == lines.split_lines(text) and len(streamed) == len(lines.split_lines(text))


def test_a_long_line_and_a_changed_file_are_named(tmp_path):
    (path := tmp_path / "texts").write_text("tea\n\nfar too long")
    with pytest.raises(lib.InputError, match="line 3: a text has more than 5"):
        lines.stream_lines(path, 5)
    streamed = lines.stream_lines(path, 50)
    path.write_text("other")
    with pytest.raises(lib.InputError, match="changed while"):
        list(streamed)


@pytest.fixture
def command(tiny, tmp_path, monkeypatch):
    """Runs `encode` in blocks of 8, perhaps interrupted. Gives its status and how many texts it encoded."""
    monkeypatch.setattr(streaming, "BLOCK", 8)
    monkeypatch.chdir(tmp_path)
    encode = streaming._encode  # not the model's own method, whose code is part of the key

    def run(texts, stop=99):
        counts = []

        def counting(encoder, block):
            if len(counts) == stop:
                raise KeyboardInterrupt
            counts.append(len(block))
            return encode(encoder, block)

        monkeypatch.setattr(streaming, "_encode", counting)
        (tmp_path / "texts.txt").write_text("\n".join(texts))
        return main(["encode", tiny(), "texts.txt", "-o", "out/v.npy", "--overwrite"]), sum(counts)

    return run


def test_an_interrupted_encode_continues_from_its_last_whole_block(command, encoder, tmp_path):
    assert command(TEXTS, stop=3) == (130, 24) and not (tmp_path / "out/v.npy").exists()
    (part,) = tmp_path.glob("out/.*.rows")
    part.write_bytes(part.read_bytes()[:-5])  # as if it was killed while writing
    assert command(TEXTS) == (0, 50 - 16)
    assert np.load("out/v.npy") == pytest.approx(encoder.encode(TEXTS), abs=1e-5)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["v.npy"]


def test_other_texts_start_afresh_and_the_old_result_stands_meanwhile(command, encoder, tmp_path):
    assert command(TEXTS[:5])[0] == 0 and command(TEXTS, stop=3)[0] == 130
    assert len(np.load("out/v.npy")) == 5
    assert command(TEXTS[::-1]) == (0, 50) and not list(tmp_path.glob("out/.*"))
    assert np.load("out/v.npy") == pytest.approx(encoder.encode(TEXTS[::-1]), abs=1e-5)


def test_two_runs_do_not_share_a_file_and_truncation_is_told_once(command, encoder, tmp_path, capsys):
    with FileLock(tmp_path / "out/.v.npy.lock"):
        assert command(TEXTS) == (2, 0) and "Another run" in capsys.readouterr().err
    with pytest.warns(UserWarning, match="2 of 52") as caught:
        streaming.write_vectors(encoder, ["a " * 200, *TEXTS, "b " * 200], tmp_path / "v.npy")
    assert len(caught) == 1


def test_a_damaged_mapped_array_is_rebuilt():
    array = np.arange(12).reshape(6, 2)
    path = Stages().park(array).filename
    for size in (0, 150):
        path.write_bytes(path.read_bytes()[:size])
        assert np.array_equal(Stages().park(array), array)


def test_the_approximate_index_finds_neighbours_and_knows_its_recall():
    pytest.importorskip("faiss")
    rng = np.random.default_rng(0)
    corpus = rng.normal(size=(4_000, 16))
    queries = corpus[:500] + 0.1 * rng.normal(size=(500, 16))
    cosines, exact = top_k(queries, corpus, 4)
    few, many = (near_k(queries, corpus, 4, probes) for probes in (1, 50))
    by_hand = np.mean([len(set(a) & set(b)) / 4 for a, b in zip(few[1], exact, strict=True)])
    assert recall(few, queries, corpus)[1] == pytest.approx(by_hand) and by_hand < 0.8
    assert min(recall(many, queries, corpus)) > 0.97 and many[0] == pytest.approx(cosines, abs=0.02)
    assert near_k(queries, corpus, 60, 1)[1].min() >= 0  # more than a cell holds


def test_mine_reports_the_recall_of_its_index(tiny, tmp_path, capsys, monkeypatch):
    pytest.importorskip("faiss")
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    (tmp_path / "a").write_text("\n".join("".join(rng.choices("abcdefgh", k=9)) for _ in range(400)))
    command = ["mine", tiny(), "a", "a", "-o", "out.tsv", "--margin", "absolute", "--probes", "3"]
    assert main(command) == 2 and main([*command, "--approximate"]) == 0
    assert capsys.readouterr().err.count("Recall for a sample") == 2
    rows = [line.split("\t") for line in (tmp_path / "out.tsv").read_text().splitlines()]
    assert sum(source == target for _, source, target in rows) > 300
