"""Records a chess trace: its candidate moves, and what each picture rules out or reveals."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

import chess

from zebra_cot.builders import Explanation, Style
from zebra_cot.builders.games.chess.checkmate import around_king, guards, why_mate
from zebra_cot.builders.games.chess.notation import describe_turn, plain_san, side
from zebra_cot.builders.games.chess.picture import Arrow, BoardPainter, arrow
from zebra_cot.builders.wording import pick, sentences
from zebra_cot.trace import Part

HOW_TO_ANSWER = "Answer with one move in algebraic notation."


class Story:
    """`say` adds a sentence to the current thought, and `show` ends the thought with a picture."""

    def __init__(self, board: chess.Board, rng: Random, style: Style) -> None:
        self.board, self.rng = board, rng
        self.us, self.them = side(board.turn), side(not board.turn)
        self._painter = BoardPainter(style)
        self._steps: list[Part] = []
        self._thought: list[str] = []
        self._shortlist: Sequence[str] = ()
        self._failed: list[str] = []
        self._ruled_out: list[list[str]] = []
        self._reveal_steps: list[int] = []

    def say(self, *wordings: str) -> None:
        """Add one of the `wordings`, chosen at random, to the current thought."""
        self._thought.append(pick(self.rng, *wordings))

    def show(
        self,
        board: chess.Board,
        caption: str,
        arrows: Iterable[Arrow] = (),
        crosses: Iterable[chess.Square] = (),
    ) -> None:
        picture = self._painter.draw(board, caption, arrows, crosses)
        self._steps += [sentences(*self._thought), picture]
        self._thought = []
        self._ruled_out.append(list(self._failed))

    def examine(
        self, moves: Sequence[chess.Move], right: chess.Move, labels: Sequence[str] = ()
    ) -> Iterator[chess.Move]:
        """Draw the candidates, then yield them in order, tracking which are ruled out.

        A candidate's first picture shows whether it is refuted. So the answer is revealed by the
        first picture of the solution or of the last distractor, whichever comes earlier.
        """
        if len(moves) == 1:
            self._mark_reveal()
        self.show(self.board, "Candidate moves", [arrow(move, "blue") for move in moves])
        self._shortlist = labels or [self.board.san(move) for move in moves]
        for move, label in zip(moves, self._shortlist, strict=True):
            if move != right:
                self._failed.append(label)
            if move == right or len(self._failed) == len(moves) - 1:
                self._mark_reveal()
            yield move

    def distractors_before(
        self, moves: Sequence[chess.Move], right: chess.Move
    ) -> Iterator[chess.Move]:
        """Introduce each candidate up to `right` in neutral words, and yield the wrong ones."""
        for move in self.examine(moves, right):
            name = plain_san(self.board, move)
            first = f"I start with {name}.", f"First I try {name}.", f"I look at {name} first."
            later = f"Next I try {name}.", f"What about {name}?", f"I go back and play {name}."
            self.say(*(first if len(self._ruled_out) == 1 else later))
            if move == right:
                return
            yield move

    def show_mate(self, board: chess.Board, caption: str) -> None:
        """Draw the mating net, and explain why it is mate."""
        nets = [(guard, square, "orange") for square, guard in guards(board, board.turn).items()]
        self.show(board, caption, nets, around_king(board, board.turn))
        self.say(why_mate(board))

    def finish(self, question: str) -> Explanation:
        start = self._painter.draw(self.board, f"{self.us} to move")
        return Explanation(
            question=[start, sentences(describe_turn(self.board), question)],
            steps=[*self._steps, sentences(*self._thought)],
            reveal_step=self._reveal_steps[0],
            ruled_out=self._ruled_out,
            shortlist=self._shortlist,
        )

    def _mark_reveal(self) -> None:
        self._reveal_steps.append(len(self._ruled_out) + 1)
