from types import SimpleNamespace

import pytest
from PIL import Image, ImageOps

from tests.support import plain_row
from zebra_cot import Trace, ZebraError, score_drawings
from zebra_cot.builders import Recipe
from zebra_cot.builders.row_generator import RowGenerator
from zebra_cot.io.images import encode_png
from zebra_cot.registry import READERS, register_reader
from zebra_cot.verifiers.drawings import has_reader


@pytest.fixture(scope="module")
def row():
    """Four routes, which may be walked in any order."""
    return RowGenerator("maze", Recipe(image_size=24, tasks="valid_route")).row("train", 0)


@pytest.fixture(scope="module")
def gold(row):
    return Trace.from_row(row).images


def test_a_legal_step_need_not_be_the_gold_one(row, gold):
    verdicts = score_drawings([gold[1], gold[0], gold[2]], row)
    assert [(v.legal, v.matches_gold) for v in verdicts] == [(True, False)] * 2 + [(True, True)]


def test_given_steps_count_as_drawn(row, gold):
    repeat, fourth, fifth = score_drawings([gold[0], gold[3], gold[2]], row, given=2)
    assert (repeat.legal, repeat.reason) == (False, "It repeats an earlier picture.")
    assert (fourth.legal, fourth.matches_gold) == (True, True)
    assert (fifth.legal, fifth.matches_gold) == (True, False)
    assert not score_drawings(gold[3:], row, given=99)[0].legal


def test_pictures_come_in_any_mode_and_shape(row, gold):
    large = gold[0].convert("RGB").resize((240, 240), Image.Resampling.NEAREST)
    pictures = [
        *(encode_png(gold[0]), gold[0].convert("RGBA"), gold[0].quantize()),
        *(large.resize((300, 200)), ImageOps.pad(large, (400, 240), color="black")),
    ]
    assert [score_drawings([p], row)[0].matches_gold for p in pictures] == [True] * 5


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (2, 2), (24, 24)])
@pytest.mark.parametrize("colour", ["white", "black", "magenta"])
def test_a_flat_picture_gets_a_verdict_and_not_an_error(row, size, colour):
    (verdict,) = score_drawings([Image.new("RGB", size, colour)], row)
    assert (verdict.legal, verdict.matches_gold) == (False, False)
    assert verdict.reason


def test_a_reader_of_ones_own_gets_stored_palette_pictures_as_rgb(row, gold, monkeypatch):
    modes = []

    class Reader:
        def __init__(self, state, problem):
            modes.append(problem.mode)

        def read(self, picture):
            modes.append(picture.mode)
            return SimpleNamespace(cells=(".",))

        def follow(self, reading, missed):
            pass

    monkeypatch.setitem(READERS, "own", None)  # so that it is removed afterwards
    register_reader("own", Reader)
    assert score_drawings(gold[1:2], {**row, "task": "own"}, given=1)[0].matches_gold
    assert (gold[1].mode, modes) == ("P", ["RGB"] * 4)


class ColourReader:
    def read(self, picture):
        return picture.getpixel((0, 0))

    def follow(self, reading, missed):
        pass


@pytest.mark.parametrize("shown", [0, 1, 3])
def test_a_reader_may_see_the_whole_question_and_read_any_value(shown, monkeypatch):
    pictures = [Image.new("RGB", (8, 8), (level, 0, 0)) for level in range(shown + 2)]
    messages = [
        {"role": role, "content": [{"type": "image"}] * count}
        for role, count in (("user", shown), ("assistant", 2))
    ]
    row = {"task": "own", "state": '{"a": 1}', "messages": messages, "images": pictures}
    seen = []
    monkeypatch.setitem(READERS, "own", None)
    register_reader("own", lambda _, all_: seen.append(all_) or ColourReader(), whole_question=True)
    verdicts = score_drawings([pictures[-1]] * 2, row)
    assert seen == [pictures[:shown]]
    assert [v.matches_gold for v in verdicts] == [False, True]
    assert (verdicts[0].reading, verdicts[0].cells) == ((shown + 1, 0, 0), None)


def test_a_factory_may_decline_a_row(row, gold, monkeypatch):
    monkeypatch.setitem(READERS, "own", None)
    register_reader("own", lambda state, _: ColourReader() if "new" in state else None)
    old, new = {**row, "task": "own"}, {**row, "task": "own", "state": '{"new": 1}'}
    assert (has_reader(old), score_drawings(gold, old)) == (False, None)
    assert (has_reader(new), len(score_drawings(gold, new))) == (True, len(gold))


def test_no_reader_is_not_the_same_as_no_drawing(row, gold):
    assert score_drawings([], row) == []
    assert score_drawings(gold, {**row, "state": None}) is None
    assert score_drawings(gold, plain_row("a", "chemistry", state={"smiles": "C"})) is None


def test_misuse_is_named(row, gold):
    bare = {name: row[name] for name in ("task", "state", "images")}
    for arguments, message in [
        ((gold[0], row), "a list of pictures"),
        ((gold, row, -1), "cannot be -1"),
        ((gold, bare, 1), "no solution pictures"),
        ((gold, {**row, "images": []}), "needs the row's `images`"),
        ((gold, {**row, "state": "{}"}), "valid_route problem"),
        ((gold, {name: [value] for name, value in row.items()}), "a single row"),
    ]:
        with pytest.raises(ZebraError, match=message):
            score_drawings(*arguments)
