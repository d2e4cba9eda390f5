"""A molecular formula, counted off a skeletal drawing."""

import re
from collections import Counter
from random import Random

from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task, register_task
from zebra_cot.builders.science.chemistry import counting
from zebra_cot.builders.science.chemistry.fragments import FRAGMENTS, random_molecule
from zebra_cot.builders.science.chemistry.picture import MoleculePainter
from zebra_cot.builders.science.chemistry.skeletons import core
from zebra_cot.builders.wording import counted, pick

GROUP_COUNTS = {"easy": 2, "medium": 3, "hard": 5}
HYDROCARBONS = ("alkene", "alkyne")
FORMULA = re.compile(r"\b(?=\w*\d)(?:[A-Z][a-z]?\d{0,3}){2,12}\b")


@register_task
class MolecularFormula(Task):
    """Work out a molecular formula from a skeletal drawing."""

    config = "chemistry"
    name = "molecular_formula"
    answer_type = "text"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        first = rng.choice([group for group in FRAGMENTS if group not in HYDROCARBONS])
        rest = rng.choices(list(FRAGMENTS), k=GROUP_COUNTS[difficulty] - 1)
        return {"smiles": random_molecule(rng, [first, *rest])}

    def identity(self, state: State) -> str:
        """As for `functional_groups`, so that a molecule has one split whatever is asked."""
        return core(state["smiles"])

    def answer(self, state: State) -> str:
        return CalcMolFormula(Chem.MolFromSmiles(state["smiles"]))

    def accepts(self, state: State, answer: str) -> bool:
        """The elements may come in any order, with plain or LaTeX subscripts."""
        bare = re.sub(r"\\[a-z]+|[_{}]|(?<=[\d}]) (?=[A-Z][a-z]?(?![a-z]))", "", answer)
        given = [_counts(formula) for formula in FORMULA.findall(bare)]
        truth = counting.elements(Chem.MolFromSmiles(state["smiles"]))
        is_denied = re.search(r"\bnot\b|n't", answer)
        return bool(given) and not is_denied and all(counts == truth for counts in given)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        molecule = Chem.MolFromSmiles(state["smiles"])
        painter, hydrogens = (
            MoleculePainter(molecule, style),
            counting.hydrogens_on_carbons(molecule),
        )
        steps = StepRecorder(rng)
        steps.say_one(
            "Wherever a bond ends without a letter there is a carbon, so I number those.",
            "A skeletal formula leaves its carbons unwritten. To miss none, I number them.",
        )
        numbers = {atom: number for number, atom in enumerate(hydrogens, 1)}
        steps.show(painter.picture("Number the carbons", numbers=numbers))
        steps.say(f"There are {len(numbers)} carbons. Next I mark the atoms that have letters.")
        others = [atom for atom in range(molecule.GetNumAtoms()) if atom not in hydrogens]
        heteroatoms = counting.atom_counts(map(molecule.GetAtomWithIdx, others))
        steps.show(painter.picture("The other elements", dict.fromkeys(others, "blue")))
        steps.say(
            f"In blue I count {heteroatoms}. A carbon makes four bonds, and "
            "those not drawn go to hydrogen, so on each I write 4 less the bonds that I see."
        )
        steps.show(painter.picture("Hydrogens on each carbon", numbers=hydrogens))
        steps.say(
            f"The {counting.hydrogen_sum(molecule)}, "
            f"so {counted(counting.elements(molecule)['H'], 'hydrogen')} in all. "
            f"The formula is {CalcMolFormula(molecule)}."
        )
        question = pick(
            rng,
            "What is the molecular formula of this compound?",
            "Give the molecular formula of the molecule in the picture.",
            "Count the atoms of this molecule, hydrogens included, and give its formula.",
        )
        return steps.explanation(painter.picture(), f"{question} Write it in the form C2H6O.")


def _counts(formula: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for symbol, digits in re.findall(r"([A-Z][a-z]?)(\d*)", formula):
        counts[symbol] += int(digits or 1)
    return counts
