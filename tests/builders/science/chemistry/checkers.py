"""Answers worked out again: reactions run backwards, and groups read atom by atom."""

from rdkit import Chem
from rdkit.Chem.rdChemReactions import ReactionFromSmarts
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

BACKWARDS = {
    "Fischer esterification": "[C:1](=[O:2])[O:3][C:4]>>[C:1](=[O:2])O.[O:3][C:4]",
    "amide coupling": "[C:1](=[O:2])[NH:3]>>[C:1](=[O:2])O.[N:3]",
    "acylation": "[NH:1][C:2](=[O:3])[c:4]>>[N:1].Cl[C:2](=[O:3])[c:4]",
    "ester reduction": "[CH2:1][OH:2]>>CO[C:1]=[O:2]",
    "Pinnick oxidation": "[OH][C:1]=[O:2]>>[C:1]=[O:2]",
    "acidic Boc removal": "[NH2:1]>>[N:1]C(=O)OC(C)(C)C",
    "sulfonamide formation": "[NH:1][S:2]>>[N:1].Cl[S:2]",
    "Williamson ether synthesis": "[c:3][O:1][CH2:2]>>[c:3][O:1].Br[C:2]",
    "Suzuki coupling": "[c:1]-!@[c:2]>>Br[c:1].OB(O)[c:2]",
    "Sonogashira coupling": "[c:1][C:2]#[C:3]>>I[c:1].[C:2]#[C:3]",
    "reductive amination": "[CH2:1][NX3H0+0:2]>>O=[C:1].[N:2]",
    "Grignard addition": "[OH:1][CH:2]-!@[C:3]>>[O:1]=[C:2].Br[Mg][C:3]",
    "Wittig reaction": "[CH2]=[C:1]>>O=[C:1]",
    "ketone reduction": "[OH:1][CH:2]>>[O:1]=[C:2]",
    "Dess-Martin oxidation": "[O:1]=[C:2]>>[O:1]-[C:2]",
    "saponification": "[OH:1][C:2]=[O:3]>>C[O:1][C:2]=[O:3]",
    "nitro reduction": "[NH2][c:1]>>[O-][N+](=O)[c:1]",
    "epoxidation": "[C:1]1O[C:2]1>>[C:1]=[C:2]",
    "hydroboration-oxidation": "[OH][CH2:1][C:2]>>[C:1]=[C:2]",
}
CARBONYLS = {"": "ketone", "N": "amide", "O": "ester", "OH": "carboxylic acid"}


def formula(smiles):
    return CalcMolFormula(Chem.MolFromSmiles(smiles))


def undone(name, smiles):
    """Every list of reactants from which this type of reaction could have made the molecule."""
    outcomes = ReactionFromSmarts(BACKWARDS[name]).RunReactant(Chem.MolFromSmiles(smiles), 0)
    molecules = ([Chem.MolFromSmiles(Chem.MolToSmiles(one)) for one in parts] for parts in outcomes)
    return [[Chem.MolToSmiles(one) for one in parts] for parts in molecules if all(parts)]


def reaction_product(state, answer):
    possible = {answer}
    for name, partner in reversed(state.get("then", [])):
        befores = (parts for smiles in possible for parts in undone(name, smiles))
        possible = {main for main, *rest in befores if rest == ([partner] if partner else [])}
    return any(state["reactants"] in undone(state["reaction"], smiles) for smiles in possible)


def is_carbonyl(atom):
    return atom.GetSymbol() == "C" and any(
        bond.GetBondTypeAsDouble() == 2 and bond.GetOtherAtom(atom).GetSymbol() == "O"
        for bond in atom.GetBonds()
    )


def group_at(atom):
    symbol, hydrogens, around = atom.GetSymbol(), atom.GetTotalNumHs(), atom.GetNeighbors()
    order = max(bond.GetBondTypeAsDouble() for bond in atom.GetBonds())
    if atom.GetIsAromatic():
        return None
    if is_carbonyl(atom):
        rest = [a for a in around if a.GetSymbol() != "C" and a.GetDegree() + a.GetTotalNumHs() > 1]
        key = "".join(a.GetSymbol() + "H" * a.GetTotalNumHs() for a in rest)
        return "aldehyde" if hydrogens else CARBONYLS["N" if "N" in key else key]
    if symbol == "C":
        return (
            None
            if any(a.GetSymbol() == "N" for a in around)
            else {2: "alkene", 3: "alkyne"}.get(order)
        )
    if any(is_carbonyl(a) or a.GetFormalCharge() > 0 for a in around):
        return None
    if symbol == "N":
        return {1: "amine", 2: "nitro", 3: "nitrile"}[order]
    return {"O": "alcohol" if hydrogens else "ether", "S": "thiol"}.get(symbol, "halide")


def functional_groups(state, answer):
    found = set(map(group_at, Chem.MolFromSmiles(state["smiles"]).GetAtoms())) - {None}
    return set(answer.split(", ")) == found


def molecular_formula(state, answer):
    return answer == formula(state["smiles"])


def is_same(first, second):
    first, second = Chem.MolFromSmiles(first), Chem.MolFromSmiles(second)
    return first.HasSubstructMatch(second) and second.HasSubstructMatch(first)


def isomers(state, answer):
    return [answer] == [
        letter
        for letter, option in zip("ABCD", state["options"], strict=True)
        if formula(option) == formula(state["smiles"]) and not is_same(option, state["smiles"])
    ]
