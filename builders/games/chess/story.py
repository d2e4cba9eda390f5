"""Records a chess trace: a step recorder that draws boards and tries candidate moves."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

import chess

from zebra_cot.builders import Explanation, StepRecorder, Style
from zebra_cot.builders.games.chess.checkmate import around_king, guards, why_mate
from zebra_cot.builders.games.chess.notation import describe_turn, plain_san, side
from zebra_cot.builders.games.chess.picture import Arrow, BoardPainter, arrow
from zebra_cot.builders.wording import sentences

HOW_TO_ANSWER = "Answer with one move in algebraic notation."


class Story(StepRecorder):
    def __init__(self, board: chess.Board, rng: Random, style: Style) -> None:
        super().__init__(rng)
        self.board = board
        self.us, self.them = side(board.turn), side(not board.turn)
        self._painter = BoardPainter(style)

    def draw(
        self,
        board: chess.Board,
        caption: str,
        arrows: Iterable[Arrow] = (),
        crosses: Iterable[chess.Square] = (),
    ) -> None:
        self.show(self._painter.draw(board, caption, arrows, crosses))

    def examine_moves(
        self, moves: Sequence[chess.Move], right: chess.Move, labels: Sequence[str] = ()
    ) -> Iterator[chess.Move]:
        """Draw the candidates, then yield them. A move's first picture shows its refutation."""
        self.draw(self.board, "Candidate moves", [arrow(move, "blue") for move in moves])
        labels = labels or [self.board.san(move) for move in moves]
        for label in self.examine(labels, labels[moves.index(right)], refuted_at_once=True):
            yield moves[labels.index(label)]

    def distractors_before(
        self, moves: Sequence[chess.Move], right: chess.Move
    ) -> Iterator[chess.Move]:
        """Introduce each candidate up to `right` in neutral words, and yield the wrong ones."""
        for move in self.examine_moves(moves, right):
            name = plain_san(self.board, move)
            first = f"I start with {name}.", f"First I try {name}.", f"I look at {name} first."
            later = f"Next I try {name}.", f"What about {name}?", f"I go back and play {name}."
            self.say_one(*(first if self.shown == 1 else later))
            if move == right:
                return
            yield move

    def draw_mate(self, board: chess.Board, caption: str) -> None:
        """Draw the mating net, and explain why it is mate."""
        nets = [(guard, square, "orange") for square, guard in guards(board, board.turn).items()]
        self.draw(board, caption, nets, around_king(board, board.turn))
        self.say_one(why_mate(board))

    def finish(self, question: str) -> Explanation:
        start = self._painter.draw(self.board, f"{self.us} to move")
        return self.explanation(start, sentences(describe_turn(self.board), question))
