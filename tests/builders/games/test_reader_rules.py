"""Steps that no trace of the dataset takes, on problems small enough to check by eye."""

import json

import chess
import pytest

from zebra_cot import score_drawings
from zebra_cot.builders import Style
from zebra_cot.builders.drawing import THEMES
from zebra_cot.builders.games.cells import from_rows
from zebra_cot.builders.games.checkers import board as checkers
from zebra_cot.builders.games.checkers.picture import BoardPainter as CheckersPainter
from zebra_cot.builders.games.chess.checkmate import around_king
from zebra_cot.builders.games.chess.notation import played
from zebra_cot.builders.games.chess.picture import BoardPainter as ChessPainter
from zebra_cot.builders.games.connect_four.board import Position, cell_at
from zebra_cot.builders.games.connect_four.picture import BoardPainter as FourPainter
from zebra_cot.builders.games.maze.board import Maze
from zebra_cot.builders.games.maze.flood import Flood
from zebra_cot.builders.games.maze.picture import (
    FRONTIER,
    REACHED,
    MazePainter,
    region_colour,
)
from zebra_cot.builders.games.maze.step_readers import PATH
from zebra_cot.builders.games.tetris.picture import BoardPainter, Piece, piece_colour

TINY = Style(32)
OPEN_MAZE = {"grid": ["S....#", ".#...#", "...G.#", "######", "..#...", "..#..."]}


def judged(task, state, problem, pictures):
    row = {"task": task, "state": json.dumps(state), "images": [problem]}
    return [verdict.reason or "legal" for verdict in score_drawings(pictures, row)]


def legal(*arguments):
    return [reason == "legal" for reason in judged(*arguments)]


def test_a_flood_goes_wave_by_wave_and_outlives_a_bad_picture():
    maze = Maze.from_state(OPEN_MAZE)
    painter, flood = MazePainter(maze, TINY), Flood(maze)
    pictures = [flood.draw(painter, depth) for depth in (1, 3, 3, 2, 4, 5, 6)]
    assert judged("shortest_path", OPEN_MAZE, painter.draw(), pictures) == [
        *("legal", "It skips a step.", "legal", "It goes backwards.", "legal", "legal"),
        "The flood goes on past the goal.",
    ]


@pytest.mark.parametrize("theme", THEMES, ids=lambda theme: theme.name)
def test_any_shortest_path_may_be_shown_and_no_other(theme):
    state = {"grid": ["S..###", ".G.###", *["######"] * 4]}
    maze = Maze.from_state(state)
    painter, flood = MazePainter(maze, Style(256, theme)), Flood(maze)
    for cells, is_legal in (([(0, 1)], True), ([(1, 0)], True), ([(0, 1), (1, 0)], False)):
        tints = dict.fromkeys([(0, 1), (1, 0)], REACHED) | {(0, 2): FRONTIER}
        pictures = [flood.draw(painter, 1), painter.draw(tints=tints | dict.fromkeys(cells, PATH))]
        assert legal("shortest_path", state, painter.draw(), pictures) == [True, is_legal]


def test_regions_are_coloured_in_any_order_each_in_its_own_colour():
    state = {"grid": ["######"] * 4 + OPEN_MAZE["grid"][4:], "shade": "light"}
    painter = MazePainter(Maze.from_state(state), TINY)
    left, right = ([(r, c) for r in (4, 5) for c in columns] for columns in ((0, 1), (3, 4, 5)))
    first = dict.fromkeys(right, region_colour(4))
    tints = [first, *(first | dict.fromkeys(left, region_colour(n)) for n in (4, 0))]
    pictures = [painter.draw(tints=step) for step in tints]
    found = judged("count_regions", state, painter.draw(), pictures)
    assert found == ["legal", "Two regions share a colour.", "legal"]


def four_lines(task, grid, *lines):
    """A line is its drops as (column, row), with None for a pass."""
    state = {"grid": ["......."] * (6 - len(grid)) + grid, "to_move": "red"}
    painter = FourPainter(Position.from_grid(state["grid"], "red"), TINY)
    drops = [[cell_at(*cell) if cell else 0 for cell in line] for line in lines]
    return legal(task, state, painter.draw(""), [painter.draw("", line) for line in drops])


def test_connect_four_tries_a_drop_goes_back_and_cannot_go_round():
    a, b, reply = (0, 0), (6, 0), (0, 1)
    lines = [a], [b], [a, reply], [a], [b], [(1, 0), (5, 0)]
    assert four_lines("forced_four", ["...RY.."], *lines) == [True] * 3 + [False] * 3


def test_only_forced_drops_share_a_picture_and_four_ends_the_game():
    grid, threat, block = ["YY.....", "RR....."], (2, 0), (3, 0)
    lines = [threat], [threat, (6, 0), (5, 0)], [threat, block, (5, 0)]
    assert four_lines("forced_four", grid, *lines) == [True, False, True]
    lines = [(3, 0)], [(3, 0), (6, 0)]
    assert four_lines("forced_four", ["YYY....", "RRR...."], *lines) == [True, False]


def test_a_pass_is_for_showing_the_threat_to_be_stopped():
    grid, run = ["..RR...", "..YY..."], [None, (4, 0), (5, 0), (1, 0)]
    assert four_lines("saving_drop", grid, [None, (6, 0)], run[:2], run) == [False, True, True]
    assert four_lines("forced_four", grid, run) == [False]


def test_a_capture_may_stop_at_a_fork_only_where_the_task_is_that_one_move():
    state = {"fen": "B:W6,15,30:B1"}
    start, painter = checkers.Position.from_fen(state["fen"]), CheckersPainter(TINY)
    half = checkers.Move((checkers.SQUARES[1], checkers.SQUARES[10]), checkers.SQUARES[6])
    pictures = [painter.draw("", start.after(move), move) for move in (half, *start.captures())]
    problem = painter.draw("", start)
    assert legal("longest_capture", state, problem, pictures) == [True, True]
    assert legal("forced_shot", state, problem, pictures) == [False, True]


def chess_lines(task, fen, *lines, **state):
    board, painter = chess.Board(fen), ChessPainter(TINY)
    ends = (played(board, *map(chess.Move.from_uci, line.split())) for line in lines)
    pictures = [painter.draw(end, "") for end in ends]
    return legal(task, {"fen": fen, **state}, painter.draw(board, ""), pictures)


def test_chess_takes_any_legal_move_and_then_a_forcing_line():
    exchange = "e2e4 d7d5 e4d5 d8d5"
    lines = "a2a3", "d2d4 d7d5", "e2e4", "e2e4 a7a6 a2a3", exchange
    assert chess_lines("best_move", chess.STARTING_FEN, *lines) == [True, False, True, False, True]
    assert chess_lines("mate_in_1", chess.STARTING_FEN, "e2e4", exchange) == [True, False]


def test_chess_knows_castling_en_passant_and_promotion():
    fen = "4k3/1P6/8/3pP3/8/8/8/4K2R w K d6 0 2"
    assert chess_lines("mate_in_1", fen, "e1g1", "e5d6", "b7b8n") == [True] * 3
    assert chess_lines("mate_in_1", fen.replace("K d6", "- -"), "e1g1") == [False]


def test_a_mate_is_crossed_once_whatever_comes_between():
    board, painter = chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"), ChessPainter(TINY)
    mated = played(board, chess.Move.from_uci("a1a8"))
    crossed = painter.draw(mated, "", (), around_king(mated, chess.BLACK))
    candidates = painter.draw(board, "", [(chess.A1, chess.A8, "blue")])
    pictures = [painter.draw(mated, ""), crossed, candidates, crossed]
    found = legal("mate_in_1", {"fen": board.fen()}, painter.draw(board, ""), pictures)
    assert found == [True, True, True, False]


def test_an_engines_own_line_may_hold_quiet_moves():
    line = "e2e4 e7e5 g1f3 b8c6"
    drawn = "e2e4", line.replace("b8c6", "a7a6"), line
    found = chess_lines("engine_move", chess.STARTING_FEN, *drawn, lines=[line.split()])
    assert found == [True, False, True]


def test_a_piece_may_be_turned_and_put_anywhere_but_not_flipped():
    state = {"grid": ["....#", "....#", *["#####"] * 3], "pieces": [["#.", "#.", "##"]] * 2}
    painter, dark = BoardPainter(TINY, (5, 5)), from_rows(state["grid"])
    shapes = (["###", "#.."], ["###", "..#"], ["...#", ".###"])
    pictures = [
        painter.draw(dark=dark, pieces=[Piece(from_rows(s), piece_colour(0))]) for s in shapes
    ]
    found = judged("complete_grid", state, painter.draw(dark=dark), pictures)
    assert found == ["legal", "The blue cells are no rotation of that piece.", "legal"]


@pytest.mark.parametrize("theme", THEMES, ids=lambda theme: theme.name)
def test_a_yellow_mark_is_seen_on_the_orange_frontier(theme):
    state = {"grid": ["S..###", *["######"] * 5], "marks": {"A": [0, 1]}}
    maze = Maze.from_state(state)
    painter = MazePainter(maze, Style(512, theme))
    row = {"task": "reachable_exits", "state": json.dumps(state), "images": [painter.draw()]}
    (verdict,) = score_drawings([Flood(maze).draw(painter, 2)], row)
    assert verdict.cells[0] == "SA*###"
    (verdict,) = score_drawings([Flood(maze).draw(painter, 1)], row)
    assert verdict.cells[0] == "SA.###"


@pytest.mark.parametrize("theme", THEMES, ids=lambda theme: theme.name)
def test_a_white_bishop_that_has_just_moved_stays_white(theme):
    board = chess.Board("8/3R1Bk1/p7/p4p2/1r4bP/8/4r1P1/3R2K1 w - - 0 36")
    painter = ChessPainter(Style(512, theme))
    picture = painter.draw(played(board, chess.Move.from_uci("f7a2")), "Ba2+")
    assert legal("best_move", {"fen": board.fen()}, painter.draw(board, ""), [picture]) == [True]
