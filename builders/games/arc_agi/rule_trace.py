"""The trace for a rule: refute wrong guesses, confirm the right one, then apply it to the test."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from zebra_cot.builders import Explanation, StepRecorder, Style
from zebra_cot.builders.games.arc_agi.boards import Board, Pair, coloured, differences, size, tally
from zebra_cot.builders.games.arc_agi.facts import (
    changes,
    colour_at,
    dimensions,
    extent,
    holds,
    shared_facts,
)
from zebra_cot.builders.games.arc_agi.hypotheses import first_failure, wrong_guesses
from zebra_cot.builders.games.arc_agi.picture import Panel, draw
from zebra_cot.builders.games.arc_agi.puzzle import ArcPuzzle
from zebra_cot.builders.games.arc_agi.rule_pictures import draw_attempt, draw_checks, draw_run
from zebra_cot.builders.games.arc_agi.rules import Rule, RuleStep, result, run
from zebra_cot.builders.wording import cell_name, counted, listed, pick, sentences

NAMED_CELLS = 2
MAX_WRONG_GUESSES = 2
MAX_FACTS = 3
MAX_READ_WIDTH = 6


def explain_rule(puzzle: ArcPuzzle, rule: Rule, rng: Random, style: Style) -> Explanation:
    """`rule` fits every example and changes the test input."""
    examples = puzzle.examples
    # A rule of several steps gets at least one wrong guess first, if there is one.
    fewest = min(1, len(rule) - 1)
    guesses = wrong_guesses(rule, examples, rng.randint(fewest, MAX_WRONG_GUESSES))
    first = [*guesses, rule][0]
    # Facts that contradict the first guess are held back, to serve later as clues.
    facts = shared_facts(examples)
    noticed = [f for f in facts if all(holds(f, b, result(first, b)) for b, _ in examples)]
    steps = StepRecorder(rng, overview(rng, noticed), _first_idea(rng, first))
    shown = 0
    for number, (guess, better) in enumerate(pairwise([*guesses, rule]), 1):
        shown = first_failure(guess, examples) or 0
        pair = examples[shown]
        steps.say(_passed_examples(shown) or _trial(rng, shown))
        steps.show(draw_attempt(style, f"Guess {number} on example {shown + 1}", guess, pair))
        steps.say(
            _refutation(rng, result(guess, pair[0]), pair[1]),
            _overlooked(facts, guess, better, pair) or _clue(guess, better, pair),
            _revision(rng, guess, better),
        )

    steps.say(_trial(rng, shown))
    caption, output = f"Guess {len(guesses) + 1} on example {shown + 1}", f"output {shown + 1}"
    steps.show(draw_run(style, caption, run(rule, examples[shown][0])))
    steps.say_one(f"The result matches {output} in every cell.", f"That is exactly {output}.")
    if others := [n for n in range(len(examples)) if n != shown]:
        doubt = pick(rng, "One match could be luck", "A rule has to fit every example")
        which = f"example{'s' * (len(others) > 1)} {listed(n + 1 for n in others)}"
        steps.say(f"{doubt}, so I check {which}.")
        steps.show(draw_checks(style, rule, examples, others))
        steps.say_one("No cell differs there either.", "The rule holds there too.")
    steps.say(f"{pick(rng, 'So the rule is', 'That settles the rule')}: {_spelled_out(rule)}.")

    boards = run(rule, puzzle.test)
    for number, (step, (before, after)) in enumerate(zip(rule, pairwise(boards), strict=True), 1):
        if before == after:
            steps.say(f"On the test grid, step {number} changes nothing.")
            continue
        is_output = after == boards[-1]
        steps.say(_application(step, before, number, len(rule)))
        panel = Panel("Test output" if is_output else "So far", after)
        steps.show(draw(style, f"Test, step {number} of {len(rule)}", [[panel]]), reveals=is_output)
        steps.say(_effect(before, after))
    steps.say_one(
        "No step is left, so I read this grid off row by row.",
        "That completes the rule, and this grid is the output.",
    )
    return steps.explanation(*puzzle.question(rng, style))


def overview(rng: Random, facts: Sequence[str]) -> str:
    if not facts:
        return ""
    *most, last = facts[:MAX_FACTS]
    clauses = f"{', '.join(most)}, and {last}" if most else last
    return f"{pick(rng, 'In every example', 'Across the examples')}, {clauses}."


def _spelled_out(rule: Rule) -> str:
    return ", then ".join(map(str, rule))


def _first_idea(rng: Random, rule: Rule) -> str:
    opening = pick(rng, "My first guess is to", "Perhaps the rule is to", "One idea is to")
    return f"{opening} {_spelled_out(rule)}."


def _passed_examples(shown: int) -> str:
    passed = f"example{'s' * (shown > 1)} {listed(range(1, shown + 1))}" if shown else ""
    return passed and f"That reproduces {passed}, so I try it on example {shown + 1}."


def _trial(rng: Random, shown: int) -> str:
    return pick(
        rng,
        f"I try that on example {shown + 1}.",
        f"I draw what that would make of input {shown + 1}.",
    )


def _refutation(rng: Random, attempt: Board, wanted: Board) -> str:
    if size(attempt) != size(wanted):
        return f"My grid is {dimensions(attempt)}, but the real output is {dimensions(wanted)}."
    wrong = differences(attempt, wanted)
    cases = [
        f"{cell_name(cell)} should be {colour_at(wanted, cell)}, not {colour_at(attempt, cell)}"
        for cell in sorted(rng.sample(wrong, min(NAMED_CELLS, len(wrong))))
    ]
    count = counted(len(wrong), "cell")
    verdict = pick(rng, f"It fails at {count}", f"The real output differs in {count}")
    joint = ": " if len(wrong) <= NAMED_CELLS else ". For instance, "
    return f"{verdict}{joint}{', and '.join(cases)}."


def _overlooked(facts: Sequence[str], guess: Rule, better: Rule, pair: Pair) -> str:
    """A fact about the examples that `guess` violates and `better` satisfies."""
    given = pair[0]
    attempt, improved = result(guess, given), result(better, given)
    for fact in facts if size(attempt) == size(pair[1]) else ():
        if holds(fact, given, improved) and not holds(fact, given, attempt):
            return f"In every example {fact}, which is not true of my grid."
    return ""


def _clue(guess: Rule, better: Rule, pair: Pair) -> str:
    """An observation about the wrong cells that points to the step that `better` adds."""
    given, wanted = pair
    attempt = result(guess, given)
    if size(attempt) != size(wanted):
        return ""
    wrong = set(differences(attempt, wanted))
    index = next(n for n, step in enumerate(better) if step not in guess)
    boards = run(better, given)
    # A step's changed cells locate the errors only if no later step moves them.
    if all(step.location for step in better[index:]):
        hits = len(wrong.intersection(differences(*boards[index : index + 2])))
        if 2 * hits >= len(wrong):
            if hits < len(wrong):
                share = f"{hits} of the {len(wrong)} {'lies' if hits == 1 else 'lie'}"
            else:
                share = {1: "It lies", 2: "Both lie"}.get(hits, "All of them lie")
            return f"{share} {better[index].location}."
    ours, theirs = tally(attempt), tally(wanted)
    if ours == theirs == tally(boards[-1]):
        return "Each colour has the right number of cells, so only their arrangement is off."
    if abs(tally(boards[-1]).total() - theirs.total()) < abs(ours.total() - theirs.total()):
        return (
            f"I have {counted(ours.total(), 'coloured cell')}, and the output has {theirs.total()}."
        )
    return ""


def _revision(rng: Random, guess: Rule, better: Rule) -> str:
    index, new = next((n, step) for n, step in enumerate(better) if step not in guess)
    if len(guess) < len(better):
        when = "first" if index == 0 else "afterwards" if index == len(guess) else "in between"
        return f"{pick(rng, 'A step may be missing', 'I add a step')}: {when}, {new}."
    if len(guess) == 1:
        return f"{pick(rng, 'A better idea is to', 'Instead, the rule may be to')} {new}."
    return pick(
        rng,
        f"I suspect step {index + 1}, and change it to: {new}.",
        f"Step {index + 1} may instead be to {new}.",
    )


def _application(step: RuleStep, board: Board, number: int, total: int) -> str:
    opening = "I turn to the test input." if number == 1 else ""
    lead = "Here" if total == 1 else ("First", "Next", "Now")[number - 1]
    return sentences(opening, step.survey(board) if step.survey else "", f"{lead} I {step}.")


def _effect(before: Board, after: Board) -> str:
    reads = ""
    if len(after[0]) <= MAX_READ_WIDTH and after[0] != before[0]:
        names = (colour_at(after, (0, column)) for column in range(len(after[0])))
        reads = f"The top row now reads {', '.join(names)}."
    if size(before) != size(after):
        return sentences(f"The grid goes from {dimensions(before)} to {dimensions(after)}.", reads)
    if tally(before) != tally(after):
        return f"As a result, {changes(before, after)}."
    if (span := extent(coloured(after))) != extent(coloured(before)):
        return f"The coloured cells now span {span}."
    return reads or f"That rearranges the colours in {len(differences(before, after))} cells."
