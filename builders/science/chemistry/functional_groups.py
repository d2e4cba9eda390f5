"""The functional groups of a molecule, one site at a time."""

import re
from random import Random

from rdkit import Chem

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task, register_task
from zebra_cot.builders.science.chemistry.fragments import FRAGMENTS, random_molecule
from zebra_cot.builders.science.chemistry.groups import GROUPS, find_groups, noun, with_article
from zebra_cot.builders.science.chemistry.picture import MoleculePainter
from zebra_cot.builders.science.chemistry.skeletons import core
from zebra_cot.builders.wording import listed, pick

GROUP_COUNTS = {"easy": (2, 2), "medium": (3, 4), "hard": (5, 6)}
LOOK_ALIKES = {
    "alcohol": "a carboxylic acid",
    "ether": "an ester",
    "aldehyde": "a ketone",
    "ketone": "an aldehyde",
    "carboxylic acid": "a ketone and an alcohol",
    "ester": "a ketone and an ether",
    "amide": "a ketone and an amine",
    "amine": "an amide",
    "nitrile": "an alkyne",
}


@register_task
class FunctionalGroups(Task):
    """Name all the functional groups of a molecule."""

    config = "chemistry"
    name = "functional_groups"
    answer_type = "set"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        groups = rng.sample(list(FRAGMENTS), rng.randint(*GROUP_COUNTS[difficulty]))
        return {"smiles": random_molecule(rng, groups)}

    def identity(self, state: State) -> str:
        return core(state["smiles"])

    def answer(self, state: State) -> str:
        sites = find_groups(Chem.MolFromSmiles(state["smiles"]))
        return ", ".join(sorted({site.group for site in sites}))

    def accepts(self, state: State, answer: str) -> bool:
        """Each item must hold a listed name, as "an ester" and "nitro group" do."""
        items = [
            {name for name in FRAGMENTS if re.search(rf"\b{name}s?\b", item)}
            for item in answer.lower().split(",")
        ]
        return all(items) and set().union(*items) == set(self.answer(state).split(", "))

    def count_answers(self, state: State) -> tuple[int, int]:
        return 1, 2 ** len(FRAGMENTS) - 1

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        molecule = Chem.MolFromSmiles(state["smiles"])
        painter, sites = MoleculePainter(molecule, style), find_groups(molecule)
        rng.shuffle(sites)
        steps = StepRecorder(rng)
        steps.say_one(
            "Groups sit at the lettered atoms and the multiple bonds.",
            "Only lettered atoms and multiple bonds can form a group.",
        )
        steps.say(
            "What each is depends on its neighbours, so I take one site at a time, in orange."
        )
        done: list[int] = []
        for number, (group, atoms) in enumerate(sites, 1):
            marks = dict.fromkeys(done, "blue") | dict.fromkeys(atoms, "orange")
            steps.show(painter.picture(f"Site {number}", marks))
            contrast = f", not {LOOK_ALIKES[group]}" if group in LOOK_ALIKES else ""
            steps.say(
                pick(rng, "The orange site is", "Here I see", "This one is"),
                f"{GROUPS[group][1]}: {with_article(noun(group))}{contrast}.",
            )
            done += atoms
        is_aromatic = any(atom.GetIsAromatic() for atom in molecule.GetAtoms())
        ring = " and a benzene ring, which is no alkene" if is_aromatic else ""
        steps.say(
            f"All that is left unmarked is saturated carbon{ring}. So the groups are "
            f"{listed(sorted(site.group for site in sites))}."
        )
        question = pick(
            rng,
            "Which functional groups does this molecule contain?",
            "Name every functional group in the molecule shown.",
        )
        rules = (
            f"List all that apply from: {', '.join(FRAGMENTS)}. Part of a larger group does not "
            "count by itself, and a benzene ring is not an alkene."
        )
        return steps.explanation(painter.picture(), f"{question} {rules}")
