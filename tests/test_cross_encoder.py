"""Opening pair scorers: their classes and their scale."""

import json

import pytest
import torch
from sentence_transformers import CrossEncoder
from transformers import AutoModelForSequenceClassification, AutoModelForTokenClassification, AutoTokenizer

import lib
from lib.folders.sbert import is_cross_encoder, load_cross_encoder
from lib.sbert.saving import write_cross_encoder

PAIRS = [("red kite", "a bird"), ("a bird", "red kite"), ("tax form", "old oak " * 40)]
FIRST, SECOND = zip(*PAIRS, strict=True)


def classifier(base, folder, classes, kind=AutoModelForSequenceClassification):
    torch.manual_seed(0)
    model = kind.from_pretrained(base, num_labels=len(classes), id2label=dict(enumerate(classes)))
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(base).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    ("architecture", "classes", "match"),
    [
        ("bert", ["contradiction", "entailment", "neutral"], 1),
        ("roberta", ["CONTRADICTION", "NEUTRAL", "ENTAILMENT"], 2),
        ("distilbert", ["duplicate", "not_duplicate"], 0),
        ("bert", ["LABEL_0", "LABEL_1"], 1),
    ],
)
def test_a_classifier_scores_by_its_matching_class(tiny, tmp_path, architecture, classes, match):
    folder = classifier(tiny(architecture), tmp_path / "model", classes)
    scorer, oracle = load_cross_encoder(folder), CrossEncoder(folder, device="cpu")
    expected = oracle.predict(PAIRS[:2], apply_softmax=True)[:, match]
    assert scorer.predict(FIRST[:2], SECOND[:2]) == pytest.approx(expected, abs=1e-5)
    write_cross_encoder(scorer, tmp_path / "saved")
    assert load_cross_encoder(tmp_path / "saved").score(FIRST[:2], SECOND[:2]) == pytest.approx(
        expected, abs=1e-5
    )


def test_a_model_that_scores_no_match_is_refused_in_our_words(tiny, tmp_path):
    with pytest.raises(lib.InputError, match="LABEL_0, LABEL_1, LABEL_2, and it is not clear which"):
        load_cross_encoder(classifier(tiny(), tmp_path / "a", ["LABEL_0", "LABEL_1", "LABEL_2"]))
    with pytest.raises(lib.InputError, match="labels single words"):
        load_cross_encoder(classifier(tiny(), tmp_path / "b", ["O", "PER"], AutoModelForTokenClassification))


@pytest.mark.filterwarnings("ignore:.*truncated")
@pytest.mark.parametrize("form", ["none", "oldest", "old", "new"])
def test_the_scale_is_the_one_that_the_folder_names(tiny, tmp_path, form):
    folder, identity = classifier(tiny(), tmp_path / "model", ["score"]), "torch.nn.modules.linear.Identity"
    if form == "new":
        CrossEncoder(folder, activation_fn=torch.nn.Identity(), max_length=20).save(str(tmp_path / "new"))
        folder = str(tmp_path / "new")
    elif form != "none":
        settings = {
            "oldest": {"sbert_ce_default_activation_function": identity},
            "old": {"sentence_transformers": {"activation_fn": identity}},
        }
        config = tmp_path / "model/config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | settings[form]))
    scorer = load_cross_encoder(folder)
    assert scorer.predict(FIRST, SECOND) == pytest.approx(CrossEncoder(folder).predict(PAIRS), abs=1e-5)

    write_cross_encoder(scorer, saved := tmp_path / "saved")
    assert scorer.score(FIRST, SECOND) == pytest.approx(CrossEncoder(str(saved)).predict(PAIRS), abs=1e-5)
    assert is_cross_encoder(saved) and is_cross_encoder(tmp_path / folder)
    assert not is_cross_encoder(tmp_path / tiny())
