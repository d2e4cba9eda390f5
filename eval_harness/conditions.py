"""Conditions: how much of a row's trace, the scaffold, is put in the prompt."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle

from zebra_cot.clients.prompts import Prompt, pictures, texts
from zebra_cot.errors import InputError
from zebra_cot.eval_harness.eval_sets import Example
from zebra_cot.trace import cut_after_image
from zebra_cot.views import view_steps

DEFAULT_CONDITIONS = "q,1mt,2mt,2mt-text"

_DESCRIPTIONS = {
    "": "with {}",
    "text": "with the text of {}",
    "words": "with {}, but words in place of the pictures",
    "images": "with the pictures of {}",
    "swapped": "with {}, but another row's pictures",
    "blind": "with {}, but no problem picture",
}


@dataclass(frozen=True)
class Condition:
    """The question and the first `steps` steps, or all if None. A step ends with a picture."""

    steps: int | None
    variant: str = ""

    @property
    def name(self) -> str:
        stem = {None: "full", 0: "q"}.get(self.steps, f"{self.steps}mt")
        return f"{stem}-{self.variant}" if self.variant else stem

    @property
    def description(self) -> str:
        if self.steps == 0:
            return "the question without its pictures" if self.variant else "the question alone"
        special = {None: "the whole trace", 1: "the first step"}
        given = special.get(self.steps, f"the first {self.steps} steps")
        return _DESCRIPTIONS[self.variant].format(given)

    def steps_given(self, solution: Prompt) -> int:
        """Counted like `reveal_step`: one per picture, plus one for the closing thought."""
        count = len(pictures(solution.steps))
        return count + 1 if self.steps is None else min(self.steps, count)

    def prompt(self, example: Example) -> Prompt:
        question, steps = example.solution.question, example.solution.steps
        if self.steps is not None:
            steps = cut_after_image(steps, self.steps)
        match self.variant:
            case "text" | "words":
                steps = tuple(view_steps(steps, self.variant, example.row))
            case "images":
                steps = pictures(steps)
            case "swapped":
                swapped_images = cycle(example.swapped_images)
                steps = tuple(p if isinstance(p, str) else next(swapped_images) for p in steps)
            case "blind":
                question = texts(question)
        return Prompt(question, steps)


def parse_conditions(names: str | Iterable[str]) -> list[Condition]:
    conditions = [_parse(name) for name in split_names(names)]
    if not conditions:
        raise InputError(f"No conditions were given. The usual ones are {DEFAULT_CONDITIONS}.")
    return list(dict.fromkeys(conditions))


def split_names(names: str | Iterable[str]) -> list[str]:
    listed = names if isinstance(names, str) else ",".join(names)
    return listed.replace(",", " ").split()


def references(conditions: list[Condition]) -> dict[str, list[str]]:
    """The conditions that each one is compared with: q, and its own controls."""
    return {
        condition.name: [
            other.name
            for other in conditions
            if (other == Condition(0) and condition.steps != 0)
            or (other.steps == condition.steps and other.variant and not condition.variant)
        ]
        for condition in conditions
    }


def _parse(name: str) -> Condition:
    stem, dash, variant = name.lower().partition("-")
    if variant in _DESCRIPTIONS and bool(dash) == bool(variant):
        if re.fullmatch(r"[1-9][0-9]{0,2}mt", stem):
            return Condition(int(stem.removesuffix("mt")), variant)
        if stem == "q" and variant in ("", "blind"):
            return Condition(0, variant)
        if stem == "full" and variant in ("text", "words"):
            return Condition(None, variant)
    raise InputError(
        f"Unknown condition {name!r}. Use q, q-blind, full-words, full-text, or kmt with k from 1 "
        "to 999, alone or ending in -words, -text, -images, -swapped or -blind, as in "
        f"{DEFAULT_CONDITIONS}."
    )
