"""Format versions. A stored file states its own, and one newer than we can read is refused."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zebra_cot.errors import InputError
from zebra_cot.io.limits import parse_json


class NewerFormatError(InputError):
    """A later release wrote the file."""


def check_format_version(where: Path | str, found: int, supported: int) -> None:
    if found > supported:
        raise NewerFormatError(
            f"{where} has format version {found}, and this release reads up to {supported}. "
            "Upgrade zebra-cot."
        )


def read_in_format(
    path: Path, header: Mapping[str, Any], *, first_line: bool = False
) -> dict[str, Any] | None:
    """The JSON object in a file or its first line. None unless it has the header's "format"."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        content = file.readline(1000) if first_line else file.read()
    try:
        stored: dict[str, Any] = parse_json(content)
        if stored.get("format") != header.get("format"):
            return None
        check_format_version(path, stored["format_version"], header["format_version"])
    except NewerFormatError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    return stored


def is_foreign_log(path: Path, header: Mapping[str, Any]) -> bool:
    """Whether a JSONL file has content, and does not start with our header."""
    is_used = path.exists() and path.stat().st_size > 0
    return is_used and read_in_format(path, header, first_line=True) is None
