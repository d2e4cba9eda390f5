"""The samples of the report. They wait on disk, so a long run's memory does not grow with them."""

import base64
import tempfile
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from zebra_cot.clients.base import Reply
from zebra_cot.clients.prompts import EncodedPart
from zebra_cot.display import render_html
from zebra_cot.errors import InputError
from zebra_cot.eval_harness.conditions import Condition
from zebra_cot.eval_harness.eval_sets import EvalSet, Example
from zebra_cot.eval_harness.samples import Sample
from zebra_cot.io.images import decode_image, open_image, to_rgb

MAX_ROWS = 3000
MAX_MEGABYTES = 100
MAX_PICTURES = 12
# Later rows of a config show a large solution only as far as a model was given it.
WHOLE_SOLUTIONS = 12
MAX_CHARACTERS = 4000
PICTURE_SIDE = 448
# Smaller files are embedded as they are, which takes no time and loses nothing.
_SMALL_FILE_BYTES = 48_000
# The rest of the bytes is kept for text, so that late rows still show their replies.
_PICTURE_SHARE = 0.8


@dataclass(frozen=True)
class Picture:
    """`number` is its place among the pictures of its trace, some of which may be left out."""

    url: str
    width: int
    height: int
    number: int


Shown = list[str | Picture]


@dataclass(frozen=True)
class CardContent:
    """What the page shows of one row."""

    question: Shown
    solution: Shown
    swapped_images: Shown
    replies: list[Shown]
    has_pictures: bool
    is_whole: bool


class CardWriter:
    """Each config has an equal share of the bytes, and of the rows if there are too many."""

    def __init__(
        self, eval_sets: Sequence[EvalSet], conditions: Sequence[Condition], folder: Path
    ) -> None:
        self._longest = Condition(max(condition.steps or 0 for condition in conditions))
        too_many = sum(eval_set.size for eval_set in eval_sets) > MAX_ROWS
        self._rows_each = MAX_ROWS // len(eval_sets) if too_many else MAX_ROWS
        self._bytes_each = MAX_MEGABYTES * 10**6 / len(eval_sets)
        self._bytes_used = {eval_set.name: 0 for eval_set in eval_sets}
        self.spool = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.rows = 0
        self.rows_without_pictures = 0

    def close(self) -> None:
        self.spool.close()

    def prepare(self, item: Example, replies: Sequence[Reply]) -> CardContent | None:
        """Rows are taken by rank, never by how the model did on them. Any thread may call this."""
        used = self._bytes_used[item.row["config"]]
        if item.rank >= self._rows_each or used >= self._bytes_each:
            return None
        has_pictures = used < _PICTURE_SHARE * self._bytes_each
        is_small = sum(map(len, item.solution.steps)) <= _SMALL_FILE_BYTES
        is_whole = is_small or item.rank < WHOLE_SOLUTIONS
        steps = (item.solution if is_whole else self._longest.prompt(item)).steps
        groups = (item.solution.question, steps, item.swapped_images)
        question, solution, swapped_images, *shown = (
            _abridged(pieces, has_pictures) for pieces in (*groups, *(r.parts for r in replies))
        )
        return CardContent(question, solution, swapped_images, shown, has_pictures, is_whole)

    def add(self, card: CardContent, samples: Sequence[Sample]) -> None:
        html = render_html(
            "zebra_cot.eval_harness.reporting",
            "sample.html.jinja",
            row=samples[0],
            card=card,
            answers=zip(samples, card.replies, strict=True),
            is_tiny=any(not isinstance(p, str) and p.width < 128 for p in card.solution),
        ).encode(errors="replace")  # a reply may hold half of a surrogate pair
        if self._bytes_used[samples[0].config] + len(html) <= self._bytes_each:
            self._bytes_used[samples[0].config] += self.spool.write(html)
            self.rows += 1
            self.rows_without_pictures += not card.has_pictures


def _abridged(pieces: Sequence[EncodedPart], has_pictures: bool) -> Shown:
    """Bound the text and pictures by leaving out the middle, since the end holds the answer."""
    places = [place for place, piece in enumerate(pieces) if isinstance(piece, bytes)]
    numbered = [(piece, bisect_left(places, place)) for place, piece in enumerate(pieces)]
    if len(places) > MAX_PICTURES:
        gap = f"[{len(places) - MAX_PICTURES} more pictures and their text are left out]"
        numbered[places[MAX_PICTURES - 2] + 1 : places[-1]] = [(gap, 0)]
    show = _picture if has_pictures else lambda *_: "[picture]"
    return [_shortened(p) if isinstance(p, str) else show(p, number) for p, number in numbered]


def _shortened(text: str) -> str:
    if len(text) <= MAX_CHARACTERS:
        return text
    half = MAX_CHARACTERS // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters are left out]\n{text[-half:]}"


def _picture(data: bytes, number: int) -> Picture | str:
    try:
        image = open_image(data)
        kind = str(image.format).lower()
        if len(data) > _SMALL_FILE_BYTES or kind not in ("png", "jpeg"):
            image, buffer, kind = to_rgb(decode_image(data)), BytesIO(), "jpeg"
            image.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
            image.save(buffer, "JPEG", quality=80)
            data = buffer.getvalue()
    except (InputError, OSError):
        return "[a damaged picture]"
    url = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return Picture(url, image.width, image.height, number)
