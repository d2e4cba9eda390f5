"""Finds a rule as a reader would, from the examples alone and without looking ahead.

It puts right one aspect at a time. A guess comes from a clue in one example, and is then tried on
all of them. If one refutes it, the next clue is taken from that example, and must also
suit those that gave the earlier clues.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from zebra_cot.builders.games.arc_agi.aspects import Aspect, Attempt, Clue
from zebra_cot.builders.games.arc_agi.boards import Board, Pair, objects, only_adds, same_silhouette
from zebra_cot.builders.games.arc_agi.geometry_clues import find_blocks, geometry_aspects
from zebra_cot.builders.games.arc_agi.object_clues import OBJECT_ASPECTS
from zebra_cot.builders.games.arc_agi.paint_clues import COLOUR_ASPECTS, COMPLETION_ASPECTS
from zebra_cot.builders.games.arc_agi.rules import Rule, RuleStep


@dataclass(frozen=True)
class Trial:
    """`clue` led to trying `step`, which turned each example's grid from `before` to `after`."""

    clue: str
    step: RuleStep
    before: tuple[Board, ...]
    after: tuple[Board, ...]
    is_kept: bool
    verdict: str


@dataclass(frozen=True)
class Discovery:
    """`opening` says what the examples have in common, beyond `facts.shared_facts`."""

    opening: str
    trials: Sequence[Trial]

    @property
    def rule(self) -> Rule:
        return tuple(trial.step for trial in self.trials if trial.is_kept)


def discover(examples: Sequence[Pair]) -> Discovery | None:
    """None if the clues run out. It follows the first approach that gives any guess at all."""
    outputs = tuple(wanted for _, wanted in examples)
    for opening, aspects, blocks in _approaches(examples):
        if trials := list(_trials(examples, aspects, blocks)):
            # Two guesses that draw the same would repeat a picture.
            is_varied = len({trial.after for trial in trials}) == len(trials)
            is_solved = trials[-1].is_kept and trials[-1].after == outputs
            return Discovery(opening, trials) if is_solved and is_varied else None
    return None


def _approaches(
    examples: Sequence[Pair],
) -> Iterator[tuple[str, Sequence[Aspect], Sequence[Board]]]:
    if all(same_silhouette(*pair) for pair in examples):
        yield "", COLOUR_ASPECTS, ()
    if all(only_adds(*pair) for pair in examples):
        yield "", COMPLETION_ASPECTS, ()
    if all(_has_plain_objects(given) for given, _ in examples):
        yield "Each input holds separate objects of one colour each.", OBJECT_ASPECTS, ()
    if found := find_blocks([wanted for _, wanted in examples]):
        expansion, look, blocks = found
        yield f"Each output is {look}.", geometry_aspects(expansion), blocks
    yield "", geometry_aspects(None), ()
    yield "", OBJECT_ASPECTS, ()


def _has_plain_objects(board: Board) -> bool:
    shapes = objects(board)
    return len(shapes) > 1 and all(len({board[r][c] for r, c in shape}) == 1 for shape in shapes)


def _trials(
    examples: Sequence[Pair], aspects: Sequence[Aspect], blocks: Sequence[Board]
) -> Iterator[Trial]:
    outputs = [wanted for _, wanted in examples]
    attempts = [Attempt((given,), wanted) for given, wanted in examples]
    for aspect in aspects:
        goals, noun = (blocks, "block") if blocks and aspect.aims_at_block else (outputs, "output")
        attempts = [
            replace(attempt, goal=goal, goal_noun=noun)
            for attempt, goal in zip(attempts, goals, strict=True)
        ]
        if not (unsolved := [n for n, each in enumerate(attempts) if each.board != each.goal]):
            continue
        focus, _ = _first_flaw(aspect, attempts) or (unsolved[0], "")
        tried: dict[RuleStep, Attempt] = {}
        # Each turn tries a new step of the aspect, so the loop ends.
        while clue := _next_clue(aspect, attempts[focus], tried):
            step, seen = clue
            tried[step] = attempts[focus]
            after = [attempt.after(step) for attempt in attempts]
            flaw = _first_flaw(aspect, after)
            verdict = _about(*flaw) if flaw else _progress(aspect, after)
            old, new = (tuple(each.board for each in side) for side in (attempts, after))
            yield Trial(_about(focus, seen), step, old, new, not flaw, verdict)
            if not flaw:
                attempts = after
                break
            focus = flaw[0]
        if _first_flaw(aspect, attempts):
            return


def _next_clue(aspect: Aspect, focus: Attempt, tried: dict[RuleStep, Attempt]) -> Clue | None:
    """`tried` has the example that suggested each earlier guess."""
    studied = [attempt for attempt in tried.values() if attempt is not focus]
    for step, seen in aspect.clues(focus):
        if step not in tried and not any(aspect.flaw(each.after(step)) for each in studied):
            return step, seen
    return None


def _first_flaw(aspect: Aspect, attempts: Sequence[Attempt]) -> tuple[int, str] | None:
    return next(((n, flaw) for n, flaw in enumerate(map(aspect.flaw, attempts)) if flaw), None)


def _about(example: int, clause: str) -> str:
    return clause and f"In example {example + 1}, {clause}."


def _progress(aspect: Aspect, attempts: Sequence[Attempt]) -> str:
    if all(attempt.board == attempt.goal for attempt in attempts):
        return f"Every grid now equals its {attempts[0].goal_noun}."
    return aspect.settled
