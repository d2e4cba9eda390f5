"""The thoughts' claims against the state, and the puzzles against the pictures that pose them."""

import re
from itertools import combinations, permutations

import numpy as np
import pytest

from tests.builders.visual_2d.support import collisions, record_labels, task_named, told
from zebra_cot import score
from zebra_cot.builders.visual_2d.visual_jigsaw.holes import outline_of
from zebra_cot.builders.visual_2d.visual_jigsaw.scenery import paint_scene
from zebra_cot.io.images import as_image

LETTERS = "PQRSTUVWX"


def traces(name, count=4, size=256):
    return told(task_named("visual_jigsaw", name), count, size)


def numbers(text):
    return {int(number) for number in re.findall(r"\d+", text)}


def test_the_pieces_said_to_fit_are_the_right_ones():
    for state, explanation, thoughts in traces("missing_pieces"):
        holes = dict(enumerate(state["holes"], 1))
        for option, thought in enumerate(thoughts[1:]):
            right = {n for n, hole in holes.items() if hole["pieces"][option] == hole["at"]}
            whole = len(right) == len(holes)
            assert ("no seam shows" in thought.lower()) == whole
            assert ("ABCD"[option] in explanation.ruled_out[option]) != whole
            if not whole and len(holes) > 1:
                assert numbers("".join(re.findall(r"pieces? [\d, and]+ fit", thought))) == right
                failing = re.findall(r"[Pp]ieces? [\d, and]+ (?:breaks|fail)", thought)
                assert numbers("".join(failing)) == set(holes) - right


def test_wrong_pieces_differ_plainly_from_the_right_one():
    for state, _, _ in traces("missing_pieces"):
        picture, size = np.asarray(paint_scene(state["scene"]), int), state["size"]
        for hole in state["holes"]:
            inside = np.asarray(outline_of(state["shape"], size, hole["outline"]).mask) > 0
            corners = {tuple(corner) for corner in hole["pieces"]}
            faces = [picture[y : y + size, x : x + size][inside] for x, y in corners]
            assert len(faces) >= 3
            assert min(abs(a - b).max(-1).mean() for a, b in combinations(faces, 2)) > 10


def test_the_question_picture_alone_gives_the_order():
    """Of all 24 orders of the tiles as shown, the answer has the smoothest seams."""
    task = task_named("visual_jigsaw", "order_tiles")
    for state, explanation, _ in list(traces("order_tiles", 3, 512))[:3]:
        shown = np.asarray(as_image(explanation.question[0]), int)
        corners = [(x, y) for y in (51, 277) for x in (35, 261)]
        tiles = {
            letter: shown[y : y + 216, x : x + 216]
            for letter, (x, y) in zip("PQRS", corners, strict=True)
        }

        def roughness(order, tiles=tiles):
            a, b, c, d = (tiles[letter] for letter in order)
            jumps = (a[:, -1] - b[:, 0], c[:, -1] - d[:, 0], a[-1] - c[0], b[-1] - d[0])
            return sum(abs(jump).sum() for jump in jumps)

        assert task.answer(state) == f"[{', '.join(min(permutations('PQRS'), key=roughness))}]"


def test_a_tile_is_kept_exactly_when_it_is_at_home():
    failures = 0
    for state, _, thoughts in traces("order_tiles"):
        homes = dict(zip(LETTERS, state["homes"], strict=False))
        assert homes[re.search(r"I lay (\w) down", thoughts[0])[1]] == 0
        place = 1
        for thought in thoughts[2:]:
            if kept := re.search(r"from (\w) into (\w)", thought):
                assert homes[kept[2]] == place
                assert place - homes[kept[1]] in (1, state["columns"])
                place += 1
            else:
                refused = re.search(r"(\w) belongs elsewhere|edge of (\w)", thought)
                assert homes[refused[1] or refused[2]] != place
                failures += 1
        assert place == len(homes)
    assert failures


def test_the_turns_said_are_those_needed():
    for state, _, thoughts in traces("turn_tiles", 3):
        needed = dict(zip(LETTERS, state["turned_left"], strict=False))
        text = " ".join(thoughts)
        found = re.findall(r"(?:Only at|breaks\. At) (\d+)°[^.]* into (\w)", text)
        assert {tile: int(turn) for turn, tile in found} == {t: a for t, a in needed.items() if a}
        unturned = set(re.findall("[P-X]", "".join(re.findall(r"so ([^.]*) needs? no turn", text))))
        assert unturned | {LETTERS[state["upright"]]} == {t for t, a in needed.items() if not a}


@pytest.mark.parametrize("name", ["missing_pieces", "order_tiles", "turn_tiles"])
def test_labels_neither_overlap_nor_leave_the_picture(name, monkeypatch):
    pictures = record_labels(monkeypatch)
    list(traces(name, 1, 512))
    assert len(pictures) > 10
    assert all(labels and not collisions(labels, 512) for labels in pictures)


@pytest.mark.parametrize(
    ("task", "reply", "correct"),
    [
        ("order_tiles", "QPSR", True),
        ("order_tiles", "[[Q, P], [S, R]]", True),
        ("order_tiles", "Q, P, R, S", False),
        ("order_tiles", "QPSR or QPRS", False),
        ("turn_tiles", "0°, 90°, 180°, 0°", True),
        ("turn_tiles", "[[0, 90], [180, 0]]", True),
        ("turn_tiles", "0, -90, 180, 0", False),
        ("turn_tiles", "0, 90, 180", False),
    ],
)
def test_natural_replies_are_graded(task, reply, correct):
    row = {
        "config": "visual_jigsaw",
        "task": task,
        "answer_type": "list",
        "answer": "[Q, P, S, R]" if task == "order_tiles" else "[0, 90, 180, 0]",
        "state": '{"homes": [1, 0, 3, 2], "turned_left": [0, 90, 180, 0]}',
    }
    assert score(f"Final Answer: {reply}", row).correct is correct
