"""Answers worked out again as paths, flows and integer programs, by networkx and SciPy."""

import networkx as nx
import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp


def best_choice(values, uses, limits):
    """The most valuable choice of items, where `uses` has a row for each limit."""
    constraint = LinearConstraint(np.array(uses, float), ub=limits)
    result = milp(
        -np.array(values, float),
        constraints=constraint,
        integrality=1,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    return round(-result.fun)


def richest_walks(values):
    """The best total for each cell, as a shortest path with negative weights."""
    cells = {(r, c): x for r, line in enumerate(values) for c, x in enumerate(line) if x}
    moves = nx.DiGraph()
    moves.add_edge("outside", (0, 0), weight=-cells[0, 0])
    for (r, c), value in cells.items():
        moves.add_edges_from((way, (r, c), {"weight": -value}) for way in ((r - 1, c), (r, c - 1)))
    lengths = nx.single_source_bellman_ford_path_length(moves, "outside")
    return {cell: -lengths[cell] for cell in cells}


def best_load(items, limit):
    weights, values = zip(*items, strict=True)
    return best_choice(values, [weights], limit)


def best_schedule(jobs):
    uses = [[start <= hour < end for start, end, _ in jobs] for hour, _, _ in jobs]
    return best_choice([pay for *_, pay in jobs], uses, 1)


def best_selection(values, parents):
    links = list(enumerate(parents))[1:]
    return best_choice(values, [[n in link for n in range(len(values))] for link in links], 1)


def grid_walk(state, answer):
    last = len(state["values"]) - 1
    return int(answer) == richest_walks(state["values"])[last, last]


def knapsack(state, answer):
    return int(answer) == best_load(state["items"], state["capacity"])


def interval_scheduling(state, answer):
    return int(answer) == best_schedule(state["jobs"])


def tree_selection(state, answer):
    return int(answer) == best_selection(state["values"], state["parents"])


def max_flow(state, answer):
    network = nx.DiGraph((a, b, {"capacity": capacity}) for a, b, capacity in state["edges"])
    return int(answer) == nx.maximum_flow_value(network, "S", "T")
