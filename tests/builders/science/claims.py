"""Reading the claims out of traces."""

import re
from random import Random

from zebra_cot.builders import Style
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of


def task_named(config, name):
    return next(task for task in tasks_of(config) if task.name == name)


def states(config, name, count):
    for level in range(3):
        for index in range(count):
            yield sample_problem(task_named(config, name), level, "train", 1, index)


def traces(config, name, count=4):
    """Each problem with all its thoughts as one text."""
    for seed, state in enumerate(states(config, name, count)):
        steps = task_named(config, name).explain(state, Random(seed), Style(256)).steps
        yield state, " ".join(steps[::2])


def found(pattern, text):
    """The matches of a claim that every trace must make."""
    matches = re.findall(pattern, text)
    assert matches, f"{pattern} is not in: {text}"
    return matches


def letters(text):
    return re.findall(r"\b[A-Z]\b", text)


def check_sums(text):
    for terms, total in found(r"(\d+(?: \+ \d+)+) = (\d+)", text):
        assert sum(map(int, terms.split(" + "))) == int(total)
