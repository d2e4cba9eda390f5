"""A message keeps its split under any cipher or key, and with its words in any order."""

from itertools import pairwise

import pytest

from tests.builders.games.disguises import DIFFERENT, SAME, compare, states, tasks
from zebra_cot.builders.audit.canonical import FORMS

TASKS = tasks("ciphers")


@pytest.mark.parametrize("name", [name for name in TASKS if name.endswith("encode")])
def test_reordered_words_under_another_key(name):
    for state, other in pairwise(states(TASKS[name])):
        words = " ".join(reversed(state["plaintext"].replace("I", "J").split()))
        assert compare(TASKS[name], state, other | {"plaintext": words}) == SAME
        assert compare(TASKS[name], state, other) == DIFFERENT


@pytest.mark.parametrize("name", [name for name in TASKS if name.endswith("decode")])
def test_a_ciphertext_counts_as_its_message(name):
    for state in states(TASKS[name], 10):
        message = {"plaintext": TASKS[name].answer(state)}
        assert FORMS[name](state) == FORMS["scytale_encode"](message)
        assert TASKS[name].group(state) == TASKS["scytale_encode"].group(message)
