"""Guessers that see the options but not the matrix."""

from collections import Counter
from random import Random

import pytest

from tests.builders.games.rpm.checkers import rows, shared
from tests.builders.games.rpm.support import LETTERS, TASKS, problems
from zebra_cot.builders.audit.guessing import MARGIN_OVER_CHANCE, GuessScore

PER_LEVEL = 150
LIMIT = 1 / 8 + MARGIN_OVER_CHANCE


def puzzles(name):
    """Options as sets of (attribute, value), with the index of the right one."""
    for state in problems(name, PER_LEVEL):
        columns = state["options"]
        options = [{(key, values[n]) for key, values in columns.items()} for n in range(8)]
        yield options, LETTERS.index(TASKS[name].answer(state))


def shared_attributes(option, options):
    return sum(len(option & other) for other in options)


def most_shared(puzzles):
    for options, right in puzzles:
        yield max(options, key=lambda one: shared_attributes(one, options)) == options[right]


def least_shared(puzzles):
    for options, right in puzzles:
        yield min(options, key=lambda one: shared_attributes(one, options)) == options[right]


def learned_values(puzzles):
    """An online guesser that learns which values tend to be right when they are offered."""
    merit = Counter()
    for options, right in puzzles:
        yield max(options, key=lambda one: sum(merit[value] for value in one)) == options[right]
        merit.update([*options[right]] * len(options))
        merit.subtract(value for option in options for value in option)


def guess_score(guesser, puzzles):
    hits = list(guesser(puzzles))
    return GuessScore(guesser.__name__, sum(hits), len(hits), LIMIT)


@pytest.mark.parametrize("guesser", [most_shared, least_shared, learned_values])
def test_option_only_guessers_score_at_chance(guesser):
    result = guess_score(guesser, [puzzle for name in TASKS for puzzle in puzzles(name)])
    assert result.hits / result.trials < LIMIT, str(result)


@pytest.mark.parametrize("name", TASKS)
def test_the_options_are_distinct_and_equally_typical(name):
    for options, _ in puzzles(name):
        assert len(set(map(frozenset, options))) == 8
        assert len({shared_attributes(option, options) for option in options}) == 1


def test_the_guessers_beat_options_that_leak():
    rng = Random(0)
    one_change_each, alphabetical = [], []
    for options, right in puzzles("rpm_split"):
        answer = options[right]
        variants = [answer ^ {rng.choice(sorted(answer)), ("changed", n)} for n in range(7)]
        one_change_each.append(([*variants, answer], 7))
        alphabetical.append((options, options.index(min(options, key=sorted))))
    assert guess_score(most_shared, one_change_each).too_good
    assert guess_score(learned_values, alphabetical).too_good


@pytest.mark.parametrize("name", TASKS)
def test_only_hard_matrices_need_arithmetic(name):
    arithmetic = {"sum", "difference", "union", "xor", "overlap", "minus"}
    for number, state in enumerate(problems(name, PER_LEVEL)):
        key = "places" if "places" in state["matrix"] else "count"
        right = state["options"][key][LETTERS.index(TASKS[name].answer(state))]
        rules = shared(key, rows([*state["matrix"][key], right]))
        assert (rules <= arithmetic) == (number >= 2 * PER_LEVEL)
