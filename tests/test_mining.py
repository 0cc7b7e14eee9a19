import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from lib.engine.neighbours import both_ways
from lib.laser import Neighbours, mine
from lib.laser.mining import MARGINS, RETRIEVALS
from sentlab.cli.main import main
from sentlab.evaluation.bitext import f1_of, held_out_counts, tuned_threshold
from sentlab.readers import bitext
from sentlab.readers.lines import read_lines
from sentlab.workbench.decoys import choose_threshold, lowest_credible


def brute_force(x, y, k, margin, retrieval):
    cos = 1 - cdist(x, y, "cosine")
    near_x = [sorted(range(len(y)), key=lambda j: -cos[i, j])[:k] for i in range(len(x))]
    near_y = [sorted(range(len(x)), key=lambda i: -cos[i, j])[:k] for j in range(len(y))]

    def score(pair):
        i, j = pair
        usual = (cos[i, near_x[i]].mean() + cos[near_y[j], j].mean()) / 2
        return {"absolute": cos[pair], "distance": cos[pair] - usual, "ratio": cos[pair] / usual}[margin]

    forward = {max(((i, j) for j in near), key=score) for i, near in enumerate(near_x)}
    backward = {max(((i, j) for i in near), key=score) for j, near in enumerate(near_y)}
    greedy = []
    for i, j in sorted(forward | backward, key=score, reverse=True):
        if all(i != a and j != b for a, b in greedy):
            greedy.append((i, j))
    pairs = {"forward": forward, "backward": backward, "intersection": forward & backward, "max": greedy}
    return {pair: score(pair) for pair in pairs[retrieval]}


@pytest.mark.parametrize("retrieval", RETRIEVALS)
@pytest.mark.parametrize("margin", MARGINS)
@pytest.mark.parametrize(("sources", "targets"), [(3, 2), (1, 1), (37, 50)])
def test_scores_match_a_brute_force_calculation(margin, retrieval, sources, targets):
    rng = np.random.default_rng(sources)
    x, y = rng.normal(1, 1, (sources, 8)), rng.normal(1, 1, (targets, 8))
    pairs = mine(Neighbours(*both_ways(x, y, 4, block=16)), margin, retrieval)
    found = {(source, target): score for source, target, score in pairs.itertuples(index=False)}
    assert found == pytest.approx(brute_force(x, y, 4, margin, retrieval), abs=1e-5)
    assert len(found) == len(pairs) and pairs.score.is_monotonic_decreasing


def test_the_margin_removes_a_hub():
    near = Neighbours.of_cosines([[0.8, 0.1, 0.85], [0.1, 0.8, 0.85], [0.1, 0.1, 0.9]], k=2)
    assert mine(near, "absolute", "forward").sort_values("source").target.tolist() == [2, 2, 2]
    assert mine(near, "ratio", "forward").sort_values("source").target.tolist() == [0, 1, 2]


def mined(*rows):
    return pd.DataFrame(rows, columns=["source", "target", "score"])


def test_the_threshold_lies_midway_and_never_parts_a_tie():
    gold = np.array([[0, 0], [1, 1]])
    assert tuned_threshold(mined((0, 0, 9), (1, 1, 7), (2, 2, 3)), gold) == 5
    assert tuned_threshold(mined((0, 0, 9), (1, 1, 7), (2, 2, 7), (3, 3, 7), (4, 4, 7), (5, 5, 1)), gold) == 8


def test_f1_is_scored_on_pairs_that_did_not_tune_the_threshold():
    pairs = mined((0, 0, 9), (1, 1, 8), (3, 9, 7), (5, 5, 4), (2, 9, 1))
    counts, threshold = held_out_counts(pairs, np.array([[0, 0], [1, 1], [5, 5], [7, 7]]), sources=8)
    assert threshold == 5 and f1_of(counts) == pytest.approx(200 * 1 / (2 + 3))


def test_planted_and_thinned_sets_keep_their_gold_and_hide_no_other_pair():
    whole = bitext.planted(pd.DataFrame({"de": range(200), "en": range(200)}))
    for task, size in ((whole, 110), (bitext.thinned(whole, 50), 50)):
        assert len(task.sources) == len(task.targets) == size
        assert all(task.sources[i] == task.targets[j] for i, j in task.gold)
        assert len(set(task.sources) & set(task.targets)) == len(task.gold) == 20


LINES = ["tea for two", "", "café au lait – “crème brûlée”", "red kite"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_files_read_alike_however_they_were_saved(tmp_path, encoding, end):
    for content in (
        end.join(LINES).encode(encoding),
        gzip.compress((end.join(LINES) + end).encode(encoding)),
    ):
        (tmp_path / "f").write_bytes(content)
        assert read_lines(tmp_path / "f") == LINES


def test_unicode_separators_do_not_end_a_line(tmp_path):
    (tmp_path / "f").write_bytes("a\u2028b\x85c\n".encode())
    assert read_lines(tmp_path / "f") == ["a\u2028b\x85c"]


@pytest.fixture
def command(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(source, target, *flags, model=None):
        (tmp_path / "a").write_text(source, encoding="utf-8")
        (tmp_path / "b").write_text(target, encoding="utf-8")
        status = main(["mine", model or tiny(), "a", "b", "-o", "out.tsv", *flags])
        return status, "".join(capsys.readouterr())

    return run


def written(tmp_path):
    with (tmp_path / "out.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


def test_the_command_merges_repeats_and_keeps_text_as_text(command, tmp_path):
    status, said = command(
        'tea\n\n=SUM(A)\ntea\n"old" oak\n', '"old" oak\n=SUM(A)\ntea', "--margin", "absolute", "--all"
    )
    assert status == 0 and "3 and 3 distinct" in said
    assert sorted(written(tmp_path)) == [["1.0000", text, text] for text in ('"old" oak', "'=SUM(A)", "tea")]


def test_the_command_reads_bucc_and_tunes_a_threshold(command, tmp_path):
    (tmp_path / "gold").write_text("de-1\ten-3\nde-2\ten-1\n")
    files = "de-1\ttea\nde-2\tred kite\nde-3\tzzz\n", "en-1\tred kite\nen-2\tan old oak\nen-3\ttea\n"
    status, said = command(*files, "--gold", "gold", "--margin", "absolute")
    assert status == 0 and "F1 100.0" in said
    assert sorted(row[1:] for row in written(tmp_path)) == [["red kite"] * 2, ["tea"] * 2]


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        ("\n \n", [], "holds no sentences"),
        ("de-1\ta\nde-2\tb\nc", [], "line 3 does not"),
        ("de-1\ta\nde-1\tb", [], "repeats the id"),
        ("a", ["--format", "bucc"], "no tab"),
        ("a", ["--target-encoding", "latin-99"], "not 'latin-99'"),
        ("é", ["--encoding", "ascii"], "line 1: this is not ascii"),
        ("a", ["--all", "--threshold", "1"], "not allowed with"),
        ("a", ["-o", "out.xls"], "can't be written"),
        ("a", ["-k", "0"], "above 0"),
        ("a", ["--threshold", "nan"], "a number"),
        ("a", ["--gold", "b"], "line 1"),
        ("a", ["--gold", "absent"], "can't be read"),
        ("a", ["-o", "a", "--overwrite"], "one of the inputs"),
        ("a", ["-o", "a/out.tsv"], "can't be written"),
    ],
)
def test_bad_input_gets_one_message(command, tmp_path, source, flags, message):
    status, said = command(source, "tea", *flags)
    assert status == 2 and message in said and said.count("\n") == 1
    assert not (tmp_path / "out.tsv").exists() and (tmp_path / "a").read_text() == source


def test_an_earlier_result_is_replaced_only_when_asked(command, tmp_path):
    (tmp_path / "out.tsv").write_text("mine")
    assert command("tea", "tea")[0] == 2 and written(tmp_path) == [["mine"]]
    assert command("tea", "tea", "--overwrite", "--threshold", "9")[0] == 0 and written(tmp_path) == []


def test_line_numbers_count_blank_lines_and_name_a_repeats_first_place(command, tmp_path):
    flags = "--margin", "absolute", "--all", "--line-numbers"
    assert command("\ntea\noak\ntea\n", "oak\n\n\ntea\n", *flags)[0] == 0
    assert sorted(row[2:] for row in written(tmp_path)) == [["oak", "3", "1"], ["tea", "2", "4"]]


def test_a_csv_file_is_comma_separated(command, tmp_path):
    assert command("Hello,=1+1", "tea", "--all", "-o", "out.csv")[0] == 0
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig") == '1.0000,"Hello,=1+1",tea\n'


def test_each_side_gets_the_prompt_that_is_given_for_it(command, tmp_path):
    flags = "--all", "--margin", "absolute", "--query-prompt", "green ", "--document-prompt", "green old "
    assert command("old tea", "tea", *flags)[0] == 0
    assert written(tmp_path) == [["1.0000", "old tea", "tea"]]


def test_the_threshold_by_hand():
    """The extra decoy is 2 × 3 − 2 = 4, and 2 × 2 pairs are wrong, of which 4 × 1/4 reach 3.5."""
    decoys, low = np.array([1.0, 2, 3]), [3.0, 1, 0]
    assert lowest_credible(np.array([3.5] * 10 + low), decoys) == 3.5  # 1 of 10; at 3 it is 2 of 11
    assert lowest_credible(np.array([3.5] * 9 + low), decoys) == np.inf
    assert lowest_credible(np.array([4.5, *low]), decoys) == 4.5


@pytest.mark.parametrize("margin", MARGINS)
@pytest.mark.parametrize("true", [0, 30, 300, 600])
def test_the_chosen_threshold_parts_planted_pairs_from_the_rest(margin, true):
    rng = np.random.default_rng(true)
    x, y = rng.normal(0.3, 1, (2, 600, 64))
    y[:true] = x[:true] + rng.normal(0, 0.7, (true, 64))
    pairs = mine(Neighbours.of_vectors(x, y, 4), margin)
    kept = pairs[pairs.score >= choose_threshold(Neighbours.of_vectors(x, y, 5), 4, margin)]
    right = ((kept.source == kept.target) & (kept.source < true)).sum()
    assert right >= 0.95 * true and len(kept) - right <= 0.25 * true


GERMAN = ["Ich habe Hunger.", "Der Zug kommt spät.", "Meine Schwester liest ein Buch.", "Es regnet heute."]
ENGLISH = ["I am hungry.", "The train is late.", "My sister is reading a book.", "It is raining today."]
GEORGIAN, ARMENIAN = "დღეს კარგი ამინდია.", "Իմ կատուն քնած է."


def test_by_default_only_likely_pairs_are_written_and_the_rest_are_counted(command, tmp_path):
    german = [*GERMAN, "Wer hat das Fenster geöffnet?", "Wir wohnen in einem kleinen Dorf."]
    english = [*ENGLISH, "Please give me the salt.", "He never plays tennis."]
    words = "\n".join(german), "\n".join(english), "--retrieval", "forward"
    status, said = command(*words, model="sentlab-laser")
    kept = written(tmp_path)
    assert status == 0 and {tuple(row[1:]) for row in kept} == set(zip(GERMAN, ENGLISH, strict=True))
    assert command(*words, "--all", "--overwrite", model="sentlab-laser")[0] == 0
    everything = written(tmp_path)
    assert everything[:4] == kept and len(everything) > 4
    assert f"Threshold {kept[-1][0]}" in said and f"Left out {len(everything) - 4} " in said


def test_unreadable_sentences_are_no_pair_and_a_cached_run_says_so_too(command, tmp_path):
    files = "\n".join([GEORGIAN, *GERMAN]), "\n".join([*ENGLISH, ARMENIAN])
    (tmp_path / "gold").write_text("2 1\n3 2\n4 3\n5 4\n")
    for flags in (["--all"], ["--gold", "gold"]):
        status, said = command(*files, *flags, "--overwrite", "--line-numbers", model="sentlab-laser")
        assert status == 0 and said.count("can't read 1 of 5") == 2 and "row 1." in said and "row 5." in said
        assert sorted(row[3:] for row in written(tmp_path)) == [[str(i + 1), str(i)] for i in range(1, 5)]
    status, said = command(GEORGIAN, ARMENIAN, "--overwrite", model="sentlab-laser")
    assert status == 2 and "can't read any text of a" in said


def test_one_sentence_gives_no_reason_to_believe_a_pair(command, tmp_path):
    status, said = command("tea", "oak\nash")
    assert status == 0 and written(tmp_path) == [] and "needs two sentences" in said and "--all" in said
