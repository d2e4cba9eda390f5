"""Measures how much the option names of checkers `best_of_four` reveal without the board.

    python benchmarks/checkers_move_priors.py --problems 1000

It prints the scores of the blind guessers, then `MOVE_PRIORS` corrected for any remaining bias.
Paste that into `checkers/move_priors.py` after any change to how the options are sampled.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import typer

from zebra_cot.builders.audit.guessing import blind_guesses
from zebra_cot.builders.games.checkers.best_of_four import BestOfFour
from zebra_cot.builders.games.checkers.move_priors import MOVE_PRIORS, name_for_black
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.levels import HARD
from zebra_cot.builders.task import FOUR_LETTERS

# Pseudo-counts at even odds, which shrink a rare move's correction towards 1.
SHRINKAGE = 3
FITTING_ROUNDS = 100


@dataclass(frozen=True)
class Problem:
    answer: str
    choices: Sequence[str]
    wording: None = None


def sample(level: int, seed: int, index: int) -> Problem:
    task = BestOfFour()
    state = sample_problem(task, level, "train", seed, index)
    names = [name_for_black(name, state["fen"].startswith("B")) for name in state["options"]]
    return Problem(task.answer(state), names)


def fit_odds(problems: Sequence[Problem], moves: Sequence[str]) -> dict[str, float]:
    """Fit Luce's choice model, in which P(option is the answer) is proportional to its odds."""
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
    """`problems` is the number for each level, whose number is also that of its traps."""
    corrections = []
    for level in range(HARD + 1):
        sampled = [sample(level, seed, index) for index in range(problems)]
        for score in blind_guesses(sampled)[1:]:
            print(f"level {level}: {score}")
        corrections.append(fit_odds(sampled, list(MOVE_PRIORS)))
    for move, odds in MOVE_PRIORS.items():
        pairs = zip(odds, corrections, strict=True)
        print(f'    "{move}": {tuple(round(old * factors[move], 2) for old, factors in pairs)},')


if __name__ == "__main__":
    typer.run(main)
