"""The base class of the matrix tasks, whose traces solve one attribute at a time."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import starmap
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task
from zebra_cot.builders.games.rpm import phrases
from zebra_cot.builders.games.rpm.attributes import Attribute, Panel
from zebra_cot.builders.games.rpm.figures import Layout
from zebra_cot.builders.games.rpm.matrices import (
    Background,
    BackgroundParameters,
    HardestRule,
    MatrixParameters,
    sample_matrix,
)
from zebra_cot.builders.games.rpm.picture import MatrixPainter
from zebra_cot.builders.games.rpm.rules import solve
from zebra_cot.builders.games.rpm.views import AttributeView
from zebra_cot.builders.levels import HARD, by_level
from zebra_cot.builders.symmetry import first_occurrences, orientations
from zebra_cot.builders.task import OPTION_LETTERS
from zebra_cot.builders.wording import listed, pick, sentences, the


class MatrixTask(Task):
    config = "rpm"
    answer_type = "choice"
    # Three rules settle eight options, so further rules would only pad the trace.
    max_level = HARD
    # The variants of the layout, each as the keys that it adds to `state`.
    variants: ClassVar[Sequence[State]] = ({},)

    @abstractmethod
    def attributes(self, state: State) -> Sequence[Attribute]:
        """The variant's attributes. The first is the count or places, which can be combined."""

    @abstractmethod
    def layout(self, state: State) -> Layout:
        """How the state's variant draws a panel."""

    def parameters(self, level: int) -> MatrixParameters:
        rules: tuple[HardestRule, HardestRule, HardestRule] = "step", "three", "combine"
        others: tuple[Background, Background, Background] = "same", "constant", "varied"
        return BackgroundParameters(by_level(level, *rules), level >= 1, by_level(level, *others))

    def sample(self, rng: Random, parameters: MatrixParameters, split: str) -> State:
        variant = rng.choice(self.variants)
        return {**variant, **sample_matrix(rng, self.attributes(variant), parameters)}

    def identity(self, state: State) -> Any:
        """The deciding attributes' values, whatever the layout and the order of rows 1 and 2."""
        deciding = [(a.kind, state["matrix"][a.key]) for a in self.deciding(state)]
        swapped = [(kind, [*values[3:6], *values[:3], *values[6:]]) for kind, values in deciding]
        return min(sorted(starmap(_canonical, order)) for order in (deciding, swapped))

    def choices(self, state: State) -> Sequence[str]:
        return list(OPTION_LETTERS)

    def answer(self, state: State) -> str:
        wanted = {a.key: solve(a, state["matrix"][a.key])[1] for a in self.attributes(state)}
        return OPTION_LETTERS[_panels(state["options"]).index(wanted)]

    def deciding(self, state: State) -> list[Attribute]:
        """The attributes in which the options differ."""
        return [a for a in self.attributes(state) if len(set(state["options"][a.key])) > 1]

    def views(self, state: State, order: Sequence[Attribute]) -> list[AttributeView]:
        """The pictures of a trace that takes the attributes in this order."""
        views: list[AttributeView] = []
        for attribute in order:
            left = views[-1].matching if views else OPTION_LETTERS
            options = zip(OPTION_LETTERS, state["options"][attribute.key], strict=True)
            offered = {letter: value for letter, value in options if letter in left}
            views.append(AttributeView(attribute, tuple(state["matrix"][attribute.key]), offered))
        return views

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        deciding = self.deciding(state)
        rng.shuffle(deciding)
        shared = [a for a in self.attributes(state) if a not in deciding]
        steps = StepRecorder(rng, _plan(rng, deciding, shared))
        for view in self.views(state, deciding):
            attribute, values = view.attribute, view.values
            steps.say(_introduce(rng, attribute, is_first=not steps.shown))
            steps.show(view.picture(style), view)
            rule, wanted = solve(attribute, values)
            dropped = [letter for letter in view.offered if letter not in view.matching]
            steps.say(
                phrases.inference(rng, attribute, values),
                phrases.deduction(rng, attribute, rule, [*values[6:], wanted]),
                _elimination(rng, dropped, view.matching),
            )
        painter = MatrixPainter(self.layout(state), style)
        matrix, options = _panels(state["matrix"]), _panels(state["options"])
        return steps.explanation(painter.matrix(matrix), painter.options(options), _ask(rng))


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
    action = pick(rng, f"isolate the {attribute.noun}", f"look only at the {attribute.noun}")
    return f"{lead} I {action}."


def _elimination(rng: Random, dropped: Sequence[str], left: Sequence[str]) -> str:
    if len(left) == 1:
        return f"That rules out {dropped[0]}, and only {left[0]} is left."
    return pick(
        rng,
        f"That rules out {listed(dropped)}, leaving {listed(left)}.",
        f"Options {listed(dropped)} do not match; {listed(left)} remain.",
    )
