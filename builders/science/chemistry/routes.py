"""Random routes: reactions in a row, each with one site to act on and no other group at risk."""

from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple

from rdkit import Chem

from zebra_cot.builders.science.chemistry.reactions import REACTIONS, Reaction

ALKYLS = ("C", "CC", "CCC", "C(C)C", "CCCC", "CC(C)C", "C(C)CC", "C(C)(C)C", "CCC(C)C", "C9CC9")
RINGS = ("C8CCC8", "C8CCCC8", "C8CCCCC8", "C8CCC(C)CC8", "C8CCCCCC8")
LINKS = tuple(
    before + middle + after
    for before in ("", "C", "CC")
    for middle in ("C", "C(C)", "C(CC)")
    for after in ("", "C", "CC", "C(C)", "C(C)(C)")
)
_CAPS = (*ALKYLS[:7], *RINGS[1:3])
# Spectator groups, which sit on an aromatic ring and do not react.
SPECTATORS = {
    "ether": [stem + cap for stem in ("O", "CO", "CCO") for cap in _CAPS],
    "halide": ["Cl", "F"],
    "nitro": ["[N+](=O)[O-]"],
    "nitrile": ["C#N", "CCC#N", "CCCC#N"],
    "ester": [f"C(=O)O{cap}" for cap in _CAPS],
    "ketone": [f"C(=O){cap}" for cap in _CAPS],
    "alkene": [stem + end for stem in ("CC", "CCC", "CC(C)") for end in ("C=C", "C(C)=C")],
}
# The first compound's SMILES, by the group that reacts.
STARTS = {
    "acid": "OC(=O)R",
    "alcohol": "OCR",
    "aldehyde": "O=CR",
    "alkene": "C=CR",
    "amine": "NCR",
    "aniline": "NAr",
    "bromide": "BrAr",
    "carbamate": "CC(C)(C)OC(=O)NCR",
    "ester": "COC(=O)R",
    "iodide": "IAr",
    "ketone": "CC(=O)R",
    "nitro": "[O-][N+](=O)Ar",
    "phenol": "OAr",
    "secondary": "CC(O)R",
}
# What a second reactant may carry on its ring, for the next reaction to act on.
CARRIED = {
    "aldehyde": "C=O",
    "alkene": "CC=C",
    "bromide": "Br",
    "carbamate": "CNC(=O)OC(C)(C)C",
    "ester": "C(=O)OC",
    "ketone": "C(C)=O",
    "nitro": "[N+](=O)[O-]",
}
# Rings with one substituent, never ortho, where it could hinder or join in a reaction.
SIX_RINGS = {"": ["c7ccc({})cc7", "c7cccc({})c7"], "azine": ["c7cncc({})c7"]}
# These take only an alkyl group, and never a phenol's O or an aniline's N.
OTHER_RINGS = {
    "azine": ["c7cnc({})nc7", "c7cnn({})c7", "c7cnc({})s7"],
    "thiophene": ["c7ccc({})s7"],
}


class Stage(NamedTuple):
    """`reaction` acts on `group`. Its partner may bring in the group that is `carried`."""

    reaction: Reaction
    group: str
    carried: str | None


def random_plan(rng: Random, length: int) -> list[Stage] | None:
    """None at a dead end. No reaction undoes the one before."""
    plan: list[Stage] = []
    group, lasting = None, set[str]()
    for left in reversed(range(length)):
        options = [
            (reaction, before, after)
            for reaction in REACTIONS.values()
            for before, _, after in (change.partition(">") for change in reaction.changes.split())
            if group in (None, before) and lasting <= set(reaction.tolerates.split())
            if not plan or after != plan[-1].group
        ]
        if not options:
            return None
        # Types with one reactant have fewer problems, so they start a route less often.
        weights = [3 if reaction.partner and not plan else 1 for reaction, _, _ in options]
        ((reaction, before, group),) = rng.choices(options, weights)
        carried = None
        if left and group not in STARTS:
            if not (possible := _can_carry(reaction)):
                return None
            lasting |= {group} - {""}
            group = carried = rng.choice(possible)
        plan.append(Stage(reaction, before, carried))
    return plan


def compounds_for(rng: Random, plan: Sequence[Stage], spectators: int) -> list[str | None] | None:
    """The first compound and each stage's partner, or None if too few groups survive the route."""
    safe = set.intersection(*(set(stage.reaction.tolerates.split()) for stage in plan))
    if len(possible := sorted(safe & set(SPECTATORS))) < spectators:
        return None
    groups = [rng.choice(SPECTATORS[group]) for group in rng.sample(possible, spectators)]
    start = STARTS[plan[0].group]
    is_aromatic = groups or "Ar" in start or rng.random() < 0.7
    body = (
        _aryl(rng, groups, safe, plan[0].group in ("aniline", "nitro", "phenol"))
        if is_aromatic
        else rng.choice(ALKYLS + RINGS)
    )
    partners = (_partner(rng, stage, safe) for stage in plan)
    return [_filled(start, rng.choice(LINKS), body), *partners]


def _can_carry(reaction: Reaction) -> list[str]:
    # A Boc group would not last beside an acid chloride.
    barred = {"carbamate"} if "Cl" in reaction.partner else set()
    return sorted({*CARRIED} & {*reaction.tolerates.split()} - barred) if reaction.partner else []


def _partner(rng: Random, stage: Stage, safe: Collection[str]) -> str | None:
    if not (pattern := stage.reaction.partner):
        return None
    # A Grignard reagent is kept free of rings that it could attack.
    is_grignard = "Mg" in pattern
    if stage.carried or "Ar" in pattern or (not is_grignard and rng.random() < 0.4):
        groups = [CARRIED[stage.carried]] if stage.carried else []
        # In base, a 2-arylethyl bromide would lose HBr to give a styrene.
        link = "CC" if pattern == "BrCR" else rng.choice(("C", "CC"))
        return _filled(pattern, link, _aryl(rng, groups, () if is_grignard else safe, False))
    return _filled(pattern, rng.choice(("", "C")), rng.choice((*ALKYLS[:7], *RINGS[:3])))


def _aryl(rng: Random, groups: list[str], safe: Collection[str], six_only: bool) -> str:
    if len(groups) < 2 and rng.random() < 0.25:
        groups = [*groups, *rng.choices(ALKYLS + RINGS[:3], k=2 - len(groups))]
    if len(groups) == 2:
        return "c7cc({})cc({})c7".format(*groups)
    tables = [SIX_RINGS] if groups or six_only else [SIX_RINGS, OTHER_RINGS]
    rings = [
        ring for table in tables for kind in table if kind in ("", *safe) for ring in table[kind]
    ]
    return rng.choice(rings).format(*(groups or [rng.choice(_CAPS)]))


def _filled(pattern: str, link: str, body: str) -> str:
    return str(Chem.CanonSmiles(pattern.replace("Ar", body).replace("R", link + body)))
