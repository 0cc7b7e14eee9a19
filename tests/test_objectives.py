"""Each loss, and its gradient, against its counterpart in sentence-transformers."""

import pytest
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.cross_encoder.losses import BinaryCrossEntropyLoss
from sentence_transformers.sentence_transformer import losses
from transformers import AutoModelForSequenceClassification

from lib import sbert
from lib.folders.sbert import load_cross_encoder


@pytest.fixture
def oracle(tiny):
    return SentenceTransformer(tiny(), device="cpu").eval()


def columns(oracle, batch, count):
    return [oracle.preprocess([example[i] for example in batch]) for i in range(count)]


def assert_same(ours, theirs, our_model, their_model):
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=0)
    gradients = [
        torch.autograd.grad(loss, next(model.parameters()))[0]
        for loss, model in ((ours, our_model), (theirs, their_model))
    ]
    assert gradients[0].abs().max() > 1e-3
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("features", sbert.FEATURES)
def test_classification(encoder, oracle, pairs, features):
    batch = [(a, b, i % 3) for i, (a, b, _) in enumerate(pairs)]
    ours = sbert.Classification(encoder, features)
    theirs = losses.SoftmaxLoss(oracle, 16, 3, "u, v" in features, "|u-v|" in features, "u*v" in features)
    theirs.classifier.load_state_dict(ours.classifier.state_dict())
    labels = torch.tensor([label for *_, label in batch])
    assert_same(ours(batch), theirs(columns(oracle, batch, 2), labels), encoder, oracle)


def test_regression(encoder, oracle, pairs):
    theirs = losses.CosineSimilarityLoss(oracle)(
        columns(oracle, pairs, 2), torch.tensor([p[2] for p in pairs])
    )
    assert_same(sbert.Regression(encoder)(pairs), theirs, encoder, oracle)


def test_triplet(encoder, oracle, pairs):
    batch = [(a, b, b + " and " + a) for a, b, _ in pairs]
    theirs = losses.TripletLoss(oracle, triplet_margin=1)(columns(oracle, batch, 3), None)
    assert_same(sbert.Triplet(encoder)(batch), theirs, encoder, oracle)


def test_pair_scoring(tiny, pairs):
    folder = tiny("bert", AutoModelForSequenceClassification)
    ours, oracle = load_cross_encoder(folder), CrossEncoder(folder, device="cpu").eval()
    a, b, labels = map(list, zip(*pairs, strict=True))
    theirs = BinaryCrossEntropyLoss(oracle)([a, b], torch.tensor(labels))
    assert_same(sbert.PairScoring(ours)(pairs), theirs, ours, oracle)
