"""Grids, as nested lists, rows of cells, Markdown tables or LaTeX matrices."""

import re

from zebra_cot.scoring.markup import without_latex
from zebra_cot.scoring.mentions import HEDGED, NEGATION

_ROW = r"\[[^\[\]]{1,2000}+\]"
_NESTED = re.compile(rf"\[\s{{0,9}}{_ROW}(?:[,\s]{{0,9}}+{_ROW})*+[,\s]{{0,9}}\]")
_MATRIX = re.compile(r"\\(?:begin|end)\{(?:[pbv]?matrix|array)\}(?:\{[clr|]{1,99}\})?")
_ROW_LABEL = re.compile(r"^row ?\d{1,3} ?: ?", re.I)
_CELL = re.compile(r"-?\d{1,9}(?:\.\d{1,9})?|[A-Za-z#.*_]")
_PACKED = re.compile(r"[\dA-Z#.]{2,200}")
_TABLE_RULE = re.compile(r"\|[ |:-]{3,2000}")
_DENIED = re.compile(rf"{NEGATION}[^.:\n]*$")

Grid = list[list[str]]


class GridParser:
    def parse_marked(self, span: str) -> str | None:
        return _read(span, 0)

    def parse_unmarked(self, reply: str) -> str | None:
        return _read(reply, -1)


def _read(text: str, which: int) -> str | None:
    text = without_latex(_MATRIX.sub("\n", re.sub(r"\\\\ ?\n?", "\n", text)))
    text = re.sub(r"\n[\s]*+", lambda gap: gap[0].replace(" ", "")[:2], text)
    nested = list(_NESTED.finditer(text))
    if len(nested) > 1 and re.fullmatch(r",?\s+or\s+", text[nested[0].end() : nested[1].start()]):
        return HEDGED
    if nested and _DENIED.search(text[: nested[which].start()][-60:]):
        return None
    found = [
        (match.start(), [_cells(row) for row in re.findall(_ROW, match[0][1:])]) for match in nested
    ]
    found += _line_grids(_NESTED.sub(lambda match: "?" * len(match[0]), text))
    grids = [grid for _, grid in sorted(found)]
    if not grids:
        return None
    return "[" + ", ".join(f"[{', '.join(row)}]" for row in grids[which]) + "]"


def _line_grids(text: str) -> list[tuple[int, Grid]]:
    """Runs of lines that hold only cells, each with its position."""
    grids: list[tuple[int, Grid]] = []
    continues = False
    for line in re.finditer(r"[^\n;]*+[\n;]?", text):
        content = _ROW_LABEL.sub("", line[0].strip(" \n;"))
        if _TABLE_RULE.fullmatch(content):
            continue
        cells = list(content) if _PACKED.fullmatch(content) else _cells(content)
        # An unbalanced bracket is a nested list that was cut off.
        is_row = content.count("[") == content.count("]") and all(map(_CELL.fullmatch, cells))
        if is_row and cells and continues:
            grids[-1][1].append(cells)
        elif is_row and cells:
            grids.append((line.start(), [cells]))
        continues = (is_row and bool(cells)) or (continues and content == "" and ";" in line[0])
    return [
        (start, grid) for start, grid in grids if len(grid) > 1 or text.strip().count("\n") == 0
    ]


def _cells(row: str) -> list[str]:
    return re.findall(r"[^\s,|&\[\]\"']+", row)
