"""The grid tool: a board, a matrix, a table of values or an array."""

from collections.abc import Sequence
from itertools import pairwise

from PIL.Image import Image

from zebra_cot.builders.drawing import COLOURS, Canvas, Grid, Style, text_size
from zebra_cot.builders.drawing.canvas import fitting_size
from zebra_cot.builders.drawing.colours import BLACK
from zebra_cot.builders.refine.sketch import arguments as args
from zebra_cot.builders.refine.sketch.arguments import check_count, refusal

LARGEST_CELL = 96
LARGEST_TEXT, SMALLEST_TEXT, LABEL_TEXT = 24, 11, 15
MAX_PATH = 100


def draw_table(style: Style, table: args.Table) -> Image:
    _check(table)
    canvas, rows, columns = Canvas(style), len(table.cells), len(table.cells[0])
    left = 12 + max(
        (text_size(name, LABEL_TEXT)[0] + 7 for name in table.row_labels or ()), default=0
    )
    margin = max(0, 500 - left - columns * LARGEST_CELL) / 2
    grid = Grid.fit(style, rows, columns, (left + margin, 66, 500 - margin, 500))
    colours = {(mark.row, mark.column): mark.colour for mark in table.marks or ()}
    for cell in grid.cells():
        grid.fill(
            canvas, cell, style.theme.tint(colours[cell]) if cell in colours else style.theme.cell
        )
    grid.rule(canvas)
    for start, end in pairwise((cell.row, cell.column) for cell in table.path or ()):
        # An arrow stops short of both centres, which leaves their text readable.
        here, there = complex(*grid.centre(start)), complex(*grid.centre(end))
        inset = (there - here) / abs(there - here) * grid.pitch
        here += inset * (0.3 if table.cells[start[0]][start[1]] else 0.08)
        there -= inset * (0.3 if table.cells[end[0]][end[1]] else 0.08)
        canvas.arrow((here.real, here.imag), (there.real, there.imag), COLOURS["red"], 3)
    room = grid.pitch * (0.6 if table.path else 0.78)
    size = _text_size_or_refuse([text for row in table.cells for text in row], room, LARGEST_TEXT)
    for row, column in grid.cells():
        if text := table.cells[row][column].strip():
            canvas.text(grid.centre((row, column)), text, size, BLACK)
    for row, name in enumerate(table.row_labels or ()):
        canvas.text((grid.left - 7, grid.centre((row, 0))[1]), name, LABEL_TEXT, anchor="rm")
    size = _text_size_or_refuse(table.column_labels or (), grid.pitch - 3, LABEL_TEXT)
    for column, name in enumerate(table.column_labels or ()):
        canvas.text((grid.centre((0, column))[0], grid.top - 13), name, size)
    canvas.caption(table.caption, shrink_to_fit=True)
    return canvas.image


def _text_size_or_refuse(texts: Sequence[str], room: float, largest: int) -> int:
    size = min((fitting_size(t, room, min(largest, int(room))) for t in texts), default=largest)
    if size >= SMALLEST_TEXT:
        return size
    raise refusal(f"{max(texts, key=len)!a} does not fit a cell. Shorten it, or shrink the grid.")


def _check(table: args.Table) -> None:
    check_count("rows", table.cells, args.MAX_GRID_SIDE)
    rows, columns = len(table.cells), len(table.cells[0])
    check_count("columns", table.cells[0], args.MAX_GRID_SIDE)
    if any(len(row) != columns for row in table.cells):
        raise refusal("Give every row the same number of cells.")
    for labels, wanted in ((table.row_labels, rows), (table.column_labels, columns)):
        if labels and len(labels) != wanted:
            raise refusal(f"Give {rows} row labels and {columns} column labels, or null.")
    for texts in (*table.cells, table.row_labels, table.column_labels):
        for text in texts or ():
            args.check_label("text", text, args.MAX_NAME)
    check_count("marks", table.marks or (), args.MAX_GRID_SIDE**2, least=0)
    if table.path:
        check_count("cells in the path", table.path, MAX_PATH, least=2)
    for cell in (*(table.marks or ()), *(table.path or ())):
        if not (0 <= cell.row < rows and 0 <= cell.column < columns):
            raise refusal(f"Rows run from 0 to {rows - 1}, and columns from 0 to {columns - 1}.")
    if any(here == there for here, there in pairwise(table.path or ())):
        raise refusal("The path names one cell twice in a row.")
