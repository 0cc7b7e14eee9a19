"""Data sets from a mock of the Hub. The live one is untried."""

import gzip

import pandas as pd
import pytest
from mock_hub import card, serving

from lib.errors import InputError
from lib.files import write_bytes
from sentlab.cli.main import main
from sentlab.data import languages, parallel
from sentlab.data.catalogue import CATALOGUE, LABEL_COLUMNS, MissingData
from sentlab.data.source import Data
from sentlab.lesson.run import Run
from sentlab.studies import needs
from sentlab.studies.laser import benchmarks

NLI = pd.DataFrame({"premise": ["tea", "NA"], "hypothesis": ["sea", "007"], "label": [0, 2]})
PAIRS = pd.DataFrame({"sentence1": ["Tee"], "sentence2": ["tea"]})


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path) as server:
        server.publish("facebook/xnli", dict.fromkeys(("en/train", "en/test", "de/train", "de/test"), NLI))
        yield server


def xnli(config="en"):
    return Data("hub").table("xnli", "test", config).to_dict()


def test_only_the_split_is_downloaded_with_its_size_and_nothing_is_asked_twice(hub, capsys):
    assert xnli() == xnli("de") == NLI.to_dict()
    files = [f"{config}/test-00000-of-00001.parquet" for config in ("en", "de")]
    assert hub.downloads() == ["README.md", *files] and sum("/api/" in line for line in hub.asked) == 1
    assert f"{files[0]} ({len(NLI.to_parquet()) / 1000:.2f}kB)" in capsys.readouterr().err
    hub.asked.clear()
    assert xnli() == NLI.to_dict() and hub.asked == [] and capsys.readouterr().err == ""


def test_shards_tsv_and_sets_without_a_card_are_read(hub):
    scored = b'{"sentence1": "NA", "sentence2": "007", "score": 2.5}\n'
    hub.repositories["mteb/sts12-sts"] = {"test.jsonl.gz": gzip.compress(scored), "train.jsonl.gz": b""}
    assert Data("hub").table("sts12", "test").to_numpy().tolist() == [["NA", "007", 0.5]]
    hub.repositories["Davlan/sib200"] = {
        "data/dev-1.tsv": b'text\tcategory\n"Tea", she said\tfood\n',
        "data/dev-0.tsv": b"text\tcategory\nA ferry\ttravel\n",
        "data/labels.txt": b"food",
    } | card(
        {"config_name": "eng_Latn", "quoting": 3, "data_files": [{"split": "validation", "path": "data/*"}]}
    )
    assert Data("hub").table("sib200", "validation").text.tolist() == ["A ferry", '"Tea", she said']


@pytest.mark.parametrize("name", ["stsb", "xnli", "race", "squad"])  # scores, classes, lists and records
def test_the_hub_gives_what_a_folder_gives(hub, tmp_path, name):
    entry = CATALOGUE[name]
    cells = dict.fromkeys(LABEL_COLUMNS, 1) | {
        "options": ["oak", "elm", "fir", "yew"],
        "answer": "A",
        "answers": {"text": ["tea"], "answer_start": [0]},
    }
    table = pd.DataFrame({c: [cells.get(c, "tea"), cells.get(c, "sea")] for c in entry.columns})
    hub.publish(entry.hub, {f"{entry.config}/test": table})
    write_bytes(tmp_path / f"folder/{name}/{entry.config}/test.parquet", table.to_parquet())
    folder = Data(str(tmp_path / "folder"))
    pd.testing.assert_frame_equal(Data("hub").table(name, "test"), folder.table(name, "test"))


def test_what_the_hub_lacks_is_named_with_what_it_has(hub):
    table = pd.DataFrame({"english": ["tea"], "non_english": ["thé"]})
    hub.publish(CATALOGUE["parallel_global_voices"].hub, {"en-fr/train": table})
    with pytest.raises(MissingData, match=r"no config en-sw\. It has en-fr\..*opus.*en-sw/train\.parquet"):
        parallel.published(Data("hub"), "sw")
    with pytest.raises(MissingData, match="no split en/dev. It has train, test"):
        Data("hub").table("xnli", "dev")
    with pytest.raises(MissingData, match="no data set mteb/sts13-sts"):
        Data("hub").table("sts13", "test")
    hub.publish("facebook/xnli", {"en/dev": NLI})
    assert len(Data("hub").table("xnli", "dev")) == 2
    assert ("parallel_global_voices", "en-sw", "train") not in needs.splits("paper")


@pytest.mark.parametrize("request_", ["GET /api", "HEAD /datasets", "GET /datasets"])
def test_a_rate_limit_is_waited_out_aloud_and_a_lasting_one_is_named(hub, capsys, request_):
    hub.faults[request_] = [429] * 50
    with pytest.raises(InputError, match="facebook/xnli: too many requests.*429.*HF_TOKEN"):
        xnli()
    assert "Waiting 42" in capsys.readouterr().err
    hub.faults[request_], hub.waits[:] = [429] * 2, []
    assert xnli() == NLI.to_dict() and set(hub.waits) == {42}


def test_a_cut_download_is_tried_again_and_never_kept(hub):
    xnli()
    hub.faults["de/test"] = ["cut"] * 50
    with pytest.raises(InputError, match="facebook/xnli: peer closed connection"):
        xnli("de")
    hub.faults["de/test"], hub.asked[:] = ["cut"] * 2, []
    assert xnli("de") == xnli() == NLI.to_dict() and all("de/test" in line for line in hub.asked)


def test_a_failure_never_changes_the_experiment(hub, monkeypatch):
    monkeypatch.setattr(languages, "TATOEBA", ["deu", "fra"])
    hub.publish(CATALOGUE["tatoeba"].hub, {"deu-eng/test": PAIRS})
    with pytest.raises(MissingData, match="no config fra-eng"):
        benchmarks.load(Data("hub"), pytest.fail)
    hub.faults["xnli"] = [503] * 50
    with pytest.raises(InputError, match="503"):
        Run("lesson", "laptop", "hub", False).has("xnli", "test")


def test_fetch_gives_the_cause_stops_asking_and_continues(hub, monkeypatch, tmp_path, capsys):
    splits = [("tatoeba", f"{code}-eng", "test") for code in languages.TATOEBA[:5]]
    hub.publish(CATALOGUE["tatoeba"].hub, {f"{config}/test": PAIRS for _, config, _ in splits})
    monkeypatch.setattr(needs, "of_notebook", lambda *_: needs.Needs(splits))
    command, hub.faults["-eng"] = ["fetch", "05", "--to", str(tmp_path / "usb")], [429] * 99
    assert main(command) == 1 and "too many requests" in capsys.readouterr().err
    assert not any(splits[3][1] in line for line in hub.asked)
    hub.faults.clear()
    assert main(command) == 0 and len(list(tmp_path.glob("usb/tatoeba/*/test.parquet"))) == 5
