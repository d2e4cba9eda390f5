"""Random molecules from SMILES fragments. Each fragment bonds through its first atom."""

import math
from collections.abc import Sequence
from random import Random

# For each group, its SMILES at the end of a chain and then within one.
FRAGMENTS = {
    "alcohol": (["O"], ["C(O)"]),
    "ether": (["OC", "OCC", "C8CCOCC8"], ["O", "C(OC)"]),
    "aldehyde": (["C=O"], ["C(C=O)"]),
    "ketone": (["C(C)=O", "C(=O)CC", "C8CCC(=O)CC8"], ["C(=O)"]),
    "carboxylic acid": (["C(=O)O"], ["C(C(=O)O)"]),
    "ester": (["C(=O)OC", "OC(C)=O", "C(=O)OCC"], ["C(=O)O", "OC(=O)"]),
    "amide": (["C(N)=O", "NC(C)=O", "C(=O)N(C)C", "C(=O)N8CCCC8"], ["C(=O)N", "NC(=O)"]),
    "amine": (["N", "NC", "N(C)C", "N8CCCCC8"], ["N", "N(C)", "C(N)", "N8CCC(CC8)"]),
    "nitrile": (["C#N"], ["C(C#N)"]),
    "nitro": (["[N+](=O)[O-]"], ["C([N+](=O)[O-])"]),
    "alkene": (["C=C", "C=C(C)C"], ["C(=C)"]),
    "alkyne": (["C#C", "C#CC"], ["C#C"]),
    "thiol": (["S"], ["C(S)"]),
    "halide": (["F", "Cl", "Br"], ["C(F)", "C(Cl)", "C(Br)"]),
}
# Each carries one side arm. The backbone enters at its first atom, and leaves at its last one
# outside brackets.
HUBS = {
    "branch": ["C({})"],
    "cyclohexane": ["C1CC({})CC(C1)"],
    "cyclopentane": ["C1CC({})C(C1)"],
    "benzene": ["c1cc({})cc(c1)", "c1ccc(c({})c1)"],
    "naphthalene": ["c1cc({})c2ccc(cc2c1)"],
    "pyridine": ["c1cc({})nc(c1)", "c1ncc(c({})c1)"],
    "pyrimidine": ["c1nc({})nc(c1)"],
    "quinoline": ["c1cc({})c2cc(ccc2n1)"],
    "furan": ["c1cc({})c(o1)"],
    "thiophene": ["c1cc({})c(s1)"],
    "oxazole": ["c1nc({})c(o1)"],
    "thiazole": ["c1nc({})c(s1)"],
}
# A group directly on one of these would merge with its neighbour's, or would be unstable.
NEEDS_SPACER = ("branch", "furan", "thiophene", "oxazole", "thiazole")
# On an aromatic ring, these would be a phenol and a tautomer.
NEVER_DIRECT = ("O", "S")
# Arms with no functional group.
PLAIN_ARMS = ("[H]", "[H]", "C", "CC", "C(C)C", "C8CC8", "c8ccccc8", "c8cccnc8", "c8cnn(C)c8")


def random_molecule(rng: Random, groups: Sequence[str]) -> dict[str, str]:
    """A backbone of hubs, with the groups in its links and arms, too far apart to form another.

    Returns the `smiles`, and as the `structure` the kinds of hub.
    """
    hubs = rng.choices(list(HUBS), k=math.ceil((len(groups) + rng.randint(0, 1)) / 3))
    # Each hub's link or first arm, and its side arm, and then the last arm.
    places = range(2 * len(hubs) + 1)
    order = [*rng.sample(places, len(places)), *rng.sample(places, len(places))]
    own = [[g for g, at in zip(groups, order, strict=False) if at == place] for place in places]
    smiles = ""
    for n, hub in enumerate(hubs):
        unit = rng.choice(HUBS[hub]).format(_arm(rng, hub, own[2 * n + 1]))
        if n:
            smiles += _link(rng, hubs[n - 1], own[2 * n], hub) + unit
        else:
            first = 1 if hub == "branch" else 2
            smiles = f"{unit[:first]}({_arm(rng, hub, own[0])}){unit[first:]}"
    smiles += _arm(rng, hubs[-1], own[-1])
    return {"smiles": smiles, "structure": "+".join(sorted(set(hubs)))}


def bonds_for(groups: int) -> float:
    """The width in bond lengths within which most molecules with this many groups can be drawn."""
    return 8 + 1.7 * groups


def _arm(rng: Random, hub: str, groups: Sequence[str]) -> str:
    if not groups:
        return rng.choice(PLAIN_ARMS)
    inner = "".join(f"{rng.choice(FRAGMENTS[group][1])}CC" for group in groups[:-1])
    chain = inner + rng.choice(FRAGMENTS[groups[-1]][0])
    return (_spacer(rng, hub) or "C" * (chain in NEVER_DIRECT)) + chain


def _link(rng: Random, before: str, groups: Sequence[str], after: str) -> str:
    if not groups:
        return "C" if "branch" in (before, after) else rng.choice(("-", "C"))
    inner = "CC".join(rng.choice(FRAGMENTS[group][1]) for group in groups)
    return _spacer(rng, before) + inner + _spacer(rng, after)


def _spacer(rng: Random, hub: str) -> str:
    return rng.choice(("C", "C", "CC") if hub in NEEDS_SPACER else ("", "", "C", "CC"))
