"""From whatever holds the caller's texts to token ids."""

import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import xxhash
from tokenizers import Tokenizer

from lib.engine.packing import Tokens
from lib.errors import InputError

Text = str | tuple[str, str]  # a cross-encoder reads a pair as one text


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


class TextReader:
    """A transformers tokenizer with a fixed length limit, and no padding."""

    def __init__(self, tokenizer: Any, max_length: int, lower_case: bool = False, prefix: str = "") -> None:
        self.tokenizer, self.max_length, self.lower_case, self.prefix = (
            tokenizer,
            max_length,
            lower_case,
            prefix,
        )
        # A private copy, since calling a transformers tokenizer changes its truncation and padding.
        self._backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._backend.no_padding()
        self._backend.enable_truncation(max_length, direction=tokenizer.truncation_side)
        self._digest = xxhash.xxh3_64_hexdigest(self._backend.to_str().encode())

    def __repr__(self) -> str:
        return f"TextReader({self._digest}, {self.max_length=}, {self.lower_case=}, {self.prefix=})"

    def _prepare(self, text: Text) -> Any:
        if not isinstance(text, str):
            return tuple(map(self._prepare, text))
        return (self.prefix + text).lower() if self.lower_case else self.prefix + text

    def __call__(self, texts: Sequence[Text]) -> tuple[list[Tokens], int]:
        """Each text's tokens, and how many texts were cut."""
        encodings = self._backend.encode_batch_fast([self._prepare(text) for text in texts])
        cut = sum(len(e) == self.max_length and bool(e.overflowing) for e in encodings)
        return [Tokens(e.ids, e.type_ids) for e in encodings], cut

    def _unknown(self, texts: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
        """For each text: what fits the length limit, and the parts of that which become the unknown token."""
        name = self.tokenizer.unk_token or getattr(self._backend.model, "unk_token", None)
        unknown = self._backend.token_to_id(name) if name else None
        for block in blocks(map(str.lower if self.lower_case else str, texts), 1_024):
            encodings = self._backend.encode_batch(block, add_special_tokens=False)
            for text, encoding in zip(block, encodings, strict=True):
                ids, spans = encoding.ids, encoding.offsets
                if not ids:  # a normaliser can drop every character
                    yield text, text.split()
                    continue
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
