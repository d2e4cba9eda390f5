"""Compares a problem with a transformed copy, by its identity and by the audit's canonical form."""

import json
import re
from functools import cache

from zebra_cot.builders.audit.canonical import canonical_digest
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of

SAME, DIFFERENT = (True, True), (False, False)


def tasks(config):
    return {task.name: task for task in tasks_of(config)}


@cache
def states(task, count=2, levels=(0, 1, 2)):
    return [
        json.loads(json.dumps(sample_problem(task, level, "train", 0, index)))
        for level in levels
        for index in range(count)
    ]


def compare(task, state, other):
    """Whether the groups agree, and whether the forms do."""
    forms = {canonical_digest(task.name, one) for one in (state, other)}
    assert None not in forms
    return task.group(state) == task.group(other), len(forms) == 1


def mirrored(rows):
    return [row[::-1] for row in rows]


def transposed(rows):
    """With `mirrored`, this generates all the symmetries of a square."""
    return ["".join(column) for column in zip(*rows, strict=True)]


def run_cells(text):
    """The cells that a text names, from 0, with those inside "(2, 1) to (2, 4)"."""
    runs = re.findall(r"\((\d+), (\d+)\)(?: to \(\d+, (\d+)\))?", text)
    return {(int(r) - 1, c) for r, a, b in runs for c in range(int(a) - 1, int(b or a))}
