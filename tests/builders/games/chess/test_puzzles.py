import csv
import json
from random import Random

import chess
import pyarrow as pa
import pytest
from datasets import load_dataset

from zebra_cot import score
from zebra_cot.builders import Recipe, Style, build
from zebra_cot.builders.building.source_rows import source_rows
from zebra_cot.builders.games.chess.puzzles import LichessPuzzles
from zebra_cot.errors import InputError
from zebra_cot.io.rejects import Reject

HEADER = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags"
BACK_RANK = "6k1/1p3ppp/8/8/8/8/5PPP/R3R1K1 b - - 0 30"
PUZZLES = [
    f"one,{BACK_RANK},b7b6 e1e8,700,80,90,10,mate mateIn1,,",
    "two,2r3k1/1p3ppp/8/8/8/8/4RPPP/4R1K1 b - - 0 30,b7b6 e2e8 c8e8 e1e8,1200,80,90,10,mate,,",
    "fork,r3k3/pp3ppp/8/3N4/8/8/PP3PPP/5RK1 b - - 0 20,h7h6 d5c7 e8d7 c7a8,1900,80,90,10,fork,,",
    "three,8/7p/5k2/R7/1R6/8/8/K7 b - - 0 50,h7h6 b4b6 f6e7 a5a7 e7d8 b6b8,,,,,,,",
]


def read(path):
    outcomes = list(source_rows(LichessPuzzles(), path, Recipe(image_size=64), None, 1))
    rows = [outcome[0] for outcome in outcomes if not isinstance(outcome, Reject)]
    return rows, [outcome for outcome in outcomes if isinstance(outcome, Reject)]


def write(path, lines):
    with pa.output_stream(path) as file:
        file.write("\n".join(lines).encode())
    return path


@pytest.mark.parametrize("name", ["puzzles.csv", "puzzles.csv.zst"])
@pytest.mark.parametrize("header", [[HEADER], []])
def test_the_second_move_is_the_answer(tmp_path, name, header):
    rows, rejects = read(write(tmp_path / name, [*header, *PUZZLES]))
    assert not rejects
    assert [(row["task"], row["answer"], row["difficulty"]) for row in rows] == [
        ("mate_in_1", "Re8#", "easy"),
        ("mate_in_2", "Re8+", "medium"),
        ("lichess_puzzle", "Nc7+", "hard"),
        ("lichess_puzzle", "Rb6+", None),
    ]
    assert json.loads(rows[0]["state"])["fen"] == "6k1/5ppp/1p6/8/8/8/5PPP/R3R1K1 w - - 0 31"


def test_other_mates_and_uci_are_accepted(tmp_path):
    ladder = "two ways,8/8/5k2/R7/1R6/8/8/K7 b - - 0 50,f6g6 b4b6 g6f7 a5a7 f7e8 b6b8"
    one, _, fork, _, three = read(write(tmp_path / "p.csv", [*PUZZLES, ladder]))[0]
    assert json.loads(three["state"])["mate_in"] == 3
    verdicts = [(one, "Ra8#"), (fork, "d5c7"), (three, "b4b6"), (fork, "Nf6+"), (three, "Ra6+")]
    found = [score(f"Final Answer: {move}", row).correct for row, move in verdicts]
    assert found == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (f"{BACK_RANK},e1e8", "Moves must alternate"),
        (f"{BACK_RANK},", "Moves must alternate"),
        (f"{BACK_RANK},b7b6 e1h8", "illegal move"),
        (f"{BACK_RANK},0000 e1e8", "illegal move"),
        (f"{BACK_RANK},{'g8h8 g1h1 h8g8 h1g1 ' * 16}", "has over 60"),
        (f"{BACK_RANK},b7b5 e1e8,strong", "Rating is not"),
        (f"{BACK_RANK},b7b5 e1e8,1.5005E+03", "Rating is not"),
        (f"{BACK_RANK},b7b5 e1e8,1E+999", "Rating is not"),
        (f"{BACK_RANK.split()[0]},b7b6 e1e8", "FEN lacks"),
        ("6k1/9/8 b - - 0 1,b7b6 e1e8", "unreadable FEN"),
        ("8/1p6/8/8/8/8/8/R3R1K1 b - - 0 1,b7b6 e1e8", "impossible position"),
        (f"{BACK_RANK},b7b6 a1a8", "repeats an earlier"),
    ],
)
def test_a_bad_puzzle_is_rejected_and_the_rest_go_on(tmp_path, cells, reason):
    rows, (reject,) = read(
        write(tmp_path / "p.csv", [HEADER, PUZZLES[0], f"x,{cells}", PUZZLES[2]])
    )
    assert len(rows) == 2
    assert reject.where.endswith(".csv:3")
    assert reject.reason.startswith(reason)


def test_another_table_is_refused_by_the_columns_it_lacks(tmp_path):
    with pytest.raises(InputError, match="names FEN and Moves"):
        build(
            "chess", tmp_path / "out", source=write(tmp_path / "p.csv", ["a,b", "1,2"]), workers=1
        )


def test_all_real_puzzles_build_with_their_solutions(samples, tmp_path):
    path = samples / "sources/lichess/lichess_db_puzzle.csv"
    build("chess", tmp_path, source=path, workers=1, recipe=Recipe(image_size=256))
    splits = load_dataset(str(tmp_path), "chess").remove_columns("images").values()
    rows = {json.loads(row["state"])["lichess"]["id"]: row for split in splits for row in split}
    puzzles = list(csv.DictReader(path.read_text().splitlines()))
    assert len(rows) == len(puzzles) == 100
    for puzzle in puzzles:
        board, row = chess.Board(puzzle["FEN"]), rows[puzzle["PuzzleId"]]
        blunder, solution, *rest = puzzle["Moves"].split()
        board.push_uci(blunder)
        assert json.loads(row["state"])["fen"] == board.fen()
        assert row["answer"] == board.san(board.parse_uci(solution))
        assert score(f"Final Answer: {solution}", row).correct
        for move in (solution, *rest):
            board.push_uci(move)
        is_short_mate = board.is_checkmate() and len(rest) <= 2 and row["answer"][-1] in "+#"
        assert row["task"] == (
            f"mate_in_{1 + len(rest) // 2}" if is_short_mate else "lichess_puzzle"
        )


def test_every_claim_about_the_real_puzzles_holds(samples, check_claims):
    source = LichessPuzzles()
    for record in source.records(samples / "sources/lichess/lichess_db_puzzle.csv"):
        (example,) = source.examples(record, Random(0), Style())
        check_claims(example.explanation)


@pytest.mark.parametrize("rating", ["1500", "1.5E+03", "1,50E+03", "1.500000000000000000e+03"])
def test_a_rating_in_exponent_form_is_the_same_rating(tmp_path, rating):
    path = write(tmp_path / "p.csv", [HEADER, PUZZLES[0].replace(",700,", f',"{rating}",')])
    (record,) = LichessPuzzles().records(path)
    assert record.data.rating == 1500


def test_puzzles_that_differ_in_bystanders_are_two_rows_of_one_group(tmp_path):
    twin = PUZZLES[0].replace("b7b6", "b7b5")
    rows, _ = read(write(tmp_path / "p.csv", [HEADER, PUZZLES[0], twin, PUZZLES[2]]))
    assert rows[0]["group"] == rows[1]["group"] != rows[2]["group"]


def test_a_split_column_is_kept_and_may_not_contradict_the_name(tmp_path):
    stated = ["Test", "val", "train", "TEST"]
    lines = [f"{HEADER},Split", *map(",".join, zip(PUZZLES, stated, strict=True))]
    outcomes = source_rows(
        LichessPuzzles(), write(tmp_path / "a.csv", lines), Recipe(image_size=64), None, 1
    )
    assert [split for _, split in outcomes] == ["test", "validation", "train", "test"]
    with pytest.raises(InputError, match="Rename or correct one of them"):
        read(write(tmp_path / "test.csv", lines))
