"""Draws the result of applying a rule to the examples."""

from collections.abc import Sequence

from PIL.Image import Image

from zebra_cot.builders import Style
from zebra_cot.builders.games.arc_agi.boards import Board, Pair, differences, size
from zebra_cot.builders.games.arc_agi.picture import Panel, arranged, draw, paired
from zebra_cot.builders.games.arc_agi.rules import Rule, result


def draw_attempt(style: Style, caption: str, guess: Rule, pair: Pair) -> Image:
    given, wanted = pair
    attempt = result(guess, given)
    wrong = differences(attempt, wanted) if size(attempt) == size(wanted) else []
    mine, real = Panel("My guess", attempt, wrong), Panel("Real output", wanted, wrong)
    full = [[mine, real], [Panel("Input", given)]]
    return draw(style, caption, full, arranged(style, [mine, real]), [[mine]])


def draw_run(style: Style, caption: str, boards: Sequence[Board]) -> Image:
    panels = [Panel(f"Step {n}" if n else "Input", board) for n, board in enumerate(boards)]
    tables = (arranged(style, panels[start:]) for start in range(len(panels)))
    return draw(style, caption, *tables)


def draw_checks(style: Style, rule: Rule, examples: Sequence[Pair], others: list[int]) -> Image:
    """Draw the rule's result on as many of the `others` as fit legibly."""
    pairs = [
        (Panel(f"Input {n + 1}", examples[n][0]), Panel("My result", result(rule, examples[n][0])))
        for n in others
    ]
    tables = (paired(style, pairs[:count]) for count in range(len(pairs), 0, -1))
    return draw(style, "Checking the rule", *tables, [[pairs[0][1]]])
