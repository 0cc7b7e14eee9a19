"""`sentlab improve`, `encode` and `search`."""

import json
import subprocess
import sys
from itertools import islice

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import spearmanr
from sentence_transformers import CrossEncoder, SentenceTransformer
from sklearn.metrics import average_precision_score

import lib
from lib import InputError
from lib.folders.sbert import load_cross_encoder
from sentlab.cache.stages import Stages
from sentlab.cli.main import main
from sentlab.data.splits import sentences
from sentlab.evaluation import intervals
from sentlab.readers.pairs import read_pair_file
from sentlab.workbench import improve, judging, silver, streaming, training
from sentlab.workbench.audit import audit
from sentlab.workbench.evaluators import PairEvaluator, resampling_groups
from sentlab.workbench.losses import Ranking
from sentlab.workbench.results import Result
from sentlab.workbench.rivals import Rivals
from sentlab.workbench.split import make_split
from sentlab.workbench.steps import Options, audit_files, split_pairs


def table(links, labels=None):
    pairs = pd.DataFrame([(f"text {a}", f"text {b}") for a, b in links], columns=["text_a", "text_b"])
    return pairs.assign(label=np.arange(len(pairs)) % 2 if labels is None else labels, row=pairs.index + 2)


def separate(count):
    return [(2 * i, 2 * i + 1) for i in range(count)]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "DRAWS", 200)


def rivals_for(path, **options):
    audits = audit_files(options := Options(path, **options))
    return Rivals(options, audits, split_pairs(options, audits))


@pytest.fixture
def file(tmp_path):
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefgh"), (160, 6))]
    pairs = pd.DataFrame(
        {"text_a": [f"=x {w}" for w in words[:80]], "text_b": [f"<b>{w}" for w in words[80:]]}
    )
    pairs.assign(label=np.arange(80) % 2).to_csv(tmp_path / "pairs.csv", index=False)
    return tmp_path / "pairs.csv"


def test_the_audit_accounts_for_every_row(tmp_path):
    rows = [
        "a b,c d,1",
        "a b ,c d,1",
        "e f,g h,0",
        "g h,e f,0",
        "i j,k l,1",
        "k l,i j,0",
        "m n,m n,1",
        "o p,,1",
    ]
    (path := tmp_path / "pairs.csv").write_text("\n".join(["text_a,text_b,label", *rows]))
    found = audit(read_pair_file(path))
    assert found.pairs["row"].tolist() == [2, 4, 8] and found.file.left_out == {"a blank text": [9]}
    assert found.findings == {
        "duplicates, merged": [[2, 3]],
        "mirrored pairs, merged": [[4, 5]],
        "conflicting labels, left out": [[6, 7]],
        "a text paired with itself, kept": [[8]],
    }


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (table(separate(80), 0), "are negative"),
        (table(((i, 900 + i % 5) for i in range(80)), 1), "only 5 different texts in 'text_b'"),
        (table(separate(80), 0.5), "the same label"),
        (table(separate(20)), "too few"),
        (table(separate(80), [1] * 77 + [0] * 3), "All but 3"),
        (table((0, i) for i in range(1, 80)), "giant group"),
    ],
)
def test_hopeless_files_are_explained(pairs, message, tmp_path, capsys):
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    assert (
        main(["improve", str(tmp_path / "pairs.csv"), "--model", "./none", "--out", str(tmp_path / "o")]) == 2
    )
    assert message in capsys.readouterr().err and not (tmp_path / "o").exists()


def test_check_loads_no_model(file):
    script = "import sys; from sentlab.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "improve", file, "--check", "--json"], capture_output=True
    )
    assert done.returncode == 0
    assert json.loads(done.stdout)["split"] == {"train": 48, "dev": 12, "test": 20, "left_out": []}


@pytest.mark.parametrize("texts", [150, 400, 3_000])
def test_no_sentence_is_on_two_sides_and_no_row_is_lost_silently(texts):
    for seed in range(5):
        pairs = table(np.random.default_rng(seed).integers(texts, size=(400, 2)))
        split = make_split(pairs)
        seen = [text for part in split.sides().values() for text in sentences(part)]
        assert len(seen) == len(set(seen))
        assert sorted([*pd.concat(split.sides())["row"], *split.left_out]) == pairs["row"].tolist()
        assert ("giant group" in split.why) == bool(split.left_out) == (texts < 3_000)


def test_the_users_test_set_stays_whole():
    test = table([(0, 900), *((1_000 + a, 1_000 + b) for a, b in separate(20))])
    split = make_split(table(separate(80)), test)
    assert split.test is test and split.left_out == [2] and len(split.train) + len(split.dev) == 79


def board_with(noise, binary=False):
    """Each model's scores are the labels plus so much noise, on (dev, test)."""
    rng = np.random.default_rng(0)
    split = make_split(table(separate(800), rng.integers(2, size=800) if binary else rng.random(800)))
    board = judging.Scoreboard(PairEvaluator(split, binary, Stages()))
    for name, levels in noise.items():
        sides = zip((split.dev, split.test), levels, strict=True)
        scores = [pairs.label.to_numpy() + level * rng.normal(size=len(pairs)) for pairs, level in sides]
        board.evaluations[name] = board.evaluator.from_scores(*scores)
    return board


def test_dev_chooses_and_test_judges():
    board = board_with({"untouched": (1, 1), "gold only": (0.2, 0.3), "gold with silver": (0.5, 0.01)})
    verdict, arms = board.verdict(), board.arms
    assert verdict.improved and verdict.keep == "gold only"
    new, old = (spearmanr(arms[name].runs[0], arms[name].gold)[0] for name in ("gold only", "untouched"))
    assert verdict.gain.value == pytest.approx(100 * (new - old))
    for noise in (
        {"untouched": (0.1, 1), "gold only": (1, 0.1)},
        {"untouched": (1, 0.3), "gold only": (0.1, 0.3)},
    ):
        verdict = board_with(noise | {"teacher": (0.01, 0.01)}).verdict()
        assert verdict.keep == "untouched" and str(verdict).startswith("No measurable gain: keep your model")


def test_beating_a_model_that_is_worse_than_chance_is_no_gain():
    board = board_with({"gold only": (99, 99)}, binary=True)
    sides = board.evaluator.dev, board.evaluator.test
    backwards = [np.linspace(0, 0.1, len(pairs)) - pairs.label.to_numpy() for pairs in sides]
    board.evaluations["untouched"] = board.evaluator.from_scores(*backwards)
    verdict, arm = board.verdict(), board.arms["gold only"]
    assert arm.score == pytest.approx(100 * average_precision_score(arm.gold, arm.runs[0]))
    assert verdict.gain.low > 0 and not verdict.improved


@pytest.mark.parametrize("header", ["text_a,text_b,label", "query,document,relevant"])
def test_silver_pairs_use_unlabelled_texts_and_no_held_out_one(file, tiny, monkeypatch, header):
    monkeypatch.setattr(silver, "SILVER_PER_GOLD", 100)  # or luck would decide which texts are seen
    monkeypatch.setattr(judging.Scoreboard, "teacher_beats", lambda *_: True)
    monkeypatch.setattr(training, "train_student", lambda *_: 1.0)
    monkeypatch.setattr(training, "train_teacher", lambda *_: None)
    file.write_text(file.read_text().replace("text_a,text_b,label", header))
    audits = audit_files(options := Options(file, model=tiny(), teacher=tiny()))
    split = split_pairs(options, audits)
    held_out, extra = sentences(split.dev) + sentences(split.test), ["x abc", "x bca"]
    rivals = Rivals(options, audits, split, [*extra, "แมว", *(text.upper() for text in held_out)])
    rivals.train_on_gold()
    rivals.train_with_silver()
    found = rivals.silver
    used = {text.lower() for text in sentences(found)}
    assert set(extra) <= used and not used & set(held_out)
    assert "แมว" not in used and "can't read 1 unlabelled" in rivals.warnings[-1]
    expected = load_cross_encoder(tiny()).score(found.text_a, found.text_b)
    assert found.label.to_numpy() == pytest.approx(expected, abs=0.02)  # in bf16, where the processor has it
    in_direction = found.text_a.isin(split.train.text_a) & found.text_b.isin([*split.train.text_b, *extra])
    assert in_direction.all() == header.startswith("query")


@pytest.mark.slow
@pytest.mark.filterwarnings("error::lib.engine.text.TruncationWarning")
def test_the_whole_path(file, tiny, tmp_path, capsys, monkeypatch):
    """With a teacher that wins whatever its scores, a text that is too long and one that is unreadable."""
    monkeypatch.setattr(judging.Scoreboard, "teacher_beats", lambda *_: True)
    monkeypatch.setattr(Result, "keeps_teacher", True)
    monkeypatch.setattr(Rivals, "estimate", lambda _: (1, 1))  # or it would differ between the two runs
    pairs, out = pd.read_csv(file), tmp_path / "out"
    pairs.loc[:1, "text_b"] = ["a long text " * 20, "แมวกินปลา"]
    pairs.to_csv(file, index=False)
    command = ["improve", str(file), "--model", tiny(), "--teacher", tiny(), "--out", str(out), "--json"]
    capsys.readouterr()  # making the tiny model may have drawn a bar
    assert main(command) == 0
    first = capsys.readouterr()
    facts = json.loads(first.out)
    assert facts == json.loads((out / "metrics.json").read_text()) and facts["verdict"] == "no_gain"
    assert list(facts["scores"]) == ["TF-IDF", "untouched", "gold only", "gold with silver", "teacher"]
    texts = ["bad cafe", "a faded hedge"]
    assert SentenceTransformer(str(out / "model")).encode(texts) == pytest.approx(
        lib.load(tiny()).encode(texts), abs=1e-5
    )
    page, errors = (out / "report.html").read_text(encoding="utf-8"), pd.read_csv(out / "errors.csv")
    assert "&lt;b&gt;" in page and "<b>" not in page and tiny() not in page
    assert errors.text_a.tolist() == ("'" + pd.read_csv(file).text_a[errors.row - 2]).tolist()
    assert len(pd.read_csv(out / "silver.csv")) == facts["silver_pairs"] > 0

    assert all(notice in page.replace("&#39;", "'") and notice in first.err for notice in facts["warnings"])
    assert "can't read 1 of the 80 pairs of pairs.csv (row 3)" in facts["warnings"][1]
    assert "1 of 160 distinct texts of pairs.csv were truncated" in facts["warnings"][0]

    test = pairs.iloc[pd.read_csv(out / "split.csv").query("side == 'test'").row - 2]
    scores = CrossEncoder(str(out / facts["saved_teacher"])).predict(
        test[["text_a", "text_b"]].values.tolist()
    )
    precision = 100 * average_precision_score(test.label, scores)
    assert precision == pytest.approx(facts["scores"]["teacher"]["test"], abs=1e-3)

    assert main(command) == 2 and "--overwrite" in capsys.readouterr().err
    assert main([*command, "--out", str(out / "model"), "--overwrite"]) == 2
    cached = {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.*")}
    capsys.readouterr()
    assert main([*command, "--overwrite"]) == 0 and capsys.readouterr() == first
    assert cached == {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.*")}


@pytest.mark.parametrize(
    ("teacher", "advice"),
    [
        ((0.1, 0.1), "Use teacher/ to score"),
        ((0.1, 0.3), "no measurable lead"),
        ((0.6, 0.01), None),
        ((0.1, 99), None),
    ],
)
def test_the_teacher_is_kept_if_it_wins_on_dev_and_beats_chance(file, teacher, advice):
    board = board_with({"untouched": (1, 1), "gold only": (0.3, 0.3), "teacher": teacher})
    audits = audit_files(Options(file))
    result = Result(audits, make_split(audits[0].pairs), board, "a", "b", None, [], [])
    about_it = " ".join(note for note in result.notes if "teacher" in note)
    assert result.keeps_teacher == bool(about_it) == bool(advice)
    assert advice is None or advice in about_it


def test_a_weak_teacher_labels_nothing(file, tiny, monkeypatch):
    monkeypatch.setattr(training, "train_teacher", lambda *_: None)
    rivals = rivals_for(file, model=tiny(), teacher=tiny())
    perfect = rivals.split.dev.label.to_numpy(), rivals.split.test.label.to_numpy()
    rivals.board.evaluations["untouched"] = rivals.evaluator.from_scores(*perfect)
    rivals.train_with_silver()
    assert rivals.silver is None and "did not beat the student (100.0)" in rivals.notes[0]


def test_pairs_that_the_models_cannot_read_get_a_warning_and_a_true_baseline(tiny, tmp_path):
    """Chinese texts, in which matches share a name of two characters."""
    characters = iter(map(chr, range(0x4E00, 0x9000)))
    rows = []
    for label in [0, 1] * 40:
        first, second = ("".join(islice(characters, 8)) for _ in range(2))
        rows.append((first, second + first[3:5] if label else second, label))
    pd.DataFrame(rows, columns=["text_a", "text_b", "label"]).to_csv(tmp_path / "zh.csv", index=False)
    options = Options(tmp_path / "zh.csv", model=tiny(), teacher=tiny(), out=tmp_path / "out")
    facts = improve.improve(options, say=lambda line: None)
    assert facts["scores"]["TF-IDF"]["test"] == 100 and "teacher" not in facts["scores"]
    assert (
        "can't read most of the pairs" in facts["summary"] and "can't read 80 of the 80" in facts["notes"][0]
    )
    assert "The teacher can't read" in facts["warnings"][-1]
    assert any("TF-IDF, which only counts words, beats" in note for note in facts["notes"])


def test_the_ranking_loss_by_hand(encoder, monkeypatch):
    objective, u = Ranking(encoder), torch.tensor([[1.0, 0]] * 3, requires_grad=True)
    monkeypatch.setattr(objective, "embed", lambda _: (u, torch.tensor([[0.8, 0.6], [0.6, 0.8], [0.8, 0.6]])))
    # The first pair should lie above the second by 1 and the third by 0.5, and the third above the second.
    expected = (1.5 * np.log1p(np.exp(-4)) + 0.5 * np.log(2)) / 2
    assert objective([("", "", y) for y in (1, 0, 0.5)]).item() == pytest.approx(expected, abs=1e-5)
    assert objective([("", "", 1)] * 3).item() == 0


def test_encode_and_search(tiny, tmp_path, capsys, monkeypatch):
    texts = ["green gate", "", "tea", "green gate", "old oak"]
    (corpus := tmp_path / "texts.txt").write_text("\n".join(texts))
    command = ["encode", tiny(), str(corpus), "-o", str(tmp_path / "v.npy")]
    assert (main(command), main(command)) == (0, 2)
    expected = SentenceTransformer(tiny()).encode(texts)
    assert np.load(tmp_path / "v.npy") == pytest.approx(expected, abs=1e-5)

    counts, encode = [], streaming._encode  # not the model's own method, whose code is part of the key
    monkeypatch.setattr(streaming, "_encode", lambda model, t: counts.append(len(t)) or encode(model, t))
    for _ in range(2):
        assert main(["search", tiny(), str(corpus), "old oak", "-k", "1"]) == 0
        assert capsys.readouterr().out == "old oak\n\t1.0000\t5\told oak\n"
    assert counts == [5]


def test_only_equal_texts_are_merged(tmp_path):
    texts = ["a == b", "a != b", "$5", "£5", "x=-5", "x=5", "x < 5", "x > 5", "US", "us", "a == b"]
    pairs = pd.DataFrame({"text_a": texts, "text_b": "other", "label": [1, 0] * 5 + [1]})
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    found = audit(read_pair_file(tmp_path / "pairs.csv"))
    assert found.findings == {"duplicates, merged": [[2, 12]]}
    assert found.pairs.text_a.tolist() == texts[:10] and found.pairs.label.tolist() == [1, 0] * 5


def test_pairs_with_a_direction_keep_their_mirrors(tmp_path):
    (path := tmp_path / "pairs.csv").write_text("document,query,relevant\npoodle,dog,1\ndog,poodle,0\n")
    found = audit(read_pair_file(path))
    assert found.pairs.values.tolist() == [["dog", "poodle", 1, 2], ["poodle", "dog", 0, 3]]
    assert "'query' searches for 'document'" in found.lines()[1]


def test_prompts_from_flags_are_judged_with_and_saved(file, tiny, tmp_path):
    file.write_text(file.read_text().replace("text_a,text_b,label", "document,query,relevant"))
    options = Options(
        file, model=tiny(), teacher=None, out=tmp_path / "o", query_prompt="ask ", document_prompt="tell "
    )
    facts = improve.improve(options, say=lambda line: None)
    test = pd.read_csv(file).iloc[pd.read_csv(tmp_path / "o/split.csv").query("side == 'test'").row - 2]
    oracle = SentenceTransformer(str(tmp_path / "o/model"))
    assert (oracle.prompts["query"], oracle.prompts["document"]) == ("ask ", "tell ")
    vectors = oracle.encode_query(test["query"].tolist()), oracle.encode_document(test["document"].tolist())
    precision = 100 * average_precision_score(test.relevant, oracle.similarity_pairwise(*vectors))
    assert precision == pytest.approx(facts["scores"][facts["saved"]]["test"], abs=1e-3)


def test_options_have_the_commands_defaults(file, monkeypatch):
    seen = []
    monkeypatch.setattr(improve, "improve", lambda options, say: seen.append(options))
    assert main(["improve", str(file)]) == 0
    assert seen == [Options(file)] and seen[0].folder.name == "pairs-improved"
    with pytest.raises(lib.InputError, match="needs a teacher"):
        Options(file, unlabelled=file, teacher="")
    assert Options(file, unlabelled=file).teacher and not Options(file).teacher


def test_a_check_from_python_returns_its_facts(file, tmp_path):
    table(separate(30)).drop(columns="row").to_csv(tmp_path / "test.csv", index=False)
    facts = improve.improve(Options(file, test=tmp_path / "test.csv", check=True), say=lambda line: None)
    assert facts["split"] == {"train": 64, "dev": 16, "test": 30, "left_out": []}


def test_search_names_its_column_and_prints_the_whole_row(tiny, tmp_path, capsys):
    (corpus := tmp_path / "faq.csv").write_text(
        'id,question,answer\n7,old oak,=tree\n8,green gate,"a\tdoor"\n'
    )
    assert main(["search", tiny(), str(corpus), "old oak", "--whole-row"]) == 0
    said = capsys.readouterr()
    assert "searching 'question', rows 2 to 3" in said.err
    hits = [line.split("\t")[2:] for line in said.out.splitlines()[1:]]
    assert hits == [["2", "7", "old oak", "'=tree"], ["3", "8", "green gate", "a door"]]


def checked(pairs, tmp_path, **options):
    pairs.drop(columns="row").to_csv(tmp_path / "pairs.csv", index=False)
    options = Options(tmp_path / "pairs.csv", **options)
    return split_pairs(options, audit_files(options))


@pytest.mark.parametrize("topics", [3, 5, 40])
def test_a_group_stays_on_one_side(topics, tmp_path):
    pairs = table(separate(200)).assign(topic=[f"t{i // 2 % topics}" for i in range(200)])
    pairs.loc[: 2 * topics - 1 : 2, "text_a"] = "a text that every topic has"
    split = checked(pairs, tmp_path, group="topic")
    seen = [value for part in split.sides().values() for value in set(pairs.topic[part.row - 2])]
    texts = [text for part in split.sides().values() for text in sentences(part)]
    assert len(seen) == len(set(seen)) == topics and len(texts) == len(set(texts))
    assert sorted([*pd.concat(split.sides()).row, *split.left_out]) == pairs.row.tolist()
    assert len(set(resampling_groups(split))) > topics / 4  # too few groups are not resampled
    assert ("of the dev pairs have 't" in "".join(split.warnings)) == (topics < 40)


def test_a_lopsided_split_is_named(tmp_path):
    assert checked(table(separate(200)), tmp_path).warnings == []
    chains = table((100 * topic + i, 100 * topic + i + 1) for topic in range(5) for i in range(40))
    assert "100% of the dev pairs form one chain" in checked(chains, tmp_path).warnings[0]
    with pytest.raises(lib.InputError, match="at least 3 groups, and 'topic' has 2"):
        checked(table(separate(80)).assign(topic=["cats", "dogs"] * 40), tmp_path, group="topic")


@pytest.mark.parametrize("room", [0, 10**9])
def test_a_student_trains_only_its_top_and_scores_as_it_is_saved(file, tiny, tmp_path, monkeypatch, room):
    monkeypatch.setattr(training, "MOST_STATES", room)
    rivals = rivals_for(file, model=tiny(), teacher=None)
    rivals.train_on_gold()
    student, split = rivals.students["gold only"], rivals.split
    student.save(tmp_path / "model")
    saved, before = lib.load(tmp_path / "model"), lib.load(tiny()).state_dict()
    moved = [name for name, weight in saved.state_dict().items() if not weight.equal(before[name])]
    assert moved and all(".layer.1." in name for name in moved)
    texts = split.test.text_a, split.test.text_b
    assert student.score(*texts) == pytest.approx(saved.score(*texts), abs=1e-5)
    assert any((tmp_path / "cache").rglob("index")) == bool(room)


def test_all_layers_train_if_asked(file, tiny):
    rivals = rivals_for(file, model=tiny(), teacher=None, all_layers=True)
    rivals.train_on_gold()
    before, after = (rivals.students[name].state_dict() for name in ("untouched", "gold only"))
    assert any(".layer.0." in name and not after[name].equal(before[name]) for name in before)


def test_a_test_file_of_similarities_is_not_read_as_distances(tmp_path):
    rows = "".join(f"first text {n},second text {n},{n % 11 / 10}\n" for n in range(80))
    (tmp_path / "train.csv").write_text(f"a,b,distance\n{rows}")
    (tmp_path / "test.csv").write_text(f"a,b,similarity\n{rows}")
    with pytest.raises(InputError, match="small labels mean alike.*similarity"):
        audit_files(Options(tmp_path / "train.csv", test=tmp_path / "test.csv"))
