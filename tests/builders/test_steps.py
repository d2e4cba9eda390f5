from dataclasses import dataclass
from random import Random

import pytest
from PIL import Image

from zebra_cot.builders import StepRecorder, StepState

PICTURE = Image.new("RGB", (4, 4))


@dataclass(frozen=True)
class Shown(StepState):
    excluded: str = ""
    result: str | None = None

    def words(self):
        return "It shows."

    def rules_out(self):
        return self.excluded

    def answer(self):
        return self.result


def examined(answer):
    """Two pictures for each option, with D excluded from the start."""
    steps = StepRecorder(Random(0))
    for option in steps.examine("ABC", answer):
        for _ in range(2):
            steps.say(f"I follow {option}.")
            steps.show(PICTURE, Shown("D"))
    steps.say("Done.")
    return steps.explanation("Which?")


def ruled_out(explanation):
    return ["".join(options) for options in explanation.ruled_out]


def test_sentences_between_pictures_join_into_one_thought():
    steps = StepRecorder(Random(0), "One.", "")
    steps.say("Two.", "", "Three.")
    steps.show(PICTURE)
    steps.say("Four.")
    steps.say("Five.")
    explanation = steps.explanation(b"problem", "Why?")
    assert list(explanation.question) == [b"problem", "Why?"]
    assert explanation.steps == ["One. Two. Three.", PICTURE, "Four. Five."]
    assert (steps.shown, explanation.ruled_out, explanation.shortlist) == (1, None, ())


def test_say_one_says_exactly_one_of_the_wordings():
    said = set()
    for seed in range(10):
        steps = StepRecorder(Random(seed))
        steps.say_one("Yes.", "Indeed.")
        said.update(steps.explanation().steps)
    assert said == {"Yes.", "Indeed."}


@pytest.mark.parametrize(
    ("reveals", "given", "step"), [("...", None, 3), (".xx", None, 2), (".xx", 4, 4), ("x", 0, 0)]
)
def test_reveal_step_is_as_given_or_the_first_picture_that_reveals_or_the_last(
    reveals, given, step
):
    steps = StepRecorder(Random(0))
    for mark in reveals:
        steps.show(PICTURE, Shown(result="7" if mark == "x" else None))
    assert steps.explanation(reveal_step=given).reveal_step == step


def test_states_rule_options_out_and_the_last_one_left_is_revealed():
    steps = StepRecorder(Random(0))
    steps.shortlist = "ABC"
    for option in ("", "A", "", "B", ""):
        steps.show(PICTURE, Shown(option))
    assert ruled_out(steps.explanation()) == ["", "A", "A", "AB", "AB"]
    assert steps.explanation().reveal_step == 4


def test_a_trace_has_states_only_if_every_step_has_one():
    steps = StepRecorder(Random(0))
    steps.show(PICTURE, Shown())
    assert steps.explanation().states == [Shown()]
    steps.show(PICTURE)
    assert steps.explanation().states is None


def test_a_shortlist_records_ruled_out_even_if_nothing_is():
    steps = StepRecorder(Random(0))
    steps.shortlist = "ABCD"
    steps.show(PICTURE)
    assert steps.explanation().ruled_out == [[]]


@pytest.mark.parametrize(("answer", "step"), [("A", 1), ("B", 3), ("C", 4)])
def test_the_answer_shows_when_its_line_starts_or_its_last_rival_falls(answer, step):
    assert examined(answer).reveal_step == step


def test_an_option_is_ruled_out_by_the_last_picture_of_its_line():
    assert ruled_out(examined("B")) == ["D", *["DA"] * 4, "DAC"]


def test_examining_keeps_an_earlier_reveal():
    steps = StepRecorder(Random(0))
    steps.show(PICTURE, Shown(result="A"))
    for _ in steps.examine("AB", "A"):
        steps.show(PICTURE)
    assert steps.explanation().reveal_step == 1


def test_a_shortlist_of_one_is_revealed_by_the_picture_that_lists_it():
    steps = StepRecorder(Random(0))
    steps.show(PICTURE)
    assert next(steps.examine(["e4"], "e4")) == "e4"
    steps.show(PICTURE)
    explanation = steps.explanation()
    assert (explanation.reveal_step, explanation.ruled_out) == (1, [[], []])
