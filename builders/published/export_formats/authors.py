"""Converting one of our rows to the authors' layout, for `export`."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from zebra_cot.builders.published import markup, provenance
from zebra_cot.builders.published.markup import ImageMarker, TextOrImage
from zebra_cot.builders.published.names import published_name
from zebra_cot.builders.published.readers.base import TEXT_COLUMNS
from zebra_cot.errors import InputError
from zebra_cot.io.images import check_row_pixels
from zebra_cot.io.limits import parse_json
from zebra_cot.io.rejects import UnusableError
from zebra_cot.trace import ANSWER_PREFIX
from zebra_cot.views import INTERLEAVED, NoWordsError, view_row


@dataclass(frozen=True)
class PublishedRow:
    """One JSONL line. `images` maps columns to bytes, which the caller writes to files."""

    texts: dict[str, Any]
    images: dict[str, bytes]
    columns: dict[str, Any]


def to_published(row: Mapping[str, Any], split: str, view: str = INTERLEAVED) -> PublishedRow:
    try:
        return _convert(view_row(row, view), split)
    except NoWordsError as error:
        raise UnusableError("no words for its pictures") from error
    except UnusableError:
        raise
    except InputError as error:
        raise UnusableError(f"unreadable content ({str(error).rstrip('.')})") from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise UnusableError("a fault that `zebra-cot validate` names") from error


def _convert(row: Mapping[str, Any], split: str) -> PublishedRow:
    pictures = [image["bytes"] for image in row["images"]]
    check_row_pixels(pictures)
    original = parse_json(row["original"]) if row["original"] else _as_original(row["messages"])
    texts = {column: original[column] for column in TEXT_COLUMNS}
    shown = dict(zip(original["images"], pictures, strict=True))
    unmarked = {name: base64.b64decode(data) for name, data in original["unmarked_images"].items()}
    content = provenance.content_digest(list(texts.values()), shown)
    columns = {
        "config": published_name(row["config"]),
        "split": split,
        **original["columns"],
        provenance.KEY: provenance.describe(row, split, content),
    }
    return PublishedRow(texts, shown | unmarked, columns)


def _as_original(messages: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Build the `original` column of a row that was not imported."""
    asked, answered = (turn["content"] for turn in messages)
    question = list(_pieces(asked, "problem_image"))
    steps = list(_pieces(answered[:-1], "reasoning_image"))
    wording = answered[-1]["text"].removeprefix(ANSWER_PREFIX).strip()
    if any(isinstance(p, str) and markup.has_marker(p) for p in (*question, *steps, wording)):
        raise UnusableError("text that would be read as an image marker")
    # The authors' loader skips a row whose trace is empty, and learns nothing from a bare label.
    reasoning = markup.write(steps or [""], labelled=True)
    texts = markup.write(question, labelled=False), reasoning, wording
    return {
        **dict(zip(TEXT_COLUMNS, texts, strict=True)),
        "images": [piece.column for piece in (*question, *steps) if isinstance(piece, ImageMarker)],
        "unmarked_images": {},
        "columns": {},
    }


def _pieces(content: Sequence[Mapping[str, Any]], kind: str) -> Iterator[TextOrImage]:
    numbers = count(1)
    for part in content:
        yield ImageMarker(f"{kind}_{next(numbers)}") if part["type"] == "image" else part["text"]
