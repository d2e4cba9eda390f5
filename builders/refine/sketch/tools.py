"""The four drawing tools. Their arguments are data: nothing that a model writes is run."""

from PIL.Image import Image

from zebra_cot.builders.drawing import DESIGN_SIZE, Style
from zebra_cot.builders.drawing.canvas import fitting_size
from zebra_cot.builders.refine.sketch.arguments import (
    MAX_CAPTION,
    FlowNetwork,
    Graph,
    Table,
    Tree,
    check_label,
    refusal,
)
from zebra_cot.builders.refine.sketch.graphs import draw_flow_network, draw_graph, draw_tree
from zebra_cot.builders.refine.sketch.table import draw_table

Drawing = Graph | FlowNetwork | Tree | Table
SMALLEST_CAPTION = 14


def draw(drawing: Drawing, style: Style) -> Image:
    """Raises UnusableError, with a remedy for the model, if the arguments cannot be drawn."""
    check_label("caption", drawing.caption, MAX_CAPTION)
    match drawing:
        case Graph():
            canvas = draw_graph(style, drawing)
        case FlowNetwork():
            canvas = draw_flow_network(style, drawing)
        case Tree():
            canvas = draw_tree(style, drawing)
        case Table():
            canvas = draw_table(style, drawing)
    size = fitting_size(drawing.caption, DESIGN_SIZE - 16, 19, bold=True)
    if size < SMALLEST_CAPTION:
        raise refusal("The caption is too wide. Shorten it.")
    canvas.text((DESIGN_SIZE / 2, 21), drawing.caption, size, bold=True)
    return canvas.image
