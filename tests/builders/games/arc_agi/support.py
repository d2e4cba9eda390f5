import re
from functools import cache

import numpy as np

from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of

TASKS = {task.name: task for task in tasks_of("arc_agi")}
NAMES = ["black", "blue", "red", "green", "yellow", "grey", "pink", "orange", "cyan", "brown"]


@cache
def problems(name, count, levels=(0, 1, 2)):
    return [
        sample_problem(TASKS[name], level, "train", 1, index)
        for level in levels
        for index in range(count)
    ]


def extent(mask):
    spans = [(at.min() + 1, at.max() + 1) for at in np.nonzero(mask)]
    return " and ".join(
        f"{noun} {first}" if first == last else f"{noun}s {first} to {last}"
        for noun, (first, last) in zip(("row", "column"), spans, strict=True)
    )


def check_changes(text, before, after):
    """Check what `text` says of cells that change, and count its claims."""
    totals = re.findall(r"(\d+) cells? (?:change|turn)", text)
    for total in totals:
        assert int(total) == (before != after).sum()
    for new in re.findall(r"cells turn (?!from)(\w+)", text):
        assert (after[before != after] == NAMES.index(new)).all()
    for count, old, new in re.findall(r"(\d+) (?:cells? turns? )?from (\w+) to (\w+)", text):
        assert int(count) == ((before == NAMES.index(old)) & (after == NAMES.index(new))).sum()
    return len(totals)


def counts(grid):
    return np.bincount(grid.ravel(), minlength=10)[1:]


def _contains(whole, part):
    windows = np.lib.stride_tricks.sliding_window_view(whole, part.shape)
    return (windows == part).all((2, 3)).any()


def _gained(given, output):
    return {NAMES[colour] for colour in set(output.flat) - set(given.flat) - {0}}


def _ratio(words):
    return {"half": 0.5, "just": 1, "twice": 2}.get(words) or int(words.split()[0])


FACTS = {
    "the grid keeps its size": lambda a, b: a.shape == b.shape,
    "height and width trade places": lambda a, b: a.shape == b.T.shape,
    r"the output is (.+) as tall and (.+) as wide as the input": lambda a, b, tall, wide: (
        b.shape == (len(a) * _ratio(tall), len(a.T) * _ratio(wide))
    ),
    r"the output is (\d+) by (\d+)": lambda a, b, *shape: b.shape == tuple(map(int, shape)),
    "the output has more cells than the input": lambda a, b: b.size > a.size,
    "the output has fewer cells than the input": lambda a, b: b.size < a.size,
    "only black cells change": lambda a, b: not a[a != b].any(),
    "cells are only erased": lambda a, b: not b[a != b].any(),
    "the shapes stay where they are and only their colours change": lambda a, b: (
        (a > 0) == (b > 0)
    ).all(),
    "the output is a piece of the input": _contains,
    "the output contains the input": lambda a, b: _contains(b, a),
    "every colour but black keeps its number of cells": lambda a, b: (counts(a) == counts(b)).all(),
    "the output brings in (.+)": lambda a, b, names: (
        _gained(a, b) == set(re.split(", | and ", names))
    ),
    "the output has a colour that the input lacks": _gained,
    "some colour of the input disappears": lambda a, b: _gained(b, a),
    "no new colour is painted": lambda a, b: not _gained(a, b),
    "the output gains left-right symmetry": lambda a, b: (
        (b == b[:, ::-1]).all() and (a != a[:, ::-1]).any()
    ),
    "the output gains top-bottom symmetry": lambda a, b: (
        (b == b[::-1]).all() and (a != a[::-1]).any()
    ),
}


def is_true(clause, given, output):
    """Raises on a clause that it does not know."""
    (verdict,) = (
        test(given, output, *match.groups())
        for pattern, test in FACTS.items()
        if (match := re.fullmatch(pattern, clause))
    )
    return bool(verdict)


def overview_clauses(text):
    match = re.search(r"(?:In every example|Across the examples), ([^.]+)", text)
    return re.split(rf", (?:and )?(?!and |{'|'.join(NAMES)})", match[1]) if match else []
