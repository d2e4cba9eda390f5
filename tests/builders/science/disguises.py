"""For each task, the same problem in disguise and a different problem that is close to it."""

from copy import deepcopy
from random import Random

import networkx as nx
from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from zebra_cot.builders.science.geometry.composite_area import CutRectangle


def shuffled(items):
    return Random(0).sample(list(items), len(items))


def as_graph(state, kind=nx.Graph):
    return kind(
        [(a, b, {"weight": weight[0]} if weight else {}) for a, b, *weight in state["edges"]]
    )


def relettered(state, names=None):
    """With other letters, and every edge the other way round."""
    names = names or dict(zip(state["nodes"], shuffled(state["nodes"]), strict=True))
    return state | {
        "nodes": {names[name]: [512 - x, y] for name, (x, y) in state["nodes"].items()},
        "edges": shuffled([[names[b], names[a], *rest] for a, b, *rest in state["edges"]]),
        **(
            {"start": names[state["goal"]], "goal": names[state["start"]]}
            if "goal" in state
            else {}
        ),
    }


def with_node(state, *edges):
    return state | {"nodes": state["nodes"] | {"Z": [0, 0]}, "edges": [*state["edges"], *edges]}


def with_leaf(state):
    return with_node(state, ["A", "Z"])


def heavier(state):
    return state | {"edges": [[a, b, weight + 1] for a, b, weight in state["edges"]]}


def with_far_edge(state):
    graph, ends = as_graph(state), (state["start"], state["goal"])
    fars = [nx.shortest_path_length(graph, end, weight="weight") for end in ends]
    far = [n for n in graph if min(fars[0][n], fars[1][n]) >= fars[0][ends[1]] and n not in ends]
    return relettered(with_node(state, [far[0], "Z", 1]) if far else state)


def with_heavy_edge(state):
    a, b = min(map(sorted, nx.non_edges(as_graph(state))))
    return relettered(state | {"edges": [*state["edges"], [a, b, 21]]})


def with_implied_arrows(state):
    closure = nx.transitive_closure(as_graph(state, nx.DiGraph))
    return relettered(state | {"edges": list(closure.edges)})


def reversed_flow(state):
    inner = [name for name in state["nodes"] if name not in "ST"]
    return relettered(state, dict(zip(inner, shuffled(inner), strict=True)) | {"S": "T", "T": "S"})


def flipped_grid(state):
    """Cells that lead nowhere are blocked first, since the flip would put them out of reach."""
    values = deepcopy(state["values"])
    side = len(values)
    for r in reversed(range(side)):
        for c in reversed(range(side)):
            onwards = values[r][c + 1 : c + 2] + [line[c] for line in values[r + 1 : r + 2]]
            values[r][c] = values[r][c] if any(onwards) or not onwards else None
    return {"values": [[values[-1 - c][-1 - r] for c in range(side)] for r in range(side)]}


def rerooted(state):
    tree = nx.Graph(list(enumerate(state["parents"]))[1:])
    root = len(tree) - 1
    parents = dict(nx.bfs_predecessors(tree, root))
    order = [root, *parents]
    return {
        "values": [state["values"][node] for node in order],
        "parents": [-1, *(order.index(parent) for parent in parents.values())],
    }


def doubled(state, *keys):
    def twice(value):
        return [*map(twice, value)] if isinstance(value, list) else value and 2 * value

    return state | {key: twice(state[key]) for key in keys}


def other_gravity(state):
    return state | {"g": {9.8: 9.81, 9.81: 9.8}[state["g"]]}


def heavier_block(state):
    further = [doubled(ramp, "push") for ramp in state["further"]]
    return other_gravity(doubled(state, "mass", "push")) | {"further": further}


def mirrored_machine(state):
    if state["angle"] == 90:
        further = [it | {"angle": -it["angle"]} for it in state["further"][::-1]]
        state = state | {"masses": state["masses"][::-1], "further": further}
    return other_gravity(state if state["asked"] == "tension" else doubled(state, "masses"))


def mirrored_collision(state):
    if state["further"]:
        further = [[2 * mass, *rest] for mass, *rest in state["further"]]
        return doubled(state, "masses") | {"further": further}
    if state["velocities"][1] > 0 and not state["angle"]:
        return doubled(state, "masses")
    return doubled(state | {"masses": state["masses"][::-1]}, "masses") | {
        "velocities": [v if state["angle"] else -v for v in state["velocities"][::-1]],
        "asked": "B" if state["restitution"] and state["asked"] == "A" else "A",
    }


def other_pendulum(state):
    unused = ["mass"] if state["asked"] == "speed" else ["length", "peg"]
    return other_gravity(state if state["events"] else doubled(state, *unused))


def rewired(state):
    def mirrored(tree):
        return tree if isinstance(tree, int) else [tree[0], mirrored(tree[2]), mirrored(tree[1])]

    if state["asked"] is None:
        return state | {"network": mirrored(state["network"])}
    network = ["parallel", mirrored(state["network"]), 7]
    last = str(state["network"]).count("[")
    return state | {"network": network, "asked": last - state["asked"]}


def other_object(state):
    if state["asked"] == "distance":
        return doubled(state, "height")
    return state


def turned(state):
    return state | {"points": {name: [y, x] for name, (x, y) in state["points"].items()}}


def wider_first_angle(state):
    state = deepcopy(state)
    state["givens"][next(iter(state["givens"]))] += 1
    if "start" in state["problem"]:
        state["problem"]["start"] += 1
    else:
        state["problem"]["angles"][0] += 1
    return state


def clues_reordered(state):
    first, second, *rest = state["problem"]["clues"]
    return turned(state) | {"problem": state["problem"] | {"clues": [second, first, *rest]}}


def with_doubled_lengths(state, start, stop):
    return turned(state) | {"givens": doubled(state["givens"], *[*state["givens"]][start:stop])}


def outlined(problem):
    return {"problem": problem, "outline": CutRectangle(problem).outline()}


def quarter_turned(state):
    size, cuts, sides = state["problem"].values()
    cuts = [[(corner + 1) % 4, kind, y, x] for corner, kind, x, y in cuts]
    sides = [[(side + 1) % 4, *rest] for side, *rest in sides]
    return outlined({"size": size[::-1], "cuts": cuts, "sides": sides})


def ends_swapped(state):
    points = state["points"] | {"A": state["points"]["B"], "B": state["points"]["A"]}
    return turned(state | {"points": points, "walls": state["walls"][::-1]})


def higher_start(state):
    x, y = state["points"]["A"]
    return state | {"points": state["points"] | {"A": [x, y + 1]}}


def respelled(smiles):
    return Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 1, randomSeed=1)[0]


def other_halogens(smiles):
    return smiles.replace("Cl", "Br").replace("F", "Cl")


def with_atom(smiles, symbol, beside):
    """With one more atom on a carbon that matches the SMARTS, if one does."""
    molecule = Chem.RWMol(Chem.MolFromSmiles(smiles))
    for anchor in molecule.GetSubstructMatch(Chem.MolFromSmarts(beside)):
        molecule.AddBond(anchor, molecule.AddAtom(Chem.Atom(symbol)), Chem.BondType.SINGLE)
    Chem.SanitizeMol(molecule)
    return Chem.MolToSmiles(molecule)


def with_thiol(smiles):
    return with_atom(smiles, "S", "[CX4;!H0]")


def isomer_of(state):
    def formula(smiles):
        return CalcMolFormula(Chem.MolFromSmiles(smiles))

    others = [one for one in state["options"] if one != state["smiles"]]
    return next(one for one in others if formula(one) == formula(state["smiles"]))


def target_swapped(state):
    options = ["CCO", *map(other_halogens, (isomer_of(state), state["smiles"])), "CCCO"]
    return {"smiles": options[1], "options": options}


# The disguise, then the change that matters.
VARIANTS = {
    "graph_connectivity": (relettered, with_leaf),
    "bipartiteness": (relettered, with_leaf),
    "lightest_path": (with_far_edge, heavier),
    "spanning_tree": (with_heavy_edge, heavier),
    "topological_order": (with_implied_arrows, with_leaf),
    "grid_walk": (flipped_grid, lambda s: doubled(s, "values")),
    "interval_scheduling": (
        lambda s: s | {"jobs": shuffled([[20 - b, 20 - a, pay] for a, b, pay in s["jobs"]])},
        lambda s: s | {"jobs": [[0, 2, pay] for *_, pay in s["jobs"]]},
    ),
    "knapsack": (lambda s: s | {"items": s["items"][::-1]}, lambda s: doubled(s, "items")),
    "max_flow": (reversed_flow, heavier),
    "tree_selection": (rerooted, lambda s: doubled(s, "values")),
    "incline": (heavier_block, lambda s: s | {"angle": s["angle"] + 1}),
    "atwood_machine": (mirrored_machine, lambda s: s | {"masses": [*s["masses"][:-1], 999.0]}),
    "collision": (mirrored_collision, lambda s: doubled(s, "velocities")),
    "pendulum": (other_pendulum, lambda s: s | {"release": s["release"] + 1}),
    "projectile": (other_gravity, lambda s: doubled(s, "height")),
    "resistor_network": (rewired, lambda s: s | {"network": ["series", s["network"], 7]}),
    "thin_lens": (other_object, lambda s: doubled(s, "distance")),
    "angle_chasing": (turned, wider_first_angle),
    "circle_theorems": (clues_reordered, wider_first_angle),
    "composite_area": (
        quarter_turned,
        lambda s: outlined(doubled(s["problem"], "size")),
    ),
    "reflected_path": (ends_swapped, higher_start),
    "similar_triangles": (
        lambda s: with_doubled_lengths(s, 1, 3),
        lambda s: with_doubled_lengths(s, 0, 1),
    ),
    "functional_groups": (
        lambda s: {"smiles": respelled(other_halogens(with_atom(s["smiles"], "C", "[cH,CH2&R]")))},
        lambda s: {"smiles": with_thiol(s["smiles"])},
    ),
    "molecular_formula": (
        lambda s: {"smiles": respelled(other_halogens(s["smiles"]))},
        lambda s: {"smiles": with_thiol(s["smiles"])},
    ),
    "isomers": (
        target_swapped,
        lambda s: {"smiles": with_thiol(s["smiles"]), "options": [*map(with_thiol, s["options"])]},
    ),
    "reaction_product": (
        lambda s: s | {"reactants": s["reactants"][::-1]},
        lambda s: s | {"reactants": [*map(with_thiol, s["reactants"])]},
    ),
}
