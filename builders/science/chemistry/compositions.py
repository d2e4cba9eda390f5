"""Random molecules with a given formula."""

from dataclasses import dataclass, replace
from random import Random

from rdkit import Chem

# Each aromatic ring, with its number of carbons.
AROMATIC_RINGS = {
    "benzene": ("c1ccccc1", 6),
    "pyridine": ("c1ccncc1", 5),
    "furan": ("c1ccoc1", 4),
    "thiophene": ("c1ccsc1", 4),
}
EXTRAS = ("O", "N", "Cl", "F")


@dataclass(frozen=True)
class Composition:
    """Determines a formula. There is always one O, beside the `extras` and the `ring`.

    Each degree of `unsaturation` becomes a saturated ring or a C=O.
    """

    carbons: int
    unsaturation: int
    extras: tuple[str, ...]
    ring: str | None

    def assemble(self, rng: Random) -> str | None:
        is_ring = self.unsaturation == 2 or (self.unsaturation and rng.random() < 0.5)
        has_ring = bool(is_ring and not self.ring)
        if self.ring:
            start, size = AROMATIC_RINGS[self.ring]
        else:
            size = rng.randint(4, 6) if has_ring else 1
            start = f"C1{'C' * (size - 1)}1" if has_ring else "C"
        molecule = Chem.RWMol(Chem.MolFromSmiles(start))
        # Three neighbours at most, and one heteroatom on a carbon: stable and easy to read.
        degrees = {a.GetIdx(): a.GetDegree() for a in molecule.GetAtoms() if a.GetSymbol() == "C"}
        aromatic = set(degrees) if self.ring else set()
        for number, symbol in enumerate(["C"] * (self.carbons - size) + ["O", *self.extras]):
            barred = aromatic if symbol in ("O", "N") else ()
            if not (free := [n for n, degree in degrees.items() if degree < 3 and n not in barred]):
                return None
            anchor, new = rng.choice(free), molecule.AddAtom(Chem.Atom(symbol))
            is_carbonyl = number == self.carbons - size and self.unsaturation > has_ring
            molecule.AddBond(anchor, new, Chem.BondType.values[2 if is_carbonyl else 1])
            degrees |= {anchor: degrees[anchor] + 1, new: 1} if symbol == "C" else {anchor: 3}
        Chem.SanitizeMol(molecule)
        return str(Chem.MolToSmiles(molecule))

    def near_misses(self) -> list["Composition"]:
        """The compositions that differ from this one by a CH2 or an H2."""
        sizes = [replace(self, carbons=self.carbons + step) for step in (-1, 1)]
        others = [u for u in unsaturations(self.ring) if abs(u - self.unsaturation) == 1]
        return [*sizes, *(replace(self, unsaturation=u) for u in others * 2)]


def unsaturations(ring: str | None) -> range:
    return range(2 if ring else 3)
