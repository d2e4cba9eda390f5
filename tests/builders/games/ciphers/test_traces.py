"""The thoughts, words and pictures of cipher traces, checked against the checkers' own ciphers."""

import re
from itertools import combinations, pairwise
from random import Random
from string import ascii_uppercase

import pytest

from tests.builders.games.ciphers import checkers
from tests.builders.games.ciphers.checkers import bare
from zebra_cot.builders import Recipe, Style
from zebra_cot.builders.drawing import label_boxes
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.row_generator import RowGenerator
from zebra_cot.errors import InputError

TASKS = {task.name: task for task in tasks_of("ciphers")}


def named(*ciphers):
    return pytest.mark.parametrize("name", [name for name in TASKS if name.startswith(ciphers)])


def traces(name):
    for level, count in (0, 4), (1, 4), (2, 4), (8, 1):
        for index in range(count):
            state = sample_problem(TASKS[name], level, "train", 1, index)
            explanation = TASKS[name].explain(state, Random(index), Style(256))
            words = [step.words() for step in explanation.states]
            yield state, " ".join(explanation.steps[::2]), words, explanation


def numbers(text):
    found = list(map(int, re.findall(r"\d+", text)))
    return list(range(found[0], found[1] + 1)) if " to " in text else found


@named("polybius", "playfair")
def test_the_square_is_the_keywords(name):
    for state, _, words, explanation in traces(name):
        letters = list(checkers.square(state).flat)
        assert list(bare(words[0].partition(" are ")[2])) == letters
        drawn = [label for label, _ in label_boxes(explanation.steps[1])]
        assert [label for label in drawn if label.isalpha()] == letters


@named("polybius")
def test_the_words_look_up_each_letter_and_the_next_thought_concludes(name):
    for state, _, words, explanation in traces(name):
        output = ""
        for lookup, after in zip(words[1:], explanation.steps[4::2], strict=True):
            (letter,), (row, column) = re.findall(r"\b[A-Z]\b", lookup), numbers(lookup)
            assert checkers.square(state)[row - 1, column - 1] == letter
            code = f"{row}{column}" if state["first"] == "row" else f"{column}{row}"
            found = letter if TASKS[name].deciphers else code
            concluded = re.fullmatch(r".+ (?:becomes|down) (.+)", after.partition(".")[0])[1]
            assert re.fullmatch(f"(?:{found} ?)+", concluded)
            output += concluded
        assert all(first != second for first, second in pairwise(words))
        assert getattr(checkers, name)(state, output)


@named("playfair")
def test_every_pair_follows_the_rule_that_is_named(name):
    deciphers, ways = TASKS[name].deciphers, set()
    for state, text, words, _ in traces(name):
        table = checkers.square(state)
        swaps = re.findall(r"\b([A-Z]{2}) becomes ([A-Z]{2})\b", text)
        moves = [re.findall(r"\b[A-Z]\b", said) for said in words[1:]]
        assert swaps == [(a + b, c + d) for a, c, b, d in moves]
        output = "".join(result for _, result in swaps)
        assert getattr(checkers, name)(state, output.replace("X", "") if deciphers else output)
        places = re.findall(r"([A-Z]) at row (\d), column (\d)", text)
        assert all(table[int(r) - 1, int(c) - 1] == letter for letter, r, c in places)
        lines = re.findall(r"(\w) and (\w) (?:share|are both in) (\w+) (\d), [^.]+ (\w+)\.", text)
        for first, second, kind, number, way in lines:
            assert {first, second} <= set((table if kind == "row" else table.T)[int(number) - 1])
            ways.add((kind, way))
        assert len(places) / 2 + len(lines) == len(swaps)
    row, column = ("left", "up") if deciphers else ("right", "down")
    assert ways == {("row", row), ("column", column)}


@named("scytale", "rail_fence")
def test_the_words_fill_a_frame_that_reads_as_the_answer(name):
    for state, text, words, explanation in traces(name):
        placed, lengths, read = [], [], ""
        for number, said in enumerate(words, 1):
            if match := re.fullmatch(r"\w+ \d+ has (.+) (?:at|in|on) (.+)\.", said):
                placed += zip(numbers(match[2]), bare(match[1]), strict=True)
                lengths.append(len(bare(match[1])))
                last_written = number
            elif match := re.search(r" reads? (.+)", said):
                read += bare(match[1])
        assert read == "".join(letter for _, letter in sorted(placed, key=lambda pair: pair[0]))
        assert getattr(checkers, name)(state, read.rstrip("X") if "decode" in name else read)
        assert explanation.reveal_step == last_written
        counts = re.findall(r"(?:first|next|last) (?:(\d+) )?letter", text)
        assert [int(count or 1) for count in counts] == lengths
        given = bare(state.get("ciphertext") or state["plaintext"])
        assert "".join(letter for _, letter in placed).rstrip("X") == given.rstrip("X")
        # No thought spells any letters before a picture has shown them.
        assert not re.search(r"[A-Z]{2}", " ".join(explanation.steps[:-1:2]))
        assert "".join(label for label, _ in label_boxes(explanation.steps[-2])).count(read)


@named("rail_fence_decode")
def test_rail_lengths_are_counted_right(name):
    for state, _, words, _ in traces(name):
        if len(state["ciphertext"]) <= len(ascii_uppercase):
            lengths = numbers(words[0])
            # Each rail of an enciphered alphabet starts with the letter of its number.
            order = checkers.rail_fence(state, ascii_uppercase[: len(state["ciphertext"])])
            starts = [order.index(letter) for letter in ascii_uppercase[: state["rails"]]]
            assert starts == [sum(lengths[:rail]) for rail in range(len(lengths))]


@pytest.mark.parametrize(("rails", "length"), [(2, 40), (3, 9), (4, 61), (7, 38), (12, 61)])
def test_a_zigzag_runs_rightwards_and_its_tiles_do_not_overlap(rails, length):
    frame = TASKS["rail_fence_encode"].frame({"rails": rails}, length)
    assert all(left[0] < right[0] < 490 for left, right in pairwise(frame.centres))
    for (x, y), (u, v) in combinations(frame.centres, 2):
        assert max(abs(x - u), abs(y - v)) > frame.tile_side


@named("polybius_decode", "playfair_decode")
def test_no_step_depends_on_the_end_of_the_message(name):
    for state, _, words, explanation in traces(name):
        *start, last = state["ciphertext"].split()
        changed = state | {"ciphertext": " ".join([*start, last[::-1]])}
        other = TASKS[name].step_states(changed)
        # The last letter may have become a double of the one before, or stopped being one.
        same = max(len(other), len(words)) - 1 - (len(other) != len(words))
        assert [step.words() for step in other[:same]] == words[:same]
        assert [x.tiles() for x in other[:same]] == [x.tiles() for x in explanation.states[:same]]


@pytest.mark.parametrize(
    ("name", "values", "remedy"),
    [
        ("rail_fence_encode", {"rails": 1}, "rails must be at least 2"),
        ("rail_fence_decode", {"rails": 30}, "letters must be more than rails"),
        ("scytale_encode", {"letters": 11, "columns": 4}, "a multiple of columns"),
        ("playfair_encode", {"keywords": 0}, "keywords must be from 1"),
        ("polybius_decode", {"letters": 2}, "letters must be at least 4"),
        ("rail_fence_encode", {"letters": 100}, "illegible at 512 pixels"),
    ],
)
def test_parameters_with_no_problem_are_refused(name, values, remedy):
    with pytest.raises(InputError, match=remedy):
        RowGenerator("ciphers", Recipe(tasks=[name], levels=[0], parameters=values))
