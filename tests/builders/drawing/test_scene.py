from zebra_cot.builders.drawing import COLOURS, Style, label_boxes
from zebra_cot.builders.drawing.graphs import GraphPainter
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.science.diagram import Diagram

RED, WHITE = COLOURS["red"], COLOURS["white"]


def pictures(scene, frames):
    return [view.canvas.image for view in scene.render(range(frames))]


def test_a_label_moves_only_when_a_new_line_runs_through_it():
    diagram = Diagram(Style())
    diagram.label(256 + 256j, "P", 1)
    diagram.frame = 1
    diagram.line(50 + 256j, 150 + 256j)
    diagram.frame = 2
    diagram.line(256 + 256j, 450 + 256j)
    first, second, third = map(label_boxes, pictures(diagram, 3))
    assert first == second != third


def test_a_mark_shows_from_its_frame_until_it_is_erased():
    scene = Scene2D(Style())
    with scene.layer() as first:
        scene.dot(100 + 100j, RED)
    scene.frame = 1
    with scene.this_frame_only():
        scene.dot(200 + 100j, RED)
    scene.dot(300 + 100j, RED)
    scene.frame = 2
    scene.erase(first)
    shown = [
        [x for x in (100, 200, 300) if it.getpixel((x, 100)) == RED] for it in pictures(scene, 3)
    ]
    assert shown == [[100], [100, 200, 300], [300]]


def test_a_window_magnifies_marks_and_records_only_the_text_that_it_shows_whole():
    scene = Scene2D(Style())
    scene.dot(150 + 150j, RED, 10)
    for x, text in ((110, "inside"), (220, "cut through"), (400, "outside")):
        scene.text(complex(x, 200), text, 10)
    image = scene.view((100, 100, 228, 228)).canvas.image
    assert [image.getpixel((x, 200)) for x in (200, 236, 244)] == [RED, RED, WHITE]
    assert [text for text, _ in label_boxes(image)] == ["inside"]


def test_an_edge_label_lies_on_its_edge_and_keeps_its_position():
    at = {"A": 100 + 200j, "B": 400 + 200j}
    painter = GraphPainter(Style(), at, {"AB": [*at.values()]}, {"AB": 7})
    for text in ("7", "3/7"):
        left, top, right, bottom = dict(label_boxes(painter.draw(labels={"AB": text})))[text]
        centre = complex(left + right, top + bottom) / 2
        assert abs(centre - complex(250, 200)) < 2
