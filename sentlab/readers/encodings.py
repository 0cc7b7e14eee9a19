"""The name of a file's encoding, from chardet unless the user gives it."""

import codecs
import re
from collections.abc import Iterable
from typing import IO

import chardet
from chardet import EncodingEra

from lib.errors import InputError

# One bad byte in its sample makes chardet rule out UTF-8 and name a code page, which garbles every line.
# A bad byte beyond the sample is refused with its line, so the sample is kept short.
SAMPLE = 1_024  # bytes
# So short a sample can't tell these from the far commoner Windows code pages, which have the same letters.
TWINS = [f"iso8859-{part}" for part in (3, 4, 7, 8, 10, 13, 14, 15, 16)] + ["shift_jis"]
ASCII_RUN = re.compile(rb"(?:[^\0\x1b\x80-\xff]|\x1b\[){68,}+")
FOREIGN_WORD = re.compile(r"\w{0,12}[^\0-\x7f]\w{0,12}")


def _sample(file: IO[bytes]) -> bytes:
    """chardet weighs only the start of its input, and would misread a file whose first accent comes late.

    So long runs of ASCII are cut short. Bytes go in fours, which keeps UTF-16 and UTF-32 in step.
    """
    sample = b""
    while len(sample) <= SAMPLE and (chunk := file.read(2**18)):
        if not chunk.isascii() or b"\0" in chunk or b"\x1b$" in chunk:  # ESC $ opens ISO-2022
            sample += ASCII_RUN.sub(lambda run: run[0][: 32 + len(run[0]) % 4] + run[0][-32:], chunk)
        elif sample:
            sample += chunk[:4]  # may end the last chunk's character
    return sample


def choose_encoding(file: IO[bytes], name: str, given: str | None = None) -> str:
    """Python's name for it."""
    encoding = (
        given
        or chardet.detect(
            _sample(file),
            max_bytes=SAMPLE,
            encoding_era=EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO,  # DOS and Mac pages turn "£5" Greek
            exclude_encodings=TWINS,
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
