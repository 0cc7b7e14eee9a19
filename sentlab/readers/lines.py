"""Text files as people save them: any usual encoding, any line end, gzipped or not."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from lib.errors import InputError
from sentlab.readers import limits
from sentlab.readers.encodings import choose_encoding

HEAD = 10**6  # characters from which the line end is told
NOT_TEXT = re.compile(
    "[\0\udc80-\udcff]"
)  # NUL, and what "surrogateescape" puts for a byte that does not fit


@contextmanager
def _unpacked(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} can't be read: {getattr(error, 'strerror', None) or error}.") from None


def read_bytes(path: Path) -> bytes:
    with _unpacked(path) as file:
        limits.check_size(path, size=path.stat().st_size)
        content = file.read(limits.MAX_BYTES + 1)
    limits.check_size(path, size=len(content))
    return content


def _line_end(head: str) -> str:
    """A bare CR ends lines only where no LF does. Elsewhere it is part of a text, as `wc -l` has it."""
    head = re.sub('"[^"]*"', '""', head)  # old Macs end rows with CR, and break a quoted cell with LF
    head = head.rstrip("\r\n")  # an editor may have added a final LF
    return "\r" if "\r" in head and "\n" not in head else "\n"


class Lines:
    """A file's lines, blank ones too. U+2028 and U+0085 do not end one, though `str.splitlines` thinks so.

    Unless its `content` is given, the file is read anew at each pass, so it may be of any size.
    """

    def __init__(
        self,
        path: Path,
        encoding: str | None = None,
        content: bytes | None = None,
        longest: int = limits.MAX_TEXT,
    ) -> None:
        self.path, self._content, self._longest = path, content, longest
        self._stamp = self._now()
        self._count: int | None = None
        if content is not None:
            limits.check_size(path, rows=max(content.count(b"\n"), content.count(b"\r")))
        with self._open() as file:
            self.encoding = choose_encoding(file, str(path), encoding)

    def _now(self) -> tuple[int, int] | None:
        if self._content is not None:
            return None
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        if self._content is not None:
            yield io.BytesIO(self._content)
        else:
            with _unpacked(self.path) as file:
                yield file

    def _check_unchanged(self) -> None:
        if self._now() != self._stamp:
            raise InputError(f"{self.path} changed while it was being read.")

    def _checked(self, line: str, number: int) -> str:
        if number == 1:
            line = line.removeprefix("\ufeff")
        if found := NOT_TEXT.search(line):
            fault = "a NUL character is not text in" if found[0] == "\0" else "this is not"
            raise InputError(
                f"{self.path}, line {number}: {fault} {self.encoding}. "
                "Correct it, or name the encoding with --encoding."
            )
        if len(line) > self._longest:
            raise InputError(
                f"{self.path}, line {number}: a text has more than {self._longest:,} characters."
            )
        if number % 1_000 == 1:
            self._check_unchanged()
        return line

    def __iter__(self) -> Iterator[str]:
        try:
            with self._open() as file, io.TextIOWrapper(file, self.encoding, "surrogateescape", "") as text:
                end = _line_end(text.read(HEAD))
            with self._open() as file, io.TextIOWrapper(file, self.encoding, "surrogateescape", end) as text:
                for number, line in enumerate(iter(partial(text.readline, self._longest + 4), ""), 1):
                    if line == "\n" and end == "\r":
                        break  # the editor's final LF
                    yield self._checked(line.rstrip("\r\n"), number)
        except UnicodeError:  # UTF-16 and UTF-32 have faults that can't be escaped
            raise InputError(
                f"{self.path} is not whole {self.encoding}. Correct it, or name the encoding with --encoding."
            ) from None
        self._check_unchanged()

    def __len__(self) -> int:
        if self._count is None:
            self._count = sum(1 for _ in self)
        return self._count


def held_lines(path: Path, encoding: str | None = None) -> Lines:
    """For a pipe, which can be read only once, and for callers that keep the lines. The limits apply."""
    return Lines(path, encoding, read_bytes(path))


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    return list(iter(held_lines(path, encoding)))
