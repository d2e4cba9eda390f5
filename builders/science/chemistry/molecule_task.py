"""What the tasks on a single random molecule share."""

from collections.abc import Sequence
from random import Random

from rdkit import Chem

from zebra_cot.builders.science.chemistry.depiction import depict_smiles
from zebra_cot.builders.science.chemistry.fragments import bonds_for, random_molecule
from zebra_cot.builders.science.chemistry.picture import room_at, size_for_bonds
from zebra_cot.builders.science.chemistry.skeletons import core
from zebra_cot.builders.task import State, Task

# With more, RDKit hardly ever finds a layout in which no atoms overlap.
MAX_GROUPS = 36


class MoleculeTask(Task):
    config = "chemistry"
    max_level = None

    def identity(self, state: State) -> str:
        """The same for both tasks, so that a molecule has one split whatever is asked."""
        return core(state["smiles"])

    def legible_molecule(
        self, rng: Random, groups: Sequence[str], most: int, split: str
    ) -> State | None:
        """One of this split that is legible at the size for `most` groups, or else None."""
        if not self.belongs(state := random_molecule(rng, groups), split):
            return None
        smiles, room = Chem.CanonSmiles(state["smiles"]), room_at(size_for_groups(most))
        return state | {"smiles": smiles} if depict_smiles(smiles).fits(room) else None


def size_for_groups(groups: int) -> int:
    return size_for_bonds(bonds_for(groups))
