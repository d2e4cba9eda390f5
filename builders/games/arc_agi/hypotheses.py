"""The hypothesis space: finds the rules that fit the examples, and the near misses."""

from collections.abc import Iterator, Sequence

from zebra_cot.builders.games.arc_agi.boards import MAX_SIDE, Board, Pair, differences, size
from zebra_cot.builders.games.arc_agi.colour_steps import COLOUR
from zebra_cot.builders.games.arc_agi.completion_steps import COMPLETION
from zebra_cot.builders.games.arc_agi.geometry_steps import GEOMETRY
from zebra_cot.builders.games.arc_agi.object_steps import OBJECTS
from zebra_cot.builders.games.arc_agi.rules import Rule, applies, fitting_rules, result, run

FAMILIES = (GEOMETRY, OBJECTS, COLOUR, COMPLETION)
STEPS = {step.name: step for family in FAMILIES for stage in family for step in stage.steps}


def read_rule(codes: Sequence[str]) -> Rule:
    parts = (code.partition(":") for code in codes)
    return tuple(STEPS[name].in_colour(colour) for name, _, colour in parts)


def all_fitting(examples: Sequence[Pair]) -> list[Rule]:
    """The rules of every family that fit, shortest first."""
    return sorted(
        (rule for family in FAMILIES for rule in fitting_rules(family, examples)), key=len
    )


def first_failure(rule: Rule, examples: Sequence[Pair]) -> int | None:
    failures = (n for n, (given, wanted) in enumerate(examples) if result(rule, given) != wanted)
    return next(failures, None)


def wrong_guesses(rule: Rule, examples: Sequence[Pair], count: int) -> list[Rule]:
    """Up to `count` wrong rules that lead to `rule`, each one edit away from the next.

    Each edit lowers the error on the example that refuted the previous guess.
    """
    guesses: list[Rule] = []
    goal = rule
    for _ in range(count):
        # Substitutions are nearer misses than omissions, so they come last in the trace.
        kinds = [_substitutions(goal), _omissions(goal)] if goal == rule else [_omissions(goal)]
        found = (_nearest(kind, goal, examples) for kind in kinds)
        if (guess := next(filter(None, found), None)) is None:
            break
        guesses.insert(0, goal := guess)
    return guesses


def _substitutions(rule: Rule) -> Iterator[Rule]:
    names = {step.name for step in rule}
    stages = next(
        family
        for family in FAMILIES
        if names <= {step.name for stage in family for step in stage.steps}
    )
    for index, step in enumerate(rule):
        peers = next(stage.steps for stage in stages if STEPS[step.name] in stage.steps)
        for peer in peers:
            if peer.name != step.name:
                yield (*rule[:index], peer.in_colour(step.colour), *rule[index + 1 :])


def _omissions(rule: Rule) -> Iterator[Rule]:
    if len(rule) > 1:
        yield from (rule[:index] + rule[index + 1 :] for index in range(len(rule)))


def _nearest(rules: Iterator[Rule], better: Rule, examples: Sequence[Pair]) -> Rule | None:
    """Of the rules worse than `better`, the one that fits most examples, then has least error."""
    ranked = []
    for rule in rules:
        if (failure := first_failure(rule, examples)) is None:
            continue
        given, wanted = examples[failure]
        boards = run(rule, given)
        error = _error(boards[-1], wanted)
        if (
            # A step with no effect on the example would be an implausible guess.
            len(set(boards)) == len(boards)
            and max(size(boards[-1])) <= min(MAX_SIDE, 2 * max(size(wanted)))
            and error > _error(result(better, given), wanted)
            and all(applies(rule, board) for board, _ in examples[: failure + 1])
        ):
            ranked.append(((-failure, error), rule))
    return min(ranked, key=lambda entry: entry[0])[1] if ranked else None


def _error(attempt: Board, wanted: Board) -> float:
    rows, columns = size(wanted)
    if size(attempt) != (rows, columns):
        return 1 + abs(len(attempt) - rows) + abs(len(attempt[0]) - columns)
    return len(differences(attempt, wanted)) / (rows * columns)
