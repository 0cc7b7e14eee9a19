"""Encoding, labelling and mining."""

import json
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import torch
from contest import BERT, OURS, Row, fastest, matrix_weights, profile, require, row, take_turns
from sentence_transformers import CrossEncoder, SentenceTransformer

import lib
from lib.engine.fast.linear import prepacked
from lib.folders.pretrained import locate
from lib.folders.sbert import load_cross_encoder
from lib.laser.mining import Neighbours, mine
from sentlab.data.source import Data
from sentlab.data.splits import sentences
from sentlab.evaluation.similarity import spearman
from sentlab.workbench import STUDENT, TEACHER

SIDE, PRODUCTS = 2_048, 8


def matrix_rates() -> dict[str, Any]:
    """The best that this machine multiplies at is the better of these two."""
    layer, x = torch.nn.Linear(SIDE, SIDE).requires_grad_(False), torch.randn(SIDE, SIDE)

    def default() -> None:
        for _ in range(PRODUCTS):
            layer(x)

    def one_dnn() -> None:
        with prepacked(layer, SIDE, steady=True):
            default()

    return {"default": default, "oneDNN": one_dnn}


def _flops(encoder: Any, texts: list[str]) -> float:
    lengths, config = np.array([len(t.ids) for t in encoder.reader(texts)[0]]), encoder.backbone.config
    weights = matrix_weights(encoder.backbone.encoder)
    return (
        2 * weights * lengths.sum() + 4 * config.num_hidden_layers * config.hidden_size * (lengths**2).sum()
    )


def _encoding(model: str, texts: list[str], sizes: tuple[int, ...], target: float, rounds: int) -> Row:
    ours, theirs = lib.load(model, device="cpu"), SentenceTransformer(model, device="cpu")
    settings = {f"batches of {n}": partial(theirs.encode, texts, batch_size=n) for n in sizes}
    best, work, products = fastest(settings), partial(ours.encode, texts), matrix_rates()
    difference = require(np.abs(work()[:16] - theirs.encode(texts[:16])).max(), 2e-5, "The vectors")
    seconds = take_turns({OURS: work, f"sentence-transformers, {best}": settings[best], **products}, rounds)
    peak = 2 * PRODUCTS * SIDE**3 / min(statistics.median(seconds.pop(name)) for name in products)
    share = _flops(ours, texts) / statistics.median(seconds[OURS]) / peak
    facts = {"difference": difference, "matrix_gflops": peak / 1e9, "share_of_matrix_rate": share}
    return row(seconds, len(texts), "texts", target, **facts, profile=profile(work))


def encoding(data: Data, rounds: int) -> Iterator[tuple[str, Row]]:
    short = sentences(data.pairs("stsb", "test"))
    long = data.table("imdb", "test", limit=96)["text"].tolist()
    for name, model, few, fewer in (("MiniLM", STUDENT, 1, 1), ("BERT-base", BERT, 8, 8)):
        yield f"encoding STSb, {name}", _encoding(model, short[::few], (16, 32, 64), 1.5, rounds)
        yield f"encoding IMDB, {name}", _encoding(model, long[::fewer], (1, 4, 16), 1.3, rounds)


def labelling(data: Data, rounds: int) -> Iterator[tuple[str, Row]]:
    pairs = data.pairs("stsb", "test", limit=400)
    work = partial(load_cross_encoder(TEACHER, device="cpu").score, pairs.text_a, pairs.text_b)
    theirs = partial(CrossEncoder(TEACHER, device="cpu").predict, pairs.iloc[:, :2].to_numpy().tolist())
    settings = {f"CrossEncoder, batches of {n}": partial(theirs, batch_size=n) for n in (8, 16, 32)}
    best = fastest(settings)
    difference = require(np.abs(work() - theirs()).max(), 1e-5, "The scores")
    seconds = take_turns({OURS: work, best: settings[best]}, rounds)
    facts = {"difference": difference, "profile": profile(work)}
    yield "labelling STSb, DistilRoBERTa", row(seconds, len(pairs), "pairs", 1.3, **facts)


def int8(data: Data, rounds: int, python: str) -> Iterator[tuple[str, Row]]:
    """The peer's backends need older libraries than ours, so they answer from a process of their own."""
    pairs = data.pairs("stsb", "test")
    texts, ours = sentences(pairs), lib.load(STUDENT, int8=True)
    place = {text: i for i, text in enumerate(texts)}

    def score(vectors: np.ndarray) -> float:
        a, b = (vectors[column.map(place)] for column in (pairs.text_a, pairs.text_b))
        return spearman(np.diag(ours.similarity(a, b)), pairs.label)

    with tempfile.TemporaryDirectory() as scratch:
        calibration = sentences(data.pairs("stsb", "train", limit=150))
        Path(scratch, "texts.json").write_text(json.dumps({"timed": texts, "calibration": calibration}))
        command = [python, str(Path(__file__).with_name("int8_peer.py")), str(locate(STUDENT)), scratch]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

            def ask(request: str) -> Any:
                assert peer.stdin and peer.stdout
                print(request, file=peer.stdin, flush=True)
                return json.loads(peer.stdout.readline())

            versions, rivals = ask("versions"), {OURS: partial(ours.encode, texts)}
            vectors = {OURS: rivals[OURS]()}
            for backend in ("ONNX", "OpenVINO"):
                settings = {
                    f"{backend}, batches of {n}": partial(ask, f"{backend} {n}") for n in (16, 32, 64)
                }
                best = fastest(settings)
                rivals[best], vectors[best] = settings[best], np.load(settings[best]())
            seconds = take_turns(rivals, max(rounds, 7))
    exact = lib.load(STUDENT, device="cpu").encode(texts)
    facts = {
        "stsb": {name: score(some) for name, some in ({"fp32": exact} | vectors).items()},
        "cosine_to_fp32": {name: float((some * exact).sum(axis=1).mean()) for name, some in vectors.items()},
    }
    yield (
        "int8 encoding of STSb, MiniLM",
        row(seconds, len(texts), "texts", 1.1, **facts, peer_versions=versions),
    )


def mining(_: Data, rounds: int, rows: int = 50_000, width: int = 1_024) -> Iterator[tuple[str, Row]]:
    """An exact search takes the same time on any vectors, so these are random."""
    left, right = np.random.default_rng(0).standard_normal((2, rows, width), np.float32)
    faiss.normalize_L2(left)
    faiss.normalize_L2(right)
    found = {}

    def flat(queries: np.ndarray, corpus: np.ndarray) -> Any:
        index = faiss.IndexFlatIP(width)
        index.add(corpus)
        return index.search(queries, 4)

    def ours() -> None:
        found["ours"] = mine(Neighbours.of_vectors(left, right))

    def theirs() -> None:
        found["theirs"] = mine(Neighbours(flat(left, right), flat(right, left)))

    seconds = take_turns({OURS: ours, "two flat faiss searches": theirs}, rounds)
    differing = 1 - len(found["ours"].merge(found["theirs"], on=["source", "target"])) / len(found["theirs"])
    facts = {
        "difference": require(differing, 1e-3, "The pairs"),
        "profile": profile(lambda: Neighbours.of_vectors(left[:4_096], right)),
    }
    yield f"mining {rows:,} × {rows:,} × {width:,}", row(seconds, rows, "sentences a side", 1.5, **facts)
