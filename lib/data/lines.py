"""Text files as people save them: any usual encoding, any line end, gzipped or not."""

import codecs
import gzip
import re
import zlib
from pathlib import Path

from lib.errors import InputError

MAX_BYTES = 500 * 10**6  # also after unpacking
MARKS = {  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            unpacked = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            content = unpacked.read(MAX_BYTES + 1) if path.stat().st_size <= MAX_BYTES else None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} can't be read: {getattr(error, 'strerror', None) or error}.") from None
    if content is None or len(content) > MAX_BYTES:
        raise InputError(f"{path} holds more than {MAX_BYTES // 10**6} MB. Split it.")
    return content


def _encoding(content: bytes) -> str:
    for mark, encoding in MARKS.items():
        if content.startswith(mark):
            return encoding
    even, odd = content[:4_096:2].count(0), content[1:4_096:2].count(0)
    if max(even, odd) > 10 * min(even, odd) + 1:  # the zero half of each space, letter and line end
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def decode(content: bytes, name: str) -> str:
    encoding = _encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        lenient = content.decode(encoding, errors="replace")
        # Windows-1252 fits any bytes, so it is believed only of a file that looks Western European:
        # hardly any valid UTF-8, and accented letters that stand among plain ones.
        broken, foreign = lenient.count("\ufffd"), len(lenient) - len(lenient.encode("ascii", "ignore"))
        in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", content)))
        text = content.decode("cp1252", errors="replace")
        if encoding != "utf-8" or broken < 0.9 * foreign or in_runs > foreign / 4 or "\ufffd" in text:
            line = content[: error.start].count(b"\n") + 1
            raise InputError(
                f"{name}, line {line}: this is not UTF-8, UTF-16 or Windows-1252. Save the file as UTF-8."
            ) from None
    if "\0" in text:
        raise InputError(f"{name} is not a text file.")
    return text


def split_lines(text: str) -> list[str]:
    """Every line, blank ones too. U+2028 and U+0085 do not end one, though `str.splitlines` thinks so."""
    lines = re.split(r"\r*\n|\r", text)
    return lines if lines[-1] else lines[:-1]


def read_lines(path: Path) -> list[str]:
    return split_lines(decode(read_bytes(path), str(path)))
