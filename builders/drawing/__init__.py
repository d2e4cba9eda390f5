"""The drawing library of the tasks.

`Canvas` paints at once. `scene.Scene2D` keeps vector marks, for frames and zooms, and
`graphs.GraphPainter` draws graphs. Both position text with `labels.LabelPlacer`.
"""

from zebra_cot.builders.drawing.canvas import (
    Box,
    Canvas,
    Point,
    label_boxes,
    smallest_label,
    text_size,
)
from zebra_cot.builders.drawing.colours import COLOURS, Colour, mix, readable_on
from zebra_cot.builders.drawing.grid import Cell, Grid
from zebra_cot.builders.drawing.style import (
    DESIGN_SIZE,
    MIN_TEXT_PIXELS,
    THEMES,
    TINY_BELOW,
    Style,
    Theme,
    size_for_text,
)

__all__ = [
    "COLOURS",
    "DESIGN_SIZE",
    "MIN_TEXT_PIXELS",
    "THEMES",
    "TINY_BELOW",
    "Box",
    "Canvas",
    "Cell",
    "Colour",
    "Grid",
    "Point",
    "Style",
    "Theme",
    "label_boxes",
    "mix",
    "readable_on",
    "size_for_text",
    "smallest_label",
    "text_size",
]
