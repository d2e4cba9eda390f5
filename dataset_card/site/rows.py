"""Rows as scripts that the page loads on demand: a page at file:// may not fetch JSON."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TextIO

from zebra_cot.dataset_card.site.pictures import save_picture
from zebra_cot.dataset_card.site.verdicts import reviews_of, worst_outcome
from zebra_cot.display import render_html
from zebra_cot.io.images import check_row_pixels
from zebra_cot.rows import level_of
from zebra_cot.trace import Trace
from zebra_cot.views import step_words

ROWS_PER_FILE = 20
MAX_SEARCHED_CHARACTERS = 2000


class RowWriter:
    """Buffers one file's rows. Of earlier rows it keeps only the filter values (the "kind")."""

    def __init__(self, folder: Path, search: TextIO) -> None:
        self._folder = folder
        self._search = search
        self._waiting: list[str] = []
        self._kinds: dict[tuple[str, ...], int] = {}
        self._kind_of_row: list[int] = []
        self._has_words = False
        search.write("receive([\n")

    def add(self, row: Mapping[str, Any], config: str, split: str) -> None:
        """Raises InputError, and adds no row, if it cannot be read."""
        images = [_bytes(image) for image in row["images"] or ()]
        check_row_pixels(images)
        saved = [save_picture(data, self._folder) for data in images]
        trace = Trace.from_row({**row, "images": [picture for picture, _ in saved]})
        addresses = {id(picture): f"{self._folder.name}/{name}" for picture, name in saved}
        reviews = reviews_of(row, trace)
        task, difficulty = row["task"] or "unnamed", row["difficulty"] or "unrated"
        level = "none" if level_of(row) is None else str(level_of(row))
        kind = (config, task, difficulty, split, level, worst_outcome(reviews))
        words = step_words(row, len(trace.images)) if row.get("steps") else []
        words_by_picture = dict(zip(map(id, trace.images), words, strict=False))
        self._has_words |= bool(words)
        self._waiting.append(
            render_html(
                str(__package__),
                "row.html.jinja",
                row=row,
                title=f"{config} · {task}",
                split=split,
                level=level_of(row),
                reviews=reviews,
                trace=trace,
                locate=lambda picture: addresses[id(picture)],
                words_of=lambda picture: words_by_picture.get(id(picture)),
            )
        )
        self._kind_of_row.append(self._kinds.setdefault(kind, len(self._kinds)))
        question = " ".join(part for part in trace.question if isinstance(part, str))
        texts = (row["id"], question, trace.answer)
        searched = "\n".join((text or "")[:MAX_SEARCHED_CHARACTERS] for text in texts)
        self._search.write(f"{json.dumps(searched)},\n")
        if len(self._waiting) == ROWS_PER_FILE:
            self._flush()

    def finish(self) -> dict[str, Any]:
        """What the page needs to filter the rows and find their files."""
        self._flush()
        self._search.write("]);\n")
        return {
            "folder": self._folder.name,
            "rowsPerFile": ROWS_PER_FILE,
            "kinds": list(self._kinds),
            "kindOfRow": self._kind_of_row,
            "hasWords": self._has_words,
        }

    def _flush(self) -> None:
        if self._waiting:
            number = (len(self._kind_of_row) - 1) // ROWS_PER_FILE
            script = f"receive({json.dumps(self._waiting)});\n"
            (self._folder / f"rows-{number}.js").write_text(script, encoding="ascii")
            self._waiting = []


def _bytes(image: Mapping[str, Any] | None) -> bytes:
    return (image or {}).get("bytes") or b""
