"""`sentlab fetch` against local servers, and `sentlab init`."""

import hashlib
import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pytest
from mock_hub import serving

import lib
from lib.files import write_bytes
from sentlab.cli.main import main
from sentlab.core import record
from sentlab.data import publishers
from sentlab.data.models import TINY
from sentlab.data.source import Data
from sentlab.lesson.run import Run
from sentlab.runner import fetch
from sentlab.studies import needs
from sentlab.studies.laser.benchmarks import BUCC_FILES

ROOT = Path(__file__).parents[1]
SPLITS = [("stsb", "default", "test"), ("askubuntu", "default", "train")]
SPLITS += [("senteval", "mr", "train"), ("senteval", "trec", "test")]


def archives():
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("data/rt10662/rt-polarity.neg", b"a dull clich\xe9 \x85 twice \n\n")
        archive.writestr("data/rt10662/rt-polarity.pos", "a joy \n")
    with tarfile.open(fileobj=tarred, mode="w:bz2") as archive:
        for end in ("zh", "en", "gold"):
            member = tarfile.TarInfo(f"bucc2018/zh-en/zh-en.sample.{end}")
            member.size = len(end)
            archive.addfile(member, io.BytesIO(end.encode()))
    return zipped.getvalue(), tarred.getvalue()


@pytest.fixture
def server(tiny, tmp_path, monkeypatch):
    """Everything that `fetch` asks for. Paths in `cut` are broken off half way, once."""
    files = dict(zip(("/senteval", "/bucc"), archives(), strict=True))
    files["/askubuntu"] = b'duplicate\tNo "sound\tSilent speakers\nnon-duplicate\tNo sound\tSlow boot\n'
    files["/trec/test"] = b"ENTY:plant Which tree is it ?\nABBR:exp What is BPE ?\n"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files[self.path]
            http.asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:50] if self.path in http.cut else body)
            http.cut.discard(self.path)

        def log_message(self, *_):
            pass

    http = HTTPServer(("127.0.0.1", 0), Handler)
    http.asked, http.cut = [], set()
    threading.Thread(target=http.serve_forever, daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(
        publishers, "URLS", {x: f"http://127.0.0.1:{http.server_port}/{x}" for x in publishers.URLS}
    )
    monkeypatch.setattr(needs, "splits", lambda profile: SPLITS)
    monkeypatch.setattr(fetch, "locate", lambda name: Path(tiny()))
    monkeypatch.setattr(publishers, "SHA256", {"trec/test": hashlib.sha256(files["/trec/test"]).hexdigest()})
    monkeypatch.chdir(tmp_path)
    with serving(monkeypatch, tmp_path) as hub:
        stsb = pd.DataFrame({"sentence1": ["tea"], "sentence2": ["sea"], "score": [0.5]})
        hub.publish("sentence-transformers/stsb", {"default/test": stsb})
        yield http
    http.shutdown()
    http.server_close()


def test_a_broken_fetch_continues_and_its_folder_serves_data_and_models(server, encoder, tmp_path, capsys):
    server.cut.add("/senteval")
    assert main(["fetch", "--to", "usb"]) == 1 and "senteval/mr/train.parquet" in capsys.readouterr().err
    server.asked.clear()
    assert main(["fetch", "--to", "usb"]) == 0 and server.asked == ["/senteval"]
    data = Data("usb")
    assert [data.table(name, split, config).to_numpy().tolist() for name, config, split in SPLITS] == [
        [["tea", "sea", 0.5]],
        [['No "sound', "Silent speakers", 1], ["No sound", "Slow boot", 0]],
        [["a dull cliché \x85 twice", 0], ["a joy", 1]],
        [["Which tree is it ?", 1], ["What is BPE ?", 0]],
    ]
    assert [path.read_text() for path in data.files(*BUCC_FILES, credit="")] == ["zh", "en", "gold"]
    folder = Run("lesson", "laptop", "usb", False).model(needs.models("laptop")[-1])
    assert (
        tmp_path / "usb" in folder.parents and (lib.load(folder).encode("tea") == encoder.encode("tea")).all()
    )
    for files in json.loads((tmp_path / "usb/fetched.json").read_text())["items"].values():
        for name, facts in files.items():
            content = (tmp_path / "usb" / name).read_bytes()
            assert facts == {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def test_a_download_that_differs_from_its_checksum_is_not_kept(server, tmp_path, capsys):
    publishers.SHA256["trec/test"] = hashlib.sha256(b"other questions").hexdigest()
    assert main(["fetch", "--to", "usb"]) == 1 and "SHA256" in capsys.readouterr().err
    assert not list(tmp_path.glob("usb/**/test")) and not (tmp_path / "usb/senteval/trec").exists()


def test_a_changed_file_is_fetched_again_and_nothing_of_the_users_is_lost(server, tmp_path):
    (own := tmp_path / "usb/askubuntu/default/train.parquet").parent.mkdir(parents=True)
    own.write_text("mine")
    assert main(["fetch", "--to", "usb"]) == 0 and own.read_text() == "mine"
    (tmp_path / "usb/files/zh-en.dev.en").write_text("edited")
    server.asked.clear()
    assert main(["fetch", "--to", "usb"]) == 0 and server.asked == ["/bucc"]
    assert sorted(path.read_text() for path in tmp_path.glob("usb/files/zh-en.dev.en*")) == ["edited", "en"]


def test_a_folder_for_quick_has_models_to_go_with_the_sample(server):
    assert main(["fetch", "--to", "usb", "--profile", "quick"]) == 0 and not server.asked
    run = Run("lesson", "quick", "usb", False)
    assert run.data.kind == "sample" and run.model(needs.models("quick")[0]).is_dir()


def test_the_list_covers_what_the_committed_runs_and_the_lessons_name():
    records = [record.read(path) for path in ROOT.glob("papermill_runs/[lp]*/*.json")]
    used = {label.partition("[")[0] for result in records for label in result["data"]["sets"]}
    listed = {"/".join(split) for split in needs.splits("laptop")} | {f"files/{x}" for x in BUCC_FILES}
    listed |= {item.removesuffix(".parquet") for item in needs.of_notebook("05_laser", "laptop").optional}
    assert {label.partition("/")[0] for label in used - listed} <= set(needs.BY_HAND)
    names = {value for result in records for value in result["parameters"].values() if "/" in str(value)}
    assert names and names <= set(needs.models("laptop"))


@pytest.mark.parametrize(
    "notebook", ["05_laser_training", "06_laser_evaluation", "07_funnel_architecture", "08_funnel_ablations"]
)
def test_a_notebooks_list_covers_its_committed_run(notebook):
    result = record.read(ROOT / f"papermill_runs/laptop/{notebook}.json")
    wanted = needs.of_notebook(notebook, "laptop")
    listed = {"/".join(split) for split in (*wanted.splits, *wanted.stand_ins.values())}
    listed |= {f"files/{name}" for name in wanted.files}
    listed |= {item.removesuffix(".parquet") for item in wanted.optional}
    assert {label.partition("[")[0] for label in result["data"]["sets"]} <= listed


def test_chosen_notebooks_are_packed_from_a_folder_with_or_without_weights(server, tmp_path, capsys):
    files = {"/".join(split) + ".parquet" for split in needs.of_notebook("05_laser", "laptop").splits}
    files |= {"ag_news/default/train.parquet", "ag_news/default/test.parquet"}  # 08's heads need weights
    files |= {"all_nli/pair-class/train.parquet"}
    files = files - {"xnli/en/train.parquet"} | {"xnli/source.json", *(f"files/{x}" for x in BUCC_FILES)}
    files = files - {"parallel_news/en-de/train.parquet"} | {"files/newstest2012.eng"}  # both are optional
    table = pd.DataFrame({"premise": ["tea", "NA"], "hypothesis": ["sea", ""], "label": [2, 0]}).to_parquet()
    left_behind = {"/".join(split) + ".parquet" for split in needs.of_notebook("08_funnel", "laptop").splits}
    for name in (
        *files,
        *left_behind,
        "quora/pair-class/train.parquet",
        "wikitext/wikitext-2-v1/train.parquet",
    ):
        write_bytes(tmp_path / "all" / name, table if name.endswith("parquet") else b'{"note": "A part."}')

    def packed():
        return {path.relative_to("usb").as_posix() for path in Path("usb").rglob("*") if path.is_file()}

    assert main(["fetch", "05", "8", "--to", "usb", "--data", "all", "--no-models"]) == 0
    assert packed() == files | {"fetched.json"}
    copy, whole = Data("usb"), Data("all")
    assert copy.table("xnli", "test").equals(whole.table("xnli", "test")) and copy.used == whole.used
    assert not server.asked
    assert main(["fetch", "08", "--to", "usb", "--data", "all", "--no-models", "--profile", "paper"]) == 0
    assert f"models/{TINY}/tokenizer.json" in packed() and not any("safetensors" in x for x in packed())
    assert "all_nli will stand in" in capsys.readouterr().err
    assert main(["fetch", "--to", "usb", "--data", "all", "--profile", "quick"]) == 0
    assert f"models/{TINY}/model.safetensors" in packed()
    assert main(["fetch", "09", "--to", "usb", "--data", "all"]) == 1
    assert "medical_questions/default/train.parquet: not in" in capsys.readouterr().err


@pytest.mark.parametrize("words", [["77"], ["mine.ipynb"], ["--data", "sample"], ["--data", "nowhere"]])
def test_a_bad_choice_is_refused_before_anything_is_written(server, words):
    Path("mine.ipynb").touch()
    assert main(["fetch", *words, "--to", "usb"]) == 2 and not Path("usb").exists()


def test_init_copies_the_lessons_and_keeps_an_edited_one(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 0
    notebooks = sorted(tmp_path.glob("notebooks/*.ipynb"))
    assert len(notebooks) == len(list(tmp_path.glob("notebooks/solutions/*.py"))) == 9
    notebooks[0].write_text("my answers")
    assert main(["init", str(tmp_path)]) == 0 and notebooks[0].read_text() == "my answers"
    assert f"untouched: {notebooks[0].name}" in capsys.readouterr().out
    assert main(["init", str(notebooks[0])]) == 2
