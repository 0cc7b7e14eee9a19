"""What can be checked of a GPU's paths, and a Mac's, without one. test_cuda.py has the rest."""

import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch
import torch.nn.functional as F
import yaml

import lib
from lib import laser
from lib.engine import device
from lib.engine.device import autocast, pick_device, seeded
from lib.engine.fast.attention import padded_attention
from lib.engine.training import Recipe, train
from lib.errors import InputError
from lib.laser.vocabulary import make_reader
from lib.sbert import Regression
from sentlab.cache import code
from sentlab.cache.fingerprint import fingerprint
from sentlab.trials import workers
from sentlab.trials.workers import room_for
from sentlab.workbench import approximate

BUILDS = ["sm_75", "sm_86", "sm_90a", "sm_100", "compute_120"]
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040). Please update it."


@pytest.fixture
def plug_in(monkeypatch):
    """plug_in(capability) pretends that there is a card. With None, its driver is too old."""

    def refuse(*_):
        raise RuntimeError(OLD_DRIVER)

    def pretend(capability, builds=BUILDS):
        monkeypatch.delenv("SENTLAB_DEVICE")
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        for name, function in {
            "is_available": lambda: bool(capability),
            "device_count": lambda: 1,
            "get_device_capability": lambda _: capability or refuse(),
            "get_arch_list": lambda: builds,
            "get_device_name": lambda _: "Card",
            "get_rng_state": refuse,
        }.items():
            monkeypatch.setattr(torch.cuda, name, function)
        device._say_once.cache_clear()

    return pretend


@pytest.mark.parametrize(
    ("capability", "builds"),
    [((7, 5), BUILDS), ((8, 9), BUILDS), ((9, 0), BUILDS), ((13, 0), BUILDS), ((9, 4), ["gfx942"])],
)
def test_a_card_that_torch_can_drive_is_used(plug_in, capfd, capability, builds):
    plug_in(capability, builds)
    assert pick_device().type == "cuda" and capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("capability", "cause"),
    [((7, 0), "capability 7.0"), ((6, 1), "capability 6.1"), ((11, 0), "no kernels"), (None, "too old")],
)
def test_any_other_gives_the_cpu_with_one_message_or_is_refused_by_name(plug_in, capfd, capability, cause):
    plug_in(capability)
    assert pick_device("cpu").type == "cpu" and capfd.readouterr().err == ""
    assert pick_device().type == pick_device().type == "cpu"
    assert capfd.readouterr().err.count(cause) == 1
    with pytest.raises(InputError, match=cause):
        pick_device("cuda:0")


def test_seeding_leaves_a_card_with_an_old_driver_alone(plug_in):
    plug_in(None)
    with seeded(3):
        assert torch.initial_seed() == 3


def test_results_that_choose_a_device_can_still_be_cached():
    assert fingerprint(pick_device, laser.BiLSTM) == fingerprint(pick_device, laser.BiLSTM)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
def test_the_lstm_stays_in_fp32_where_it_has_no_bf16(monkeypatch):
    monkeypatch.setenv("SENTLAB_PRECISION", "bf16")
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: False)
    network, ids, lengths = laser.BiLSTM(9, 4, 4, 2).eval(), torch.randint(9, (5, 2)), torch.tensor([5, 3])
    with autocast(ids.device):
        mixed = network(ids, lengths)
    assert torch.equal(mixed, network(ids, lengths))


def test_laser_learns_from_pairs_without_dropout_in_the_mode_that_cudnn_demands(pairs):
    reader = make_reader(laser.learn_vocabulary([text for pair in pairs for text in pair[:2]], 9), 20)
    torch.manual_seed(0)
    network, modes = laser.BiLSTM(len(reader.tokenizer), 8, 8, 1), set()
    network.forwards[0].register_forward_hook(lambda lstm, *_: modes.add(lstm.training))
    recipe = Recipe(steps=20, batch_size=len(pairs), learning_rate=1e-2, dropout=False)
    losses = train(Regression(laser.LaserEncoder(network, reader)), pairs, recipe).losses
    assert modes == {True} and losses[-1] < 0.8 * losses[0]


def test_the_lstm_leaves_autocast_on_a_gpu():
    torch.set_autocast_enabled("cuda", True)
    try:
        with device.lstm_precision(torch.device("cuda")):
            assert not torch.is_autocast_enabled("cuda")
        assert torch.is_autocast_enabled("cuda")
    finally:
        torch.set_autocast_enabled("cuda", False)


def test_padded_attention_keeps_sentences_apart():
    lengths, qkv = [3, 1, 5, 3], torch.randn(3, 12, 2, 4, requires_grad=True)
    fast = padded_attention(*qkv, torch.tensor(lengths), 5, 0.0, 0.3)
    each = (F.scaled_dot_product_attention(*one, scale=0.3) for one in qkv.transpose(1, 2).split(lengths, 2))
    plain = torch.cat(list(each), 1).transpose(0, 1)
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(*(torch.autograd.grad(x.square().sum(), qkv) for x in (fast, plain)))
    assert not torch.allclose(padded_attention(*qkv, torch.tensor(lengths), 5, 0.5, 0.3), plain)


def test_on_macos_faiss_comes_with_a_warning(monkeypatch):
    pytest.importorskip("faiss")
    monkeypatch.setattr(approximate, "sys", SimpleNamespace(platform="darwin"))
    with pytest.warns(UserWarning, match="OpenMP"):
        assert approximate.near_k(np.eye(3), np.eye(3), 1, 1)[1].tolist() == [[0], [1], [2]]


def test_the_gpu_job_uploads_what_it_has_when_its_time_is_up():
    workflow = Path(__file__).parents[1] / ".github/workflows/ci.yml"
    job = yaml.safe_load(workflow.read_bytes())["jobs"]["gpu"]
    assert sum(step["timeout-minutes"] for step in job["steps"] if "run" in step) < job["timeout-minutes"]
    assert "upload-artifact" in job["steps"][-1]["uses"] and "always()" in job["steps"][-1]["if"]


@pytest.mark.parametrize(
    ("free_gb", "peak_gb", "cores", "side_by_side"),
    [([78], 3, 16, 15), ([78], 1, 16, 16), ([78], 70, 16, 1), ([78, 11], 3, 16, 4), ([78, 78], 1, 1, 2)],
)
def test_small_trials_share_a_card(plug_in, monkeypatch, free_gb, peak_gb, cores, side_by_side):
    plug_in((9, 0))
    monkeypatch.setattr(torch, "get_num_threads", lambda: cores)
    for name, function in {
        "device_count": lambda: len(free_gb),
        "max_memory_reserved": lambda _: peak_gb * 2**30,
        "mem_get_info": lambda card: (free_gb[card] * 2**30, 80 * 2**30),
    }.items():
        monkeypatch.setattr(torch.cuda, name, function)
    assert room_for(memory_mb=1) == side_by_side


def test_a_named_card_is_sized_and_asked_for_itself(plug_in, monkeypatch):
    plug_in((9, 0))
    monkeypatch.setattr(torch, "get_num_threads", lambda: 16)
    for name, function in {
        "device_count": lambda: 2,
        "get_device_capability": lambda card: (7, 5) if torch.device(card).index else (9, 0),
        "max_memory_reserved": lambda card: [0, 3][card.index] * 2**30,
        "mem_get_info": lambda card: ([78, 11][card] * 2**30, 80 * 2**30),
    }.items():
        monkeypatch.setattr(torch.cuda, name, function)
    monkeypatch.setattr(device, "_cuda_fault", lambda index: "")
    monkeypatch.setenv("SENTLAB_DEVICE", "cuda:1")
    assert room_for(memory_mb=1) == 2  # 80% of 11 GB, for trials of 3 GB and a context of 1
    assert [device.precision(pick_device(name)) for name in ("cuda:0", "cuda:1")] == ["bf16", "fp32"]
    with pytest.raises(InputError, match="The last is cuda:1"):
        pick_device("cuda:2")


def test_workers_on_a_gpu_end_with_their_experiment(monkeypatch):
    task = SimpleNamespace(setup=SimpleNamespace(code=None))
    monkeypatch.setattr(workers, "pick_device", lambda: torch.device("cuda"))
    monkeypatch.setattr(workers, "_in_worker", lambda task, *_: (str(task), os.getpid(), []))
    for _ in range(2):  # the next experiment gets new ones
        (worker,) = workers._side_by_side([task], 2)
        assert worker != os.getpid() and not psutil.pid_exists(worker)


def with_settings(model, folder, settings):
    config = Path(shutil.copytree(model, folder)) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | settings))
    return folder


@pytest.mark.parametrize("attention", [None, "flash_attention_2", "kernels-community/flash-attn2"])
def test_no_kernel_comes_from_the_hub(tiny, tmp_path, monkeypatch, attention):
    asked = []
    for name in ("kernelize", "lazy_import_flash_attention"):
        monkeypatch.setattr(f"transformers.modeling_utils.{name}", lambda *given, **_: asked.append(given))
    folder = with_settings(tiny("electra"), tmp_path / "model", {"attn_implementation": attention})
    backbone = lib.load(folder).train().backbone
    assert asked == [] and not backbone.use_kernels and backbone.config._attn_implementation == "sdpa"


@pytest.mark.parametrize(
    "settings", [{"model_type": "yoso"}, {"quantization_config": {"quant_method": "fp8"}}]
)
def test_a_model_that_would_still_fetch_one_is_refused(tiny, tmp_path, settings):
    with pytest.raises(InputError, match="downloaded code"):
        lib.load(with_settings(tiny(), tmp_path / "model", settings))


def test_a_package_installed_with_target_is_not_the_readers_code(tmp_path, monkeypatch):
    files = dict.fromkeys(("theirs/__init__.py", "single.py", "my_notes.py", "my_project/__init__.py"), "")
    files["theirs-1.0.dist-info/RECORD"] = "theirs/__init__.py,,\nsingle.py,,\n"
    files["my_project.egg-info/SOURCES.txt"] = "my_project/__init__.py\n"
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    owners = [code.owner(name) for name in ("theirs.part", "single", "my_notes", "my_project")]
    assert owners == [code.INSTALLED, code.INSTALLED, code.OWN, code.OWN]
