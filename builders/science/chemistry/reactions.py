"""The reaction types, each with the groups that are known to survive its conditions."""

from dataclasses import dataclass
from functools import cache
from random import Random

from rdkit import Chem
from rdkit.Chem import rdChemReactions

from zebra_cot.builders.science.chemistry.fragments import alkyl, aryl


@dataclass(frozen=True)
class Reaction:
    """`patterns` has the reactants' SMILES, with R for any alkyl group and Ar for any aryl."""

    name: str
    reagents: str
    patterns: str
    template: str
    tolerates: str
    reason: str

    def reactants(self, rng: Random, spectator_count: int) -> list[str]:
        spectators = rng.sample(self.tolerates.split(), spectator_count)
        built = []
        for index, pattern in enumerate(self.patterns.split()):
            own = [] if index else spectators
            substituent = aryl(rng, own) if "Ar" in pattern else alkyl(rng, own, small=index > 0)
            built.append(Chem.CanonSmiles(pattern.replace("Ar", "R").replace("R", substituent)))
        return built

    def run(self, smiles: list[str]) -> tuple[list[Chem.Mol], Chem.Mol]:
        """The reactants and the product, with atom maps on the atoms that they share."""
        reactants = [Chem.MolFromSmiles(one) for one in smiles]
        ((product,),) = _compiled(self.template).RunReactants(tuple(reactants))
        Chem.SanitizeMol(product)
        for number, atom in enumerate(product.GetAtoms(), 1):
            if atom.HasProp("react_atom_idx"):
                origin = reactants[atom.GetIntProp("react_idx")]
                origin.GetAtomWithIdx(atom.GetIntProp("react_atom_idx")).SetAtomMapNum(number)
                atom.SetAtomMapNum(number)
        return reactants, product


@cache
def _compiled(template: str) -> rdChemReactions.ChemicalReaction:
    return rdChemReactions.ReactionFromSmarts(template)


_ALL = (
    Reaction("Fischer esterification", "catalytic H2SO4, heat", "OC(=O)R OCR",
        "[C:1](=[O:2])[OH].[OH:3][C:4]>>[C:1](=[O:2])[O:3][C:4]", "ether nitro halide",
        "Protonation activates the carboxylic acid, the alcohol attacks it, and water is lost."),
    Reaction("amide coupling", "EDC, HOBt, room temperature", "OC(=O)R NR",
        "[C:1](=[O:2])[OH].[NH2:3]>>[C:1](=[O:2])[N:3]", "ether nitro halide nitrile alkene",
        "EDC turns the acid's OH into a leaving group, which the amine displaces."),
    Reaction("sulfonamide formation", "Et3N, CH2Cl2, 0 °C", "NCR ClS(=O)(=O)Ar",
        "[NH2:1].[S:2]Cl>>[N:1][S:2]", "ether nitro halide nitrile alkene",
        "The amine attacks the sulfur, and the base takes up the HCl."),
    Reaction("Williamson ether synthesis", "K2CO3, acetone, reflux", "OAr BrCR",
        "[OH:1].[C:2]Br>>[O:1][C:2]", "ether nitro halide nitrile ester",
        "The base deprotonates the phenol, which displaces the primary bromide by SN2."),
    Reaction("Suzuki coupling", "Pd(PPh3)4, aqueous Na2CO3, 80 °C", "BrAr OB(O)Ar",
        "[c:1]Br.[c:2]B>>[c:1]-[c:2]", "ether nitro nitrile ketone",
        "Palladium inserts into the C-Br bond, takes the other ring from boron and joins the two."),
    Reaction("Sonogashira coupling", "PdCl2(PPh3)2, CuI, Et3N, room temperature", "IAr C#CR",
        "[c:1]I.[CH:2]#[C:3]>>[c:1][C:2]#[C:3]", "ether nitro halide nitrile ester ketone",
        "Palladium inserts into the C-I bond, and copper delivers the terminal alkyne to it."),
    Reaction("reductive amination", "NaBH(OAc)3, ClCH2CH2Cl", "O=CR CNR",
        "[CH:1]=O.[NH:2]>>[C:1][N:2]", "ether nitro halide nitrile ester alkene",
        "The amine and the aldehyde form an iminium ion, which this mild hydride reduces."),
    Reaction("Grignard addition", "dry Et2O, then aqueous NH4Cl", "O=CR Br[Mg]R",
        "[CH:1]=[O:2].[C:3][Mg]>>[C:3][C:1][O:2]", "ether halide alkene",
        "The carbon on magnesium attacks the aldehyde, and the work-up protonates the oxygen."),
    Reaction("Wittig reaction", "Ph3P=CH2, THF", "CC(=O)R",
        "[C:1]=O>>[C:1]=C", "ether halide alkene",
        "The ylide exchanges its CH2 for the ketone's oxygen, which leaves as Ph3P=O."),
    Reaction("ketone reduction", "NaBH4, MeOH, 0 °C", "CC(=O)R",
        "[C;$(C([#6])[#6]):1]=[O:2]>>[C:1][O:2]", "ether nitro halide nitrile ester alkene",
        "Borohydride is a mild source of hydride: enough for a ketone, and for little else."),
    Reaction("Dess-Martin oxidation", "Dess-Martin periodinane, CH2Cl2", "OCR",
        "[CH2:1][OH:2]>>[C:1]=[O:2]", "ether nitro halide nitrile ester ketone alkene",
        "The periodinane oxidises a primary alcohol, and stops at the aldehyde."),
    Reaction("saponification", "LiOH, THF/H2O, then dilute HCl", "COC(=O)R",
        "[C:1](=[O:2])O[CH3]>>[C:1](=[O:2])O", "ether nitro halide alkene",
        "Hydroxide attacks the ester and expels methoxide. The HCl then frees the acid."),
    Reaction("nitro reduction", "Fe, NH4Cl, EtOH/H2O, heat", "[O-][N+](=O)Ar",
        "[N+:1](=O)[O-]>>[N+0:1]", "ether halide nitrile ester ketone alkene",
        "Iron gives electrons to the easily reduced nitro group, and takes it to the amine."),
    Reaction("epoxidation", "mCPBA, CH2Cl2", "C=CR",
        "[CH2:1]=[C:2]>>[C:1]1-[C:2]O1", "nitro halide nitrile ester",
        "The peracid hands one oxygen to both carbons of the alkene at once."),
    Reaction("hydroboration-oxidation", "9-BBN, THF, then H2O2, NaOH", "C=CR",
        "[CH2:1]=[C:2]>>O[C:1]-[C:2]", "ether halide",
        "Bulky boron adds to the alkene's less hindered end, and the peroxide swaps it for OH."),
)  # fmt: skip
REACTIONS = {reaction.name: reaction for reaction in _ALL}
