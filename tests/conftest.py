import os
import string

import pytest
import torch
from transformers import AutoConfig, AutoModel, BertTokenizer

import lib
from lib.engine.device import set_run_seed

if "PYTEST_XDIST_WORKER" in os.environ:  # a core each, for the worker and for what it starts
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    monkeypatch.setenv("SENTLAB_CACHE", str(tmp_path / "cache"))
    set_run_seed(0)
    monkeypatch.setenv("SENTLAB_DEVICE", "cpu")
    for name in ("SENTLAB_DATA", "SENTLAB_OUT", "SENTLAB_PRECISION", "SENTLAB_PROFILE", "SENTLAB_SEED"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """tiny(architecture) is the folder of a small random model that reads one letter a token."""
    root = tmp_path_factory.mktemp("models")
    letters = string.ascii_letters
    pieces = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]

    def build(architecture="bert", kind=AutoModel):
        folder = root / f"{architecture}-{kind.__name__}"
        if not folder.exists():
            width = {"hidden_dim": 32} if architecture == "distilbert" else {"intermediate_size": 32}
            config = AutoConfig.for_model(
                architecture,
                vocab_size=len(pieces),
                hidden_size=16,
                num_hidden_layers=2,
                num_attention_heads=2,
                max_position_embeddings=130,
                pad_token_id=1,
                initializer_range=0.2,
                num_labels=1,
                **width,
            )
            torch.manual_seed(0)
            kind.from_config(config).save_pretrained(folder)
            vocabulary = {piece: i for i, piece in enumerate(pieces)}
            BertTokenizer(vocab=vocabulary, do_lower_case=False, model_max_length=128).save_pretrained(folder)
        return str(folder)

    return build


@pytest.fixture
def encoder(tiny):
    return lib.load(tiny())


@pytest.fixture
def texts():
    return ["green gate", "A ferry leaves at noon", "", "tea", "sea", "green gate", "café 🙂", "to be " * 20]


@pytest.fixture
def pairs():
    words = ["red kite", "tax form", "old oak tree", "tea", "a long wet road", "ferry", "blue door"]
    return [(a, b, (i * 3 + j) % 5 / 4) for i, a in enumerate(words) for j, b in enumerate(words[:i])]
