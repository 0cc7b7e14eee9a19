"""Text files as people save them: any usual encoding, any line end, gzipped or not."""

import codecs
import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.readers.encodings import choose_encoding, decoded

MAX_BYTES = 500 * 10**6  # also after unpacking
CHUNK = 2**18  # bytes
MARKS = {  # a released name; chardet reads the marks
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


def decode_named(content: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text and its encoding."""
    chunks = (content[start : start + CHUNK] for start in range(0, len(content), CHUNK))
    encoding = choose_encoding(chunks, name, encoding)
    return "".join(decoded([content], name, encoding)), encoding


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    return decode_named(content, name, encoding)[0]


def line_end(pieces: Iterable[str]) -> str:
    """A bare CR ends lines only where no LF does. Elsewhere it is part of a text, as `wc -l` has it."""
    last = ""
    for piece in pieces:
        if "\n" in (last + piece)[:-1]:  # an editor may have added the final one
            return "\n"
        last = piece[-1:] or last
    return "\r"


def _trimmed(lines: list[str], rest: str = "") -> list[str]:
    """`rest` follows the file's last line end."""
    return [line.rstrip("\r\n") for line in lines + [rest] * bool(rest.strip("\r\n"))]


def split_lines(text: str) -> list[str]:
    """Every line, blank ones too. U+2028 and U+0085 do not end one, though `str.splitlines` thinks so."""
    *lines, rest = text.split(line_end([text]))
    return _trimmed(lines, rest)


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    return split_lines(decode(read_bytes(path), str(path), encoding))


class Lines:
    """A file's lines, read anew at each pass and never held. It may be of any size."""

    def __init__(self, path: Path, longest: int, encoding: str | None = None) -> None:
        self.path, self.longest = path, longest
        self._stamp = self._now()
        self.encoding = choose_encoding(self._chunks(), str(path), encoding)
        self._end = line_end(self._pieces())
        self._count = sum(1 for _ in self)

    def _now(self) -> tuple[int, int]:
        return self.path.stat().st_size, self.path.stat().st_mtime_ns

    def _chunks(self) -> Iterator[bytes]:
        with _unpacked(self.path) as file:
            while chunk := file.read(CHUNK):
                if self._now() != self._stamp:
                    raise InputError(f"{self.path} changed while it was being read.")
                yield chunk

    def _pieces(self) -> Iterator[str]:
        return decoded(self._chunks(), str(self.path), self.encoding)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        rest, number = "", 0
        for piece in self._pieces():
            *lines, rest = (rest + piece).split(self._end)
            lines = _trimmed(lines)
            check_lengths([*lines, rest.removesuffix("\r")], self.longest, self.path, number)
            number += len(lines)
            yield from lines
        yield from _trimmed([], rest)


def check_lengths(lines: list[str], longest: int, path: Path, before: int = 0) -> None:
    if max(map(len, lines), default=0) > longest:
        number = before + next(number for number, line in enumerate(lines, 1) if len(line) > longest)
        raise InputError(f"{path}, line {number}: a text has more than {longest:,} characters.")


def open_lines(path: Path, longest: int, encoding: str | None = None) -> tuple[Lines | list[str], str]:
    """The lines and their encoding. A pipe can be read only once, so it is held."""
    if path.is_file():
        streamed = Lines(path, longest, encoding)
        return streamed, streamed.encoding
    text, encoding = decode_named(read_bytes(path), str(path), encoding)
    check_lengths(lines := split_lines(text), longest, path)
    return lines, encoding


def stream_lines(path: Path, longest: int, encoding: str | None = None) -> Lines | list[str]:
    return open_lines(path, longest, encoding)[0]
