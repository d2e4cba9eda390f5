"""Canonical forms of the scientific tasks."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations, product
from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form, symmetries
from zebra_cot.builders.audit.canonical.isomorphism import graph_code, read_smiles

State = Mapping[str, Any]
Edges = Sequence[Sequence[Any]]
HALOGENS = ("F", "Cl", "Br", "I")


def _ratio(a: float, b: float) -> float:
    return round(a / b, 9)


# Graph algorithms


def _unlabelled(edges: Edges, *, marked: Sequence[str] = ()) -> list[Any]:
    return graph_code({node: node in marked for edge in edges for node in edge[:2]}, edges)


def _up_to_reversal(labels: Mapping[str, int], arrows: Edges) -> list[Any]:
    backwards = [[b, a, *weight] for a, b, *weight in arrows]
    return min(graph_code(labels, edges, directed=True) for edges in (arrows, backwards))


def _distances(state: State, origin: str) -> dict[str, float]:
    distance = dict.fromkeys(state["nodes"], math.inf) | {origin: 0}
    for _, (a, b, weight) in product(distance, state["edges"]):
        distance[a], distance[b] = (
            min(distance[a], distance[b] + weight),
            min(distance[b], distance[a] + weight),
        )
    return distance


def _lightest_path(state: State) -> Any:
    """Drops the edges that Dijkstra's algorithm reaches from neither end."""
    ends = state["start"], state["goal"]
    distances = [_distances(state, end) for end in ends]
    near = {
        node
        for distance in distances
        for node in distance
        if distance[node] < distances[0][ends[1]]
    }
    return _unlabelled([edge for edge in state["edges"] if near & set(edge[:2])], marked=ends)


def _spanning_tree(state: State) -> Any:
    """Drops the edges that are heavier than the minimum spanning tree's heaviest."""
    pieces = {node: {node} for node in state["nodes"]}
    heaviest = 0
    for a, b, weight in sorted(state["edges"], key=lambda edge: edge[2]):
        if b not in pieces[a]:
            joined, heaviest = pieces[a] | pieces[b], weight
            pieces |= dict.fromkeys(joined, joined)
    return _unlabelled([edge for edge in state["edges"] if edge[2] <= heaviest])


def _topological_order(state: State) -> Any:
    """The transitive closure, so that a redundant edge changes nothing."""
    before = {(a, b) for a, b in state["edges"]}
    for via, a, b in permutations(state["nodes"], 3):
        if (a, via) in before and (via, b) in before:
            before.add((a, b))
    return _up_to_reversal(dict.fromkeys(state["nodes"], 0), sorted(before))


# Competitive programming


def _grid_walk(state: State) -> Any:
    """Drops the cells on no path. Only four symmetries keep the start and goal corners."""
    values = state["values"]
    side = len(values)
    cells = [(r, c) for r in range(side) for c in range(side) if values[r][c]]

    def reached(order: list[tuple[int, int]], step: int) -> set[tuple[int, int]]:
        found = {order[0]}
        for r, c in order:
            if {(r - step, c), (r, c - step)} & found:
                found.add((r, c))
        return found

    visited = reached(cells, 1) & reached(cells[::-1], -1)
    grid = [
        [(values[r][c] if (r, c) in visited else 0, r == c) for c in range(side)]
        for r in range(side)
    ]
    return min(turned for turned in symmetries(grid) if turned[0][0][1])


def _interval_scheduling(state: State) -> Any:
    """The conflict graph of the jobs, without their times."""
    hours = [set(range(start, end)) for start, end, _ in state["jobs"]]
    clashes = [(a, b) for a, b in combinations(range(len(hours)), 2) if hours[a] & hours[b]]
    return graph_code({n: job[2] for n, job in enumerate(state["jobs"])}, clashes)


def _tree_selection(state: State) -> Any:
    return graph_code(dict(enumerate(state["values"])), list(enumerate(state["parents"]))[1:])


def _knapsack(state: State) -> Any:
    return state["capacity"], sorted(Counter(map(tuple, state["items"])).items())


# Physics. No form holds g, whose two values are roundings of one constant.


def _incline(state: State) -> Any:
    return state.get("speed"), [
        (
            it["angle"],
            it["mu"],
            it["horizontal"],
            _ratio(it["push"], state["mass"]),
            it.get("length"),
        )
        for it in (state, *state.get("further", ()))
    ]


def _atwood_machine(state: State) -> Any:
    """A train that hangs at both ends is the same read from either."""
    unit = 1 if state["asked"] == "tension" else max(state["masses"])
    paths = [*((it["angle"], it["mu"]) for it in (state, *state.get("further", ()))), (-90, 0)]
    blocks = [
        (*path, _ratio(mass, unit)) for path, mass in zip(paths, state["masses"], strict=True)
    ]
    backwards = [(-angle, mu, mass) for angle, mu, mass in reversed(blocks)]
    return state["asked"], max(blocks, backwards) if state["angle"] == 90 else blocks


def _collision(state: State) -> Any:
    """Each body's share of the mass, its speed towards the other, and whether it is asked for."""
    towards, whole = (1, 1 if state["angle"] else -1), sum(state["masses"])
    bodies = [
        (
            _ratio(state["masses"][n], whole),
            state["velocities"][n] * towards[n] + 0.0,
            bool(state["restitution"]) and state["asked"] == name,
        )
        for n, name in enumerate("AB")
    ]
    further = [(_ratio(mass, whole), *rest) for mass, *rest in state.get("further", ())]
    return state["angle"], state["restitution"], bodies if further else sorted(bodies), further


def _pendulum(state: State) -> Any:
    """Without events, the mass cancels from a speed, and the length from a tension."""
    used = state["length" if state["asked"] == "speed" else "mass"]
    if events := state.get("events"):
        used = state["length"], state["mass"], events
    peg = _ratio(state["peg"], state["length"])
    return state["asked"], state["release"], state["angle"], peg, used


def _projectile(state: State) -> Any:
    return [state[key] for key in ("speed", "height", "angle", "slope")], state.get("bounces", [])


def _resistor_network(state: State) -> Any:
    """Ignores the order and nesting of resistors, and branches parallel to the one asked about."""
    indices = iter(range(len(str(state["network"]))))

    def parts(tree: Any, within: str) -> list[str]:
        if isinstance(tree, int):
            return [f"{tree}{'?' * (next(indices) == state['asked'])}"]
        inner = sorted(parts(tree[1], tree[0]) + parts(tree[2], tree[0]))
        return inner if tree[0] == within else [f"{tree[0]}({' '.join(inner)})"]

    branches = parts(state["network"], "parallel")
    return state["volts"], [branch for branch in branches if "?" in branch] or branches


def _thin_lens(state: State) -> Any:
    height = state["height"] if state["asked"] == "height" else None
    return state["focal_lengths"], state["distance"], state["gap"], state.get("further", []), height


# Geometry


def _angle_chasing(state: State) -> Any:
    problem = state["problem"]
    if problem["kind"] == "fan":
        return problem["clues"], sorted(state["givens"].items())
    if problem["kind"] == "chain":
        return [link[:2] for link in problem["links"]], [*state["givens"].values()]
    marks = {re.findall(r"[A-Z]\d*", name)[1]: size for name, size in state["givens"].items()}
    along = [marks.get(vertex, 0) for vertex in problem["path"]]
    return min(along, along[::-1])


def _circle_theorems(state: State) -> Any:
    """Each circle's angles with their theorems, wherever on its arc each vertex lies."""
    clues = [(kind, state["givens"].get(name, 0)) for kind, _, name in state["problem"]["clues"]]
    arcs = len(clues) // len(state.get("centres", [0]))
    return [sorted(clues[n : n + arcs]) for n in range(0, len(clues), arcs)]


def _similar_triangles(state: State) -> Any:
    """Keeps only the ratio of two lengths that divide a line or enclose a bisected angle."""
    kind, lengths = state["problem"]["kind"], dict(state["givens"])
    if "figures" in state:
        given = iter(lengths.values())
        return next(given), [
            (name, _ratio(next(given), next(given)), next(given) if name == "trapezium" else 0)
            for name in kind.split("-")
        ]
    pairs = {
        "nested": [("AD", "DB")],
        "hourglass": [("AE", "ED")],
        "trapezium": [("AE", "ED")],
        "bisector": [("AB", "AC")],
        "cevians": [("BD", "DC"), ("AE", "EC")],
    }[kind]
    return kind, [_ratio(lengths.pop(a), lengths.pop(b)) for a, b in pairs], lengths


def _composite_area(state: State) -> Any:
    """The outline's edges and the centres of its arcs, up to the eight symmetries."""
    outline = state["outline"]
    width, height = (max(row[axis] for row in outline) for axis in (0, 1))

    def images() -> Iterator[list[Any]]:
        for dx, dy, step in product((0, width), (0, height), (1, -1)):
            rows = [
                [(abs(x - dx), abs(y - dy))[::step] for x, y in zip(r[::2], r[1::2], strict=True)]
                for r in outline
            ]
            yield sorted(
                (sorted((row[0], rows[n][0])), row[1:]) for n, row in enumerate(rows, 1 - len(rows))
            )

    return min(images())


def _along_a_room(state: State, axis: int) -> Any:
    """The start, the walls touched and the end on one axis, from either side, in either order."""
    points = state["points"]
    walls = [points[a][axis] for a, b in state["walls"] if points[a][axis] == points[b][axis]]
    stops = [points["A"][axis], *walls, points["B"][axis]]
    mirrored = [points["E"][axis] - stop for stop in stops]
    return min(stops, stops[::-1], mirrored, mirrored[::-1])


def _reflected_path(state: State) -> Any:
    """The distance between the ends, and from each end to the floor and to its own wall."""
    points = state["points"]
    if "room" in state["problem"]:
        return sorted(_along_a_room(state, axis) for axis in (0, 1))
    ends = [
        (points[end][1], abs(points[end][0] - points[top][0]) if top in points else 0)
        for end, top in (("A", "E"), ("B", "F"))
    ]
    return abs(points["A"][0] - points["B"][0]), sorted(ends)


# Chemistry


def _molecule(smiles: str) -> list[Any]:
    return graph_code(*read_smiles(smiles))


def _any_halogen(smiles: str) -> tuple[dict[int, str], list[tuple[int, int, int]]]:
    atoms, bonds = read_smiles(smiles)
    return {n: "X" if atom in HALOGENS else atom for n, atom in atoms.items()}, bonds


def _functional_groups(state: State) -> Any:
    """Drops the alkyl branches and chain ends that are not in or next to a functional group."""
    atoms, bonds = _any_halogen(state["smiles"])
    sites = {n for n, atom in atoms.items() if atom not in "Cc"}
    sites |= {n for a, b, order in bonds if order > 1 for n in (a, b)}
    kept = sites | {n for a, b, _ in bonds if sites & {a, b} for n in (a, b)}
    for _ in range(len(atoms)):
        degrees = Counter(n for bond in bonds for n in bond[:2])
        bonds = [bond for bond in bonds if all(n in kept or degrees[n] > 1 for n in bond[:2])]
    return graph_code({n: atoms[n] for bond in bonds for n in bond[:2]}, bonds)


def _isomers(state: State) -> Any:
    """The target and its isomer, either way round, without the wrong options."""

    def composition(smiles: str) -> Any:
        atoms, bonds = read_smiles(smiles)
        return sorted(atoms.values()), sum(order for _, _, order in bonds)

    # The target may be one of the options too.
    molecules = {state["smiles"], *state["options"]}
    pair = [one for one in molecules if composition(one) == composition(state["smiles"])]
    return sorted(graph_code(*_any_halogen(one)) for one in pair)


def _reactants(state: State) -> Any:
    first = state.get("reaction"), sorted(map(_molecule, state["reactants"]))
    return *first, *([name, other and _molecule(other)] for name, other in state.get("then", ()))


FORMS: dict[str, Form] = {
    "graph_connectivity": lambda state: _unlabelled(state["edges"]),
    "bipartiteness": lambda state: _unlabelled(state["edges"]),
    "lightest_path": _lightest_path,
    "spanning_tree": _spanning_tree,
    "topological_order": _topological_order,
    "grid_walk": _grid_walk,
    "interval_scheduling": _interval_scheduling,
    "knapsack": _knapsack,
    "max_flow": lambda state: _up_to_reversal(dict.fromkeys(state["nodes"], 0), state["edges"]),
    "tree_selection": _tree_selection,
    "incline": _incline,
    "atwood_machine": _atwood_machine,
    "collision": _collision,
    "pendulum": _pendulum,
    "projectile": _projectile,
    "resistor_network": _resistor_network,
    "thin_lens": _thin_lens,
    "angle_chasing": _angle_chasing,
    "circle_theorems": _circle_theorems,
    "composite_area": _composite_area,
    "reflected_path": _reflected_path,
    "similar_triangles": _similar_triangles,
    "math_drawn": lambda state: " ".join(state["problem"].split()),
    "functional_groups": _functional_groups,
    "isomers": _isomers,
    "molecular_formula": lambda state: graph_code(*_any_halogen(state["smiles"])),
    "reaction_product": _reactants,
    "patent_reaction": _reactants,
}
