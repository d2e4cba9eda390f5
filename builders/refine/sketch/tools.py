"""The four drawing tools. Their arguments are data: nothing that a model writes is run."""

from collections.abc import Callable

from PIL.Image import Image

from zebra_cot.builders.drawing import Style
from zebra_cot.builders.drawing.canvas import CAPTION_WIDTH, text_size
from zebra_cot.builders.refine.sketch import arguments as args
from zebra_cot.builders.refine.sketch.graphs import draw_flow_network, draw_graph, draw_tree
from zebra_cot.builders.refine.sketch.table import draw_table

Drawing = args.Graph | args.FlowNetwork | args.Tree | args.Table
TOOLS: dict[type, Callable[..., Image]] = {
    args.Graph: draw_graph,
    args.FlowNetwork: draw_flow_network,
    args.Tree: draw_tree,
    args.Table: draw_table,
}
SMALLEST_CAPTION = 14


def draw(drawing: Drawing, style: Style) -> Image:
    """Raises UnusableError, with a remedy for the model, if the arguments cannot be drawn."""
    args.check_label("caption", drawing.caption, args.MAX_CAPTION)
    if text_size(drawing.caption, SMALLEST_CAPTION, bold=True)[0] > CAPTION_WIDTH:
        raise args.refusal("The caption is too wide. Shorten it.")
    return TOOLS[type(drawing)](style, drawing)
