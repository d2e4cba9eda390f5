import json
from itertools import combinations, permutations, product
from math import factorial

import chess
import networkx as nx
import pytest

from zebra_cot import ZebraCoT, score
from zebra_cot.builders import Explanation, Recipe, Task
from zebra_cot.builders.games.checkers.board import Position
from zebra_cot.builders.generation import generate_row, sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.visual_2d.sprites import KINDS, PAINTS
from zebra_cot.builders.visual_3d.multi_hop_counting.things import COLOUR_NAMES, SHAPES
from zebra_cot.errors import InputError
from zebra_cot.eval_harness.analysis.chance import chance_levels


def row_of(answer, answer_type, choices=(), state=None, **fields):
    row = {"answer": answer, "answer_type": answer_type, "choices": list(choices)}
    return {"config": "mine", "task": "mine", "state": state and json.dumps(state), **row, **fields}


def sampled(config, name):
    (task,) = (task for task in tasks_of(config) if task.name == name)
    state = sample_problem(task, 0, "train", 0, 0)
    return state, row_of(task.answer(state), task.answer_type, (), state, config=config, task=name)


def subsets(names):
    return [", ".join(some) for n in range(len(names)) for some in combinations(names, n + 1)]


def columns(state):
    return [n for n, top in enumerate(state["grid"][0], 1) if top == "."]


def chess_moves(state):
    board = chess.Board(state["fen"])
    return [board.san(move) for move in board.legal_moves]


def draughts_moves(state):
    return Position.from_fen(state["fen"]).moves()


def open_cells(state):
    rows = enumerate(state["grid"], 1)
    return [(r, c) for r, row in rows for c, cell in enumerate(row, 1) if cell == "."]


def paths(state):
    graph = nx.Graph(edge[:2] for edge in state["edges"])
    return map(", ".join, nx.all_simple_paths(graph, state["start"], state["goal"]))


def tile_orders(state):
    return [", ".join(x) for x in permutations("PQRS") if x[0] == "PQRS"[state["corner"]]]


def turns(state):
    return [list(t) for t in product((0, 90, 180, 270), repeat=4) if not t[state["upright"]]]


GUESSES = [
    *[("connect_four", name, columns) for name in ("forced_four", "losing_drop", "saving_drop")],
    *[("chess", name, chess_moves) for name in ("mate_in_1", "mate_in_2", "winning_tactic")],
    *[("checkers", name, draughts_moves) for name in ("forced_shot", "longest_capture")],
    ("maze", "farthest_cell", open_cells),
    ("maze", "reachable_exits", lambda _: subsets("ABC")),
    ("graph_algorithms", "lightest_path", paths),
    ("visual_search", "spot_attribute", lambda _: PAINTS),
    ("visual_search", "spot_relation", lambda _: KINDS),
    ("visual_jigsaw", "order_tiles", tile_orders),
    ("visual_jigsaw", "turn_tiles", turns),
    (
        "multi_hop_counting",
        "what_remains",
        lambda state: subsets(COLOUR_NAMES if state["groups"][0] in SHAPES else SHAPES),
    ),
]


@pytest.mark.parametrize(("config", "name", "guesses"), GUESSES, ids=[each[1] for each in GUESSES])
def test_chance_is_the_mean_score_of_every_possible_answer(config, name, guesses):
    state, row = sampled(config, name)
    marks = [score(f"Final Answer: {guess}", row).correct for guess in guesses(state)]
    assert 0 < chance_levels(row, 0).chance == pytest.approx(sum(marks) / len(marks))


def test_answers_too_many_to_try_are_counted():
    state, row = sampled("graph_algorithms", "topological_order")
    orders = list(nx.all_topological_sorts(nx.DiGraph(map(tuple, state["edges"]))))
    assert chance_levels(row, 0).chance == len(orders) / factorial(len(state["nodes"]))
    # The question lists 14 groups.
    assert chance_levels(sampled("chemistry", "functional_groups")[1], 0).chance == 1 / (2**14 - 1)


def test_a_puzzle_with_two_mates_counts_both():
    state = {"fen": "6k1/5ppp/8/8/8/8/8/RR2K3 w - - 0 1", "move": "a1a8", "line": ["a1a8"]}
    row = row_of("Ra8#", "move", (), state, config="chess", task="lichess_puzzle")
    assert chance_levels(row, 0).chance == 2 / len(chess_moves(state))


@pytest.mark.parametrize(
    ("row", "chance"),
    [
        (row_of("B", "choice", "wxyz"), 1 / 4),
        (row_of("C", "choice", ["9", "12", "18", "18"]), 2 / 4),
        (row_of("7", "choice", "12345678"), 1 / 8),
        (row_of("D", "choice"), 1 / 5),
        (row_of("left", "text", ["left", "right", "ahead"]), 1 / 3),
        (row_of("True", "text"), 1 / 2),
        (row_of("3", "integer", state={"coins": 3}), 0),
    ],
)
def test_rows_that_state_their_own_options(row, chance):
    assert chance_levels(row, 0) == (None, chance, chance)


class Weekday(Task):
    config = name = "weekday"
    answer_type = "integer"
    counts = (1, 7)

    def sample(self, rng, difficulty, split):
        return {"date": rng.randrange(1000)}

    def answer(self, state):
        return str(state["date"] % 7)

    def count_answers(self, state):
        return self.counts

    def explain(self, state, rng, style):
        return Explanation(["Which day?"], ["I count."], 1)


def test_a_users_task_has_its_chance_without_its_plugin(monkeypatch):
    assert chance_levels(generate_row(Weekday(), 0, "train", 0, Recipe()), 0).chance == 1 / 7
    for counts in (7, (7, 1), (0, 7)):
        monkeypatch.setattr(Weekday, "counts", counts)
        with pytest.raises(InputError, match="`count_answers` of 'weekday' gave"):
            generate_row(Weekday(), 0, "train", 0, Recipe())


def test_a_shortlist_turns_a_free_answer_into_a_choice():
    state = {"shortlist": ["Bh2+", "Re1#", "Rg2+"], "ruled_out": [[], ["Bh2+"], ["Bh2+", "Rg2+"]]}
    row = row_of("Re1#", "move", (), state, reveal_step=4)
    assert [chance_levels(row, steps) for steps in range(4)] == [
        *((False, 0, 0), (False, 0, 1 / 3), (False, 0, 1 / 2), (True, 0, 1))
    ]


def test_answers_are_ruled_out_without_a_shortlist_too():
    state, row = sampled("checkers", "longest_capture")
    rivals = [str(move) for move in draughts_moves(state) if str(move) != row["answer"]]
    row |= {"state": json.dumps(state | {"ruled_out": [rivals[:1], rivals]}), "reveal_step": 3}
    found = [chance_levels(row, steps) for steps in (1, 2)]
    assert [(o.revealed, o.chance_left) for o in found] == [(False, 1 / len(rivals)), (True, 1)]


@pytest.mark.parametrize("config", ["chess", "connect_four"])
def test_a_built_trace_that_names_its_candidates_has_raised_the_odds(config):
    for row in ZebraCoT(config_name=config).as_streaming_dataset(split="train").take(4):
        assert chance_levels(row, 1).chance_left >= max(1 / 8, chance_levels(row, 0).chance)
