from functools import cache, partial
from io import BytesIO
from statistics import fmean

import pytest
from PIL import Image, ImageDraw, ImageOps

from tests.support import plain_row
from zebra_cot import Trace, ZebraError, compare_drawings
from zebra_cot.builders import Recipe
from zebra_cot.builders.generation import generate_row
from zebra_cot.builders.registry import tasks_of
from zebra_cot.io.images import encode_png, to_rgb
from zebra_cot.subdomains import BUILT_IN


def board(*cells, caption=0, size=(512, 512), paper=(250, 243, 226)):
    """A frame with blue squares, each in the middle of one patch, and a caption's bar."""
    picture = Image.new("RGB", (512, 512), paper)
    draw = ImageDraw.Draw(picture)
    draw.rectangle((20, 52, 490, 490), outline="black", width=4)
    for cell in cells:
        left, top = 72 + 64 * (cell % 6), 112 + 64 * (cell // 6)
        draw.rectangle((left, top, left + 15, top + 15), "blue")
    if caption:
        draw.rectangle((0, 10, 50 * caption, 28), "black")
    return picture.resize(size)


def row_of(question, steps):
    return plain_row("a", question=[*question, "What next?"], steps=steps)


@cache
def generated(config, size, index):
    return generate_row(tasks_of(config)[0], 0, "validation", index, Recipe(image_size=size))


def jpeg(picture, quality=50):
    buffer = BytesIO()
    to_rgb(picture).save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("cells", "score"),
    [
        ((0, 1, 2, 3, 4), 1),
        ((0, 1, 2, 3), 0.75),
        ((0, 1), 0.25),
        ((0,), 0),
        ((0, 1, 2, 3, 4, 9), 0.75),
        ((1, 2, 3, 4), 0.75),
        ((0, 1, 2, 9), 0.25),
        (range(30), 0),
    ],
)
def test_the_score_is_the_change_made_less_what_was_spoilt(cells, score):
    row = row_of([board(0)], [board(0, 1, 2, 3, 4)])
    assert compare_drawings([board(*cells)], row) == [pytest.approx(score)]


def test_no_earlier_picture_earns_by_being_copied():
    first, second, deep = board(0), board(*range(12, 24)), board(*range(6, 30))
    row = row_of([first, second], [deep, board(0, 1), board(*range(12, 25))])
    for given in (1, 2):
        for copied in (first, second, deep, jpeg(first), jpeg(second)):
            assert compare_drawings([copied], row, given)[0] < 0.05


def test_with_no_picture_before_it_a_step_is_measured_from_a_blank():
    row = row_of([], [board(0, 1)])
    blanks = [Image.new("RGB", (512, 512), colour) for colour in ("white", (250, 243, 226))]
    assert [compare_drawings([p], row) for p in (board(0, 1), *blanks)] == [[1], [0], [0]]


def test_a_picture_that_the_solution_repeats_may_be_repeated():
    steps = [board(0, 1), board(5), board(0, 1), board(0)]
    assert compare_drawings(steps, row_of([board(0)], steps)) == [1] * 4


def test_a_model_earns_nothing_by_copying_its_own_picture():
    steps = [board(*range(count)) for count in (4, 8, 9)]
    row = row_of([board()], steps)
    assert compare_drawings([steps[1]], row, given=1) == [1]
    assert compare_drawings([steps[1]] * 3, row) == [0, 0, 0]


def test_pictures_past_the_solution_score_nothing():
    row = row_of([board()], [board(0), board(0, 1)])
    assert compare_drawings(iter([board(0, 1), board(0, 1, 2)]), row, given=1) == [1, 0]
    assert compare_drawings([board(0, 1)], row, given=99) == [0]
    assert compare_drawings([], row) == []
    assert compare_drawings([board()], row_of([board()], ["No picture."])) is None


def test_a_caption_counts_little_unless_it_is_the_whole_step():
    row = row_of([board()], [board(0, caption=9), board(0, caption=2)])
    drawn = board(caption=9), board(0), board(0, caption=9)
    assert [compare_drawings([p], row)[0] for p in drawn] == [0, 0.9, 1]
    assert [compare_drawings([board(0, caption=n)], row, 1)[0] for n in (9, 2)] == [0, 1]


@pytest.mark.parametrize("size", [(512, 512), (600, 380), (300, 500)])
@pytest.mark.parametrize(
    "reshape",
    [
        partial(Image.Image.resize, size=(384, 384)),
        partial(Image.Image.resize, size=(1024, 768)),
        partial(ImageOps.pad, size=(640, 640), color="white"),
        partial(ImageOps.pad, size=(800, 500), color="black"),
        encode_png,
    ],
)
def test_size_and_padding_do_not_matter(size, reshape):
    before, after = board(0, size=(400, 300)), board(0, 1, 2, size=size)
    row = row_of([before], [after])
    assert compare_drawings([reshape(after)], row)[0] > 0.95
    assert compare_drawings([reshape(board(0, size=size))], row)[0] < 0.1


def test_a_squashed_picture_is_found_inside_white_padding():
    padded = ImageOps.pad(board(0, 1, size=(512, 384)), (512, 512), color="white")
    assert compare_drawings([padded], row_of([board(0)], [board(0, 1)]))[0] > 0.95


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (900, 2), (24, 24)])
def test_any_shape_gets_a_score_and_not_an_error(size):
    odd, blue = Image.new("LA", size), Image.new("RGB", size, "blue")
    assert compare_drawings([odd], row_of([board()], [board(0)])) == [0]
    row = row_of([board()], [blue])
    assert [compare_drawings([p], row) for p in (blue, odd)] == [[1], [0]]


def test_misuse_is_named():
    row = row_of([board()], [board(0)])
    for arguments, message in [
        ((board(), row), "a list of pictures"),
        ((Trace.from_row(row), row), "a list of pictures"),
        (([board()], row, -1), "cannot be -1"),
        (([b"text"], row), "not an image"),
        (([board()], {name: [value] for name, value in row.items()}), "a single row"),
    ]:
        with pytest.raises(ZebraError, match=message):
            compare_drawings(*arguments)


@pytest.mark.parametrize(
    ("config", "size"), [*((config, 512) for config in BUILT_IN), ("maze", 32), ("tetris", 48)]
)
def test_true_pictures_score_high_and_copies_low_in_every_config(config, size):
    row = generated(config, size, 0)
    trace = Trace.from_row(row)
    true = trace.images[:3]

    def mean(pictures):
        return fmean(compare_drawings([p], row, n)[0] for n, p in enumerate(pictures))

    assert fmean(compare_drawings(true, row)) >= 0.9
    assert fmean(compare_drawings([jpeg(p, 50 if size > 256 else 90) for p in true], row)) >= 0.8
    blank = Image.new("RGB", (size, size), to_rgb(true[0]).getpixel((0, 0)))
    assert mean([*(trace.problem_images[-1:] or [blank]), *true[:-1]]) < 0.15
    assert fmean(compare_drawings([blank] * len(true), row)) < 0.15


def test_another_rows_pictures_score_low():
    """The configs are pooled, because one pair of rows may share a step by chance."""
    scores = []
    for config in BUILT_IN:
        others = Trace.from_row(generated(config, 512, 1)).images[:3]
        scores += compare_drawings(others, generated(config, 512, 0))
    assert fmean(scores) < 0.15
