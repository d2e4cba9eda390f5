"""Reading users' files within limits on size and nesting. docs/limits.md lists them."""

import json
from pathlib import Path
from typing import Any

from zebra_cot.errors import InputError

MAX_NESTING = 50
# Pictures hardly shrink and text shrinks tenfold, so only a bomb unpacks to this much more.
MAX_EXPANSION = 100


class LimitError(InputError):
    """The input is larger or deeper than we read. The message names the limit."""


def read_at_most(path: Path, limit: int) -> bytes:
    """Counts what it reads, since a pipe or a device states no size."""
    if path.stat().st_size <= limit:
        with path.open("rb") as file:
            if len(content := file.read(limit + 1)) <= limit:
                return content
    raise LimitError(f"{path} is over the limit of {limit:,} bytes.")


def parse_json(text: str | bytes, **options: Any) -> Any:
    """As `json.loads`. The result is shallow enough to print, compare and pickle."""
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
    """Refuse deep nesting, and aliases, by which a few lines can stand for gigabytes."""
    import yaml  # scoring reads JSON, and need not pay for this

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
