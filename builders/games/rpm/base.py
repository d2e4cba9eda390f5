"""The base class of the matrix tasks, whose traces solve one attribute at a time."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from itertools import starmap
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task
from zebra_cot.builders.games.rpm import phrases
from zebra_cot.builders.games.rpm.attributes import Attribute, Panel
from zebra_cot.builders.games.rpm.figures import Layout
from zebra_cot.builders.games.rpm.matrices import sample_matrix
from zebra_cot.builders.games.rpm.picture import MatrixPainter
from zebra_cot.builders.games.rpm.rules import solve, tempting_rule
from zebra_cot.builders.games.symmetry import first_occurrences, orientations
from zebra_cot.builders.task import OPTION_LETTERS
from zebra_cot.builders.wording import listed, pick, sentences, the


class MatrixTask(Task):
    config = "rpm"
    answer_type = "choice"
    # The variants of the layout, each as the keys that it adds to `state`.
    variants: ClassVar[Sequence[State]] = ({},)

    @abstractmethod
    def attributes(self, state: State) -> Sequence[Attribute]:
        """The variant's attributes. The first is the count or places, which can be combined."""

    @abstractmethod
    def layout(self, state: State) -> Layout:
        """How the state's variant draws a panel."""

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        variant = rng.choice(self.variants)
        return {**variant, **sample_matrix(rng, self.attributes(variant), difficulty)}

    def identity(self, state: State) -> Any:
        """The deciding attributes' values, whatever the layout and the order of rows 1 and 2."""
        deciding = [
            (attribute.kind, state["matrix"][attribute.key])
            for attribute in self.attributes(state)
            if len(set(state["options"][attribute.key])) > 1
        ]
        swapped = [(kind, [*values[3:6], *values[:3], *values[6:]]) for kind, values in deciding]
        return min(sorted(starmap(_canonical, order)) for order in (deciding, swapped))

    def choices(self, state: State) -> Sequence[str]:
        return list(OPTION_LETTERS)

    def answer(self, state: State) -> str:
        wanted = {a.key: solve(a, state["matrix"][a.key])[1] for a in self.attributes(state)}
        return OPTION_LETTERS[_panels(state["options"]).index(wanted)]

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        painter = MatrixPainter(self.layout(state), style)
        attributes = self.attributes(state)
        deciding = [a for a in attributes if len(set(state["options"][a.key])) > 1]
        rng.shuffle(deciding)
        steps = StepRecorder(rng)
        steps.say(_plan(rng, deciding, [a for a in attributes if a not in deciding]))
        out: list[str] = []
        for attribute in deciding:
            values, offered = state["matrix"][attribute.key], state["options"][attribute.key]
            rule, wanted = solve(attribute, values)
            caption = attribute.noun.capitalize()
            # The last attribute's first picture leaves one easy inference, so it reveals the
            # answer.
            reveal_step = steps.shown + 1
            steps.say(_introduce(rng, attribute, is_first=not steps.shown))
            view = partial(painter.view, attribute, values, offered, out)
            if trap := tempting_rule(attribute, values):
                steps.say(f"Row 1 suggests that {phrases.statement(attribute, trap)}.")
                steps.say_one("I test that on row 2.", "Row 2 has to agree.")
                steps.show(view(f"{caption}: a guess", {0: True, 1: False}))
                steps.say(
                    phrases.refutation(attribute, trap, values[3:6]),
                    f"I check instead whether in each row {phrases.statement(attribute, rule)}.",
                )
            steps.show(view(caption, {0: True, 1: True} if trap else {}))
            dropped = [
                letter
                for letter, value in zip(OPTION_LETTERS, offered, strict=True)
                if value != wanted and letter not in out
            ]
            out = sorted(out + dropped)
            steps.rule_out(out)
            steps.say(
                phrases.reading(rng, attribute, rule, values),
                phrases.deduction(rng, attribute, rule, [*values[6:], wanted]),
                _elimination(rng, dropped, [each for each in OPTION_LETTERS if each not in out]),
            )

        answer, panels, options = self.answer(state), _panels(state["matrix"]), state["options"]
        right = _panels(options)[OPTION_LETTERS.index(answer)]
        steps.say_one("I put it into the gap.", "I check it in place.")
        steps.show(painter.matrix([*panels, right], f"The matrix with {answer}"))
        steps.say_one(
            f"With {answer} in place, row 3 follows the same rules as the rows above it.",
            f"Row 3 now obeys every rule of rows 1 and 2, so the answer is {answer}.",
        )
        pictures = painter.matrix(panels, "Matrix"), painter.options(_panels(options))
        return steps.explanation(*pictures, _ask(rng), reveal_step=reveal_step)


def _canonical(kind: str, values: list[Any]) -> tuple[str, Any]:
    """A canonical form, up to renaming shapes, sizes and shades, and the symmetries of places."""
    if kind == "places":
        grids = ([f"{bits:09b}"[at : at + 3] for at in (0, 3, 6)] for bits in values)
        return kind, min(zip(*map(orientations, grids), strict=True))
    return kind, values if kind == "count" else first_occurrences(values)


def _panels(columns: State) -> list[Panel]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _ask(rng: Random) -> str:
    question = pick(
        rng,
        "The three rows of the matrix follow the same rules. Which option is the missing panel?",
        "Which option replaces the question mark, so that every row follows the same rules?",
        "Find the rules that run along each row of the matrix. Which option completes row 3?",
    )
    return f"{question} Answer with a letter from A to H."


def _plan(rng: Random, deciding: Sequence[Attribute], shared: Sequence[Attribute]) -> str:
    nouns = the(attribute.noun for attribute in deciding)
    agreed = f"They all agree on {the(a.noun for a in shared)}." if shared else ""
    plan = pick(
        rng,
        "A rule is easier to see with everything else stripped away.",
        "Each difference needs a rule of its own, so I take them one at a time.",
    )
    return sentences(f"The options differ in {nouns}.", agreed, plan)


def _introduce(rng: Random, attribute: Attribute, is_first: bool) -> str:
    lead = "First" if is_first else pick(rng, "Next", "Now")
    action = pick(rng, f"isolate the {attribute.noun}", f"draw only the {attribute.noun}")
    return f"{lead} I {action}."


def _elimination(rng: Random, dropped: Sequence[str], left: Sequence[str]) -> str:
    if len(left) == 1:
        return f"That rules out {dropped[0]}, and only {left[0]} is left."
    return pick(
        rng,
        f"That rules out {listed(dropped)}, leaving {listed(left)}.",
        f"Options {listed(dropped)} do not match; {listed(left)} remain.",
    )
