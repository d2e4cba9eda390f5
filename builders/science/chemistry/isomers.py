"""Which of four molecules is a constitutional isomer of a given one."""

from dataclasses import dataclass, replace
from random import Random

from PIL.Image import Image
from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task, register_task, retry
from zebra_cot.builders.drawing import Canvas
from zebra_cot.builders.science.chemistry import counting
from zebra_cot.builders.science.chemistry.picture import HALVES, MoleculePainter
from zebra_cot.builders.science.chemistry.skeletons import with_one_halogen
from zebra_cot.builders.wording import listed, pick

LETTERS = "ABCD"
CARBONS = {"easy": (8, 9), "medium": (9, 10), "hard": (10, 11)}
EXTRA_ATOMS = {"easy": 0, "medium": 1, "hard": 2}
TARGET_BOX = (110, 4, 440, 170)
OPTION_BOXES = [(x + 22, y + 4, x + 254, y + 166) for y in (172, 342) for x in (0, 256)]


@dataclass(frozen=True)
class Composition:
    """Determines a formula. Each degree of `unsaturation` becomes a ring or a C=O."""

    carbons: int
    unsaturation: int
    extras: tuple[str, ...]

    def assemble(self, rng: Random) -> str | None:
        has_ring = self.unsaturation == 2 or (self.unsaturation == 1 and rng.random() < 0.5)
        size = rng.randint(4, min(6, self.carbons)) if has_ring else 1
        molecule = Chem.RWMol(Chem.MolFromSmiles(f"C1{'C' * (size - 1)}1" if has_ring else "C"))
        # Three neighbours at most, and one heteroatom on a carbon: stable and easy to read.
        degrees = dict.fromkeys(range(size), 2 if has_ring else 0)
        for number, symbol in enumerate(["C"] * (self.carbons - size) + ["O", *self.extras]):
            if not (free := [atom for atom, degree in degrees.items() if degree < 3]):
                return None
            anchor, new = rng.choice(free), molecule.AddAtom(Chem.Atom(symbol))
            is_carbonyl = number == self.carbons - size and self.unsaturation > has_ring
            molecule.AddBond(anchor, new, Chem.BondType.values[2 if is_carbonyl else 1])
            degrees |= {anchor: degrees[anchor] + 1, new: 1} if symbol == "C" else {anchor: 3}
        Chem.SanitizeMol(molecule)
        return str(Chem.MolToSmiles(molecule))

    def near_misses(self) -> list["Composition"]:
        """The compositions that differ from this one by a CH2 or an H2."""
        sizes = [replace(self, carbons=self.carbons + step) for step in (-1, 1)]
        others = [u for u in range(3) if abs(u - self.unsaturation) == 1]
        return [*sizes, *(replace(self, unsaturation=u) for u in others * 2)]


@register_task
class Isomers(Task):
    """Pick the constitutional isomer of a molecule from four candidates."""

    config = "chemistry"
    name = "isomers"
    answer_type = "choice"
    examines_options = True

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def attempt() -> State | None:
            extras = tuple(rng.choices(["O", "N", "Cl", "F"], k=EXTRA_ATOMS[difficulty]))
            composition = Composition(rng.randint(*CARBONS[difficulty]), rng.randint(0, 2), extras)
            target, isomer = composition.assemble(rng), composition.assemble(rng)
            if not target or not isomer or target == isomer:
                return None
            if not self.belongs({"smiles": target, "options": [isomer]}, split):
                return None
            near_misses = rng.choices(composition.near_misses(), k=2)
            options = [isomer, *(miss.assemble(rng) for miss in near_misses)]
            # The target itself, rotated, is the last wrong option.
            options.append(target)
            if None in options or len(set(options)) < len(LETTERS):
                return None
            return {"smiles": target, "options": rng.sample(options, len(options))}

        return retry(attempt)

    def identity(self, state: State) -> list[str]:
        """The target and its isomer, in either order. The distractors are ignored."""
        return sorted(map(with_one_halogen, (state["smiles"], _isomer(state))))

    def choices(self, state: State) -> list[str]:
        return list(LETTERS)

    def answer(self, state: State) -> str:
        return LETTERS[state["options"].index(_isomer(state))]

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        target = Chem.MolFromSmiles(state["smiles"])
        options = dict(zip(LETTERS, map(Chem.MolFromSmiles, state["options"]), strict=True))
        above, answer = MoleculePainter(target, style, HALVES[0]), self.answer(state)
        steps = StepRecorder(rng)
        steps.say_one(
            "An isomer has the same formula, with the atoms joined in another way.",
            "Two things must hold: an equal formula, and a different skeleton or placing.",
        )
        steps.say(
            "I start with the target, and write on each carbon how many hydrogens it carries."
        )
        base = Canvas(style)
        above.draw(base, numbers=counting.hydrogens_on_carbons(target))
        base.text((8, 50), "Target", 17, anchor="lm", bold=True)
        steps.show(base.image)
        steps.say(f"The target has {_describe_formula(target)}.")
        for letter in steps.examine(LETTERS, answer):
            option, canvas = options[letter], base.copy()
            steps.say_one(f"Now I count {letter}.", f"I set {letter} below the target.")
            painter = MoleculePainter(option, style, HALVES[1], flip=True)
            painter.draw(canvas, numbers=counting.hydrogens_on_carbons(option))
            canvas.text((8, 290), letter, 20, anchor="lm", bold=True)
            steps.show(canvas.image)
            steps.say(f"{letter} has {_describe_formula(option)}.", _verdict(target, option))
        steps.say(f"Only {answer} has the same formula and a different structure.")
        question = pick(
            rng,
            "Which of the molecules A to D is a constitutional isomer of the target?",
            "One of A, B, C and D is a structural isomer of the target molecule. Which?",
        )
        return steps.explanation(
            _question_picture(style, target, options), f"{question} Give its letter."
        )


def _isomer(state: State) -> str:
    wanted = CalcMolFormula(Chem.MolFromSmiles(state["smiles"]))
    others: list[str] = [smiles for smiles in state["options"] if smiles != state["smiles"]]
    return next(one for one in others if CalcMolFormula(Chem.MolFromSmiles(one)) == wanted)


def _describe_formula(molecule: Chem.Mol) -> str:
    return (
        f"{counting.atom_counts(molecule.GetAtoms())}. Its {counting.hydrogen_sum(molecule)}, "
        f"so it is {CalcMolFormula(molecule)}"
    )


def _verdict(target: Chem.Mol, option: Chem.Mol) -> str:
    ours, theirs = counting.elements(target), counting.elements(option)
    if ours != theirs:
        gap = listed(f"{abs(ours[s] - theirs[s])} {s}" for s in "CH" if ours[s] != theirs[s])
        return f"That is {gap} too {'many' if theirs['H'] > ours['H'] else 'few'}."
    if Chem.MolToSmiles(target) == Chem.MolToSmiles(option):
        return "The formula fits, but this is the target itself turned round, so it is no isomer."
    return "The formula fits, and its atoms are joined in another way than the target's."


def _question_picture(style: Style, target: Chem.Mol, options: dict[str, Chem.Mol]) -> Image:
    canvas = Canvas(style)
    MoleculePainter(target, style, TARGET_BOX).draw(canvas)
    canvas.text((10, 18), "Target", 19, anchor="lm", bold=True)
    for (letter, option), box in zip(options.items(), OPTION_BOXES, strict=True):
        MoleculePainter(option, style, box, flip=True).draw(canvas)
        canvas.rectangle(
            (box[0] - 22, box[1] - 4, box[2] + 2, box[3] + 4), None, style.theme.line, 1
        )
        canvas.text((box[0] - 9, box[1] + 12), letter, 19, bold=True)
    return canvas.image
