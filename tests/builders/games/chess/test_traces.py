import json
from random import Random

import chess
import pytest
from cozy_chess import Move
from PIL import ImageChops

from zebra_cot import score
from zebra_cot.builders import Style
from zebra_cot.builders.drawing import Grid
from zebra_cot.builders.games.chess.best_move import by_similarity
from zebra_cot.builders.games.chess.picture import BoardPainter
from zebra_cot.builders.games.chess.playouts import play_game
from zebra_cot.builders.games.chess.search import position_of
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.rows import DIFFICULTIES

TASKS = {task.name: task for task in tasks_of("chess")}
FORK = {"fen": "r3k3/pp3ppp/8/3N4/8/8/PP3PPP/5RK1 w - - 0 1", "move": "d5c7", "rivals": ["d5f6"]}
RECAPTURE = "7k/p6p/p6B/3r3R/3b1PP1/8/3pr3/1K5R b - - 2 36"


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
@pytest.mark.parametrize("name", TASKS)
def test_every_claim_holds(name, difficulty, check_claims):
    for index in range(3):
        state = sample_problem(TASKS[name], difficulty, "train", 1, index)
        for seed in range(2):
            check_claims(TASKS[name].explain(state, Random(seed), Style()))


@pytest.mark.parametrize(
    ("name", "fen", "move", "phrase"),
    [
        ("winning_tactic", FORK["fen"], "d5c7", "forks the king on e8 and the rook on a8"),
        ("winning_tactic", "4k3/pp6/8/4q3/8/8/PP1B4/R4K2 w - - 0 1", "a1e1", "pins the queen"),
        ("winning_tactic", "6q1/8/8/3k4/8/8/PP6/K2B4 w - - 0 1", "d1b3", "It is a skewer"),
        ("winning_tactic", "3q2k1/5ppp/8/8/8/3B4/5PPP/3R2K1 w - - 0 1", "d3h7", "discovered"),
        ("winning_tactic", RECAPTURE, "e2e1", "gains White nothing, in view of gxh5 d1=Q"),
        ("mate_in_1", "6rk/6pp/7N/8/8/8/8/K7 w - - 0 1", "h6f7", "cannot be blocked"),
        ("mate_in_1", "6k1/5ppp/8/8/8/8/8/K3R3 w - - 0 1", "e1e8", "Nothing can block on f8"),
        ("mate_in_1", "6rk/7p/8/4N3/8/8/1B6/K7 w - - 0 1", "e5f7", "both checks"),
        ("mate_in_1", "6rk/6pp/8/4N3/8/8/8/K6R w - - 0 1", "e5g6", "pinned by the rook on h1"),
        ("mate_in_2", "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "a1a6", "7 legal replies"),
    ],
)
def test_textbook_ideas_are_named_and_true(name, fen, move, phrase, check_claims):
    explanation = TASKS[name].explain({"fen": fen, "move": move, "rivals": []}, Random(0), Style())
    assert phrase in " ".join(explanation.steps[::2])
    check_claims(explanation)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("and the rook on a8", "and the pawn on b7"),
        ("takes the rook", "takes the queen"),
        ("gains 5", "gains 4"),
        ("nothing defends the rook on a8", "nothing defends the pawn on f7"),
    ],
)
def test_a_false_claim_is_caught(true, false, check_claims):
    explanation = TASKS["winning_tactic"].explain(FORK, Random(0), Style())
    check_claims(explanation)
    with pytest.raises(AssertionError):
        check_claims(explanation, lambda thought: thought.replace(true, false))


@pytest.mark.parametrize(
    ("reply", "correct"),
    [
        ("Final Answer: Ra8#", True),
        ("Final Answer: Re8", True),
        ("Final Answer: e1e8", True),
        ("The answer is **1. Re1-e8#**.", True),
        ("Final Answer: rook to e8", True),
        ("Final Answer: Re7", False),
        ("Final Answer: Qe8#", False),
        ("Final Answer: Ra8# or Re7", False),
    ],
)
def test_any_mate_counts_in_any_notation(reply, correct):
    state = {"fen": "6k1/5ppp/8/8/8/8/8/R3R1K1 w - - 0 1", "move": "a1a8", "rivals": []}
    row = {"task": "mate_in_1", "state": json.dumps(state), "answer": "Ra8#", "answer_type": "move"}
    assert score(reply, row).correct is correct


def test_wrong_options_are_of_the_shapes_that_win_most_often():
    position = position_of(chess.Board("7k/8/8/8/8/8/8/RNB4K w - - 0 1"))
    best, *tries = map(Move.from_str, ["a1a2", "a1a3", "c1d2", "b1c3", "c1b2"])
    ranked = [str(move) for move in by_similarity(position, best, tries)]
    assert ranked == ["b1c3", "c1d2", "a1a3", "c1b2"], "the check is unlike the best move"


def test_games_hold_only_legal_positions_and_players_castle():
    games = [[chess.Board(p.fen()) for p in play_game(Random(seed))] for seed in range(10)]
    assert all(board.is_valid() for game in games for board in game)
    kings = [game[:12][-1].king(colour) for game in games for colour in chess.COLORS]
    assert sum(chess.square_file(king) not in (3, 4) for king in kings) > 0.7 * len(kings)


@pytest.mark.parametrize("size", [64, 512])
def test_each_piece_has_its_own_look_and_stands_on_its_square(size):
    style, looks = Style(size), set()
    painter, empty = BoardPainter(style), chess.Board(None)
    left, top, right, bottom = (x * style.scale for x in Grid.fit(style, 8, 8).box((5, 6)))
    for symbol in "PNBRQKpnbrqk":
        board = empty.copy()
        board.set_piece_at(chess.G3, chess.Piece.from_symbol(symbol))
        picture = painter.draw(board, "")
        x0, y0, x1, y1 = ImageChops.difference(picture, painter.draw(empty, "")).getbbox()
        assert left - 1 <= x0 < x1 <= right + 1
        assert top - 1 <= y0 < y1 <= bottom + 1
        looks.add(picture.tobytes())
    assert len(looks) == 12
