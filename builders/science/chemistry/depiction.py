"""Where a molecule's atoms lie. Points are x + yj in bond lengths, with y downwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdCoordGen, rdDepictor
from rdkit.Geometry import Point2D

Points = NDArray[np.complex128]

RDKIT_BOND = 1.5
# Nearer than this, two atoms would overlap, and a letter would seem bonded to the other atom.
MIN_ATOM_GAP, MIN_LETTER_GAP = 0.8, 1.1
LONGEST_STRETCH = 1.3
# Turns by a multiple of 30 degrees keep bonds in their usual directions.
TURNS = np.exp(1j * np.radians([0, 30, -30, 60, -60, 90]))


@dataclass(frozen=True)
class Depiction:
    molecule: Chem.Mol
    points: Points

    @cached_property
    def padding(self) -> Points:
        """How far each atom's label may reach, sideways and up or down."""
        return np.array([_reach(atom) for atom in self.molecule.GetAtoms()])

    @cached_property
    def corners(self) -> tuple[complex, complex]:
        return bounds(np.concatenate([self.points - self.padding, self.points + self.padding]))

    @property
    def size(self) -> complex:
        return self.corners[1] - self.corners[0]

    @property
    def is_clear(self) -> bool:
        """Whether all atoms keep apart, lettered ones further, and no bond is stretched."""
        gaps = abs(self.points[:, None] - self.points) + 2 * np.eye(len(self.points))
        is_bonded = Chem.GetAdjacencyMatrix(self.molecule) > 0
        is_lettered = np.array([atom.GetAtomicNum() != 6 for atom in self.molecule.GetAtoms()])
        letters_meet = (gaps < MIN_LETTER_GAP) & ~is_bonded & is_lettered
        is_stretched = is_bonded & (gaps > LONGEST_STRETCH)
        return bool(gaps.min() > MIN_ATOM_GAP and not (letters_meet | is_stretched).any())

    def fits(self, box: complex) -> bool:
        return self.size.real <= box.real and self.size.imag <= box.imag and self.is_clear

    def left_to_right(self, atoms: Sequence[int]) -> list[int]:
        points = self.points.tolist()
        return sorted(atoms, key=lambda n: (round(points[n].real, 1), points[n].imag))


def depict(molecule: Chem.Mol, shape: complex = 1 + 1j, *, untangle: bool = False) -> Depiction:
    """Turned to be as large as it can in a box of this `shape`.

    With `untangle`, a slower method takes over if atoms overlap.
    """
    copy = Chem.Mol(molecule)
    rdDepictor.Compute2DCoords(copy)
    found = Depiction(molecule, _points(copy))
    if untangle and not found.is_clear:
        rdCoordGen.AddCoords(copy)
        rdDepictor.NormalizeDepiction(copy, scaleFactor=RDKIT_BOND)
        found = Depiction(molecule, _points(copy))
    turned = TURNS[:, None] * found.points
    needs = np.maximum(
        (np.ptp(turned.real, axis=1) + 2) / shape.real,
        (np.ptp(turned.imag, axis=1) + 2) / shape.imag,
    )
    # The level layout stays unless another is clearly better.
    needs[0] *= 0.88
    return replace(found, points=turned[needs.argmin()])


@lru_cache(maxsize=64)
def depict_smiles(smiles: str, shape: complex = 1 + 1j) -> Depiction:
    """Cached, as a sampler checks a molecule's size just before its trace is drawn."""
    return depict(Chem.MolFromSmiles(smiles), shape)


def depict_like(molecule: Chem.Mol, model: Depiction, twins: Mapping[int, int]) -> Depiction:
    """With each atom in `twins` where `model` has its twin, or if that tangles it, nearly so."""
    own, wanted = list(twins), model.points[list(twins.values())]
    fixed = {
        atom: Point2D(RDKIT_BOND * at.real, -RDKIT_BOND * at.imag)
        for atom, at in zip(own, wanted, strict=True)
    }
    copy = Chem.Mol(molecule)
    rdDepictor.Compute2DCoords(copy, canonOrient=False, coordMap=fixed)
    found = Depiction(molecule, _points(copy))
    if not found.is_clear:
        found = depict(molecule, untangle=True)
    # The rotation, with or without a reflection, that brings the twins closest together.
    fits = []
    for points in (found.points, found.points.conj()):
        centred = points - points[own].mean()
        turn = np.exp(1j * np.angle(np.vdot(centred[own], wanted - wanted.mean())))
        fits.append(centred * turn + wanted.mean())
    return replace(found, points=min(fits, key=lambda fit: round(abs(fit[own] - wanted).sum(), 3)))


def bounds(points: Sequence[complex] | Points) -> tuple[complex, complex]:
    at = np.asarray(points)
    return complex(at.real.min(), at.imag.min()), complex(at.real.max(), at.imag.max())


def _points(molecule: Chem.Mol) -> Points:
    positions = molecule.GetConformer().GetPositions()
    points: Points = (positions[:, 0] - 1j * positions[:, 1]) / RDKIT_BOND
    return points


def _reach(atom: Chem.Atom) -> complex:
    if atom.GetAtomicNum() == 6 and atom.GetDegree():
        return 0.45 + 0.45j
    hydrogens = min(2, atom.GetTotalNumHs())
    letters = len(atom.GetSymbol()) + hydrogens + bool(atom.GetFormalCharge())
    return complex(0.5 * letters, 1.2 if hydrogens and atom.GetDegree() > 1 else 0.55)
