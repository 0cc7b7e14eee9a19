"""Text files as people save them: any usual encoding, any line end, gzipped or not."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from lib.errors import InputError

MAX_BYTES = 500 * 10**6  # also after unpacking
CHUNK = 2**18  # bytes
MARKS = {  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


@contextmanager
def _unpacked(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} can't be read: {getattr(error, 'strerror', None) or error}.") from None


def read_bytes(path: Path) -> bytes:
    with _unpacked(path) as file:
        content = file.read(MAX_BYTES + 1) if path.stat().st_size <= MAX_BYTES else None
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


class Lines:
    """A Unicode file's lines, read anew at each pass and never held. It may be of any size."""

    def __init__(self, path: Path, longest: int) -> None:
        self.path, self.longest = path, longest
        self._stamp = self._now()
        self._count = sum(1 for _ in self)

    def _now(self) -> tuple[int, int]:
        return self.path.stat().st_size, self.path.stat().st_mtime_ns

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        with _unpacked(self.path) as file:
            chunk, rest, number = file.read(CHUNK), "", 0
            decoder = codecs.getincrementaldecoder(_encoding(chunk))()
            while chunk:
                text, chunk = rest + decoder.decode(chunk), file.read(CHUNK)
                if "\0" in text:
                    raise InputError(f"{self.path} is not a text file.")
                if self._now() != self._stamp:
                    raise InputError(f"{self.path} changed while it was being read.")
                whole = text.rstrip("\r")  # the next chunk may begin with the "\n"
                end = 1 + max(whole.rfind("\n"), whole.rfind("\r")) if chunk else len(text)
                lines, rest = split_lines(text[:end]), text[end:]
                check_lengths([*lines, rest], self.longest, self.path, number)
                number += len(lines)
                yield from lines
            decoder.decode(b"", final=True)


def check_lengths(lines: list[str], longest: int, path: Path, before: int = 0) -> None:
    if max(map(len, lines), default=0) > longest:
        number = before + next(number for number, line in enumerate(lines, 1) if len(line) > longest)
        raise InputError(f"{path}, line {number}: a text has more than {longest:,} characters.")


def stream_lines(path: Path, longest: int) -> Lines | list[str]:
    """A pipe can be read only once, and Windows-1252 is told from the whole file, so those are held."""
    if path.is_file():
        with suppress(UnicodeDecodeError):
            return Lines(path, longest)
    lines = read_lines(path)
    check_lengths(lines, longest, path)
    return lines
