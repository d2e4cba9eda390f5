"""The limits on size and nesting that all readers share. docs/limits.md lists them."""

import json
from pathlib import Path
from typing import Any

from zebra_cot.errors import InputError

MAX_NESTING = 50
# A file that is read whole, such as an image.
MAX_FILE_BYTES = 300_000_000
# One JSON record, in characters or, if it has a file to itself, in bytes.
MAX_RECORD_SIZE = 10_000_000
# One text field, or one line of a CSV or PGN file, in characters.
MAX_TEXT_LENGTH = 100_000
MAX_SENTENCE_LENGTH = 2_000
# Images hardly compress, and text about tenfold. Only a decompression bomb expands this much.
MAX_EXPANSION = 100


class LimitError(InputError):
    """The input is larger or deeper than we read. The message names the limit."""


def read_at_most(path: Path, limit: int) -> bytes:
    """The read is capped too, since a pipe or a device reports a size of zero."""
    if path.stat().st_size <= limit:
        with path.open("rb") as file:
            if len(content := file.read(limit + 1)) <= limit:
                return content
    raise LimitError(f"{path} is over the limit of {limit:,} bytes.")


def parse_json(text: str | bytes, **options: Any) -> Any:
    """Like `json.loads`, but refuses nesting too deep to print, compare or pickle."""
    try:
        value = json.loads(text, **options)
    except RecursionError as error:
        raise _too_deep() from error
    level: list[Any] = [[value]]
    for _ in range(MAX_NESTING + 1):
        members = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [inner for group in members for inner in group if isinstance(inner, dict | list)]
        if not level:
            return value
    raise _too_deep()


def check_yaml(text: str | bytes) -> None:
    """Refuse deep nesting, and aliases, which can expand to gigabytes ("billion laughs")."""
    import yaml  # imported here to keep `import zebra_cot` fast

    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.AliasEvent):
            raise LimitError("it has an alias, and none is allowed")
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise _too_deep()


def _too_deep() -> LimitError:
    return LimitError(f"it is nested deeper than the limit of {MAX_NESTING}")
