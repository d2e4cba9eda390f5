"""The trace of a reaction, derived from the atom maps of its reactants and product."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from PIL.Image import Image
from rdkit import Chem

from zebra_cot.builders import Explanation, StepRecorder, Style
from zebra_cot.builders.drawing import Canvas
from zebra_cot.builders.science.chemistry.counting import atom_counts
from zebra_cot.builders.science.chemistry.groups import find_groups, noun, with_article
from zebra_cot.builders.science.chemistry.picture import HALVES, WHOLE, MoleculePainter
from zebra_cot.builders.wording import counted, listed, pick
from zebra_cot.scoring.answer_types.molecules import canonical_smiles

BOND_KINDS = {1: "single", 1.5: "aromatic", 2: "double", 3: "triple"}
ANSWER_FORM = "Give the main organic product alone, as SMILES."


class ReactionMap:
    """What a reaction does. Atoms without a map number leave, or come from the reagents."""

    def __init__(self, reactants: Sequence[Chem.Mol], product: Chem.Mol) -> None:
        self.reactants, self.product = reactants, product
        self.before = {pair: order for one in reactants for pair, order in _bonds(one).items()}
        self.after = _bonds(product)
        old = {a.GetAtomMapNum(): a for one in reactants for a in one.GetAtoms()}
        self._atoms = {a.GetAtomMapNum(): a for a in product.GetAtoms() if a.GetAtomMapNum()}
        self.centre = {
            number
            for number, atom in self._atoms.items()
            if _bonding(atom, "added") != _bonding(old[number], "leaving")
        }

    @property
    def smiles(self) -> str:
        return str(canonical_smiles(Chem.MolToSmiles(self.product)))

    def sites(self, molecule: Chem.Mol) -> list[int]:
        return [a.GetIdx() for a in molecule.GetAtoms() if a.GetAtomMapNum() in self.centre]

    def edits(self) -> str:
        edits: Counter[tuple[str, str]] = Counter()
        for pair in sorted(self.before.keys() | self.after.keys()):
            was, now = self.before.get(pair), self.after.get(pair)
            bond = "-".join(sorted(self._atoms[number].GetSymbol() for number in pair))
            if was != now:
                fate = "formed" if not was else f"made {now}" if now else "broken"
                edits[f"{was or now} {bond} bond", fate] += 1
        told = [
            f"{with_article(bond)} is {fate}" if count == 1 else f"{count} {bond}s are {fate}"
            for (bond, fate), count in edits.items()
        ]
        if gained := atom_counts(_unmapped(self.product)):
            told.append(f"the reagents add {gained}")
        return f"At the green atoms, {listed(told)}." if told else "Hydrogen takes its place."


def narrate(
    change: ReactionMap, question: str, reasoning: str, aside: str, rng: Random, style: Style
) -> Explanation:
    """`reasoning` says why the reaction goes as it does, and `aside` what it leaves alone."""
    boxes = HALVES if change.reactants[1:] else (WHOLE,)
    painters = [MoleculePainter(m, style, b) for m, b in zip(change.reactants, boxes, strict=True)]

    def draw(caption: str, marks: Sequence[dict[int, str]]) -> Image:
        canvas = Canvas(style)
        canvas.caption(caption)
        for number, (painter, own, box) in enumerate(zip(painters, marks, boxes, strict=True), 1):
            painter.draw(canvas, own)
            if painters[1:]:
                canvas.text((16, (box[1] + box[3]) / 2), str(number), 21, bold=True)
        return canvas.image

    steps = StepRecorder(rng)
    groups = [find_groups(one) for one in change.reactants]
    if any(groups):
        steps.say_one(
            "Reactions happen at functional groups, so I mark the common ones in blue.",
            "To see what could react, I first colour the common functional groups blue.",
        )
        marks = [{atom: "blue" for site in own for atom in site.atoms} for own in groups]
        steps.show(draw("Functional groups", marks))
        for number, own in enumerate(groups, 1):
            counts = Counter(noun(site.group) for site in own).items()
            names = [with_article(name) if n == 1 else counted(n, name) for name, n in counts]
            subject = f"Reactant {number}" if groups[1:] else "The reactant"
            steps.say(f"{subject} has {listed(names)}." if names else "")
    steps.say(reasoning, aside, "I mark the atoms that react in green, and any that leave in red.")
    leaving = [_unmapped(one) for one in change.reactants]
    marks = [
        dict.fromkeys(change.sites(one), "green") | {atom.GetIdx(): "red" for atom in own}
        for one, own in zip(change.reactants, leaving, strict=True)
    ]
    steps.show(draw("Where it reacts", marks))
    lost = atom_counts([atom for own in leaving for atom in own])
    steps.say(
        f"The red part ({lost}) leaves." if lost else "No atom of the skeleton leaves.",
        change.edits(),
        pick(rng, "I redraw the result.", "Everything else is carried over to the product."),
    )
    gained = (atom.GetIdx() for atom in _unmapped(change.product))
    changed = dict.fromkeys([*change.sites(change.product), *gained], "green")
    steps.show(MoleculePainter(change.product, style).picture("The product", changed))
    steps.say(f"With the changed part in green, the product reads {change.smiles}.")
    return steps.explanation(draw("", [{}] * len(painters)), question)


def _bonds(molecule: Chem.Mol) -> dict[tuple[int, ...], str]:
    """The kind of each bond between two mapped atoms."""
    bonds = {}
    for bond in molecule.GetBonds():
        pair = sorted((bond.GetBeginAtom().GetAtomMapNum(), bond.GetEndAtom().GetAtomMapNum()))
        if all(pair):
            bonds[tuple(pair)] = BOND_KINDS.get(bond.GetBondTypeAsDouble(), "dative")
    return bonds


def _bonding(atom: Chem.Atom, unmapped: str) -> Counter[tuple[int | str, float]]:
    return Counter(
        (bond.GetOtherAtom(atom).GetAtomMapNum() or unmapped, bond.GetBondTypeAsDouble())
        for bond in atom.GetBonds()
    )


def _unmapped(molecule: Chem.Mol) -> list[Chem.Atom]:
    return [atom for atom in molecule.GetAtoms() if not atom.GetAtomMapNum()]
