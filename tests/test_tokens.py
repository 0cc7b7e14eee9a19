"""What each family of tokenizers makes of a user's text."""

import copy
import pickle

import pytest
from tokenizers.pre_tokenizers import ByteLevel
from transformers import AutoTokenizer, BertTokenizer, RobertaTokenizer, XLMRobertaTokenizer

from lib.engine.saving import write_tokenizer
from lib.engine.text import TextReader
from lib.laser.vocabulary import learn_vocabulary, make_reader

ASCII = [chr(code) for code in range(33, 127)]
MARKS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
GEORGIAN, THAI = "დღეს კარგი ამინდია.", "วันนี้อากาศดี"


def make(family, max_length=64):
    """A reader that knows ASCII, a character a token."""
    if family == "laser":
        return make_reader(learn_vocabulary([" ".join(ASCII)] * 2, 0), max_length)
    if family == "wordpiece":
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *ASCII, *(f"##{c}" for c in ASCII)]
        tokenizer = BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)})
    elif family == "sentencepiece":
        scored = [(mark, 0.0) for mark in MARKS] + [(piece, -5.0) for piece in ["▁", *ASCII]]
        tokenizer = XLMRobertaTokenizer(vocab=scored)
    else:
        pieces = [*MARKS, *sorted(ByteLevel.alphabet())]
        tokenizer = RobertaTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}, merges=[])
    return TextReader(tokenizer, max_length)


@pytest.mark.parametrize("family", ["wordpiece", "sentencepiece", "laser"])
def test_a_text_is_unreadable_when_half_of_it_is_unknown(family):
    reader = make(family)
    reader.prefix = "a long prompt, which the model can read: "
    readable = ["green gate", "", " ", "?!", "tea for two 🙂", f"{THAI} is how they say that it is fine"]
    lost = [GEORGIAN, THAI, "🙂", f"{THAI} 2024!!! ... ???", f"ok {GEORGIAN}"]
    assert reader.unreadable(readable + lost).tolist() == [False] * 6 + [True] * 5
    assert reader.unreadable([]).dtype == bool
    assert reader.unknown_parts(["tea 🙂", "🙂", "渡 sea"]) == ["🙂", "渡"]


def test_only_what_fits_the_length_limit_counts():
    texts = ["渡 " * 8 + "tea " * 50, "tea " * 8 + "渡 " * 50]
    assert make("wordpiece", 8).unreadable(texts).tolist() == [True, False]


def test_a_byte_level_tokenizer_reads_everything():
    assert not make("bytes").unreadable([GEORGIAN, THAI, "🙂", ""]).any()


@pytest.mark.parametrize("family", ["wordpiece", "sentencepiece", "bytes", "laser"])
def test_a_special_token_in_a_text_is_spelt_out(family, tmp_path):
    reader = make(family)
    write_tokenizer(reader, tmp_path)
    saved = AutoTokenizer.from_pretrained(tmp_path)
    for mark in [*MARKS, "[SEP]", "[MASK]", "[CLS]", "[PAD]", "[UNK]"]:
        text = f"a{mark}b"
        (tokens,), _ = reader([text])
        inner = tokens.ids[:-1] if family == "laser" else tokens.ids[1:-1]
        pieces = [piece.lstrip("#▁").lower() for piece in reader.tokenizer.convert_ids_to_tokens(inner)]
        assert [piece for piece in pieces if piece] == list(text.lower())
        assert saved(text).input_ids == reader.tokenizer(text).input_ids == tokens.ids
        assert not reader.unreadable([mark]).any()
    for other in (copy.deepcopy(reader), pickle.loads(pickle.dumps(reader))):
        assert other(["a</s>[SEP]"]) == reader(["a</s>[SEP]"])


def test_a_pair_has_only_its_own_separators():
    reader = make("wordpiece")
    (tokens,), _ = reader([("a [SEP] b", "[SEP]")])
    assert tokens.ids.count(reader.tokenizer.sep_token_id) == 2
