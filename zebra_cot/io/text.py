"""Reading text files: UTF-8, with any line ends, and compressed or not."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from zebra_cot.errors import InputError
from zebra_cot.io.limits import MAX_EXPANSION, MAX_RECORD_SIZE, MAX_TEXT_LENGTH, LimitError
from zebra_cot.io.rejects import UnusableError

COMPRESSIONS = {".zst": "zstd", ".gz": "gzip", ".bz2": "bz2"}
NOT_UTF8 = "not UTF-8"
# Invalid bytes decode to surrogates, which `check_utf8` finds. So they cost only their own record.
_ENCODING = ("utf-8-sig", "surrogateescape")
_SURROGATE = re.compile("[\ud800-\udfff]")


class TextReader:
    """Counts lines and characters, and refuses binary data and decompression bombs."""

    def __init__(self, file: io.TextIOWrapper, path: Path) -> None:
        self._file, self._path = file, path
        self.line_number = self.characters = 0
        self.is_mid_line = False  # what was read last did not end in a line break
        self._max_characters = max(MAX_RECORD_SIZE, MAX_EXPANSION * path.stat().st_size)

    def read(self, size: int, *, one_line: bool = False) -> str:
        """Up to `size` characters, and with `one_line` no further than the end of the line."""
        text = self._file.readline(size) if one_line else self._file.read(size)
        if text:
            self.line_number += (not self.is_mid_line) + text.count("\n", 0, -1)
            self.is_mid_line = not text.endswith("\n")
            self.characters += len(text)
        if self.characters > self._max_characters:
            raise LimitError(
                f"{self._path} unpacks to over the limit of {MAX_EXPANSION} times its size. "
                "If you trust it, unpack it first."
            )
        if "\0" in text:
            raise InputError(
                f"{self._path} holds zero bytes, so it is partly downloaded, compressed or not "
                "UTF-8. Download it again, unpack it, or save it as UTF-8."
            )
        return text

    def readline(self) -> str:
        line = self.read(MAX_TEXT_LENGTH + 1, one_line=True)
        if len(line) > MAX_TEXT_LENGTH:
            raise LimitError(
                f"Line {self.line_number} of {self._path} has over {MAX_TEXT_LENGTH:,} characters. "
                "Check that this is the right file, and that it has kept its line breaks."
            )
        return line

    def __iter__(self) -> Iterator[str]:
        return iter(self.readline, "")


@contextmanager
def open_text(path: Path) -> Iterator[TextReader]:
    """The file is unpacked as it is read if its name ends in .zst, .gz or .bz2."""
    try:
        with pa.input_stream(path, COMPRESSIONS.get(path.suffix.lower())) as stream:
            yield TextReader(io.TextIOWrapper(stream, *_ENCODING), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error}. Check or fetch the file again.") from error


def decode_text(data: bytes) -> str:
    return check_utf8(data.decode(*_ENCODING))


def check_utf8(text: str) -> str:
    if _SURROGATE.search(text):
        raise UnusableError(NOT_UTF8, "save the file as UTF-8")
    return text


def content_suffix(path: Path) -> str:
    """The suffix without any compression: ".csv" for both "a.CSV" and "a.csv.zst"."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def or_compressed(*suffixes: str) -> list[str]:
    return [suffix + compression for suffix in suffixes for compression in ("", *COMPRESSIONS)]


def truncated(where: str) -> InputError:
    """A truncated file stops the command, since there is no telling how many records are lost."""
    return InputError(
        f"The file is cut off or broken at {where}. Download it again, or fix that record."
    )
