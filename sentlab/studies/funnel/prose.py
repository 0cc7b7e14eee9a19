"""Running text for pretraining: WikiText's articles, cut into rows of equal length."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from transformers import BertTokenizer

from lib.errors import InputError


def articles(lines: Iterable[str]) -> list[str]:
    """Each article's paragraphs as one text, without headings or WikiText's own marks."""
    found: list[list[str]] = [[]]
    for line in map(str.strip, lines):
        if re.fullmatch(r"= [^=].* =|= [^=] =", line):
            found.append([])
        elif line and not line.startswith("="):
            found[-1].append(re.sub(r" @(.)@ ", r"\1", line).replace("<unk>", " "))
    return [" ".join(paragraphs) for paragraphs in found if paragraphs]


def _ids(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    encodings = tokenizer.backend_tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
    return [encoding.ids for encoding in encodings]


def smaller_vocabulary(tokenizer: Any, texts: Sequence[str], size: int) -> Any:
    """BERT's WordPiece with only its `size` commonest pieces, and letters to spell the other words."""
    if size >= len(tokenizer):
        return tokenizer
    counts = Counter(chain.from_iterable(_ids(tokenizer, texts)))
    common = tokenizer.convert_ids_to_tokens([piece for piece, _ in counts.most_common()])
    letters = sorted(piece for piece in tokenizer.get_vocab() if re.fullmatch(r"(##)?[!-~]", piece))
    pieces = dict.fromkeys([tokenizer.pad_token, *sorted(tokenizer.all_special_tokens), *letters, *common])
    kept = list(pieces)[: max(size, len(tokenizer.all_special_tokens) + len(letters))]
    return BertTokenizer(vocab={piece: index for index, piece in enumerate(kept)})


def rows(tokenizer: Any, texts: Sequence[str], length: int) -> np.ndarray:
    """(n, length): [CLS], a run of text, [SEP]. Each text begins a row, and runs on into the next."""
    each, room = _ids(tokenizer, texts), length - 2
    ids = np.fromiter(chain.from_iterable(each), np.int32)
    if length < 8 or len(ids) < length:
        raise InputError(f"Rows must hold from 8 to {len(ids):,} tokens, not {length}.")
    bounds = pairwise(np.cumsum([0, *map(len, each)]))
    starts = [at for start, end in bounds for at in range(start, max(start + 1, end - room // 2), room)]
    body = ids.take(np.add.outer(starts, np.arange(room)), mode="wrap")
    return np.pad(body, ((0, 0), (1, 1)), constant_values=(tokenizer.cls_token_id, tokenizer.sep_token_id))
