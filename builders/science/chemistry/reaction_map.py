"""What a reaction does, from the atom maps of its reactants and product."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from rdkit import Chem

from zebra_cot.builders.science.chemistry.counting import atom_label
from zebra_cot.builders.science.chemistry.groups import Site, find_groups, with_article
from zebra_cot.builders.wording import capital, listed
from zebra_cot.scoring.answer_types.molecules import canonical_smiles

BOND_KINDS = {1: "single", 1.5: "aromatic", 2: "double", 3: "triple"}


class ReactionMap:
    """Atoms without a map number leave, or come from the reagents."""

    def __init__(self, reactants: Sequence[Chem.Mol], product: Chem.Mol) -> None:
        self.reactants, self.product = reactants, product
        self.before = {pair: order for one in reactants for pair, order in _bonds(one).items()}
        self.after = _bonds(product)
        old = {a.GetAtomMapNum(): a for one in reactants for a in one.GetAtoms()}
        self._atoms = {a.GetAtomMapNum(): a for a in product.GetAtoms() if a.GetAtomMapNum()}
        self.centre = {
            number
            for number, atom in self._atoms.items()
            if _bonding(atom, "added") != _bonding(old[number], "leaving")
        }

    @cached_property
    def smiles(self) -> str:
        """The product's, or "" if it is past the limits on an answer."""
        # Without atom maps, which would make it several times as long.
        bare = Chem.Mol(self.product)
        for atom in bare.GetAtoms():
            atom.SetAtomMapNum(0)
        return canonical_smiles(Chem.MolToSmiles(bare)) or ""

    def sites(self, molecule: Chem.Mol) -> list[int]:
        return [a.GetIdx() for a in molecule.GetAtoms() if a.GetAtomMapNum() in self.centre]

    def groups_involved(self, molecule: Chem.Mol) -> list[Site]:
        touched = {*self.sites(molecule), *(atom.GetIdx() for atom in unmapped(molecule))}
        return [site for site in find_groups(molecule) if touched & set(site.atoms)]

    def twins(self, reactant: Chem.Mol) -> dict[int, int]:
        """The reactant's largest part that keeps all its bonds, with its atoms in the product."""
        parts = {a.GetAtomMapNum(): {a.GetAtomMapNum()} for a in reactant.GetAtoms()}
        for (a, b), kind in _bonds(reactant).items():
            # The shape around a bond stays, unless it is or becomes triple or fixes a geometry.
            now = self.after.get((a, b))
            is_at_end = min(self._atoms[a].GetDegree(), self._atoms[b].GetDegree()) == 1
            if now == kind or (now and is_at_end and "triple" not in (kind, now)):
                parts |= dict.fromkeys(merged := parts[a] | parts[b], merged)
        largest = max((part for number, part in parts.items() if number), key=len)
        return {
            atom.GetIdx(): self._atoms[atom.GetAtomMapNum()].GetIdx()
            for atom in reactant.GetAtoms()
            if atom.GetAtomMapNum() in largest
        }

    def edits(self) -> str:
        """The changes from the reactants' drawing to the product's, as a sentence."""
        edits: Counter[tuple[str, str]] = Counter()
        for pair in sorted(self.before.keys() | self.after.keys()):
            was, now = self.before.get(pair), self.after.get(pair)
            bond = "-".join(sorted(self._atoms[number].GetSymbol() for number in pair))
            if was != now:
                fate = "formed" if not was else f"made {now}" if now else "broken"
                edits[f"{was or now} {bond} bond", fate] += 1
        told = ["the red part is gone"] if any(map(unmapped, self.reactants)) else []
        told += [
            f"{with_article(bond)} is {fate}" if count == 1 else f"{count} {bond}s are {fate}"
            for (bond, fate), count in edits.items()
        ]
        for atom in unmapped(self.product):
            ends = [(_kind(bond), bond.GetOtherAtom(atom)) for bond in atom.GetBonds()]
            bonds = (f"a {kind} bond to {atom_label(other)}" for kind, other in ends)
            told.append(f"a new {atom_label(atom)} has {listed(bonds)}")
        for one in self.reactants:
            for atom in map(one.GetAtomWithIdx, self.sites(one)):
                was, now = atom_label(atom), atom_label(self._atoms[atom.GetAtomMapNum()])
                told += [f"the green {was} becomes {now}"] * (was != now)
        return f"{capital(listed(told))}."


def unmapped(molecule: Chem.Mol) -> list[Chem.Atom]:
    return [atom for atom in molecule.GetAtoms() if not atom.GetAtomMapNum()]


def _kind(bond: Chem.Bond) -> str:
    return BOND_KINDS.get(bond.GetBondTypeAsDouble(), "dative")


def _bonds(molecule: Chem.Mol) -> dict[tuple[int, ...], str]:
    """The kind of each bond between two mapped atoms."""
    bonds = {}
    for bond in molecule.GetBonds():
        pair = sorted((bond.GetBeginAtom().GetAtomMapNum(), bond.GetEndAtom().GetAtomMapNum()))
        if all(pair):
            bonds[tuple(pair)] = _kind(bond)
    return bonds


def _bonding(atom: Chem.Atom, unmapped: str) -> Counter[tuple[int | str, float]]:
    return Counter(
        (bond.GetOtherAtom(atom).GetAtomMapNum() or unmapped, bond.GetBondTypeAsDouble())
        for bond in atom.GetBonds()
    )
