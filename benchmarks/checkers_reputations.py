"""What the options of checkers `best_of_four` tell a guesser who cannot see the board.

    python benchmarks/checkers_reputations.py --problems 1000

It prints the guessers' scores, then the table of `checkers/reputations.py` corrected by whatever
bias is left. Paste that in after any change to how the options are drawn.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import typer

from zebra_cot.builders.audit.guessing import blind_guesses
from zebra_cot.builders.games.checkers.best_of_four import BestOfFour
from zebra_cot.builders.games.checkers.reputations import REPUTATIONS, name_for_black
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.task import FOUR_LETTERS
from zebra_cot.rows import DIFFICULTIES

# Imaginary wins at even odds, which keep a rare move's correction small.
SHRINKAGE = 3
FITTING_ROUNDS = 100


@dataclass(frozen=True)
class Problem:
    answer: str
    choices: Sequence[str]
    wording: None = None


def draw(difficulty: str, seed: int, index: int) -> Problem:
    task = BestOfFour()
    state = sample_problem(task, difficulty, "train", seed, index)
    names = [name_for_black(name, state["fen"].startswith("B")) for name in state["options"]]
    return Problem(task.answer(state), names)


def fit_odds(problems: Sequence[Problem], moves: Sequence[str]) -> dict[str, float]:
    """Luce's choice model: an option is the answer with a chance in proportion to its odds."""
    wins = Counter(problem.choices[FOUR_LETTERS.index(problem.answer)] for problem in problems)
    odds = dict.fromkeys(moves, 1.0)
    for _ in range(FITTING_ROUNDS):
        exposure = dict.fromkeys(moves, float(SHRINKAGE))
        for problem in problems:
            total = sum(odds[move] for move in problem.choices)
            for move in problem.choices:
                exposure[move] += 1 / total
        odds = {move: (wins[move] + SHRINKAGE) / exposure[move] for move in moves}
    return odds


def main(problems: int = 1000, seed: int = 0) -> None:
    """`problems` is the number for each difficulty."""
    corrections = []
    for difficulty in DIFFICULTIES:
        drawn = [draw(difficulty, seed, index) for index in range(problems)]
        for score in blind_guesses(drawn)[1:]:
            print(f"{difficulty}: {score}")
        corrections.append(fit_odds(drawn, list(REPUTATIONS)))
    for move, odds in REPUTATIONS.items():
        pairs = zip(odds, corrections, strict=True)
        print(f'    "{move}": {tuple(round(old * factors[move], 2) for old, factors in pairs)},')


if __name__ == "__main__":
    typer.run(main)
