from random import Random

import pytest
from PIL import Image

from zebra_cot.builders.candidate_search import Search


def searched(answer):
    search = Search(Random(0), answer, dismissed=["D"])

    def play_out(option):
        for _ in range(2):
            search.say(f"I follow {option}.")
            search.show(Image.new("RGB", (1, 1)))

    search.examine("ABC", play_out, compares=True)
    search.say("Done.")
    return search.explanation(["Which?"])


@pytest.mark.parametrize(("answer", "step"), [("A", 1), ("B", 3), ("C", 4)])
def test_the_answer_shows_when_its_line_starts_or_its_last_rival_falls(answer, step):
    assert searched(answer).reveal_step == step


def test_an_option_is_ruled_out_by_the_last_picture_of_its_line():
    assert ["".join(step) for step in searched("B").ruled_out] == ["D", *["DA"] * 4, "DAC"]
