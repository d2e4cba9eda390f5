from random import Random

import chess
import pytest

from tests.builders.games.chess import checkers
from zebra_cot.builders import Style, build
from zebra_cot.builders.games.chess.engine import find_stockfish
from zebra_cot.builders.games.chess.games import PgnGames
from zebra_cot.builders.games.chess.mate_in_1 import MateIn1
from zebra_cot.builders.games.chess.pgn import read_games
from zebra_cot.errors import InputError
from zebra_cot.io.rejects import Reject
from zebra_cot.splits import split_of

# Morphy against the Duke of Brunswick and Count Isouard, Paris 1858.
OPERA = """[Event "Opera"]

1. e4 e5 2. Nf3 d6 3. d4 Bg4 4. dxe5 Bxf3 5. Qxf3 dxe5 6. Bc4 Nf6 7. Qb3 Qe7 8. Nc3
(8. Qxb7 Qb4+ (8... Qd8)) c6 9. Bg5 { a pin } b5 $2 10. Nxb5! cxb5 11. Bxb5+ Nbd7 12. O-O-O Rd8
13. Rxd7 Rxd7 14. Rd1 Qe6 15. Bxd7+ Nxd7 16. Qb8+ Nxb8 17. Rd8# 1-0
"""
SCHOLAR = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0\n"
CHESS960 = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf - 0 1"


@pytest.fixture
def pgn(tmp_path):
    def write(*games):
        path = tmp_path / "games.pgn"
        path.write_text("\n".join(games))
        return path

    return write


def examples(path, seed=0):
    source = PgnGames()
    return [e for r in source.records(path) for e in source.examples(r, Random(seed), Style())]


def test_a_game_gives_the_problems_that_arose_in_it(pgn, check_claims):
    found = examples(pgn(OPERA, SCHOLAR))
    assert {("mate_in_2", "Qb8+"), ("mate_in_1", "Qxf7#")} <= {(e.task, e.answer) for e in found}
    for example in found:
        assert getattr(checkers, example.task)(example.state, example.answer)
        check_claims(example.explanation)


def test_a_position_that_two_games_share_is_used_once(pgn, check_claims):
    transposed = "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n"
    assert [e.answer for e in examples(pgn(SCHOLAR, transposed))].count("Qxf7#") == 1


def test_a_problem_has_the_split_of_its_own_pattern_whichever_game_holds_it(pgn):
    waits = [f"{white} {black}" for white in ("a3", "a4", "b3", "h3") for black in ("a6", "b6")]
    games = [f"1. e4 e5 2. Bc4 Nc6 3. {wait} 4. Qh5 Nf6 5. Qxf7# 1-0\n" for wait in waits]
    source = PgnGames()
    splits = [
        (split_of(record.group), split_of(MateIn1().group(example.state)))
        for record in source.records(pgn(OPERA, *games))
        for example in source.examples(record, Random(0), Style(64))
    ]
    assert len(splits) > len(games)
    assert all(game == own for game, own in splits)


@pytest.mark.parametrize("null", ["Z0", "--", "0000", "@@@@"])
def test_a_null_move_ends_its_game_and_keeps_what_came_before(pgn, null):
    annotated = OPERA.replace("Nxb8 17. Rd8#", f"{null} 17. Ke5")
    (_, fens), (_, whole) = read_games(pgn(annotated, OPERA))
    assert fens == whole[:-2]


def test_a_set_up_position_needs_no_moves(pgn, check_claims):
    (example,) = examples(pgn('[FEN "6k1/5ppp/8/8/8/2B5/8/4R1RK w - - 0 1"]\n\n*\n'))
    assert example.answer == "Re8#"


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("1. e4 e5 2. Ke3 *", "illegal move"),
        ("1. -- e5 2. d4 *", "has no moves"),
        ('[Event "Forfeit"]\n\n1-0', "has no moves"),
        ('[Variant "Atomic"]\n\n1. e4 *', "not standard chess"),
        ('[Variant "Chess960"]\n\n1. e4 *', "not standard chess"),
        (f'[FEN "{CHESS960}"]\n[Variant "Chess960"]\n\n1. e4 *', "not standard chess"),
        (f'[Variant "Chess960"]\n[FEN "{CHESS960}"]\n\n1. e4 *', "not standard chess"),
        ('[FEN "8/8/8/8/8/8/8/K7 w - - 0 1"]\n\n1. Ka2 *', "impossible position"),
        ('[FEN "4k3/8/8/8/8/8/8/1R1K4 w B - 0 1"]\n\n1. Kd2 *', "impossible position"),
        ('1. e4 { open\n\n[Event "Next"]\n\n1. d4 { shut } *', "a comment runs into the next game"),
        ("Nf3 Nf6 Ng1 Ng8 " * 251, "has over 1000 half-moves"),
    ],
)
def test_a_bad_game_is_rejected_and_the_rest_go_on(pgn, game, reason):
    reject, (_, fens) = read_games(pgn(game + "\n", SCHOLAR))
    assert isinstance(reject, Reject)
    assert (reject.where, reject.reason) == ("game 1, from line 1", reason)
    assert chess.Board(fens[-1]).is_checkmate()


@pytest.mark.parametrize(("program", "message"), [("/no/such", "names no"), ("true", "failed")])
def test_a_broken_engine_is_named(pgn, tmp_path, monkeypatch, program, message):
    monkeypatch.setenv("ZEBRA_STOCKFISH", program)
    with pytest.raises(InputError, match=message):
        build("chess", tmp_path / "out", source=pgn(SCHOLAR), workers=1)


def test_stockfish_adds_a_reproducible_best_move(pgn, monkeypatch, check_claims):
    monkeypatch.delenv("ZEBRA_STOCKFISH")
    if not find_stockfish():
        pytest.skip("Stockfish is not installed")
    first, again = (examples(pgn(OPERA))[-1] for _ in range(2))
    assert first.task == "engine_move"
    assert first.state == again.state
    best, second, *_ = sorted(first.state["scores"], reverse=True)
    assert first.state["scores"]["ABCD".index(first.answer)] == best >= second + 150
    check_claims(first.explanation)
