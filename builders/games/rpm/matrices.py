"""Samples a matrix and its options.

The options are sampled first, as all 2 x 2 x 2 combinations of two values for each of three
deciding attributes. One is then chosen as the answer and the matrix is built to fit it, so the
options alone say nothing about the answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Literal

from zebra_cot.builders import State, retry
from zebra_cot.builders.games.rpm.attributes import Attribute, Value, slots
from zebra_cot.builders.games.rpm.rules import (
    fill_rows,
    predictions,
    rules_of,
    solve,
    tempting_rules,
)

DECIDING = 3
# By the hardest family, those allowed for the three deciding attributes, hardest first.
FAMILIES = {
    "step": (["step"], ["constant", "step"], ["constant"]),
    "three": (["three"], ["step", "three"], ["constant", "step"]),
    "combine": (["combine"], ["three"], ["step", "three"]),
}
BACKGROUND_FAMILIES = {"constant": ["constant"], "varied": ["step", "three"]}
TRAP_TRIES = 6

HardestRule = Literal["step", "three", "combine"]
Background = Literal["same", "constant", "varied"]


@dataclass(frozen=True)
class MatrixParameters:
    """`misleading` favours matrices whose first row also fits a simpler rule than the right one."""

    hardest_rule: HardestRule
    misleading: bool


@dataclass(frozen=True)
class BackgroundParameters(MatrixParameters):
    """For layouts with further attributes, which are alike in all options and only distract."""

    background: Background


def sample_matrix(
    rng: Random, attributes: Sequence[Attribute], parameters: MatrixParameters
) -> State:
    """The first of `attributes` is the count or places, and is always a deciding one.

    The others have too few distinct patterns, up to renaming, to fill the held-out splits.
    """
    deciding = [attributes[0], *rng.sample(attributes[1:], DECIDING - 1)]
    # Only a count or places can always take a step or be combined, so there it stays first.
    if parameters.hardest_rule == "three":
        rng.shuffle(deciding)
    offered = {
        attribute: _similar_values(rng, attribute)[: 2 if attribute in deciding else 1]
        for attribute in attributes
    }
    options = [dict(zip(attributes, mix, strict=True)) for mix in product(*offered.values())]
    rng.shuffle(options)
    right = rng.choice(options)

    matrix = {}
    for attribute in attributes:
        if attribute in deciding:
            families = FAMILIES[parameters.hardest_rule][deciding.index(attribute)]
        elif isinstance(parameters, BackgroundParameters) and parameters.background != "same":
            families = BACKGROUND_FAMILIES[parameters.background]
        else:
            matrix[attribute.key] = [right[attribute]] * 8
            continue
        tries = TRAP_TRIES if parameters.misleading and attribute == deciding[0] else 1
        for _ in range(tries):
            values = _values(rng, attribute, families, right[attribute], offered[attribute])
            if any(rule.third for rule in tempting_rules(attribute, values)):
                break
        matrix[attribute.key] = values
    return {
        "matrix": matrix,
        "options": {a.key: [option[a] for option in options] for a in attributes},
        "structure": "+".join(
            sorted(f"{a.kind}-{solve(a, matrix[a.key])[0].family}" for a in deciding)
        ),
    }


def _similar_values(rng: Random, attribute: Attribute) -> list[Value]:
    """Two values close enough to be confused."""
    first = rng.choice(attribute.values)
    if attribute.kind == "places":
        vacated = rng.choice(slots(first))
        taken = rng.choice([slot for slot in range(9) if slot not in slots(first)])
        return [first, int(first) ^ 1 << vacated ^ 1 << taken]
    others = [value for value in attribute.values if value != first]
    if attribute.kind == "count":
        others = [value for value in others if abs(int(value) - int(first)) <= 2]
    return [first, rng.choice(others)]


def _values(
    rng: Random, attribute: Attribute, families: list[str], last: Value, offered: list[Value]
) -> list[Value]:
    """Eight values whose simplest rule is in `families`, and whose only prediction is `last`."""

    def attempt() -> list[Value] | None:
        family = rng.choice(families)
        rule = rng.choice([rule for rule in rules_of(attribute) if rule.family == family])
        if (values := fill_rows(rng, attribute, rule, last)) is None:
            return None
        values = values[:8]
        # Otherwise merely appearing in the matrix would make a value more or less likely.
        if attribute.kind != "places" and not set(offered) <= set(values):
            return None
        if family == "combine" and len({tuple(values[at : at + 2]) for at in (0, 3, 6)}) < 3:
            return None
        is_unique = predictions(attribute, values) == {last} and solve(attribute, values)[0] == rule
        return values if is_unique else None

    return retry(attempt)
