"""Encoding and training on a GPU, side by side with sentence-transformers.

    python benchmarks/gpu.py [--data FOLDER]

It downloads no model. Speed does not depend on what weights hold, so these are random, in the shapes of
MiniLM and BERT-base, and the word pieces are learnt from the texts.
"""

import argparse
import json
import os
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from contest import GPU_TARGET, OURS, ROOT, Row, commit_of, fastest, require, row, take_turns
from learning import against_the_trainer
from sentence_transformers import SentenceTransformer
from transformers import BertConfig, BertModel, BertTokenizer

import lib
from lib.files import write_json
from sentlab.core.provenance import hardware, versions
from sentlab.data.source import Data
from sentlab.data.splits import sentences

SHAPES = {
    "MiniLM": BertConfig(hidden_size=384, num_hidden_layers=6, intermediate_size=1_536),
    "BERT-base": BertConfig(),
}
LONGEST = {"MiniLM": 256, "BERT-base": 512}  # tokens, as in the published folders
TYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


def encoding(model: str, texts: list[str], kind: str, sizes: tuple[int, ...], rounds: int) -> Row:
    """In bf16 the peer's weights are cast, as its manual advises. Ours stay in fp32."""
    theirs = SentenceTransformer(model, model_kwargs={"dtype": TYPES[kind]})
    work = partial(lib.load(model).encode, texts, mixed_precision=kind == "bf16")
    settings = {f"batches of {n}": partial(theirs.encode, texts, batch_size=n) for n in sizes}
    for setting in settings.values():  # some kernels are planned once for each shape
        vectors = setting()
    best, gap = fastest(settings), np.linalg.norm(work() - vectors) / np.linalg.norm(vectors)
    difference = require(float(gap), 2e-2 if kind == "bf16" else 1e-4, "The vectors")
    seconds = take_turns({OURS: work, best: settings[best]}, rounds)
    return row(seconds, len(texts), "texts", GPU_TARGET, difference=difference)


def contests(data: Data, rounds: int) -> Iterator[tuple[str, Row]]:
    pairs = data.pairs("stsb", "train")
    short, long = sentences(pairs), data.table("imdb", "test", limit=512)["text"].tolist()
    tokenizer = BertTokenizer().train_new_from_iterator(short + long, 8_000, show_progress=False)
    for name, config in SHAPES.items():
        with tempfile.TemporaryDirectory() as model:
            BertModel(config).save_pretrained(model)
            tokenizer.model_max_length = LONGEST[name]
            tokenizer.save_pretrained(model)
            for kind in TYPES:
                yield f"encoding STSb, {name}, {kind}", encoding(model, short, kind, (256, 1_024), rounds)
                yield f"encoding IMDB, {name}, {kind}", encoding(model, long, kind, (32, 128), rounds)
            for size in (16, 128):
                found = against_the_trainer(model, pairs.head(60 * size), size, True, rounds)
                yield f"training on STSb, {name}, {size} pairs a step, bf16", found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", default=os.environ.get("SENTLAB_DATA", "hub"), help="hub or a data folder")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("gpu.json"))
    options = parser.parse_args()
    os.environ["SENTLAB_DEVICE"] = "cuda"
    warnings.filterwarnings("ignore", ".*truncated")
    record = {
        "commit": commit_of(ROOT),
        "hardware": hardware(),
        "versions": versions("sentence-transformers"),
    }
    rows = {}
    for name, found in contests(Data(options.data), options.rounds):
        rows[name] = found
        print(name, json.dumps(found), flush=True)
    write_json(options.out, record | {"rows": rows})


if __name__ == "__main__":
    main()
