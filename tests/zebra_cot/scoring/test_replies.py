"""How models really answer. The verdicts here and on file are model-labelled."""

import json

import pytest

from tests.support import DATA
from tests.zebra_cot.scoring.support import LETTERS, MOVES, verdict
from zebra_cot.scoring import extract_answer
from zebra_cot.verifiers.answers import score

CASES_ON_FILE = [
    json.loads(line)
    for name in ("replies.jsonl", "awkward_replies.jsonl", "hard_replies.jsonl")
    for line in (DATA / name).read_text(encoding="utf-8").splitlines()
]


@pytest.mark.parametrize("case", CASES_ON_FILE, ids=lambda case: case["reply"][:40])
def test_labelled_replies(case):
    assert score(case["reply"], case).correct is case["correct"]


# Type, right answer, wrong answer.
ANSWERS = [
    ("choice", "A", "C"),
    ("choice", "B", "A"),
    ("integer", "12", "112"),
    ("integer", "-3", "3"),
    ("number", "2.5", "25"),
    ("text", "yes", "no"),
    ("text", "no", "yes"),
    ("text", "palm tree", "palm"),
    ("list", "[3, 1, 2]", "[1, 2, 3]"),
    ("list", "up, left, down", "up, down, left"),
    ("list", "[(4, 5), (4, 1)]", "[(5, 4), (4, 1)]"),
    ("set", "A, C", "A, B, C"),
    ("grid", "[[1, 2], [3, 4]]", "[[1, 2, 3, 4]]"),
    ("move", "Bxc6", "bxc6"),
    ("expression", r"\frac{x}{2}", "2x"),
]
FORMS = [
    "RIGHT",
    "  RIGHT.\n",
    "**RIGHT**",
    "Final Answer: RIGHT",
    "FINAL ANSWER: RIGHT.",
    "final answer:RIGHT",
    "Final Answer：RIGHT",
    "Final\u00a0Answer:\u200b RIGHT",
    "**Final Answer:** RIGHT",
    "**Final Answer**: **RIGHT**",
    "**Final Answer: RIGHT**",
    "__Answer__: `RIGHT`",
    "### Final Answer\n\nRIGHT",
    "## Answer\nRIGHT",
    "Final Answer:\r\nRIGHT\r\n",
    "Final Answer:\n```text\nRIGHT\n```",
    "Final Answer: $RIGHT$",
    "Final Answer:\n\\[\nRIGHT\n\\]",
    'Final Answer: "RIGHT"',
    "Final Answer: RIGHT<|im_end|>",
    "Final Answer: The answer is RIGHT.",
    "Final Answer: RIGHT\n\nExplanation: WRONG would not work.",
    "Final Answer: RIGHT\nIn a mirror the answer is WRONG.",
    "Final Answer: RIGHT because WRONG fails",
    "Final Answer: RIGHT, not WRONG",
    "Final Answer: RIGHT\nThat is my final answer.",
    "Final Answer: RIGHT\nFinal Answer:",
    "Final Answer: WRONG\nLet me check again.\nFinal Answer: RIGHT",
    "Final Answer: WRONG\nWait, I misread it. The answer is RIGHT.",
    "The answer is RIGHT.",
    "The answer is: RIGHT",
    "So the final answer is $\\boxed{RIGHT}$. I hope it is correct.",
    "At first the answer is WRONG. On a closer look, the answer is RIGHT.",
    "\\boxed{WRONG} was hasty.\n\\boxed{RIGHT}",
    "<answer>RIGHT</answer>",
    "<answer>\nRIGHT\n</answer>\nWRONG was close.",
    "<answer>RIGHT",
    "<think>Final Answer: WRONG</think>RIGHT",
    "The answer is WRONG.</think>\nRIGHT",
    "<think>Is it WRONG?</think><think>No.</think><answer>Final Answer: RIGHT</answer>",
    "<think>Perhaps WRONG.\nFinal Answer: RIGHT",
    '{"reasoning": "not WRONG", "answer": "RIGHT"}',
]
NON_ANSWERS = [
    "Final Answer: RIGHT or WRONG",
    "Final Answer: either WRONG or RIGHT",
    "\\boxed{WRONG} or \\boxed{RIGHT}",
    "Final Answer: not RIGHT",
    "The answer is not RIGHT.",
    "<think>The answer is RIGHT.</think>",
    "<think>The answer is RIGHT, unless",
    "Final Answer: RIGHT\nFinal Answer: I cannot tell.",
    "I cannot determine whether it is RIGHT.",
]


@pytest.mark.parametrize("form", FORMS)
def test_every_type_in_every_form(form):
    for answer_type, right, wrong in ANSWERS:
        reply = form.replace("RIGHT", right).replace("WRONG", wrong)
        assert verdict(reply, right, answer_type, LETTERS).correct is True, reply
        assert verdict(reply, wrong, answer_type, LETTERS).correct is False, reply


@pytest.mark.parametrize("form", NON_ANSWERS)
def test_hedges_negations_and_thoughts_earn_nothing(form):
    for answer_type, right, wrong in ANSWERS:
        reply = form.replace("RIGHT", right).replace("WRONG", wrong)
        assert verdict(reply, right, answer_type, LETTERS).correct is False, reply


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("b", "B"),
        ("(c)", "C"),
        ("[D]", "D"),
        ("B)", "B"),
        ("Ｂ", "B"),
        ("Answer: a", "A"),
        ("Option C", "C"),
        ("Final Answer: option c.", "C"),
        ("B. Bxc6", "B"),
        ("(B) Bxc6", "B"),
        ("Final Answer: Bxc6 (B)", "B"),
        ("Final Answer: B - Bxc6, winning a piece", "B"),
        ("Final Answer: Bxc6+", "B"),
        ("Final Answer: 23... Nc3!", "D"),
        ("Final Answer: rad8", "A"),
        ("Final Answer: A because it wins", "A"),
        ("Final Answer: B. C drops a rook.", "B"),
        ("Final Answer: B (A is tempting)", "B"),
        ("Final Answer: A. Wait, no, it's C.", "C"),
        ("Final Answer: A\nWait, let me check C. It drops a rook.", "A"),
        ("A is the correct answer.", "A"),
        ("A knight fork decides it, so D.", "D"),
        ("I think it's C.", "C"),
        ("I would choose (D).", "D"),
        ("Option A fails. Option B loses a rook. Option C is correct.", "C"),
        ("It is not A or B, it is D.", "D"),
        ("C rather than A", "C"),
        ("B\n\nOption A leaves the rook hanging.", "B"),
        ("Looking at each in turn.\n\n**D**", "D"),
        ("The best move is Bd8.", "C"),
        ("The answer is B. The answer is not A.", "B"),
        ("Answer: Let me look closely.\nThe bishop is loose, so the answer is C.", "C"),
        ("答案是B。", "B"),
        ("\\boxed{\\textbf{(C)}}", "C"),
        ("Final Answer: B: Bd8", None),
        ("Final Answer: E", None),
        ("Final Answer: A, B", None),
        ("Final Answer: A and C", None),
        ("Final Answer: A/B", None),
        ("Final Answer: (a) or (b)", None),
        ("Final Answer: A (or possibly B)", None),
        ("Final Answer: A. Or maybe B.", None),
        ("Final Answer: A B C D", None),
        ("Final Answer: ABCD", None),
        ("Final Answer: None of the above", None),
        ("Final Answer: a bishop move", None),
        ("A: Rad8\nB: Bxc6\nC: Bd8\nD: Nc3", None),
        ("Both A and B are correct.", None),
        ("Neither A nor B.", None),
        ("A is wrong.", None),
        ("Let's try option B", None),
        ("Option A opens the file. Option B takes a knight and", None),
    ],
)
def test_choices(reply, letter):
    assert extract_answer(reply, "choice", MOVES) == letter


@pytest.mark.parametrize(
    ("choices", "reply", "letter"),
    [
        (["bxc6", "Bxc6"], "bxc6", "A"),
        (["bxc6", "Bxc6"], "Bxc6+", "B"),
        (["bxc6", "Bxc6"], "BXC6", None),
        (["bxc6", "Bxc6"], "B: BXC6", "B"),
        (["Qh7+", "Qh7#"], "Qh7#", "B"),
        (["Qh7+", "Qh7#"], "Qh7", None),
        (["Qh7+", "Qh7"], "Qh7", "B"),
        (["O-O", "O-O-O"], "O-O-O", "B"),
        (["red", "dark red", "blue"], "The car is dark red.", "B"),
        (["red", "blue"], "It is coloured.", None),
        (["5", "15", "1.5"], "15", "B"),
        (["5", "15", "1.5"], "1.5 cm", "C"),
        (["5", "15", "1.5"], "-5", None),
        (["", "cat", "dog"], "dog", "C"),
        (["A only", "A and B", "neither"], "A and B", "B"),
        (["A cat", "A dog"], "A dog.", "B"),
        ([r"$\frac{1}{2}$", r"$\frac{1}{3}$"], r"\boxed{\frac{1}{3}}", "B"),
    ],
)
def test_option_texts(choices, reply, letter):
    assert extract_answer(f"Final Answer: {reply}", "choice", choices) == letter
