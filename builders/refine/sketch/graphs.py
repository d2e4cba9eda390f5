"""The graph, flow network and tree tools. Each checks its arguments and draws a `Graph`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations, count

import numpy as np
from PIL.Image import Image

from zebra_cot.builders.drawing import COLOURS, DESIGN_SIZE, Style, text_size
from zebra_cot.builders.drawing.graphs import NODE_RADIUS, GraphPainter
from zebra_cot.builders.refine.sketch import arguments as args
from zebra_cot.builders.refine.sketch.arguments import Edge, Graph, Node, refusal
from zebra_cot.builders.refine.sketch.layout import TOP, arrange, gap_to_node
from zebra_cot.builders.refine.sketch.routing import CROWDED, route

MAX_LEVELS = 8
# The least gaps between two nodes, and round an edge's label.
NODE_GAP, LABEL_GAP = 4, 1.5
MAX_COLUMN_GAP, MAX_LEVEL_GAP = 150, 130


def draw_graph(style: Style, graph: Graph) -> Image:
    _check_size(graph)
    return _lay_out_and_draw(style, graph)


def draw_flow_network(style: Style, network: args.FlowNetwork) -> Image:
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
    graph = Graph(caption=network.caption, directed=True, nodes=network.nodes, edges=edges)
    return _lay_out_and_draw(style, graph, ends)


def draw_tree(style: Style, tree: args.Tree) -> Image:
    args.check_count("nodes", tree.nodes, args.MAX_TREE_NODES)
    edges = [
        Edge(start=node.parent, end=node.name, label=node.edge_label)
        for node in tree.nodes
        if node.parent
    ]
    _check(tree.nodes, edges)
    slots: dict[str, tuple[float, int]] = {}
    _lay_out_children(tree.nodes, None, 0, count(), slots)
    if unreached := [node.name for node in tree.nodes if node.name not in slots]:
        raise refusal(f"The parents of {unreached[0]!a} go round in a cycle and reach no root.")
    columns, depths = zip(*slots.values(), strict=True)
    if max(depths) >= MAX_LEVELS:
        raise refusal(f"Give at most {MAX_LEVELS} levels, not {max(depths) + 1}.")
    half = _node_half(tree.nodes)
    column_gap = min(
        MAX_COLUMN_GAP, (DESIGN_SIZE - 2 * half.real - 12) / (max(columns) - min(columns) or 1)
    )
    level_gap = min(MAX_LEVEL_GAP, (DESIGN_SIZE - TOP - 2 * half.imag) / (max(depths) or 1))
    positions = {
        name: complex(
            DESIGN_SIZE / 2 + column_gap * (column - (max(columns) + min(columns)) / 2),
            (DESIGN_SIZE + TOP) / 2 - 12 + level_gap * (depth - max(depths) / 2),
        )
        for name, (column, depth) in slots.items()
    }
    graph = Graph(caption=tree.caption, directed=False, nodes=[*tree.nodes], edges=edges)
    return _draw(style, graph, positions)


def _lay_out_and_draw(style: Style, graph: Graph, ends: tuple[str, str] | None = None) -> Image:
    nodes, edges = graph.nodes, sorted(graph.edges, key=lambda edge: (edge.start, edge.end))
    _check(nodes, graph.edges, ends or ())
    index = {name: number for number, name in enumerate(sorted(node.name for node in nodes))}
    links = tuple(sorted({(index[edge.start], index[edge.end]) for edge in edges}))
    # Only two lengths are used, so that relabelling an edge seldom moves the nodes.
    min_length = 130 if any(len(edge.label or "") > 5 for edge in edges) else 70
    pinned = ends and (index[ends[0]], index[ends[1]])
    positions = arrange(len(index), links, _node_half(nodes), min_length, pinned)
    in_order = graph.model_copy(update={"edges": edges})
    return _draw(style, in_order, dict(zip(index, positions, strict=True)))


def _draw(style: Style, graph: Graph, positions: Mapping[str, complex]) -> Image:
    """A graph that would be illegible is refused."""
    nodes, edges, half = graph.nodes, graph.edges, _node_half(graph.nodes)
    apart = np.array([a - b for a, b in combinations(positions.values(), 2)])
    if (gap_to_node(apart, 2 * half) < NODE_GAP).any():
        raise refusal(CROWDED)
    paths = route(edges, positions, half)
    labels = {n: text for n, edge in enumerate(edges) if (text := (edge.label or "").strip())}
    painter = GraphPainter(style, positions, paths, labels, directed=graph.directed, half=half)
    if any(placed.clearance < LABEL_GAP for placed in painter.placements.values()):
        raise refusal(CROWDED)
    return painter.draw(
        graph.caption,
        {node.name: style.theme.tint(node.colour) for node in nodes if node.colour},
        {index: COLOURS[edge.colour] for index, edge in enumerate(edges) if edge.colour},
        {node.name: node.note for node in nodes if node.note},
    )


def _node_half(nodes: Sequence[Node]) -> complex:
    """Half the size that all the nodes share: a circle, or a pill if the text needs one."""
    names = [text_size(node.name, 13 if node.note else 14, bold=True)[0] for node in nodes]
    notes = [text_size(node.note, 13)[0] for node in nodes if node.note]
    return complex(max(NODE_RADIUS, max(names + notes) // 2 + 8), NODE_RADIUS)


def _check_size(graph: Graph | args.FlowNetwork) -> None:
    args.check_count("nodes", graph.nodes, args.MAX_NODES)
    args.check_count("edges", graph.edges, args.MAX_EDGES, least=0)


def _check(nodes: Sequence[Node], edges: Sequence[Edge], ends: Sequence[str] = ()) -> None:
    names = Counter(node.name for node in nodes)
    for node in nodes:
        args.check_label("name", node.name, args.MAX_NAME)
        args.check_label("note", node.note, args.MAX_NAME)
        if not node.name.strip() or names[node.name] > 1:
            raise refusal(f"Give each node a name of its own, not {node.name!a}.")
    for edge in edges:
        args.check_label("edge label", edge.label, args.MAX_EDGE_LABEL + bool(ends))
    for name in (*ends, *(name for edge in edges for name in (edge.start, edge.end))):
        if name not in names:
            raise refusal(f"{name[:60]!a} is not among the nodes.")


def _pipe_edge(pipe: args.Pipe, shows_flow: bool) -> Edge:
    most = args.MAX_CAPACITY if pipe.capacity is None else pipe.capacity
    if not 0 <= (pipe.flow or 0) <= most <= args.MAX_CAPACITY:
        raise refusal(
            f"From {pipe.start[:60]!a} to {pipe.end[:60]!a}, keep 0 <= flow <= capacity <= "
            f"{args.MAX_CAPACITY}."
        )
    capacity = "∞" if pipe.capacity is None else str(pipe.capacity)
    label = f"{pipe.flow or 0}/{capacity}" if shows_flow else capacity
    return Edge(start=pipe.start, end=pipe.end, label=label, colour=pipe.colour)


def _lay_out_children(
    nodes: Sequence[args.TreeNode],
    parent: str | None,
    depth: int,
    leaf_columns: "count[int]",
    slots: dict[str, tuple[float, int]],
) -> float:
    """Give each node below `parent` a column and a depth, and return the parent's column."""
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
            columns.append(next(leaf_columns))
        else:
            columns.append(_lay_out_children(nodes, child.name, depth + 1, leaf_columns, slots))
            slots[child.name] = columns[-1], depth
    return (columns[0] + columns[-1]) / 2
