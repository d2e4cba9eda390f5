"""Counts a molecule's atoms, and puts the counts into words."""

from collections import Counter
from collections.abc import Iterable

from rdkit import Chem

from zebra_cot.builders.wording import listed


def hydrogens_on_carbons(molecule: Chem.Mol) -> dict[int, int]:
    return {a.GetIdx(): a.GetTotalNumHs() for a in molecule.GetAtoms() if a.GetSymbol() == "C"}


def elements(molecule: Chem.Mol) -> Counter[str]:
    counts = Counter(atom.GetSymbol() for atom in molecule.GetAtoms())
    return counts + Counter(H=sum(atom.GetTotalNumHs() for atom in molecule.GetAtoms()))


def atom_counts(atoms: Iterable[Chem.Atom]) -> str:
    """As in "1 N and 2 O". Empty if there are no atoms."""
    counts = sorted(Counter(atom.GetSymbol() for atom in atoms).items())
    return listed(f"{count} {symbol}" for symbol, count in counts) if counts else ""


def hydrogen_sum(molecule: Chem.Mol) -> str:
    """As in "2 CH3 and 1 CH2 make 8 H, with 1 more on other atoms"."""
    kinds = Counter(filter(None, hydrogens_on_carbons(molecule).values()))
    terms = listed(f"{kinds[n]} CH{n if n > 1 else ''}" for n in sorted(kinds, reverse=True))
    on_carbon = sum(kinds.elements())
    elsewhere = elements(molecule)["H"] - on_carbon
    rest = f"{elsewhere} more" if elsewhere else "none"
    return f"{terms} make {on_carbon} H, with {rest} on other atoms"
