"""The product of a textbook reaction, on molecules with groups that must be left alone."""

from random import Random

from rdkit import Chem

from zebra_cot.builders import Explanation, State, Style, Task, register_task
from zebra_cot.builders.science.chemistry.groups import find_groups, noun, with_article
from zebra_cot.builders.science.chemistry.reaction_trace import ANSWER_FORM, ReactionMap, narrate
from zebra_cot.builders.science.chemistry.reactions import REACTIONS
from zebra_cot.builders.wording import listed, pick
from zebra_cot.scoring.answer_types.molecules import canonical_smiles

SPECTATOR_COUNTS = {"easy": 0, "medium": 1, "hard": 2}


@register_task
class ReactionProduct(Task):
    """Predict the product of one of 15 types of organic reaction."""

    config = "chemistry"
    name = "reaction_product"
    answer_type = "smiles"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        # Types with one reactant have fewer problems, so they come up less often.
        weights = [len(reaction.patterns.split()) ** 2 for reaction in REACTIONS.values()]
        (reaction,) = rng.choices(list(REACTIONS.values()), weights)
        reactants = reaction.reactants(rng, SPECTATOR_COUNTS[difficulty])
        return {"reaction": reaction.name, "reactants": reactants}

    def identity(self, state: State) -> list[str]:
        return sorted(state["reactants"])

    def answer(self, state: State) -> str:
        _, product = REACTIONS[state["reaction"]].run(state["reactants"])
        return str(canonical_smiles(Chem.MolToSmiles(product)))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        reaction = REACTIONS[state["reaction"]]
        change = ReactionMap(*reaction.run(state["reactants"]))
        substrate = change.reactants[0]
        tolerated = [
            "aryl chloride" if site.group == "halide" else noun(site.group)
            for site in find_groups(substrate)
            if site.group in reaction.tolerates.split()
            and all(substrate.GetAtomWithIdx(atom).GetAtomMapNum() for atom in site.atoms)
        ]
        aside = f"These conditions leave the {listed(tolerated)} alone." if tolerated else ""
        subject = "Compounds 1 and 2 react" if change.reactants[1:] else "This compound reacts"
        question = (
            f"{subject} under these conditions: {reaction.reagents}. "
            f"{pick(rng, 'What forms?', 'Predict the product.', 'What is the product?')} "
            f"{ANSWER_FORM} Ignore stereochemistry."
        )
        reasoning = f"The reagents point to {with_article(reaction.name)}. {reaction.reason}"
        return narrate(change, question, reasoning, aside, rng, style)
