"""The `zebra_cot` key of an exported line: the columns that the authors' layout lacks."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from zebra_cot.hashing import digest
from zebra_cot.io.limits import LimitError, parse_json
from zebra_cot.io.output.formats import check_format_version
from zebra_cot.io.rejects import UnusableError
from zebra_cot.rows import DIFFICULTIES
from zebra_cot.scoring import ANSWER_TYPES
from zebra_cot.splits import SPLITS

KEY = "zebra_cot"
FORMAT_VERSION = 1
# These hold even if the line was edited after the export, and keep a test row out of training.
LASTING = ("group", "source", "license")
# These hold only for the text and pictures that were exported.
OF_THE_CONTENT = (
    "id",
    "task",
    "difficulty",
    "answer",
    "answer_type",
    "choices",
    "reveal_step",
    "state",
)
_TEXTS = ("content", "id", "task", "answer", *LASTING)


def image_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def content_digest(texts: Sequence[Any], images: Mapping[str, bytes]) -> str:
    """A row's identity: its three texts, and the pictures that it shows, by column."""
    return digest([str(text) for text in texts], {n: image_hash(i) for n, i in images.items()})


def describe(row: Mapping[str, Any], split: str, content: str) -> dict[str, Any]:
    columns = {name: row[name] for name in (*OF_THE_CONTENT, *LASTING)}
    return {"format_version": FORMAT_VERSION, "content": content, "split": split, **columns}


def check(stored: Any) -> dict[str, Any]:
    """The key's value, which anyone may have edited, once it is known to fit the row format."""
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if isinstance(version, int):
        check_format_version("The export", version, FORMAT_VERSION)
    try:
        is_sound = (
            all(isinstance(stored[name], str) and stored[name] for name in _TEXTS)
            and stored["split"] in SPLITS
            and stored["answer_type"] in ANSWER_TYPES
            and stored["difficulty"] in (None, *DIFFICULTIES)
            and isinstance(stored["choices"], list)
            and all(isinstance(choice, str) for choice in stored["choices"])
            and type(stored["reveal_step"]) in (int, type(None))
            and 0 <= (stored["reveal_step"] or 0) < 2**31
            and (stored["state"] is None or isinstance(parse_json(stored["state"]), dict))
            and json.dumps(stored, ensure_ascii=False).encode()
        )
    except LimitError as error:
        raise UnusableError(f"{KEY!r} key is damaged", f"its state: {error}") from error
    except (KeyError, TypeError, ValueError):
        is_sound = False
    if not is_sound:
        raise UnusableError(f"{KEY!r} key is damaged", "remove it, or export the row again")
    return stored
