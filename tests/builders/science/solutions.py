"""Checks on worked solutions, shared by the geometry and physics tests."""

import math
import re
from functools import cache
from itertools import combinations, pairwise
from random import Random
from unittest.mock import Mock, patch

import numpy as np

from zebra_cot.builders import Style
from zebra_cot.builders.drawing import label_boxes, scene
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.science.diagram import Diagram
from zebra_cot.rows import DIFFICULTIES

TERM = r"(?:(?:sin|cos|tan) \d[\d.]*°|[\d(√π−][\d.()√π²°/−]*)"
SUM = rf"{TERM}(?: [+−×/] {TERM})*"
CHAIN = re.compile(rf"(?<![\w√(°²′″₁₂])(?<![+−×/] )(?<!sin )(?<!cos ){SUM}(?: [=≈] {SUM})+")


def problems(task, count):
    return [
        sample_problem(task, difficulty, "train", 3, index)
        for difficulty in DIFFICULTIES
        for index in range(count)
    ]


@cache
def words(task, count=25):
    """(state, question, thoughts) of many problems, which is cheap with no pictures drawn."""
    blank = Mock()
    with patch.object(
        Diagram, "fitted", lambda _, frames: Mock(render=lambda _: [blank] * len(frames))
    ):
        told = [
            (s, task.explain(s, Random(n), Style())) for n, s in enumerate(problems(task, count))
        ]
    return [(state, it.question[1], it.steps[::2]) for state, it in told]


def value(text):
    text = re.sub(r"(sin|cos|tan) ([\d.]+)°", r"\1(radians(\2))", text.rstrip("."))
    text = re.sub(r"(?<=\d)(?=[√π])", "*", text)
    text = re.sub(r"√([\d.]+)", r"√(\1)", text)
    spelling = {"−": "-", "×": "*", "²": "**2", "°": "", "π": "pi", "√": "sqrt"}
    return eval(text.translate(str.maketrans(spelling)), vars(math).copy())


def sums(thoughts):
    """Each pair of neighbours in a chain such as "2 + 3 = 5", as (text, left, right)."""
    for chain in CHAIN.findall(" ".join(thoughts)):
        for left, right in pairwise(re.split(" [=≈] ", chain)):
            yield chain, value(left), value(right)


def crowded_labels(task, count):
    """The labels that touch a line or each other, found from pictures drawn without them."""
    faults = []
    for state in problems(task, count):
        labelled = task.explain(state, Random(0), Style())
        with patch.object(scene, "_label_marks", lambda _: []):
            bare = task.explain(state, Random(0), Style())
        pictures = ([it.question[0], *it.steps[1::2]] for it in (labelled, bare))
        for picture, lines in zip(*pictures, strict=True):
            boxes = label_boxes(picture)
            # Tints are lighter than this, and every line is darker.
            faults += [text for text, box in boxes if np.min(lines.crop(box).convert("L")) < 150]
            faults += [
                (one, other)
                for (one, a), (other, b) in combinations(boxes, 2)
                if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
            ]
    return faults


def problem_labels(task, state):
    return [text for text, _ in label_boxes(task.explain(state, Random(0), Style(256)).question[0])]
