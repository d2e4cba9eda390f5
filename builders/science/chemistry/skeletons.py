"""What is left of a molecule once the details that only disguise a problem are taken off."""

import re

from rdkit import Chem

# A CH3 on a saturated carbon or a benzene ring: it is in no group and beside none.
_SPARE_METHYL = Chem.MolFromSmarts("[CH3;$(C[CX4,c])]")


def any_halogen(smiles: str) -> str:
    """With every halogen as fluorine."""
    return str(Chem.CanonSmiles(re.sub("Cl|Br", "F", smiles)))


def core(smiles: str) -> str:
    """The functional groups and what links them, without alkyl branches and chain ends."""
    molecule = Chem.MolFromSmiles(smiles)
    while molecule.HasSubstructMatch(_SPARE_METHYL):
        molecule = Chem.DeleteSubstructs(molecule, _SPARE_METHYL)
        Chem.SanitizeMol(molecule)
    return any_halogen(Chem.MolToSmiles(molecule))
