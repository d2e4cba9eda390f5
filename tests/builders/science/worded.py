"""Traces of every size, with the words of their pictures."""

from functools import cache
from random import Random
from typing import NamedTuple

from tests.builders.science.claims import task_named
from zebra_cot.builders import Style
from zebra_cot.builders.generation import sample_problem


class Worded(NamedTuple):
    state: dict
    thoughts: list[str]
    words: list[str]

    @property
    def text(self):
        return " ".join(self.thoughts)


def tell(task, state, seed=0):
    explanation = task.explain(state, Random(seed), Style(256))
    return Worded(state, explanation.steps[::2], [step.words() for step in explanation.states])


@cache
def worded(config, name):
    task = task_named(config, name)
    levels = filter(task.has_level, [0, 0, 1, 1, 1, 2, 2, 2, 2, 2, 5, 8])
    return [
        tell(task, sample_problem(task, level, "train", 1, n), n) for n, level in enumerate(levels)
    ]
