"""Canonical forms of molecules, so that near-duplicates share a split."""

import re

from rdkit import Chem

# A CH3 on a saturated carbon or a benzene ring: it is neither in nor next to a functional group.
_PLAIN_METHYL = Chem.MolFromSmarts("[CH3;$(C[CX4,c])]")
_HALOGEN = re.compile("Cl|Br")


def with_one_halogen(smiles: str) -> str:
    """With every halogen as fluorine."""
    return str(Chem.CanonSmiles(_HALOGEN.sub("F", smiles)))


def core(smiles: str) -> str:
    """The functional groups and what links them, without alkyl branches and chain ends."""
    molecule = Chem.MolFromSmiles(_HALOGEN.sub("F", smiles))
    while molecule.HasSubstructMatch(_PLAIN_METHYL):
        molecule = Chem.DeleteSubstructs(molecule, _PLAIN_METHYL)
        molecule.UpdatePropertyCache()
    return str(Chem.MolToSmiles(molecule))
