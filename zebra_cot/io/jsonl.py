"""Reading JSON records: from JSONL, from an array, pretty-printed, or one to a file."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, pairwise
from pathlib import Path
from typing import Any

from zebra_cot.io.entries import Entry
from zebra_cot.io.files import read_file
from zebra_cot.io.limits import MAX_NESTING, MAX_RECORD_SIZE, LimitError, parse_json
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.text import TextReader, check_utf8, decode_text, open_text, truncated

CHUNK_CHARACTERS = 1 << 16

_NOT_JSON = "not valid JSON"
_ARRAY_OR_PRETTY_PRINTED = re.compile(r"\s*(?:\[\s*[{\]]|\{[ \t]*\n)")
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")


def read_jsonl(path: Path, name: str | None = None) -> Iterator[Entry | Reject]:
    """Stream a file's records. A bad line is a reject, and a truncated file an InputError."""
    with open_text(path) as file:
        split = _values if _ARRAY_OR_PRETTY_PRINTED.match(file.read(CHUNK_CHARACTERS)) else _lines
    with open_text(path) as file:
        texts = chain(split(file, name or path.name), [None])
        for (where, text), following in pairwise(texts):  # type: ignore[misc]
            try:
                yield Entry(where, _parse_record(text))
            except UnusableError as error:
                is_unclosed = text.lstrip().startswith("{") and not text.endswith("}\n")
                if following is None and is_unclosed and error.reason == _NOT_JSON:
                    raise truncated(where) from error
                yield error.at(where)


def read_json(path: Path) -> dict[str, Any]:
    """A file of a single record. Any fault is an UnusableError."""
    return _parse_record(decode_text(read_file(path, MAX_RECORD_SIZE)))


def parse_value(text: str) -> Any:
    """Like `parse_json`, but any fault is an UnusableError."""
    try:
        return parse_json(text, object_pairs_hook=_without_repeated_keys)
    except UnusableError:
        raise
    except LimitError as error:
        raise UnusableError(f"nested deeper than the limit of {MAX_NESTING}") from error
    except ValueError as error:
        raise UnusableError(_NOT_JSON, f"{error!s:.200}") from error


def _parse_record(text: str) -> dict[str, Any]:
    if len(text.rstrip("\n")) > MAX_RECORD_SIZE:
        raise UnusableError(f"record is over the limit of {MAX_RECORD_SIZE:,} characters")
    # Files joined with `cat` keep each one's byte-order mark.
    fields = parse_value(text.removeprefix("\ufeff"))
    check_utf8(text)
    if not isinstance(fields, dict):
        raise UnusableError("not a JSON object", "each record must be one {...}")
    return fields


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise UnusableError("a key occurs twice")
    return fields


def _lines(file: TextReader, name: str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank. Of an overlong line, only enough to show that is kept."""
    read = partial(file.read, MAX_RECORD_SIZE + 1, one_line=True)
    for line in iter(read, ""):
        if line.strip() or len(line) > MAX_RECORD_SIZE:
            yield f"{name}:{file.line_number}", line
        while file.is_mid_line and read():
            pass


def _values(file: TextReader, name: str) -> Iterator[tuple[str, str]]:
    """The text of each value. A syntax error is fatal: nothing shows where the next one starts."""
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
                    f"{where} is nested deeper than the limit of {MAX_NESTING}."
                ) from error
            except ValueError as error:
                if len(text) > MAX_RECORD_SIZE:
                    raise LimitError(
                        f"{where} is not JSON, or is over the limit of {MAX_RECORD_SIZE:,} "
                        "characters."
                    ) from error
                if more := file.read(max(CHUNK_CHARACTERS, len(text))):
                    text += more
                elif text or open_arrays:
                    raise truncated(where) from error
                else:
                    return
        yield where, text[:end] + "\n"
        text = text[end:]
