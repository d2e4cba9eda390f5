"""One molecule as SMILES. RDKit canonicalises it."""

import re
from functools import lru_cache
from typing import Any

from zebra_cot.errors import needs_extra
from zebra_cot.scoring.mentions import Mention

# RDKit's time grows steeply with both, and it cannot be interrupted.
MAX_SMILES_LENGTH = 500
MAX_RINGS = 20

_SMILES = re.compile(r"(?:\[[^\[\]\s]{1,20}\]|Br|Cl|[BCNOPSFIbcnops]|[-=#/\\().%\d])++")
_WORD = re.compile(r"[^\s,;\"'{}<>]+")
_LATEX = re.compile(r"\\(?:text(?:bf|tt|rm)?|math(?:rm|tt|bf)|ce)(?= ?\{)|\$|\\(?=[#%])")
_LABEL = re.compile(r"</?smiles>|(?<=SMILES)[:=]|\\[()]", re.I)
_CARBON = re.compile(r"C(?![a-z])|C[cnos]|c")


def parse_smiles(smiles: str) -> Any:
    """An RDKit molecule, or None if the text is not valid SMILES within the limits."""
    with needs_extra("build"):
        from rdkit import Chem, rdBase

    if len(smiles) > MAX_SMILES_LENGTH or not _SMILES.fullmatch(smiles):
        return None
    with rdBase.BlockLogs():
        raw = Chem.MolFromSmiles(smiles, sanitize=False)
        if raw is None or raw.GetNumBonds() - raw.GetNumAtoms() + smiles.count(".") >= MAX_RINGS:
            return None
        return Chem.MolFromSmiles(smiles)


@lru_cache(maxsize=4096)
def canonical_smiles(smiles: str, stereo: bool = True) -> str | None:
    """Atom map numbers are removed."""
    if (molecule := parse_smiles(smiles)) is None:
        return None
    from rdkit import Chem, rdBase

    for atom in molecule.GetAtoms():
        atom.SetAtomMapNum(0)
    if not stereo:
        Chem.RemoveStereochemistry(molecule)
    # Read again, since the maps may have made an atom look like a stereocentre.
    with rdBase.BlockLogs():
        again = Chem.MolFromSmiles(Chem.MolToSmiles(molecule))
    return None if again is None else str(Chem.MolToSmiles(again))


def plain_smiles(text: str) -> str:
    """`without_latex` would not do: a backslash before a bracket is a bond in SMILES."""
    return _LABEL.sub(" ", _LATEX.sub("", text))


def find_smiles(sentence: str) -> list[Mention]:
    words = list(_WORD.finditer(sentence))
    mentions = []
    for word in words:
        bare = word[0].rstrip(".:!?")
        smiles = bare.lstrip("(")
        smiles = smiles[:-1] if smiles.count(")") > smiles.count("(") else smiles
        # In prose "I", "NO" and "C-N" are valid SMILES, but not meant as such.
        is_meant = len(words) == 1 or (len(smiles) > 2 and not re.fullmatch(r".[-=#].", smiles))
        if is_meant and _CARBON.search(smiles) and (value := canonical_smiles(smiles)):
            start = word.start() + bare.index(smiles)
            mentions.append(Mention(start, start + len(smiles), value))
    return mentions


def same_molecule(given: str, truth: str) -> bool:
    """Stereochemistry counts only if the truth gives any."""
    is_flat = truth == canonical_smiles(truth, stereo=False)
    return truth == (canonical_smiles(given, stereo=False) if is_flat else given)
