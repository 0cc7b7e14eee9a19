"""From whatever holds the caller's texts to token ids."""

import json
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import xxhash
from tokenizers import Encoding, Tokenizer
from tokenizers.models import Unigram

from lib.engine.packing import Tokens
from lib.errors import InputError

Text = str | tuple[str, str]  # a cross-encoder reads a pair as one text
NEVER = -1_000.0  # a log probability below that of any spelling of a special token


def as_texts(texts: Iterable[str]) -> list[str]:
    """A list of str from a list, Series, array or generator, or an error that names the bad item."""
    if (
        not isinstance(texts, Iterable)
        or isinstance(texts, bytes | Mapping | set)
        or getattr(texts, "ndim", 1) != 1
    ):
        raise InputError(
            f"Expected a text or a sequence of texts (one column), not this {type(texts).__name__}."
        )
    items = [texts] if isinstance(texts, str) else list(texts)
    for index, item in enumerate(items):
        if not isinstance(item, str):
            raise InputError(f"Item {index} is not a text but {type(item).__name__}: {item!r:.60}")
        try:
            item.encode()
        except UnicodeEncodeError:
            raise InputError(f"Item {index} is not valid Unicode: {item!r:.60}") from None
    return [str(item) for item in items]


def as_pairs(texts_a: Iterable[str], texts_b: Iterable[str]) -> list[tuple[str, str]]:
    left, right = as_texts(texts_a), as_texts(texts_b)
    if len(left) != len(right):
        raise InputError(f"Pairs need as many first texts as second ones, not {len(left)} and {len(right)}.")
    return list(zip(left, right, strict=True))


def blocks(texts: Iterable[str], size: int) -> Iterator[list[str]]:
    rest = iter(texts)
    while block := list(islice(rest, size)):
        yield block


def _substance(text: str) -> int:
    """How many characters are neither spaces nor punctuation, which every tokenizer reads."""
    return sum(unicodedata.category(character)[0] not in "ZPC" for character in text)


def _special_tokens(tokenizer: Any) -> set[str]:
    return {token.content for token in tokenizer.added_tokens_decoder.values() if token.special}


def _read_text_as_text(tokenizer: Any) -> None:
    """From now on `[SEP]` or `</s>` inside a text is spelt out, like any other characters."""
    backend = tokenizer.backend_tokenizer
    tokenizer.split_special_tokens = backend.encode_special_tokens = True
    if isinstance(backend.model, Unigram):  # which also has them as ordinary pieces, the likeliest of all
        model, special = json.loads(backend.to_str())["model"], _special_tokens(tokenizer)
        pieces = [(piece, NEVER if piece in special else score) for piece, score in model["vocab"]]
        backend.model = Unigram(pieces, model["unk_id"], model["byte_fallback"])


class TextReader:
    """A transformers tokenizer with a fixed length limit and no padding, for which a text is only text."""

    markup: tuple[str, ...] = ()  # the starts of the model's own prompts, up to their last special token

    def __init__(self, tokenizer: Any, max_length: int, lower_case: bool = False, prefix: str = "") -> None:
        self.tokenizer, self.max_length = tokenizer, max_length
        self.lower_case, self.prefix = lower_case, prefix
        _read_text_as_text(tokenizer)
        # A private copy, since calling a transformers tokenizer changes its truncation and padding.
        self._backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._backend.encode_special_tokens = True
        self._backend.no_padding()
        self._backend.enable_truncation(max_length, direction=tokenizer.truncation_side)
        self._digest = xxhash.xxh3_64_hexdigest(self._backend.to_str().encode())

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if not self._backend.encode_special_tokens:  # a pickle or a deep copy of the backend forgets it
            self._backend.encode_special_tokens = True

    def __repr__(self) -> str:
        return f"TextReader({self._digest}, {self.max_length=}, {self.lower_case=}, {self.prefix=})"

    def trust(self, prompts: Iterable[str]) -> None:
        """A prompt is no user's text, so a special token in one of these stays special."""
        special = _special_tokens(self.tokenizer)
        starts = {p[: p.rindex(token) + len(token)] for p in prompts for token in special if token in p}
        self.markup = tuple(sorted(starts, reverse=True))  # a longer one comes before its own start

    def _prepare(self, text: Text) -> Any:
        if not isinstance(text, str):
            return tuple(map(self._prepare, text))
        return (self.prefix + text).lower() if self.lower_case else self.prefix + text

    def _with_markup(self, text: str) -> Encoding:
        start = next(filter(text.startswith, self.markup), "")
        marks = self.tokenizer(start, add_special_tokens=False, split_special_tokens=False).encodings[0]
        rest = self._backend.encode(text.removeprefix(start), add_special_tokens=False)
        return self._backend.post_process(Encoding.merge([marks, rest]))

    def _encode(self, texts: Sequence[Text]) -> list[Encoding]:
        prepared = [self._prepare(text) for text in texts]
        if self.markup:
            return [self._with_markup(text) for text in prepared]
        return self._backend.encode_batch_fast(prepared)

    def _is_cut(self, encoding: Encoding) -> bool:
        return len(encoding) == self.max_length and bool(encoding.overflowing)

    def __call__(self, texts: Sequence[Text]) -> tuple[list[Tokens], int]:
        """Each text's tokens, and how many texts were cut."""
        encodings = self._encode(texts)
        return [Tokens(e.ids, e.type_ids) for e in encodings], sum(map(self._is_cut, encodings))

    def truncated(self, texts: Sequence[Text]) -> np.ndarray:
        """True for each text that is longer than the model reads."""
        return np.fromiter(map(self._is_cut, self._encode(texts)), bool)

    def embeddings_needed(self) -> int:
        """One more than the highest id that a text can get."""
        added = [i for i, token in self.tokenizer.added_tokens_decoder.items() if not token.special]
        around = [i for text in ("", *self.markup) for i in self._encode([text])[0].ids]
        return 1 + max(self.tokenizer.vocab_size - 1, *added, *around, 0)

    def _unknown(self, texts: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
        """Each text, and its parts that become the unknown token. Both end at the length limit."""
        name = self.tokenizer.unk_token or getattr(self._backend.model, "unk_token", None)
        unknown = self._backend.token_to_id(name) if name else None
        for block in blocks(map(str.lower if self.lower_case else str, texts), 1_024):
            encodings = self._backend.encode_batch(block, add_special_tokens=False)
            for text, encoding in zip(block, encodings, strict=True):
                if not (ids := encoding.ids):  # a normaliser can drop every character
                    yield text, text.split()
                elif unknown not in ids:
                    yield text, []
                else:
                    spans = encoding.offsets
                    parts = [text[slice(*span)] for i, span in zip(ids, spans, strict=True) if i == unknown]
                    yield text[spans[0][0] : spans[-1][1]], parts

    def unknown_parts(self, texts: Iterable[str]) -> list[str]:
        """The distinct words and characters of these texts that the tokenizer has no tokens for."""
        return list(dict.fromkeys(part.strip() for _, parts in self._unknown(texts) for part in parts))

    def unreadable(self, texts: Iterable[str]) -> np.ndarray:
        """True for each text of which half or more becomes the unknown token.

        All such texts look alike to the model. A blank text is readable, and so is
        everything for a byte-level tokenizer, which has a token for every byte.
        """
        lost = (
            bool(parts) and 2 * sum(map(_substance, parts)) >= _substance(text)
            for text, parts in self._unknown(texts)
        )
        return np.fromiter(lost, bool)

    def warn_if_cut(self, cut: int, total: int) -> None:
        if cut:
            message = f"{cut} of {total} distinct texts were truncated to {self.max_length} tokens."
            warnings.warn(TruncationWarning(message, cut), stacklevel=4)


class TruncationWarning(UserWarning):
    """Some texts were longer than the model reads."""

    def __init__(self, message: str, cut: int = 0) -> None:
        super().__init__(message)
        self.cut = cut
