import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zebra_cot import Trace
from zebra_cot.builders import registry
from zebra_cot.errors import InputError, MissingExtraError
from zebra_cot.scoring import ANSWER_TYPES, Verdict, extract_answer
from zebra_cot.verifiers import answers as checkers
from zebra_cot.verifiers.answers import score

ANSWERS = {
    "smiles": "CCO",
    "choice": "B",
    "move": "e4",
    "grid": "[[7]]",
    "text": "cat",
    "plan": "go(home)",
    "draughts_move": "9-14",
}
ROWS = [
    {"answer": ANSWERS.get(name, "7"), "answer_type": name, "choices": ["cat", "dog"]}
    for name in ANSWER_TYPES
] + [{"answer": "yes", "answer_type": "text"}]
PIECES = [
    *("<think>", "</think>", "<answer>", "Final Answer:", "answer is ", "\\boxed{", "\\text{"),
    *("\\frac", "wait, ", "not ", " or ", "one ", "hundred ", "yeſ", "ſix", "İ", "\ud800", "\0"),
    *"{}[](),.-/*^$%\n 01e٣²½AaQ",
]


def expression(answer):
    return {"answer": answer, "answer_type": "expression"}


def test_a_verdict_says_how_it_was_reached():
    row = {"answer": "7", "answer_type": "integer"}
    assert score("<answer>seven</answer>", row) == Verdict(True, "7", "match", "tag")
    assert score("It is 8.", row) == Verdict(False, "8", "match", "unmarked")
    assert score("Who knows?", row) == Verdict(False, None, "unparsed")
    open_row = {"answer": "Walk.", "answer_type": "open"}
    assert score("Answer: Run.", open_row) == Verdict(None, "Run.", "open", "label")
    assert score("", open_row) == Verdict(None, None, "open")


def test_a_trace_is_scored_by_its_text():
    assert score(
        Trace("How many?", ["I see 8."], "7"), {"answer": "7", "answer_type": "integer"}
    ).correct


@pytest.mark.parametrize("reply", [None, "", " \n", b"B", 7, ["B"]])
def test_what_is_not_text_is_unparsed(reply):
    assert {score(reply, row).extracted for row in ROWS} == {None}


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join))
def test_no_reply_raises(reply):
    for row in ROWS:
        assert score(reply, row).correct in (True, False, None)


@pytest.mark.parametrize(
    "unit", ["[", "\\boxed{", "<think>", "9", " ", "\n", "*", "answer is ", "A or 1, "]
)
def test_a_reply_stuck_in_a_loop_is_read_quickly(unit):
    reply = "Final Answer: " + unit * (100_000 // len(unit))
    for row in ROWS:
        started = time.process_time()
        assert not score(reply, row).correct
        assert time.process_time() - started < 3


def test_integers_are_exact_at_any_length():
    row = {"answer": "9" * 5000, "answer_type": "integer"}
    assert score("9" * 5000, row).correct
    assert not score("9" * 4999 + "8", row).correct


def test_a_calculation_that_hangs_is_stopped_in_a_thread_and_harms_no_other():
    replies = ["\\boxed{2+2}", "\\boxed{(10^{9})!}", "\\boxed{\\sqrt{16}}"]
    with ThreadPoolExecutor(3) as pool:
        verdicts = list(pool.map(lambda reply: score(reply, expression("4")), replies))
    assert [(v.correct, v.route) for v in verdicts] == [
        (True, "match"),
        (False, "timeout"),
        (True, "match"),
    ]


def test_a_reply_is_never_run_as_code(tmp_path):
    code = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"
    for reply in (code, f"\\boxed{{{code}}}", f"\\boxed{{\\text{{{code}}}}}", f"Answer: 1+{code}"):
        assert not any(score(reply, row).correct for row in ROWS)
    assert not list(tmp_path.iterdir())


def test_scoring_loads_neither_torch_nor_sympy():
    code = (
        "import sys, zebra_cot; zebra_cot.score('1', {'answer': '1', 'answer_type': 'number'});"
        "print({'torch', 'sympy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"answer": "1"}, "no 'answer_type'"),
        ({"answer_type": "integer"}, "no 'answer'"),
        ({"answer": "A", "answer_type": "choice"}, "no 'choices'"),
        ({"answer": "1", "answer_type": "int"}, "Unknown answer_type"),
        ({"answer": "many", "answer_type": "integer"}, "not of its answer_type"),
        ({"answer": "C", "answer_type": "choice", "choices": ["x", "y"]}, "none of its options"),
    ],
)
def test_a_faulty_row_is_refused_whatever_the_reply(row, message):
    with pytest.raises(InputError, match=message):
        score(None, row)


def test_extract_answer_refuses_an_unknown_type():
    with pytest.raises(InputError, match="Did you mean 'choice'"):
        extract_answer("A", "choices")


def test_the_true_option_may_be_given_by_its_text():
    assert score("B", {"answer": "dog", "answer_type": "choice", "choices": ["cat", "dog"]}).correct


@pytest.fixture
def mate_row(monkeypatch):
    monkeypatch.setitem(registry._checkers, "any_mate", lambda state, move: move in state["mates"])
    state = '{"mates": ["Qh7#", "a1a8"]}'
    return {"answer": "Qh7#", "answer_type": "move", "task": "any_mate", "state": state}


def test_a_checker_decides_where_several_answers_are_right(mate_row):
    assert score("Final Answer: 1. a1a8!", mate_row) == Verdict(True, "a1a8", "checker", "label")
    assert score("Final Answer: Qh6", mate_row).correct is False
    assert score("I resign.", mate_row).route == "unparsed"
    assert score("a1a8", mate_row | {"state": None}) == Verdict(False, "a1a8", "match", "unmarked")
    with pytest.raises(InputError, match="JSON string"):
        score("Qh7", mate_row | {"state": "{"})


def test_a_missing_extra_is_an_error_only_where_a_checker_could_matter(mate_row, monkeypatch):
    def find_checker(task, config):
        raise MissingExtraError("chess is not installed")

    monkeypatch.setattr(checkers, "find_checker", find_checker)
    with pytest.raises(MissingExtraError):
        score("Qh7#", mate_row)
    assert score("3", mate_row | {"answer": "3", "answer_type": "integer"}).correct
    assert score("3.5", mate_row | {"answer": "3.5", "answer_type": "number"}).correct


@pytest.mark.parametrize(
    ("answer_type", "answer", "precision", "right", "wrong"),
    [
        ("number", "1.2", 1.0, ["1.24", "1.15", "6/5"], ["1.25", "1.14", "-1.2"]),
        ("number", "-0.50", 2, ["-0.5", "-0.495"], ["-0.49", "0.5"]),
        ("expression", r"\sqrt{2}", 2, ["1.41", r"\frac{2}{\sqrt{2}}"], ["1.4", "x"]),
    ],
)
def test_a_row_may_say_how_many_decimals_count(answer_type, answer, precision, right, wrong):
    row = {"answer": answer, "answer_type": answer_type, "precision": precision}
    assert [reply for reply in right + wrong if score(reply, row).correct] == right
