"""Converting one row in the authors' layout to our row format."""

import base64
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import BeforeValidator, Field, RootModel

from zebra_cot.builders.published import markup, provenance
from zebra_cot.builders.published.answers import Answer, infer_answer
from zebra_cot.builders.published.groups import group_of
from zebra_cot.builders.published.markup import ImageMarker, TextOrImage
from zebra_cot.builders.published.readers.base import TEXT_COLUMNS, InputFile, image_bytes
from zebra_cot.hashing import digest
from zebra_cot.io.entries import Entry, is_blank, map_entries, normalise_name
from zebra_cot.io.fields import as_text, validate
from zebra_cot.io.images import check_row_pixels, decode_image, open_image, rejecting_bad_images
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.rows import Row, make_row
from zebra_cot.splits import STATED_RULE, split_of, with_rule

TASK = "published"
STATED = "keep the split that their files state"
MAX_CHARACTERS = 1_000_000
MAX_IMAGES = 500
MAX_ROW_BYTES = 256_000_000

_IMAGE_COLUMN = re.compile(r"(problem|reasoning)_image_(\d{1,9})")
_OWN_COLUMNS = {
    normalise_name(name): name for name in (*TEXT_COLUMNS, "config", "split", provenance.KEY)
}


class _Text(RootModel[str]):
    root: Annotated[str, Field(strict=True, max_length=MAX_CHARACTERS), BeforeValidator(as_text)]


@dataclass(frozen=True)
class Credit:
    source: str
    license: str


@dataclass(frozen=True)
class ConvertedRow:
    """`notes` lists the irregularities of a row that could still be used."""

    row: Row
    split: str
    notes: set[str]


def read_rows(file: InputFile, skip: int = 0) -> Iterator[Entry | Reject]:
    entries = file.reader.read(skip)
    return map_entries(lambda entry: Entry(entry.where, normalise_columns(entry.fields)), entries)


def normalise_columns(cells: Mapping[str, Any]) -> dict[str, Any]:
    """Give the known columns their usual spelling, whatever their case and spacing."""
    tidied = {}
    for name, cell in cells.items():
        plain = name.strip().lower()
        usual = _OWN_COLUMNS.get(normalise_name(name), name)
        usual = plain if _IMAGE_COLUMN.fullmatch(plain) else usual
        tidied[name if usual in cells else usual] = cell
    return tidied


def convert(
    cells: Mapping[str, Any],
    config: str,
    root: Path | None,
    credit: Credit,
    split: str | None = None,
) -> ConvertedRow:
    """`split` is the one that the files state. Without it, the row's group decides."""
    stored = cells.get(provenance.KEY)
    stored = None if stored is None else provenance.check(stored)
    texts = [_text(cells, column) for column in TEXT_COLUMNS]
    notes: set[str] = set()
    question, steps, wording = _parse_texts(texts, cells, notes)
    shown = [piece.column for piece in (*question, *steps) if isinstance(piece, ImageMarker)]
    images = _read_marked_images(shown, cells, root)
    hashes = {column: provenance.image_hash(data) for column, data in images.items()}
    problem, drawn = (
        [hashes[piece.column] for piece in pieces if isinstance(piece, ImageMarker)]
        for pieces in (question, steps)
    )
    if not drawn:
        notes.add("have no reasoning image")
    if set(problem) & set(drawn):
        notes.add("repeat a problem image in the trace")

    content = provenance.content_digest(texts, images)
    asked = "\n".join(piece for piece in question if isinstance(piece, str))
    answer = infer_answer(config, asked, wording)
    group = group_of(config, asked, wording, next(iter(problem), None), next(iter(drawn), None))
    row = make_row(
        id=f"{config}-{content[:20]}",
        config=config,
        task=TASK,
        question=[images[p.column] if isinstance(p, ImageMarker) else p for p in question],
        steps=[images[p.column] if isinstance(p, ImageMarker) else p for p in steps],
        answer=answer.bare,
        answer_type=answer.type,
        answer_wording=wording,
        choices=answer.choices,
        group=with_rule(STATED_RULE, group) if split else group,
        source=credit.source,
        license=credit.license,
        original={
            **{column: cells[column] for column in TEXT_COLUMNS},
            "images": shown,
            **_extras(cells, shown, root, notes),
        },
    )
    if stored is None:
        if split:
            notes.add(STATED)
        return ConvertedRow(row, split or split_of(group), notes)
    kept = {name: stored[name] for name in provenance.ORIGIN_COLUMNS}
    exported = Answer(stored["answer"], stored["answer_type"], tuple(stored["choices"]))
    if stored["content"] == content and exported.accepts(wording):
        kept |= {name: stored[name] for name in provenance.CONTENT_COLUMNS}
    else:
        notes.add("were edited after their export, so id and answer were recomputed")
    return ConvertedRow(cast(Row, {**row, **kept}), stored["split"], notes)


def question_key(cells: Mapping[str, Any], config: str, root: Path | None) -> str:
    """A hash of a row's group, question and problem images, to find duplicates across splits."""
    question, steps, wording = _parse_texts([_text(cells, c) for c in TEXT_COLUMNS], cells, set())
    shown, drawn = (
        [p.column for p in part if isinstance(p, ImageMarker)] for part in (question, steps)
    )
    hashes = [
        provenance.image_hash(image_bytes(cells.get(column), root))
        for column in (shown or drawn[:1])[:MAX_IMAGES]
    ]
    first = next(iter(hashes), None)
    asked = "\n".join(piece for piece in question if isinstance(piece, str))
    group = group_of(config, asked, wording, first if shown else None, first)
    words = unicodedata.normalize("NFC", asked).casefold().split()
    return digest(group, words, hashes if shown else [])


def _text(cells: Mapping[str, Any], column: str) -> str:
    cell = cells.get(column)
    if is_blank(cell):
        raise UnusableError(f"{column!r} is missing or empty")
    return validate(_Text, cell, f"{column!r} is not usable text").root


def _parse_texts(
    texts: list[str], cells: Mapping[str, Any], notes: set[str]
) -> tuple[list[TextOrImage], list[TextOrImage], str]:
    """The question, the steps and the answer's wording."""
    question, steps, ending = (markup.parse(text) for text in texts)
    wording = " ".join(piece for piece in ending if isinstance(piece, str))
    for column, found in zip(TEXT_COLUMNS, (question, steps, wording), strict=True):
        # Our own export of the `answer` view has no steps.
        if not found and not (found is steps and cells.get(provenance.KEY)):
            raise UnusableError(f"{column!r} is missing or empty")
    if late := [piece for piece in ending if isinstance(piece, ImageMarker)]:
        notes.add("have an image in the answer, now the trace's last step")
    marked = {*question, *steps, *late}
    unmarked = sorted(
        (int(match[2]), name)
        for name, cell in cells.items()
        if (match := _IMAGE_COLUMN.fullmatch(name)) and match[1] == "problem"
        if not is_blank(cell) and ImageMarker(name) not in marked
    )
    if unmarked:
        notes.add("have a problem image without a marker, now ahead of the question")
    return [*(ImageMarker(name) for _, name in unmarked), *question], [*steps, *late], wording


def _read_marked_images(
    shown: list[str], cells: Mapping[str, Any], root: Path | None
) -> dict[str, bytes]:
    if max(len(shown), sum(map(bool, map(_IMAGE_COLUMN.fullmatch, cells)))) > MAX_IMAGES:
        raise UnusableError(f"row is over the limit of {MAX_IMAGES} images")
    images: dict[str, bytes] = {}
    size = 0
    for column in shown:
        if column not in images:
            if column in _OWN_COLUMNS.values() or is_blank(cells.get(column)):
                raise UnusableError("marker names no image", column)
            images[column] = image_bytes(cells[column], root)
        if (size := size + len(images[column])) > MAX_ROW_BYTES:
            raise UnusableError(f"row's images are over the limit of {MAX_ROW_BYTES:,} bytes")
    # Headers first, so that images that are too large in total are never decoded.
    with rejecting_bad_images(", ".join(images)[:200]):
        check_row_pixels(images[column] for column in shown)
    for column, data in images.items():
        with rejecting_bad_images(column):
            decode_image(data)
    return images


def _extras(
    cells: Mapping[str, Any], shown: list[str], root: Path | None, notes: set[str]
) -> dict[str, Any]:
    """Unmarked images and extra columns. They are not in `messages`, but `export` restores them."""
    images: dict[str, str] = {}
    columns: dict[str, Any] = {}
    for name, cell in cells.items():
        if name in shown:
            continue
        if name == "split" and cells.get(provenance.KEY) is None:
            name = "source_split"  # an export writes its own `split` column
        if _IMAGE_COLUMN.fullmatch(name):
            if not is_blank(cell):
                try:
                    data = image_bytes(cell, root)
                    if len(data) + sum(map(len, images.values())) > MAX_ROW_BYTES:
                        raise UnusableError(f"over the limit of {MAX_ROW_BYTES:,} bytes")
                    # Only its header is checked, since only `export` uses it.
                    with rejecting_bad_images(name):
                        open_image(data)
                    images[name] = base64.b64encode(data).decode()
                    notes.add("have a reasoning image without a marker, kept only for export")
                except UnusableError as error:
                    notes.add(f"lost an image that no marker names ({error.reason})")
        elif name not in _OWN_COLUMNS.values():
            try:
                columns[name] = json.loads(json.dumps(cell))
            except (RecursionError, TypeError, ValueError):
                notes.add(f"lost their column {name!r:.60}, which JSON cannot hold")
    return {"unmarked_images": images, "columns": columns}
