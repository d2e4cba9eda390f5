"""Reading JSON records one at a time: from JSONL, from an array, or printed over several lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, pairwise
from pathlib import Path
from typing import Any, TextIO

from zebra_cot.errors import InputError
from zebra_cot.io.limits import MAX_NESTING, LimitError, parse_json
from zebra_cot.io.rejects import Reject, UnusableError

MAX_LINE_CHARACTERS = 10_000_000
CHUNK_CHARACTERS = 1 << 16

_NOT_JSONL = re.compile(r"\s*(?:\[\s*[{\]]|\{[ \t]*\n)")
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")


@dataclass(frozen=True)
class Record:
    where: str
    cells: dict[str, Any]


def read_jsonl(path: Path, name: str | None = None) -> Iterator[Record | Reject]:
    """A bad line is a reject. A cut file is an error, since nothing tells how much is lost."""
    name = name or path.name
    # Undecodable bytes become surrogates, so that they cost their own line and not the file.
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        is_jsonl = not _NOT_JSONL.match(file.read(CHUNK_CHARACTERS))
        file.seek(0)
        texts = (_lines if is_jsonl else _items)(file, name)
        for (where, text), following in pairwise(chain(texts, [None])):  # type: ignore[misc]
            try:
                yield Record(where, _parse(text))
            except UnusableError as error:
                is_last = following is None and not isinstance(error.__cause__, LimitError)
                if is_last and text and text.lstrip().startswith("{") and not text.endswith("}\n"):
                    raise _cut(where) from error
                yield error.at(where)


def _lines(file: TextIO, name: str) -> Iterator[tuple[str, str | None]]:
    """Each line that is not blank, or None for one that is too long to hold."""
    pieces = iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), "")
    for number, piece in enumerate(pieces, start=1):
        if "\0" in piece:
            raise InputError(
                f"{name}:{number} holds zero bytes, so the file is partly downloaded, packed or "
                "not UTF-8. Fetch it again, unpack it, or save it as UTF-8."
            )
        if len(piece) > MAX_LINE_CHARACTERS and not piece.endswith("\n"):
            next((rest for rest in pieces if rest.endswith("\n")), None)
            yield f"{name}:{number}", None
        elif piece.strip():
            yield f"{name}:{number}", piece


def _items(file: TextIO, name: str) -> Iterator[tuple[str, str]]:
    """The text of each value. After a fault there is no telling where the next one starts."""
    text, open_arrays, decoder = "", 0, json.JSONDecoder()
    for number in count(1):
        where = f"{name} item {number}"
        while True:
            gap = _BETWEEN_RECORDS.match(text)[0]  # type: ignore[index]
            open_arrays += gap.count("[") - gap.count("]")
            text = text[len(gap) :]
            try:
                end = decoder.raw_decode(text)[1]
                break
            except RecursionError as error:
                raise LimitError(
                    f"{where} nests deeper than the limit of {MAX_NESTING}."
                ) from error
            except ValueError as error:
                if len(text) > MAX_LINE_CHARACTERS:
                    raise LimitError(
                        f"{where} is not JSON, or is over the limit of {MAX_LINE_CHARACTERS:,} "
                        "characters."
                    ) from error
                if more := file.read(max(CHUNK_CHARACTERS, len(text))):
                    text += more
                elif text or open_arrays:
                    raise _cut(where) from error
                else:
                    return
        yield where, text[:end] + "\n"
        text = text[end:]


def _cut(where: str) -> InputError:
    return InputError(
        f"The file is cut off or broken at {where}. Fetch it again, or mend or remove that record."
    )


def _parse(line: str | None) -> dict[str, Any]:
    if line is None:
        raise UnusableError(f"line is over the limit of {MAX_LINE_CHARACTERS:,} characters")
    try:
        line.encode()
        # Files joined with `cat` keep each one's byte-order mark.
        cells = parse_json(line.removeprefix("\ufeff"))
    except UnicodeError as error:
        raise UnusableError("line is not UTF-8", "save the file as UTF-8") from error
    except LimitError as error:
        raise UnusableError(f"line nests deeper than the limit of {MAX_NESTING}") from error
    except ValueError as error:
        raise UnusableError("line is not a JSON object", f"{error!s:.200}") from error
    if not isinstance(cells, dict):
        raise UnusableError("line is not a JSON object", "JSONL has one {...} on each line")
    return cells
