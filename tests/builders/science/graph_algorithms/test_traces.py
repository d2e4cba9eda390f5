"""The sentences and pictures of graph traces, checked against networkx."""

import json
import re
from itertools import islice
from random import Random

import networkx as nx
import numpy as np
import pytest

from tests.builders.science.claims import check_sums, found, letters, states, task_named, traces
from tests.builders.science.graph_algorithms.checkers import graph
from zebra_cot import score
from zebra_cot.builders import Style
from zebra_cot.builders.drawing import label_boxes

CONFIG = "graph_algorithms"
LIST = r"[A-Z](?:(?:, | and )[A-Z])*"


@pytest.mark.parametrize("name", ["graph_connectivity", "bipartiteness"])
def test_waves_follow_real_edges_outwards(name):
    for state, text in traces(CONFIG, name):
        drawn = graph(state)
        depth = nx.shortest_path_length(drawn, "A")
        for node, others in found(rf"([A-Z]) leads to ({LIST})", text):
            for other in letters(others):
                assert drawn.has_edge(node, other)
                assert depth[other] == depth[node] + 1
        for nodes, colour in re.findall(rf"So ({LIST}) must be (\w+)", text):
            assert {depth[node] % 2 for node in letters(nodes)} == {colour == "orange"}
        for node in re.findall(r"No path leads from A to (\w)", text):
            assert node not in depth
        if not nx.is_bipartite(drawn) and name == "bipartiteness":
            ((cycle, length),) = found(r"red cycle (\S+) has (\d+) edges", text)
            assert nx.is_path(drawn, letters(cycle))
            assert cycle[0] == cycle[-1]
            assert len(set(letters(cycle))) == int(length) in (5, 7, 9, 11, 13, 15)


def test_settled_distances_are_shortest():
    for state, text in traces(CONFIG, "lightest_path"):
        far = nx.shortest_path_length(graph(state), state["start"], weight="weight")
        claims = re.findall(r"nearer than (\w), so I settle it at (\d+)", text)
        claims += [pair[::-1] for pair in re.findall(r"is (\d+), so I settle (\w)", text)]
        claims += found(r"the goal (\w), so its (\d+) is final", text)
        assert all(far[node] == int(distance) for node, distance in claims)
        for offer, no, old in re.findall(r"= (\d+) \((no )?better than (\d+)", text):
            assert (int(offer) >= int(old)) == bool(no)
        check_sums(text)


def test_skipped_edges_close_cycles_of_lighter_ones():
    for state, text in traces(CONFIG, "spanning_tree"):
        drawn = graph(state)
        for a, b, weight in found(r"(\w)-(\w) \((\d+)\)", text):
            assert drawn[a][b]["weight"] == int(weight)
        for a, b, weight, path in found(r"skip (\w)-(\w) \((\d+)\), as (\S+)", text):
            assert (path[0], path[-1]) == (a, b)
            assert all(
                drawn[u][v]["weight"] <= int(weight) for u, v in nx.utils.pairwise(path[::2])
            )
        check_sums(text)


def test_nodes_come_free_in_generations():
    for state, text in traces(CONFIG, "topological_order"):
        rounds = [letters(free) for free in found(rf"({LIST}) (?:is|are) at 0", text)]
        assert rounds == [sorted(free) for free in nx.topological_generations(graph(state))]


def verdict(name, state, reply):
    task = task_named(CONFIG, name)
    row = {"task": name, "state": json.dumps(state), "answer_type": "list"}
    return score(reply, row | {"answer": task.answer(state)}).correct


@pytest.mark.parametrize("link", [", ", " -> ", "-", " → ", " ", ""])
def test_any_valid_order_counts_however_it_is_written(link):
    state = next(states(CONFIG, "topological_order", 1))
    for order in islice(nx.all_topological_sorts(graph(state)), 4):
        assert verdict("topological_order", state, f"The answer is {link.join(order)}.")
        for wrong in (order[::-1], order[:-1], [*order, order[-1]]):
            assert not verdict("topological_order", state, f"Answer: {link.join(wrong)}")


def test_tied_paths_both_count():
    edges = [["A", "B", 1], ["B", "D", 3], ["A", "C", 2], ["C", "D", 2], ["A", "D", 5]]
    state = {"nodes": {name: [0, 0] for name in "ABCD"}, "edges": edges, "directed": False}
    state |= {"start": "A", "goal": "D"}
    replies = ["A, B, D", "A → C → D (total weight 4)", "A, D", "A, B, C, D", "D, B, A", "4"]
    verdicts = [verdict("lightest_path", state, f"Answer: {reply}") for reply in replies]
    assert verdicts == [True, True, False, False, False, False]


def points_along(state, edge):
    return np.linspace(state["nodes"][edge[0]], state["nodes"][edge[1]], 300)


@pytest.mark.parametrize("name", ["graph_connectivity", "bipartiteness", "topological_order"])
def test_no_edge_comes_near_another_node(name):
    for state in states(CONFIG, name, 5):
        for edge in state["edges"]:
            others = np.array([at for node, at in state["nodes"].items() if node not in edge])
            assert np.linalg.norm(points_along(state, edge)[:, None] - others, axis=2).min() > 33


@pytest.mark.parametrize("name", ["lightest_path", "spanning_tree"])
def test_each_weight_is_clear_of_lines_and_nearest_its_own(name):
    for state in states(CONFIG, name, 3):
        picture = task_named(CONFIG, name).explain(state, Random(0), Style()).question[0]
        read = []
        for text, box in label_boxes(picture):
            if text.isdigit():
                lines = np.array([points_along(state, edge) for edge in state["edges"]])
                gaps = np.linalg.norm(lines - lines.clip(box[:2], box[2:]), axis=2).min(axis=1)
                nearest, second = np.sort(gaps)[:2]
                assert 2.5 < nearest < second - 3
                read.append([*state["edges"][gaps.argmin()][:2], int(text)])
        assert sorted(read) == state["edges"]
