"""Encoding to disk, and searching from it."""

import random
import sys

import numpy as np
import pytest
from filelock import FileLock

from lib.engine.neighbours import top_k
from sentlab.cache.stages import Stages
from sentlab.cli.main import main
from sentlab.workbench import streaming
from sentlab.workbench.approximate import near_k, recall

TEXTS = [f"{'ab ' * (i % 7)}{chr(97 + i % 26)}" for i in range(50)]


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
        (tmp_path / "texts.txt").write_text("\n".join(texts), encoding="utf-8")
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


def test_two_runs_do_not_share_a_file(command, tmp_path, capsys):
    with FileLock(tmp_path / "out/.v.npy.lock"):
        assert command(TEXTS) == (2, 0) and "Another run" in capsys.readouterr().err


THAI = ["วันนี้อากาศดี", "ฉันชอบกินข้าว", "แมวนอนหลับ"]


def test_a_resumed_encode_gives_the_notices_of_a_whole_one(command, capsys):
    texts = ["a " * 200, THAI[0], "", *TEXTS, "b " * 200]
    assert command(texts, stop=3)[0] == 130
    capsys.readouterr()
    assert command(texts) == (0, 54 - 24) and len(np.load("out/v.npy")) == 54
    said = capsys.readouterr().err
    assert said.count("truncated") == 1 and "2 of 54 texts are truncated to 128 tokens: rows 1, 54." in said
    assert "can't read 1 of 54" in said and "row 2." in said and "order: row 3." in said


@pytest.fixture
def search(tiny, tmp_path, capsys):
    def run(texts, *words):
        (tmp_path / "corpus.txt").write_text("\n".join(texts), encoding="utf-8")
        status = main(["search", tiny(), str(tmp_path / "corpus.txt"), *words])
        said = capsys.readouterr()
        return status, [line.split("\t")[-1] for line in said.out.splitlines()], said.err

    return run


def test_search_never_matches_what_it_cannot_read_and_says_so_from_the_cache_too(search):
    texts = [THAI[0], "a " * 200, "tea", THAI[1]]
    status, lines, said = first = search(texts, "tea", THAI[2])
    assert (status, lines) == (0, ["tea", "tea", "a " * 200, THAI[2]])
    assert "1 of 4 texts are truncated" in said and "rows 1, 4." in said and "can't read the query" in said
    assert search(texts, "tea", THAI[2]) == first
    for corpus, query, message in (
        (THAI, "tea", "can't read any text"),
        (texts, THAI[2], "can't read the query"),
    ):
        status, lines, said = search(corpus, query)
        assert (status, lines) == (2, []) and message in said


def test_search_prints_texts_as_they_are_but_guards_a_formula_that_leaves_the_terminal(search, monkeypatch):
    texts = ["-5 degrees outside", "=SUM(A)"]
    assert set(search(texts, "tea")[1][1:]) == {texts[0], "'=SUM(A)"}
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert set(search(texts, "tea")[1][1:]) == set(texts)


def test_a_prompt_is_applied_or_refused_but_never_ignored(tiny, encoder, tmp_path, capsys):
    (tmp_path / "texts.txt").write_text("tea")
    command = ["encode", tiny(), str(tmp_path / "texts.txt"), "-o", str(tmp_path / "v.npy")]
    both = ["--query-prompt", "ask ", "--document-prompt", "say "]
    assert main([*command, *both]) == main([*command, *both[:2], "--role", "document"]) == 2
    for flags in (both[2:], [*both, "--role", "document"]):
        assert main([*command, *flags, "--overwrite"]) == 0
        assert np.load(tmp_path / "v.npy") == pytest.approx(encoder.encode(["say tea"]), abs=1e-5)
    assert main(["search", *command[1:3], "tea", *both]) == 0
    score = float(capsys.readouterr().out.split("\t")[1])
    assert score == pytest.approx(encoder.score(["ask tea"], ["say tea"])[0], abs=1e-4)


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
    command = ["mine", tiny(), "a", "a", "-o", "out.tsv", "--margin", "absolute", "--all", "--probes", "3"]
    assert main(command) == 2 and main([*command, "--approximate"]) == 0
    assert capsys.readouterr().err.count("Recall for a sample") == 2
    rows = [line.split("\t") for line in (tmp_path / "out.tsv").read_text().splitlines()]
    assert sum(source == target for _, source, target in rows) > 300
