"""Renaming a state, and comparing two by both their groups and their canonical forms."""

import json
import re
from functools import cache

from zebra_cot.builders.audit.canonical import canonical_digest
from zebra_cot.builders.generation import sample_problem


@cache
def states(task):
    return [sample_problem(task, level, "train", 2, n) for n in range(5) for level in range(3)]


def marks(task, state):
    return task.group(state), canonical_digest(task.name, json.loads(json.dumps(state)))


def differ(task, state, other):
    return not set(marks(task, state)) & set(marks(task, other))


def respelled(state, words):
    return json.loads(re.sub(r"\w+", lambda word: words.get(word[0], word[0]), json.dumps(state)))


def shuffled(rng, *vocabularies):
    return {
        old: new
        for words in map(list, vocabularies)
        for old, new in zip(words, rng.sample(words, len(words)), strict=True)
    }
