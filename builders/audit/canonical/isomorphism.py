"""Canonical labelling of small graphs, molecules among them."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

# The most tied node orders kept. Past it, an isomorphism may be missed, but none is invented.
MAX_TIES = 500
SMILES_TOKEN = re.compile(r"\[[^\]]*\]|Br|Cl|%\d\d|.")
BOND_ORDERS = {"-": 1, "/": 1, "\\": 1, "=": 2, "#": 3, ".": 0}


def graph_code(
    labels: Mapping[Any, Any], edges: Iterable[Sequence[Any]], *, directed: bool = False
) -> list[Any]:
    """The greatest adjacency list over all orders of the nodes, found one node at a time.

    An edge is `[from, to]` or `[from, to, weight]`. Equal codes mean isomorphic graphs.
    """
    links: dict[Hashable, dict[Hashable, tuple[Any, ...]]] = {node: {} for node in labels}
    for a, b, *weight in edges:
        links[a][b], links[b][a] = (directed, *weight), (False, *weight)
    # For each best order so far: the nodes left, each with its links to those already placed.
    ties: list[tuple[Any, ...]] = [tuple((n, (), (len(links[n]), labels[n])) for n in labels)]
    code = []
    for position in range(len(labels)):
        best = max(entry[1:] for left in ties for entry in left)
        code.append(best)
        extended = (
            tuple(
                (n, (*seen, (-position, *links[node][n])) if n in links[node] else seen, label)
                for n, seen, label in left
                if n != node
            )
            for left in ties
            for node, *rest in left
            if tuple(rest) == best
        )
        ties = list(islice(dict.fromkeys(extended), MAX_TIES))
    return code


def read_smiles(smiles: str) -> tuple[dict[int, str], list[tuple[int, int, int]]]:
    """Atoms and bonds, without stereochemistry. An aromatic bond counts as single."""
    atoms: dict[int, str] = {}
    bonds, branches = [], []
    rings: dict[str, tuple[int, int]] = {}
    last, order = 0, 0
    for token in SMILES_TOKEN.findall(smiles):
        if token in BOND_ORDERS:
            order = BOND_ORDERS[token]
            continue
        if token == "(":
            branches.append(last)
        elif token == ")":
            last = branches.pop()
        elif token in rings:
            opener, opening_order = rings.pop(token)
            bonds.append((opener, last, max(order, opening_order)))
        elif token[-1].isdigit():
            rings[token] = last, order
        else:
            if order:
                bonds.append((last, len(atoms), order))
            last = len(atoms)
            atoms[last] = re.sub(r"\[([A-Z])@+H?\]", r"\1", token).replace("@", "")
        order = 1
    return atoms, bonds
