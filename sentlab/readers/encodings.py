"""From bytes to text. chardet names the encoding unless the user does, and decoding is strict."""

import codecs
import re
from collections.abc import Iterable, Iterator

import chardet

from lib.errors import InputError

ASCII_RUN = re.compile(rb"[ -~\s]{68,}")
FOREIGN_WORD = re.compile(r"\w{0,12}[^\0-\x7f]\w{0,12}")


def _sample(chunks: Iterable[bytes]) -> bytes:
    """chardet weighs only the start of its input, so the ASCII between the telling bytes is cut short.

    Bytes go in fours, which keeps UTF-16 and UTF-32 in step.
    """
    sample = b""
    for chunk in chunks:
        if chunk.isascii() and b"\0" not in chunk and b"\x1b$" not in chunk:  # ESC $ opens ISO-2022
            sample += chunk[:4] if sample else b""  # may end the last chunk's character
        else:
            sample += ASCII_RUN.sub(lambda run: run[0][: 32 + len(run[0]) % 4] + run[0][-32:], chunk)
        if len(sample) > chardet.DEFAULT_MAX_BYTES:
            break
    return sample


def choose_encoding(chunks: Iterable[bytes], name: str, given: str | None = None) -> str:
    """Python's name for it. `chunks` are read only as far as needed."""
    # With DOS and Mac code pages among the candidates, an English "£5" comes out as Greek.
    encoding = (
        given
        or chardet.detect(
            _sample(chunks),
            encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
            prefer_superset=True,
            no_match_encoding=None,
        )["encoding"]
    )
    if encoding is None:
        raise InputError(f"{name} is not a text file. If it is, name its encoding with --encoding.")
    try:
        "".encode(encoding)  # unlike the look-up, this refuses codecs such as base64
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(f"--encoding takes a name such as utf-8 or cp1252, not {encoding!r}.") from None


def decoded(chunks: Iterable[bytes], name: str, encoding: str) -> Iterator[str]:
    """The text, a piece at a time, without a byte-order mark."""
    decoder, line, begun = codecs.getincrementaldecoder(encoding)(), 1, False
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            if "\0" in text:
                line += text.partition("\0")[0].count("\n")
                raise InputError(
                    f"{name}, line {line} holds a NUL character, so this is not a text file in {encoding}. "
                    "Remove it, or name the encoding with --encoding."
                )
            yield text if begun else text.removeprefix("\ufeff")
            line, begun = line + text.count("\n"), begun or bool(text)
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        raise InputError(
            f"{name}, line {line}: this is not {encoding}. Correct it, or name the encoding with --encoding."
        ) from None


def encoding_remark(encoding: str, texts: Iterable[str]) -> str:
    """Nothing for Unicode. Other encodings can be mistaken for each other, so it shows words to check."""
    if encoding.startswith("utf"):
        return ""
    words: dict[str, None] = {}
    for text in texts:
        if not text.isascii():
            words |= dict.fromkeys(FOREIGN_WORD.findall(text))
        if len(words) >= 3:
            break
    examples = ", ".join(map(repr, list(words)[:3]))
    return f"read as {encoding}, as in {examples} (if that is garbled, give --encoding)" if words else ""
