"""Functional groups: the SMARTS pattern and the description of each."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from rdkit import Chem

from zebra_cot.builders.science.chemistry.counting import atom_label
from zebra_cot.builders.wording import counted, listed

_PLAIN = "[#6;!$(C=[O,N,S])]"
# The SMARTS of each group's own atoms, and how it looks.
GROUPS = {
    "alcohol": ("[OH;$(O[CX4])]", "an OH on a saturated carbon, with no C=O there"),
    "phenol": ("[OH;$(Oc)]", "an OH directly on an aromatic ring"),
    "ether": (f"[OX2;$(O({_PLAIN}){_PLAIN})]", "an O between two carbons, neither in a C=O"),
    "aldehyde": ("[CH;$(C[#6])]=O", "a C=O at the end of a chain, so that it carries an H"),
    "ketone": ("[C;$(C([#6])[#6])]=O", "a C=O between two carbons"),
    "carboxylic acid": ("[C;$(C[#6])](=O)[OH]", "a C=O and an OH on one carbon, acting as one"),
    "ester": ("[C;$(C[#6])](=O)[OX2H0]", "a C=O bonded to an O that leads on to a carbon"),
    "amide": ("[C;$(C[#6])](=O)[NX3]", "a C=O bonded directly to an N"),
    "amine": (
        "[NX3+0;!$(N[!#6]);!$(NC=[O,N,S])]",
        "an N with single bonds only, and no C=O beside it",
    ),
    "nitrile": ("C#N", "a triple bond from carbon to nitrogen"),
    "nitro": ("[N+](=O)[O-]", "an N that carries two oxygens"),
    "alkene": ("C=C", "a double bond between carbons, outside any aromatic ring"),
    "alkyne": ("C#C", "a triple bond between two carbons"),
    "thiol": ("[SX2H]", "an SH on a carbon"),
    "halide": (f"[F,Cl,Br,I;$(*{_PLAIN})]", "a halogen on a carbon that has no C=O"),
    "boronic acid": ("B([OH])[OH]", "a boron with two OH"),
    "sulfonyl chloride": ("S(=O)(=O)Cl", "an SO2 that carries a Cl"),
    "acid chloride": ("C(=O)Cl", "a C=O that carries a Cl"),
    "sulfonamide": ("S(=O)(=O)[NX3]", "an SO2 bonded to an N"),
    "carbamate": ("C(=O)([OX2H0])[NX3]", "a C=O between an O and an N"),
    "Grignard reagent": ("[Mg]Br", "an MgBr on a carbon"),
}
# How a site is written, from the labels of its atoms. Any other has them side by side.
_SPELLINGS = {
    "aldehyde": "CH=O",
    "ketone": "C=O",
    "carboxylic acid": "C(=O)OH",
    "ester": "C(=O)O",
    "amide": "C(=O){2}",
    "nitrile": "C≡N",
    "nitro": "NO2",
    "alkene": "{0}={1}",
    "alkyne": "{0}≡{1}",
    "boronic acid": "B(OH)2",
    "sulfonyl chloride": "SO2Cl",
    "acid chloride": "C(=O)Cl",
    "sulfonamide": "SO2{3}",
    "carbamate": "OC(=O){3}",
}


class Site(NamedTuple):
    group: str
    atoms: tuple[int, ...]


def find_groups(molecule: Chem.Mol) -> list[Site]:
    return [
        Site(name, atoms)
        for name in GROUPS
        for atoms in molecule.GetSubstructMatches(_pattern(name))
    ]


def spelled(molecule: Chem.Mol, site: Site) -> str:
    """The site's atoms as they are drawn, as in "C(=O)NH"."""
    labels = [atom_label(molecule.GetAtomWithIdx(atom)) for atom in site.atoms]
    return _SPELLINGS.get(site.group, "".join(labels)).format(*labels)


def named(sites: Iterable[Site]) -> str:
    """As in "an ester and 2 halides"."""
    counts = Counter(noun(site.group) for site in sites).items()
    return listed(with_article(name) if n == 1 else counted(n, name) for name, n in counts)


def noun(group: str) -> str:
    return {"nitro": "nitro group", "Grignard reagent": "magnesium bromide group"}.get(group, group)


def with_article(name: str) -> str:
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


@cache
def _pattern(group: str) -> Chem.Mol:
    return Chem.MolFromSmarts(GROUPS[group][0])
