"""Blind baselines: the accuracy of guessers that never see a picture."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any, Protocol

from zebra_cot.builders.task import OPTION_LETTERS
from zebra_cot.io.on_disk import DiskDict, DiskList

# On multiple-choice and yes/no tasks, a guesser may beat chance by this margin. On other tasks
# its accuracy must stay under the fixed limit.
MARGIN_OVER_CHANCE = 0.05
OPEN_ENDED_LIMIT = 0.30
# A guesser fails the check only if this whole confidence interval lies above the limit.
CONFIDENCE = 0.999


class Guessable(Protocol):
    @property
    def answer(self) -> str: ...
    @property
    def choices(self) -> Sequence[str]: ...
    @property
    def wording(self) -> str | None:
        """The question's text, or None where that is meant to be enough to answer it."""


Rows = Sequence[Guessable] | DiskList[Any]


@dataclass(frozen=True)
class GuessScore:
    guesser: str
    hits: int
    trials: int
    limit: float

    @property
    def excess(self) -> float:
        """How far the lower end of the Wilson interval lies above the limit."""
        from scipy.stats import binomtest  # too large to load in every worker

        interval = binomtest(self.hits, self.trials).proportion_ci(CONFIDENCE, method="wilson")
        return float(interval.low) - self.limit

    @property
    def too_good(self) -> bool:
        # With fewer hits, the Wilson interval is too narrow to trust.
        return self.hits >= 8 and self.excess > 0

    def __str__(self) -> str:
        share = self.hits / self.trials
        luck = ", within sampling noise" if share > self.limit and not self.too_good else ""
        return f"{self.guesser} gets {share:.1%} of {self.trials:,} (limit {self.limit:.1%}{luck})"


def commonest_answer(rows: Rows) -> GuessScore:
    with DiskDict() as votes:
        for index, row in enumerate(rows):
            _vote(votes, "", row.answer.casefold(), index)
        hits, _, answer = votes.get("")
    return GuessScore(f"always {answer[:20]!r}", hits, len(rows), _limit(rows))


def blind_guesses(rows: Rows) -> list[GuessScore]:
    """The scores of guessers that read only the question's text and options."""
    limit = _limit(rows)
    scores = [GuessScore("the wording alone", _hits_by_wording(rows), len(rows), limit)]
    if all(0 < len(row.choices) <= len(OPTION_LETTERS) for row in rows):
        for name, guess in OPTION_GUESSERS.items():
            hits = sum(
                OPTION_LETTERS[row.choices.index(guess(row.choices))] == row.answer for row in rows
            )
            scores.append(GuessScore(name, hits, len(rows), limit))
        hits = _hits_by_record(rows)
        scores.append(GuessScore("the option with the best record", hits, len(rows), limit))
    return scores


def _limit(rows: Rows) -> float:
    if all(row.choices for row in rows):
        return mean(1 / len(row.choices) for row in rows) + MARGIN_OVER_CHANCE
    if all(row.answer.casefold() in ("yes", "no") for row in rows):
        return 1 / 2 + MARGIN_OVER_CHANCE
    return OPEN_ENDED_LIMIT


def _hits_by_wording(rows: Rows) -> int:
    """Guess the majority answer among the earlier rows with the same question text."""
    hits = 0
    with DiskDict() as votes:
        for index, row in enumerate(rows):
            if row.wording is not None:
                hits += _vote(votes, row.wording, row.answer, index) == row.answer
    return hits


def _vote(votes: DiskDict, question: str, answer: str, index: int) -> str | None:
    """Count a row's answer, and return the majority before it. A tie goes to the earlier one."""
    count, tie_break = votes.get((question, answer), (0, -index))
    votes[question, answer] = count + 1, tie_break
    leader = votes.get(question, (0, 0, None))
    if (count + 1, tie_break) > leader[:2]:
        votes[question] = count + 1, tie_break, answer
    return leader[2]


def _hits_by_record(rows: Rows) -> int:
    """Pick the option whose text was most often right when earlier rows offered it."""
    hits = 0
    with DiskDict() as history:
        for row in rows:
            earlier = [history.get(text, (0, 0)) for text in row.choices]
            # Laplace smoothing, so that an unseen option scores at chance.
            records = [(right + 1) / (offered + len(row.choices)) for right, offered in earlier]
            hits += OPTION_LETTERS[records.index(max(records))] == row.answer
            for letter, text in zip(OPTION_LETTERS, row.choices, strict=False):
                right, offered = history.get(text, (0, 0))
                history[text] = right + (letter == row.answer), offered + 1
    return hits


def _similarity(option: str, options: Sequence[str]) -> float:
    """The sum of its Jaccard similarities to the options, over their characters."""
    own = Counter(option)
    return sum(
        (own & other).total() / max(1, (own | other).total()) for other in map(Counter, options)
    )


OPTION_GUESSERS: dict[str, Callable[[Sequence[str]], str]] = {
    "the longest option": lambda options: max(options, key=len),
    "the shortest option": lambda options: min(options, key=len),
    "the odd one out": lambda options: min(options, key=lambda one: _similarity(one, options)),
    "the most typical option": lambda options: max(options, key=lambda o: _similarity(o, options)),
}
