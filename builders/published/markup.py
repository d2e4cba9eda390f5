"""The authors' notation: `THOUGHT n:` labels and `<image_start>[NAME]<image_end>` markers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from zebra_cot.io.rejects import UnusableError

_MARKER = re.compile(r"<image_start>\s{0,9}\[?([^\[\]<>\n]{1,100})\]?\s{0,9}<image_end>")
_HALF_MARKER = re.compile(r"<image_(?:start|end)>")
# Any white space within a line, including zero-width spaces.
_SPACE = r"(?:[^\S\r\n]|[\u200b\u2060\ufeff])"
_GAP = rf"{_SPACE}{{0,3}}"
_NUMBER = rf"(?:_|{_GAP})(?:\d{{1,6}}|[Nn](?:{_GAP}[+-]{_GAP}\d{{1,3}})?)"
_LABEL = re.compile(
    # "THOUGHT 2:" is a label anywhere, and "Thought 2:" only at the start of a line.
    rf"(?:^{_SPACE}{{0,9}}\#{{1,6}}{_SPACE})?(\*\*)?(?:(?<![A-Za-z])THOUGHT(?:{_NUMBER})?"
    rf"|(?:^|(?<=^\*\*))[Tt]hought{_NUMBER})(?(1)(?::\*\*|\*\*:|:)|{_GAP}:)",
    re.M,
)
# Headings that the authors' rewriting model sometimes left at the start of a column.
_HEADING = re.compile(rf"\A\s*+(?:QUESTION|REASONING{_SPACE}TRACE|(?i:final{_SPACE}answer)){_GAP}:")
_LOOSE_PUNCTUATION = re.compile(r"\A\s*+([,.;:?!]{1,3})(?=\s|\Z)")
_WRAPPERS = {"(": ")", "[": "]", "`": "`", '"': '"'}


@dataclass(frozen=True)
class ImageMarker:
    column: str

    def __str__(self) -> str:
        return f"<image_start>[{self.column}]<image_end>"


TextOrImage = str | ImageMarker


def parse(text: str) -> list[TextOrImage]:
    """The thoughts and markers of one column, in order, without labels or stray punctuation."""
    runs = _MARKER.split(_HEADING.sub("", text))
    texts, columns = runs[::2], runs[1::2]
    if any(map(has_marker, texts)):
        raise UnusableError("image marker is malformed")
    for i in range(len(columns)):
        texts[i], texts[i + 1] = _close_gap(texts[i], texts[i + 1])
    pieces: list[TextOrImage] = []
    for run, column in zip(texts, [*columns, None], strict=True):
        pieces += filter(None, (thought.strip() for thought in _LABEL.split(run)[::2]))
        if column is not None:
            pieces.append(ImageMarker(column.strip()))
    return pieces


def _close_gap(before: str, after: str) -> tuple[str, str]:
    """Remove the brackets and punctuation that belonged to a marker inside a sentence."""
    if before and after and _WRAPPERS.get(before[-1]) == after[0]:
        before, after = before[:-1], after[1:]
    if loose := _LOOSE_PUNCTUATION.match(after):
        after = after[loose.end() :]
        if loose[1] == "?" and before.rstrip()[-1:].isalnum():
            before = before.rstrip() + "?"
    return before, after


def write(pieces: Sequence[TextOrImage], *, labelled: bool) -> str:
    numbers = count()
    return "\n".join(
        f"THOUGHT {next(numbers)}: {piece}" if labelled and isinstance(piece, str) else str(piece)
        for piece in pieces
    )


def has_marker(text: str) -> bool:
    return bool(_HALF_MARKER.search(text))
