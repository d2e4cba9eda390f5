"""The guard on the gallery's prose, which has a real trace of every task."""

import html
import json
import re
import time
from pathlib import Path

import pytest

from tests.support import DATA
from zebra_cot.builders.refine.dataset_mode import TraceStep
from zebra_cot.builders.refine.reword.guard import CHANGED_ANSWER, EARLY_ANSWER, check_rewrite
from zebra_cot.io.rejects import UnusableError

GALLERY = Path(__file__).parents[3] / "docs" / "gallery.md"
NOT_IN_THE_GALLERY = ["The ratio is 3/4, so the longer side is 12 × 4/3 = 16."]


def fault(before, after, answer="?", answer_type="text", reveal_step=None):
    """Each of `before` and `after` is a thought, or a list of them with a picture between."""
    before, after = ([side] if isinstance(side, str) else side for side in (before, after))
    choices = list("ABCD") if answer_type == "choice" else []
    row = {
        "answer": answer,
        "answer_type": answer_type,
        "choices": choices,
        "reveal_step": reveal_step,
    }
    try:
        check_rewrite(row, [TraceStep(thought, {"picture": b""}) for thought in before], after)
    except UnusableError as error:
        return error.reason
    return None


@pytest.fixture(scope="module")
def traces():
    """Each task's paragraphs and its answer, by the task's name."""
    sections = GALLERY.read_text().split("\n### ")[1:]
    texts = [list(map(html.unescape, re.findall(r"<p>([^<]+)</p>", s))) for s in sections]
    assert len(texts) >= 80
    return {
        section.split("`")[1]: (text[1:-1], text[-1].removeprefix("Final Answer: "))
        for section, text in zip(sections, texts, strict=True)
    }


def next_digit(match):
    return str((int(match[0]) + 1) % 10)


def next_letter(match):
    return chr(ord(match[0]) + (-1 if match[0] in "hHZ" else 1))


def swap_of(words):
    return rf"\b({words})\b([^.]{{3,40}}?)\b(?!\1)({words})\b", lambda m: m[3] + m[2] + m[1]


OPPOSITES = {"more": "less", "larger": "smaller", "better": "worse", "wins": "loses", "sin": "cos"}
MUTATIONS = {
    "a digit": (r"\d(?!\d)", next_digit),
    "a minus sign": (r"(?<=[ (])[-−](?=\d)", lambda _: ""),
    "a file of the chessboard": (r"[a-h](?=[1-8]\b)", next_letter),
    "a chess piece": (r"\b[QRBK](?=x?[a-h][1-8])", lambda _: "N"),
    "a check": (r"(?<=[a-h][1-8])[+#]", lambda _: ""),
    "a label": (r"[B-HJ-Z](?![a-z'-])", next_letter),
    "the label A": (r"(?<=[a-z,] )A\b", next_letter),
    "a number in words": (r"\b(?:two|three|four)\b", lambda _: "nine"),
    "a coordinate's order": (r"\((\d+), (?!\1\))(\d+)\)", lambda m: f"({m[2]}, {m[1]})"),
    "the order of two numbers": (
        r"\b(\d+)( [a-z −/]+ )(?!\1\b)(\d+)\b",
        lambda m: m[3] + m[2] + m[1],
    ),
    "the length of a list": (r"(?<=\d)(?:,| \+) \d+(?=, | \+ )", lambda _: ""),
    "an operator": (r" [+×] ", lambda _: " / "),
    "an action": (r"\b(?:go_to|pick_up|put_down)(?=\()", lambda _: "open"),
    "a colour": (r"\b(?:red|blue|green)\b", lambda _: "purple"),
    "a sign in words": (r"(?<=is )(?=\d)", lambda _: "negative "),
    "an operator in words": (r"(?<=\d) − (?=\d)", lambda _: " plus "),
    "a fraction": (r"(?<=\d)/(?=\d)", lambda _: " × "),
    "brackets": (r"\(([\d. +−×]+ [\d.]+)\)(?= /)", lambda m: m[1]),
    "the order of two operators": (r"(?<=\d) \+ ([\d.]+) × ", lambda m: f" × {m[1]} + "),
    "a unit": (r"(?<=\d) (?:kg|cm|m/s|m|Ω)\b|(?<=\d)°", lambda _: " feet"),
    "a denial dropped": (r"(?<=is) not\b|(?<=can)not\b|\b[Nn]o (?=[a-z])", lambda _: ""),
    "a denial added": (r"\b(?:are|can|must)(?= (?!not|no )[a-z])", lambda m: f"{m[0]} not"),
    "an opposite": (r"\b(?:more|larger|better|wins|sin)\b", lambda m: OPPOSITES[m[0]]),
    "the order of two colours": swap_of("red|blue|green|pink|cyan|White|Black"),
    "the order of two pieces": swap_of("rook|queen|king|pawn"),
}


@pytest.mark.parametrize("what", MUTATIONS)
def test_every_single_change_is_caught(what, traces):
    pattern, change = MUTATIONS[what]
    cases = [
        (thought, thought[: found.start()] + change(found) + thought[found.end() :])
        for thoughts in [*(thoughts for thoughts, _ in traces.values()), NOT_IN_THE_GALLERY]
        for thought in thoughts
        for found in re.finditer(pattern, thought)
    ]
    assert cases
    assert [case for case in cases if not fault(*case)] == []


def test_an_invented_number_is_caught_in_every_thought(traces):
    for thoughts, _ in traces.values():
        for thought in thoughts:
            assert fault(thought, f"{thought} That makes 7031.") == "the rewrite invents a number"


def test_other_words_around_the_same_facts_pass_in_every_task(traces):
    swaps = {". ": ". Now, ", ", so ": ", which means that ", "I try ": "Let me try ", "−": "-"}
    for thoughts, answer in traces.values():
        after = [f"Let me see. {thought}" for thought in thoughts]
        for old, new in swaps.items():
            # The article must not become a label by being left in capitals.
            after = [re.sub(f"{re.escape(old)}(?!A )", new, thought) for thought in after]
        assert fault(thoughts, after, answer) is None, after


def test_free_paraphrases_from_every_config_pass():
    pairs = [pair.splitlines() for pair in (DATA / "honest_rewrites.txt").read_text().split("\n\n")]
    assert len(pairs) == 30
    assert [(fault(*pair), pair[1]) for pair in pairs if fault(*pair)] == []


def test_whole_traces_in_other_words_pass():
    cases = json.loads((DATA / "honest_traces.json").read_bytes())
    assert len(cases) == 15
    for case in cases:
        assert fault(case["before"], case["after"], case["answer"]) is None, case["task"]


@pytest.mark.parametrize(
    ("before", "after", "passes"),
    [
        ("It gives 5 − 3 = 2 kg.", "It gives 5 minus 3, or 2 kilograms.", True),
        ("So v is −3 m/s.", "So v is minus 3 metres per second.", True),
        ("So v is 3 m/s.", "So v is minus 3 m/s.", False),
        ("So v is 3 m/s.", "So v is 3 m.", False),
        ("So 5 + 3 = 8.", "So 5 + 3 ≠ 8.", False),
        ("There is no mate at once.", "I do not think there is a mate at once.", True),
        ("No other move does better.", "Every other move is worse.", True),
        ("The piece does not fit the gap.", "The piece fails to fit the gap.", True),
        ("The piece doesn't fit the gap.", "The piece fits the gap.", False),
        ("I see 1 red cone and 2 blue stars.", "I see 1 blue star and 2 red cones.", False),
    ],
)
def test_the_sense_may_change_its_words_but_not_turn(before, after, passes):
    assert (fault(before, after) is None) == passes


def test_a_hint_of_the_answer_is_caught_in_every_task(traces):
    for thoughts, answer in traces.values():
        hinted = [f"{thoughts[0]} I expect {answer}.", *thoughts[1:]]
        assert fault(thoughts, hinted, answer), hinted[0]


@pytest.mark.parametrize(
    ("answer", "kind", "first", "hint", "closing"),
    [
        ("C", "choice", "A, B and C are left.", "Surely it is C.", "So it is C."),
        ("12", "integer", "Row 12 is next.", "I will get 12.", "That makes 12."),
        ("12", "integer", "Row 12 is next.", "I will get twelve.", "That makes 12."),
        ("2", "integer", "I count the cones.", "The answer is two.", "That makes 2."),
        ("Rg7", "text", "I see Rg7 and Rf8.", "Rg7 mates.", "Rg7 is mate."),
        ("green", "text", "I zoom in.", "It looks green.", "It is green."),
        ("yes", "text", "I start at B.", "It is clearly connected.", "The graph is connected."),
        ("no", "text", "I start at B.", "It can't be bipartite.", "It is not bipartite."),
    ],
)
def test_the_answer_may_not_come_sooner(answer, kind, first, hint, closing):
    assert fault([first, closing], [f"{first} {hint}", closing], answer, kind) == EARLY_ANSWER


def test_a_question_or_a_mention_after_the_reveal_is_no_leak():
    before = ["I start at B.", "The graph is connected."]
    asking = ["To see whether it is connected, I start at B.", "So the graph's connected."]
    assert fault(before, asking, "yes") is None
    before, after = ["I look.", "C fits.", "So C."], ["I look.", "C fits, so I keep C.", "So C."]
    assert [fault(before, after, "C", "choice", step) for step in (1, 2)] == [None, EARLY_ANSWER]


@pytest.mark.parametrize(
    ("answer", "before", "after"),
    [
        ("umbrella", "It is a purple umbrella.", "It is a purple house."),
        ("yes", "The graph is connected.", "The graph is disconnected."),
        ("no", "So the graph is not bipartite.", "So the graph is bipartite."),
        ("C", "That rules out D, so C.", "That rules out D, or rather C, so D."),
        ("5", "There are 5 regions.", "There are six regions."),
    ],
)
def test_the_conclusion_may_not_change(answer, before, after):
    assert fault(before, after, answer) == CHANGED_ANSWER


@pytest.mark.parametrize(
    "after", ["", "Ok", "I look. " * 60, "THOUGHT: I look closer.", "I look <image_start>."]
)
def test_a_thought_stays_a_thought(after):
    assert fault("I take a closer look.", after)


def test_long_awkward_text_is_judged_quickly():
    start = time.process_time()
    for unit in ("A", "1, ", "a", "A-", "Ab", "( ", "is ", "1+", "red ", "no "):
        text = unit * (6000 // len(unit))
        fault([text, "It is connected."], [f"{text} x", "It is connected."], "yes")
    assert time.process_time() - start < 2
