"""Writes the fixtures in this folder with the code of commit 60d9986. They are never made with newer code.

In an unpacked copy of that commit: PYTHONPATH=. python PATH/TO/make.py
"""

import ast
import inspect
import json
import shutil
import string
from functools import partial
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import torch
from lib.course import fetch
from lib.data.source import Data
from torch import nn
from transformers import BertConfig, BertModel, BertTokenizer

import lib
from lib import cli, funnel, laser
from lib.engine.text import TextReader
from lib.laser.vocabulary import make_reader
from lib.sbert.bi_encoder import BiEncoder, Dense, Normalize

HERE = Path(__file__).parent
PAIRS = [
    ("The ferry leaves at noon.", "At midday the boat sets off.", 4.5),
    ("A fox crossed the yard.", "Two hens ran into the shed.", 1.25),
    ("Das Café öffnet früh.", "The tax form is due today.", 0.0),
]
TEXTS = [text for pair in PAIRS for text in pair[:2]] + ["", "tea", "to be " * 30]


def parameters(function):
    """As in the definition, with a bare = for a default."""
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else 0)
        for p in signature.parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("=0", "=").replace(" ", "")


def described(name, value):
    if inspect.isclass(value):
        is_ours = hasattr(value, "_fields") or getattr(value.__init__, "__module__", "").startswith("lib.")
        yield name + (parameters(value) if is_ours else "")
        for member in vars(value):
            if member[0] != "_":
                found = getattr(value, member)
                is_method = inspect.isfunction(found) or inspect.ismethod(found)
                yield f"{name}.{member}" + (parameters(found) if is_method else "")
    else:
        yield name + (parameters(value) if inspect.isfunction(inspect.unwrap(value)) else "")


def names():
    """A line for each module: its name, then what it defined or exported."""
    for path in sorted(Path("lib").rglob("*.py")):
        module = import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))
        defined = []
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                defined.append(node.name)
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                defined += [n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)]
        words = [word for x in defined if x[0] != "_" for word in described(x, getattr(module, x))]
        exported = [name for name in getattr(module, "__all__", []) if name not in defined]
        yield " ".join([module.__name__, *words, *exported])


def commands():
    """A command line for each flag, and for each of its choices."""
    for name, parser in cli.make_parser()._subparsers._group_actions[0].choices.items():
        needed = [word for a in parser._actions if a.required for word in [*a.option_strings[:1], "x"]]
        yield " ".join([name, *needed])
        for action in parser._actions[1:]:
            values = action.choices or [
                " ".join("2" * (action.nargs if isinstance(action.nargs, int) else 1))
            ]
            for flag in action.option_strings:
                yield from (" ".join([name, *needed, flag, value]).strip() for value in values)


def models():
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *letters, *(f"##{c}" for c in letters)]
    tokenizer = BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)})
    shape = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    config = BertConfig(vocab_size=len(pieces), max_position_embeddings=64, **shape)
    head = Dense(nn.Linear(16, 6), nn.Tanh()), Normalize()
    reader = make_reader(laser.learn_vocabulary(TEXTS, 20), 32)
    layout = funnel.Layout.named("B1-1x2-1H8", vocabulary=len(pieces))
    return {
        "bert": BiEncoder(BertModel(config), TextReader(tokenizer, 32), ["max", "mean"], head),
        "laser": laser.LaserEncoder(laser.BiLSTM(len(reader.tokenizer), 6, 4, 2, gain=4.0), reader),
        "funnel": funnel.FunnelEncoder(funnel.Funnel(layout), TextReader(tokenizer, 32)),
    }


if __name__ == "__main__":
    for folder in ("notebooks", "models", "data"):
        shutil.rmtree(HERE / folder, ignore_errors=True)
    shutil.copytree("notebooks", HERE / "notebooks", ignore=shutil.ignore_patterns("solutions"))
    shutil.copyfile("papermill_runs/laptop/01_sbert_embeddings.json", HERE / "01_sbert_embeddings.json")
    (HERE / "names.txt").write_text("\n".join(names()) + "\n")
    (HERE / "commands.txt").write_text("\n".join(commands()) + "\n")

    torch.manual_seed(0)
    vectors = {}
    for kind, model in models().items():
        for name, weight in model.named_parameters():  # no weight stays at a value that a loader could guess
            weight.data.normal_(1.0 if "norm" in name.lower() and "weight" in name else 0.0, 0.3)
        model.save(HERE / "models" / kind)
        vectors[kind] = lib.load(HERE / "models" / kind, device="cpu").encode(TEXTS).astype(float).round(6)

    table = pd.DataFrame(PAIRS, columns=["sentence1", "sentence2", "score"])
    with patch.object(fetch, "from_hub", return_value=table):  # our own pairs, in the place of STS12's
        write = partial(fetch._split, "sts12", "default", "test")
        assert fetch.Folder(HERE / "data", sample=False).get("sts12/default/test.parquet", write)
    data = Data(str(HERE / "data"))
    expected = {
        "texts": TEXTS,
        **{kind: found.tolist() for kind, found in vectors.items()},
        "pairs": data.pairs("sts12", "test").to_numpy().tolist(),
        "used": data.used,
    }
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in expected.items())
    (HERE / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
