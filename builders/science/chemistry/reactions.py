"""The reaction types, each with the groups that are known to survive its conditions."""

from dataclasses import dataclass
from functools import cache

from rdkit import Chem
from rdkit.Chem import rdChemReactions


@dataclass(frozen=True)
class Reaction:
    """`changes` lists each group that reacts, and after ">" what it becomes.

    `partner` is the second reactant's SMILES, with R for any alkyl group and Ar for any aryl.
    `reason` says why the reaction goes, and `outcome` what becomes of the marked atoms.
    """

    name: str
    reagents: str
    changes: str
    partner: str
    template: str
    tolerates: str
    reason: str
    outcome: str

    def run(self, molecules: list[Chem.Mol]) -> tuple[list[Chem.Mol], Chem.Mol]:
        """Copies of the reactants, and the product, with atom maps on the atoms that they share."""
        reactants = [Chem.Mol(one) for one in molecules]
        for atom in (atom for one in reactants for atom in one.GetAtoms()):
            atom.SetAtomMapNum(0)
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


# "halide" is an aryl chloride or fluoride, "azine" a ring with a basic N, and "tertiary" an amine.
_ROBUST = "ether halide bromide amide sulfonamide"
_MILD = f"{_ROBUST} nitrile ester alkene alkyne carbamate azine thiophene"
_ALL = (
    Reaction("Fischer esterification", "catalytic H2SO4, heat", "acid>alkyl_ester", "OCR",
        "[C:1](=[O:2])[OH].[OH:3][C:4]>>[C:1](=[O:2])[O:3][C:4]",
        "ether nitro halide bromide thiophene",
        "Protonation activates a carboxylic acid, so that an alcohol can attack it.",
        "The acid's OH leaves as water, and the alcohol's O takes its place, to make an ester."),
    Reaction("amide coupling", "EDC, HOBt, room temperature", "acid>amide", "NR",
        "[C:1](=[O:2])[OH].[NH2:3]>>[C:1](=[O:2])[N:3]", f"{_MILD} nitro tertiary",
        "EDC turns a carboxylic acid's OH into a leaving group, which an amine can displace.",
        "The acid's OH leaves, and the amine's N takes its place, to make an amide."),
    Reaction("acylation", "Et3N, CH2Cl2, 0 °C", "amine>amide aniline>amide", "ClC(=O)Ar",
        "[NH2:1].[C:2](=[O:3])Cl>>[N:1][C:2]=[O:3]", f"{_MILD} nitro tertiary",
        "An amine attacks an acid chloride's C=O, and the base takes up the HCl.",
        "Chloride leaves, and the N takes its place on the C=O, to make an amide."),
    Reaction("sulfonamide formation", "Et3N, CH2Cl2, 0 °C",
        "amine>sulfonamide aniline>sulfonamide", "ClS(=O)(=O)Ar",
        "[NH2:1].[S:2]Cl>>[N:1][S:2]", f"{_MILD} nitro tertiary",
        "An amine attacks a sulfonyl chloride's sulfur, and the base takes up the HCl.",
        "Chloride leaves, and the N takes its place on the sulfur, to make a sulfonamide."),
    Reaction("Williamson ether synthesis", "K2CO3, acetone, reflux", "phenol>ether", "BrCR",
        "[OH:1].[C:2]Br>>[O:1][C:2]", "ether nitro halide bromide nitrile ester alkene thiophene",
        "The base deprotonates a phenol, which can then displace a primary bromide by SN2.",
        "Bromide leaves, and the phenol's O takes its place, to make an ether."),
    Reaction("Suzuki coupling", "Pd(PPh3)4, aqueous Na2CO3, 80 °C", "bromide>", "OB(O)Ar",
        "[c:1]Br.[c:2]B>>[c:1]-[c:2]",
        "ether nitro nitrile ketone aldehyde amide sulfonamide carbamate azine thiophene tertiary",
        "Palladium inserts into an aryl C-Br bond, and takes a second ring from boron.",
        "The Br and the B(OH)2 leave, and the two carbons that held them join, to make a biaryl."),
    Reaction("Sonogashira coupling", "PdCl2(PPh3)2, CuI, Et3N, room temperature", "iodide>alkyne",
        "C#CR", "[c:1]I.[CH:2]#[C:3]>>[c:1][C:2]#[C:3]",
        "ether nitro halide nitrile ester ketone aldehyde amide carbamate azine thiophene",
        "Palladium inserts into an aryl C-I bond, and copper delivers a terminal alkyne to it.",
        "Iodide leaves, and the end of the alkyne takes its place on the ring."),
    Reaction("reductive amination", "NaBH(OAc)3, ClCH2CH2Cl", "aldehyde>tertiary", "CNR",
        "[CH:1]=O.[NH;!$(NC=O):2]>>[C:1][N:2]", f"{_MILD} nitro tertiary",
        "An amine and an aldehyde form an iminium ion, which this mild hydride reduces.",
        "The O leaves as water, and its carbon becomes a CH2 on the N, to make a tertiary amine."),
    Reaction("Grignard addition", "dry Et2O, then aqueous NH4Cl", "aldehyde>secondary", "Br[Mg]R",
        "[CH:1]=[O:2].[C:3][Mg]>>[C:3][C:1][O:2]",
        "ether halide alkene alkyne azine thiophene tertiary",
        "A carbon on magnesium is a nucleophile, and attacks an aldehyde's C=O.",
        "The MgBr leaves, its carbon bonds to that of the C=O, and the work-up makes the O an OH."),
    Reaction("Wittig reaction", "Ph3P=CH2, THF", "ketone>alkene aldehyde>alkene", "",
        "[C:1]=O>>[C:1]=C", "ether halide bromide alkene alkyne azine thiophene tertiary",
        "The ylide attacks the C=O of an aldehyde or a ketone.",
        "The O leaves as Ph3P=O, and the ylide's CH2 takes its place, to make an alkene."),
    Reaction("ketone reduction", "NaBH4, MeOH, 0 °C", "ketone>secondary", "",
        "[C;$(C([#6])[#6]):1]=[O:2]>>[C:1][O:2]", f"{_MILD} nitro tertiary",
        "Borohydride is a mild source of hydride: enough for a ketone, and for little else.",
        "The carbon gains hydride and the O a proton, to make a secondary alcohol."),
    Reaction("ester reduction", "LiBH4, THF", "ester>alcohol", "",
        "[C:1](=[O:2])O[CH3]>>[C:1][O:2]", f"{_ROBUST} thiophene",
        "Lithium borohydride is strong enough to reduce an ester.",
        "Methoxide leaves, and the C=O takes two hydrides, to make a primary alcohol."),
    Reaction("Dess-Martin oxidation", "Dess-Martin periodinane, CH2Cl2",
        "alcohol>aldehyde secondary>ketone", "",
        "[CX4:1][OH:2]>>[C:1]=[O:2]", f"{_MILD} nitro ketone",
        "The periodinane oxidises an alcohol to a C=O, and goes no further.",
        "The O and its carbon each lose a hydrogen, and the bond between them becomes double."),
    Reaction("Pinnick oxidation", "NaClO2, NaH2PO4, 2-methyl-2-butene", "aldehyde>acid", "",
        "[CH:1]=[O:2]>>O[C:1]=[O:2]",
        f"{_ROBUST} nitro nitrile ester ketone alkyne carbamate azine",
        "Chlorite adds to an aldehyde and oxidises it.",
        "An OH takes the place of the aldehyde's hydrogen, to make a carboxylic acid."),
    Reaction("saponification", "LiOH, THF/H2O, then dilute HCl", "ester>acid", "",
        "[C:1](=[O:2])O[CH3]>>[C:1](=[O:2])O", f"{_ROBUST} nitro alkene alkyne azine thiophene",
        "Hydroxide attacks an ester's C=O, and the HCl later protonates the salt.",
        "Methoxide leaves, and an OH takes its place, to make a carboxylic acid."),
    Reaction("nitro reduction", "Fe, NH4Cl, EtOH/H2O, heat", "nitro>aniline", "",
        "[N+:1](=O)[O-]>>[N+0:1]", f"{_MILD} ketone tertiary",
        "Iron gives electrons to a nitro group, which is easily reduced.",
        "Both oxygens leave as water, and the N gains two hydrogens, to make an aryl amine."),
    Reaction("acidic Boc removal", "TFA, CH2Cl2, then aqueous NaHCO3", "carbamate>amine", "",
        "[NH:1]C(=O)O>>[N:1]", f"{_ROBUST} nitro nitrile ester azine tertiary",
        "Strong acid splits a tert-butyl carbamate, and the base then frees the amine.",
        "The Boc group leaves as isobutene and CO2, and the N becomes an NH2."),
    Reaction("epoxidation", "mCPBA, CH2Cl2", "alkene>epoxide", "",
        "[CH2:1]=[C:2]>>[C:1]1-[C:2]O1", "nitro halide bromide nitrile ester amide sulfonamide",
        "A peracid hands an oxygen to an alkene.",
        "The double bond becomes single, and one O bridges its two carbons, to make an epoxide."),
    Reaction("hydroboration-oxidation", "9-BBN, THF, then H2O2, NaOH", "alkene>alcohol", "",
        "[CH2:1]=[C:2]>>O[C:1]-[C:2]", "ether halide bromide thiophene",
        "Bulky boron adds to an alkene's less hindered end, and the peroxide swaps it for OH.",
        "The double bond becomes single, with an OH on its end carbon: a primary alcohol."),
)  # fmt: skip
REACTIONS = {reaction.name: reaction for reaction in _ALL}
