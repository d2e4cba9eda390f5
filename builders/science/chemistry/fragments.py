"""Random molecules from SMILES fragments. Each fragment bonds through its first atom."""

from collections.abc import Sequence
from random import Random

from rdkit import Chem

# For each group, its SMILES at the end of a chain and then within one.
FRAGMENTS = {
    "alcohol": (["O"], ["C(O)"]),
    "ether": (["OC", "OCC"], ["O", "C(OC)"]),
    "aldehyde": (["C=O"], ["C(C=O)"]),
    "ketone": (["C(C)=O", "C(=O)CC"], ["C(=O)"]),
    "carboxylic acid": (["C(=O)O"], ["C(C(=O)O)"]),
    "ester": (["C(=O)OC", "OC(C)=O", "C(=O)OCC"], ["C(=O)O", "OC(=O)"]),
    "amide": (["C(N)=O", "NC(C)=O", "C(=O)N(C)C"], ["C(=O)N", "NC(=O)"]),
    "amine": (["N", "NC", "N(C)C"], ["N", "N(C)", "C(N)"]),
    "nitrile": (["C#N"], ["C(C#N)"]),
    "nitro": (["[N+](=O)[O-]"], ["C([N+](=O)[O-])"]),
    "alkene": (["C=C", "C=C(C)C"], ["C(=C)"]),
    "alkyne": (["C#C", "C#CC"], ["C#C"]),
    "thiol": (["S"], ["C(S)"]),
    "halide": (["F", "Cl", "Br"], ["C(F)", "C(Cl)", "C(Br)"]),
}
SCAFFOLDS = (
    "C({})({}){}",
    "c1c({})cc({})cc1{}",
    "C1C({})CC({})CC1{}",
    "C1C({})CC({})C1{}",
    "c1c({})ccc({})c1{}",
)
ALKYLS = ("C", "CC", "CCC", "C(C)C", "CCCC", "CC(C)C", "C(C)CC", "C(C)(C)C", "CCC(C)C", "C9CC9")
RINGS = ("C8CCC8", "C8CCCC8", "C8CCCCC8", "C8CCC(C)CC8", "C8CCCCCC8")
LINKS = tuple(
    before + middle + after
    for before in ("", "C", "CC")
    for middle in ("C", "C(C)", "C(CC)")
    for after in ("", "C", "CC", "C(C)", "C(C)(C)")
)
_CAPS = (*ALKYLS[:7], *RINGS[1:3])
# Spectator groups, which sit on a benzene ring and do not react.
SPECTATORS = {
    "ether": [stem + cap for stem in ("O", "CO", "CCO") for cap in _CAPS],
    "halide": ["Cl"],
    "nitro": ["[N+](=O)[O-]"],
    "nitrile": ["C#N", "CCC#N", "CCCC#N"],
    "ester": [f"C(=O)O{cap}" for cap in _CAPS],
    "ketone": [f"C(=O){cap}" for cap in _CAPS],
    "alkene": [stem + end for stem in ("CC", "CCC", "CC(C)") for end in ("C=C", "C(C)=C")],
}


def random_molecule(rng: Random, groups: Sequence[str]) -> str:
    """A scaffold with the groups on three chains, far enough apart not to form a new group."""
    arms = []
    for own in (groups[start::3] for start in range(3)):
        if not own:
            arms.append(rng.choice(("[H]", *ALKYLS[:6])))
            continue
        inner = "".join(f"{rng.choice(FRAGMENTS[group][1])}CC" for group in own[:-1])
        stem = rng.choice(("C", "CC") if inner else ("C", "CC", "CCC", "CC(C)"))
        arms.append(stem + inner + rng.choice(FRAGMENTS[own[-1]][0]))
    rng.shuffle(arms)
    return str(Chem.CanonSmiles(rng.choice(SCAFFOLDS).format(*arms)))


def aryl(rng: Random, spectators: Sequence[str] = ()) -> str:
    """A benzene ring with no ortho substituent, which could hinder or join in a reaction."""
    pieces = [rng.choice(SPECTATORS[group]) for group in spectators]
    if len(pieces) < 2 and (not pieces or rng.random() < 0.5):
        pieces += rng.choices(ALKYLS + RINGS[:3], k=1 if pieces else rng.randint(1, 2))
    if len(pieces) == 2:
        return "c7cc({})cc({})c7".format(*pieces)
    return rng.choice(("c7ccc({})cc7", "c7cccc({})c7")).format(*pieces)


def alkyl(rng: Random, spectators: Sequence[str] = (), *, small: bool = False) -> str:
    if small:
        return rng.choice(("", "C")) + rng.choice((*ALKYLS[:7], *RINGS[:3], "Cc8ccccc8"))
    is_aromatic = spectators or rng.random() < 0.7
    return rng.choice(LINKS) + (
        aryl(rng, spectators) if is_aromatic else rng.choice(ALKYLS + RINGS)
    )
