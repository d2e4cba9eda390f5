"""The graph, flow network and tree tools: what their arguments must meet, and their layouts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations, count

import numpy as np

from zebra_cot.builders.drawing import COLOURS, DESIGN_SIZE, Canvas, Style, text_size
from zebra_cot.builders.drawing.graphs import NODE_RADIUS, GraphPainter
from zebra_cot.builders.refine.sketch import arguments as limits
from zebra_cot.builders.refine.sketch.arguments import (
    Edge,
    FlowNetwork,
    Graph,
    Node,
    Pipe,
    Tree,
    TreeNode,
    check_count,
    check_label,
    refusal,
)
from zebra_cot.builders.refine.sketch.layout import TOP, arrange, gap_to_node
from zebra_cot.builders.refine.sketch.routing import CROWDED, route

MAX_LEVELS = 8
# The least gaps between two nodes, and round an edge's label.
NODE_GAP, LABEL_GAP = 4, 2
WIDEST_PITCH, TALLEST_LEVEL = 150, 130


def draw_graph(style: Style, graph: Graph) -> Canvas:
    _check_size(graph)
    return _lay_out_and_draw(style, graph.nodes, graph.edges, graph.directed)


def draw_flow_network(style: Style, network: FlowNetwork) -> Canvas:
    _check_size(network)
    ends = (network.source, network.sink)
    if network.source == network.sink:
        raise refusal("The source and the sink must differ.")
    shows_flow = any(pipe.flow is not None for pipe in network.edges)
    edges = [_pipe_edge(pipe, shows_flow) for pipe in network.edges]
    for node in network.nodes:
        enters = sum(pipe.flow or 0 for pipe in network.edges if pipe.end == node.name)
        leaves = sum(pipe.flow or 0 for pipe in network.edges if pipe.start == node.name)
        if node.name not in ends and enters != leaves:
            raise refusal(f"A flow of {enters} enters {node.name[:60]!a}, but {leaves} leaves it.")
    return _lay_out_and_draw(style, network.nodes, edges, directed=True, ends=ends)


def draw_tree(style: Style, tree: Tree) -> Canvas:
    check_count("nodes", tree.nodes, limits.MAX_TREE_NODES)
    edges = [
        Edge(start=node.parent, end=node.name, label=node.edge_label)
        for node in tree.nodes
        if node.parent
    ]
    _check(tree.nodes, edges)
    slots: dict[str, tuple[float, int]] = {}
    _place_children(tree.nodes, None, 0, count(), slots)
    if lost := [node.name for node in tree.nodes if node.name not in slots]:
        raise refusal(f"The parents of {lost[0]!a} go round in a cycle and reach no root.")
    columns, depths = zip(*slots.values(), strict=True)
    if max(depths) >= MAX_LEVELS:
        raise refusal(f"Give at most {MAX_LEVELS} levels, not {max(depths) + 1}.")
    half = _node_half(tree.nodes)
    pitch = min(
        WIDEST_PITCH, (DESIGN_SIZE - 2 * half.real - 12) / (max(columns) - min(columns) or 1)
    )
    drop = min(TALLEST_LEVEL, (DESIGN_SIZE - TOP - 2 * half.imag) / (max(depths) or 1))
    positions = {
        name: complex(
            DESIGN_SIZE / 2 + pitch * (column - (max(columns) + min(columns)) / 2),
            (DESIGN_SIZE + TOP) / 2 - 12 + drop * (depth - max(depths) / 2),
        )
        for name, (column, depth) in slots.items()
    }
    return _draw(style, tree.nodes, edges, positions, directed=False)


def _lay_out_and_draw(
    style: Style,
    nodes: Sequence[Node],
    edges: Sequence[Edge],
    directed: bool,
    ends: tuple[str, str] | None = None,
) -> Canvas:
    _check(nodes, edges, ends or ())
    index = {name: number for number, name in enumerate(sorted(node.name for node in nodes))}
    links = tuple(sorted({(index[edge.start], index[edge.end]) for edge in edges}))
    # In two steps only, so that relabelling an edge seldom moves the nodes.
    min_length = 130 if any(len(edge.label or "") > 5 for edge in edges) else 70
    pinned = ends and (index[ends[0]], index[ends[1]])
    positions = arrange(len(index), links, _node_half(nodes), min_length, pinned)
    edges = sorted(edges, key=lambda edge: (edge.start, edge.end))
    return _draw(style, nodes, edges, dict(zip(index, positions, strict=True)), directed)


def _draw(
    style: Style,
    nodes: Sequence[Node],
    edges: Sequence[Edge],
    positions: Mapping[str, complex],
    directed: bool,
) -> Canvas:
    """A graph that would be illegible is refused."""
    half = _node_half(nodes)
    apart = np.array([a - b for a, b in combinations(positions.values(), 2)])
    if (gap_to_node(apart, 2 * half) < NODE_GAP).any():
        raise refusal(CROWDED)
    paths = route(edges, positions, half)
    labels = {n: text for n, edge in enumerate(edges) if (text := (edge.label or "").strip())}
    painter = GraphPainter(
        style, positions, paths, labels, directed=directed, half=half, inline=True
    )
    if any(placed.clearance < LABEL_GAP for placed in painter.placements.values()):
        raise refusal(CROWDED)
    scene = painter.scene(
        {node.name: style.theme.tint(node.colour) for node in nodes if node.colour},
        {index: COLOURS[edge.colour] for index, edge in enumerate(edges) if edge.colour},
        {node.name: node.note for node in nodes if node.note},
    )
    return scene.view().canvas


def _node_half(nodes: Sequence[Node]) -> complex:
    """Half the size that all the nodes share: a circle, or a pill if the text needs one."""
    names = [text_size(node.name, 13 if node.note else 14, bold=True)[0] for node in nodes]
    notes = [text_size(node.note, 13)[0] for node in nodes if node.note]
    return complex(max(NODE_RADIUS, max(names + notes) // 2 + 8), NODE_RADIUS)


def _check_size(graph: Graph | FlowNetwork) -> None:
    check_count("nodes", graph.nodes, limits.MAX_NODES)
    check_count("edges", graph.edges, limits.MAX_EDGES, least=0)


def _check(nodes: Sequence[Node], edges: Sequence[Edge], ends: Sequence[str] = ()) -> None:
    names = Counter(node.name for node in nodes)
    for node in nodes:
        check_label("name", node.name, limits.MAX_NAME)
        check_label("note", node.note, limits.MAX_NAME)
        if not node.name.strip() or names[node.name] > 1:
            raise refusal(f"Give each node a name of its own, not {node.name!a}.")
    for edge in edges:
        check_label("edge label", edge.label, limits.MAX_EDGE_LABEL + bool(ends))
    for name in (*ends, *(name for edge in edges for name in (edge.start, edge.end))):
        if name not in names:
            raise refusal(f"{name[:60]!a} is not among the nodes.")


def _pipe_edge(pipe: Pipe, shows_flow: bool) -> Edge:
    most = limits.MAX_CAPACITY if pipe.capacity is None else pipe.capacity
    if not 0 <= (pipe.flow or 0) <= most <= limits.MAX_CAPACITY:
        raise refusal(
            f"From {pipe.start[:60]!a} to {pipe.end[:60]!a}, keep 0 <= flow <= capacity <= "
            f"{limits.MAX_CAPACITY}."
        )
    capacity = "∞" if pipe.capacity is None else str(pipe.capacity)
    label = f"{pipe.flow or 0}/{capacity}" if shows_flow else capacity
    return Edge(start=pipe.start, end=pipe.end, label=label, colour=pipe.colour)


def _place_children(
    nodes: Sequence[TreeNode],
    parent: str | None,
    depth: int,
    free: "count[int]",
    slots: dict[str, tuple[float, int]],
) -> float:
    """Give each node below `parent` a column and a depth, and return the column above them."""
    children = [node for node in nodes if (node.parent or None) == parent]
    if parent and any(child.side for child in children):
        sides = [child.side for child in children]
        if None in sides or len(set(sides)) < len(sides):
            raise refusal(f"Give {parent!a} one left child and one right at most, or no sides.")
        by_side = {child.side: child for child in children}
        row = [by_side.get("left"), by_side.get("right")]
    else:
        row = [*children] or [None]
    columns: list[float] = []
    for child in row:
        if child is None:
            columns.append(next(free))
        else:
            columns.append(_place_children(nodes, child.name, depth + 1, free, slots))
            slots[child.name] = columns[-1], depth
    return (columns[0] + columns[-1]) / 2
