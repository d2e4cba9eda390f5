from itertools import combinations
from random import Random

import pytest

from tests.builders.refine.sketch.calls import flow_network, graph, grid, tree
from zebra_cot.builders.drawing import COLOURS, Style, label_boxes
from zebra_cot.builders.refine.sketch.agent import Step
from zebra_cot.builders.refine.sketch.tools import draw
from zebra_cot.io.rejects import UnusableError

TOWNS = ["warehouse", "Springfield", "depot north", "airport", "port"]
HEAP = {str(n): str(n // 2) if n > 1 else None for n in range(1, 16)}


def drawn(call):
    return draw(Step(thought="", finished=False, **call).drawings[0], Style())


def places(call):
    return {text: (box[0] + box[2], box[1] + box[3]) for text, box in label_boxes(drawn(call))}


def random_graph(nodes, edges):
    names = [f"n{number}" for number in range(nodes)]
    pairs = Random(nodes).sample(list(combinations(names, 2)), edges)
    return graph(names, [(*pair, str(weight)) for weight, pair in enumerate(pairs)], directed=True)


@pytest.mark.parametrize(
    ("call", "labels"),
    [
        (graph("A", []), 1),
        (random_graph(6, 15), 21),
        (random_graph(14, 20), 34),
        (graph("AB", ["AA1", "AA2", "AB3", "AB4", "BA5", "BB6"], directed=True), 8),
        (graph(TOWNS, [(TOWNS[n - 1], TOWNS[n], "1000000") for n in range(5)]), 10),
        (flow_network(("S", "A", 9999, 9999), ("A", "T", None, 9999), ("S", "T", 1)), 6),
        (tree(HEAP, note=dict.fromkeys(HEAP, "12"), edge_label=dict.fromkeys(HEAP, "3")), 44),
        (grid([[10] * 16] * 16, row_labels=["row"] * 16, column_labels=["15"] * 16), 288),
        (grid([["∞", "", "twelve chars"]], "A caption as long as any that the model may write"), 2),
    ],
)
def test_every_label_is_drawn_whole_and_clear_of_the_others(call, labels):
    boxes = [box for _, box in label_boxes(drawn(call))]
    assert len(boxes) == labels + 1
    assert all(0 <= side <= 512 for box in boxes for side in box)
    for a, b in combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_an_edge_runs_between_its_own_nodes_with_the_head_at_its_end():
    call = graph("ABC", ["AB", "BC"], directed=True)
    call["graph"]["edges"][0]["colour"] = "red"
    image, at = drawn(call), {name: complex(*xy) / 2 for name, xy in places(call).items()}
    red = [
        (complex(index % 512, index // 512) - at["A"]) / (at["B"] - at["A"])
        for index, pixel in enumerate(image.get_flattened_data())
        if pixel == COLOURS["red"]
    ]
    assert all(0 < point.real < 1 and abs(point.imag) < 0.1 for point in red)
    assert max(red, key=lambda point: abs(point.imag)).real > 0.6


def test_a_graph_keeps_its_places_from_sketch_to_sketch():
    first = places(graph("ABCD", ["AB", "BC", "CA", "CD"]))
    second = places(graph("DCBA", ["CD7", "AB8", "CA", "BC"]))
    assert first.items() <= second.items()


def test_a_flow_runs_from_left_to_right():
    at = places(flow_network(("S", "A", 3, 2), ("A", "B", 4, 2), ("B", "T", None, 2)))
    assert sorted(at.keys() - {"A flow"}, key=at.get) == ["S", "2/3", "A", "2/4", "B", "2/∞", "T"]


def test_an_only_child_keeps_its_side():
    at = places(tree({"A": None, "B": "A", "C": "B"}, side={"B": "right", "C": "left"}))
    assert at["A"][0] < at["B"][0] > at["C"][0]
    assert at["A"][1] < at["B"][1] < at["C"][1]


def test_a_mark_is_in_its_row_and_column():
    call = grid(["abc", "def"], marks=[(1, 2)])
    image, at = drawn(call), places(call)
    beside = {text: image.getpixel((at[text][0] // 2 + 25, at[text][1] // 2)) for text in "abcdef"}
    assert [text for text, colour in beside.items() if colour != COLOURS["white"]] == ["f"]


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (graph([], []), "1 to 14 nodes, not 0"),
        (graph(map(str, range(1000)), []), "1 to 14 nodes, not 1000"),
        (graph("AB", ["AB"] * 29), "0 to 28 edges"),
        (graph("AB", ["AB"] * 12), "too crowded"),
        (graph("AA", []), "a name of its own"),
        (graph("AB", ["AC"]), "'C' is not among the nodes"),
        (graph(["__import__('os')"], []), "over 12 characters"),
        (graph("图", []), "cannot be drawn"),
        (graph("A", [], caption="a\nb"), "cannot be drawn"),
        (graph("A", [], caption="W" * 50), "caption is too wide"),
        (flow_network(("S", "T", 2, 3)), "flow <= capacity"),
        (flow_network(("S", "A", 3, 3), ("A", "T", 3, 2)), "3 enters 'A', but 2 leaves"),
        (flow_network(("S", "A", 3)), "'T' is not among the nodes"),
        (tree({"A": None, "B": "C", "C": "B"}), "cycle"),
        (tree({"A": "A"}), "cycle"),
        (tree({"A": None, "B": "A", "C": "A"}, side={"B": "left", "C": "left"}), "one left child"),
        (tree({"0": None, **{str(n + 1): str(n) for n in range(8)}}), "at most 8 levels"),
        (tree({"A": None, **dict.fromkeys(map(str, range(20)), "A")}), "too crowded"),
        (grid(["ab", "c"]), "same number of cells"),
        (grid([[]]), "1 to 16 columns"),
        (grid(["ab"], marks=[(0, -1)]), "columns from 0 to 1"),
        (grid(["ab"], path=[(0, 0), (0, 0)]), "twice in a row"),
        (grid(["ab"], row_labels=["x", "y"]), "1 row labels"),
        (grid([[10**9] * 16]), "does not fit a cell"),
    ],
)
def test_bad_arguments_are_refused_with_a_remedy(call, remedy):
    with pytest.raises(UnusableError, match=remedy):
        drawn(call)
