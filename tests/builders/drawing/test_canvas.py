import numpy as np
import pyarrow as pa
import pytest
from PIL import Image

from zebra_cot.builders.drawing import COLOURS, Canvas, Grid, Style, label_boxes
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.drawing.palette import with_palette
from zebra_cot.errors import InputError
from zebra_cot.io.images import as_image, encode_png

RED, WHITE = COLOURS["red"], COLOURS["white"]


@pytest.mark.parametrize("size", [256, 512, 1024])
def test_shapes_land_in_the_same_place_at_any_size(size):
    canvas = Canvas(Style(size))
    canvas.circle((100, 100), 40, outline=RED, width=8)
    canvas.arrow((300, 100), (500, 100), RED, 8)
    canvas.polygon([(0, 512), (200, 512), (0, 312)], RED)

    def at(x, y):
        return canvas.image.getpixel((x * size // 512, y * size // 512))

    assert [at(136, 100), at(400, 100), at(482, 106), at(50, 450)] == [RED] * 4
    assert [at(100, 100), at(146, 100), at(400, 108), at(150, 400)] == [WHITE] * 4


def test_a_copy_leaves_the_background_and_its_labels_alone():
    background = Canvas(Style())
    background.text((50, 50), "é → √")
    step = background.copy()
    step.text((200, 200), "x")
    assert [text for text, _ in label_boxes(background.image)] == ["é → √"]
    assert [text for text, _ in label_boxes(step.image)] == ["é → √", "x"]
    assert background.image.crop(label_boxes(step.image)[1][1]).getcolors()[0][1] == WHITE


@pytest.mark.parametrize("size", [24, 50, 300, 512])
def test_cells_are_whole_pixels_of_one_size(size):
    grid = Grid.fit(Style(size), 6, 7)
    areas = set()
    for cell in grid.cells():
        canvas = Canvas(Style(size))
        grid.fill(canvas, cell, RED)
        areas.add({colour: count for count, colour in canvas.image.getcolors()}[RED])
    assert areas == {round(grid.pitch * size / 512) ** 2}


def test_a_grid_that_cannot_fit_names_the_option():
    with pytest.raises(InputError, match="--image-size"):
        Grid.fit(Style(16), 30, 30)


def pixels(image):
    return np.asarray(image.convert("RGB"), int)


def test_a_palette_keeps_a_picture_of_few_colours_exactly():
    noise = np.random.default_rng(0).integers(100, 106, (24, 40, 3), np.uint8)
    stored = as_image(encode_png(with_palette(Image.fromarray(noise))))
    assert stored.mode == "P"
    assert (pixels(stored) == noise).all()


def test_a_palette_keeps_flat_colours_and_barely_moves_edges():
    canvas = Canvas(Style())
    canvas.rectangle((0, 0, 12, 12), (253, 254, 255))
    for number, colour in enumerate(COLOURS.values()):
        canvas.text((256, 30 + 40 * number), "The quick brown fox", 30, colour)
    before, after = pixels(canvas.image), with_palette(canvas.image)
    assert canvas.image.getcolors(256) is None
    assert after.mode == "P"
    assert abs(pixels(after) - before).max() < 32
    for flat in [(253, 254, 255), *COLOURS.values()]:
        assert (pixels(after)[(before == flat).all(-1)] == flat).all()


@pytest.mark.parametrize(("side", "mode"), [(2048, "P"), (2049, "RGB")])
def test_the_largest_drawings_get_a_palette(side, mode):
    assert with_palette(Canvas(Style(side)).image).mode == mode


def test_a_photograph_gets_no_palette():
    photo = Image.fromarray(np.random.default_rng(0).integers(90, 150, (64, 64, 3), np.uint8))
    assert with_palette(photo) is photo


def test_similar_jpegs_share_their_bytes():
    first = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    pictures = [first.copy() for _ in range(5)]
    for number, picture in enumerate(pictures):
        picture[:20, :20] = 40 * number
    stored = [encode_jpeg(Image.fromarray(picture)) for picture in pictures]
    assert len(pa.compress(b"".join(stored), "zstd")) < 1.5 * len(stored[0])
