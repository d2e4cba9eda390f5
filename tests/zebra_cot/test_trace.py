from io import BytesIO

import pytest
from datasets import Dataset
from PIL import Image

from tests.support import plain_row
from zebra_cot import Trace
from zebra_cot.errors import InputError
from zebra_cot.io.images import decode_image, to_rgb

FIRST, SECOND = Image.new("RGB", (4, 4), "red"), Image.new("RGB", (4, 2), "blue")
TRACE = Trace("Which?", ["One.", "More.", FIRST, "Two.", SECOND, "So it is B."], "B")


def encoded(image, format="PNG", **options):
    buffer = BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def test_a_row_reads_back_as_its_parts():
    trace = Trace.from_row(plain_row("it", answer_wording="There are 4."))
    assert trace.thoughts == ["I look closer.", "It is clear now."]
    assert trace.problem_images[0].getpixel((0, 0)) == (255, 0, 0)
    assert trace.images[0].getpixel((0, 0)) == (0, 0, 255)
    assert trace.answer == "There are 4."
    assert trace.text == "I look closer.\nIt is clear now.\nFinal Answer: There are 4."


@pytest.mark.parametrize(("count", "kept"), [(0, 0), (1, 3), (2, 5), (9, 5)])
def test_a_cut_trace_ends_on_a_picture_and_has_no_answer(count, kept):
    cut = TRACE.up_to_image(count)
    assert (cut.question, cut.steps, cut.answer) == (("Which?",), TRACE.steps[:kept], None)


def test_pictures_can_be_left_out():
    assert TRACE.up_to_image(2).thoughts == ["One.", "More.", "Two."]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"images": []}, "2 image parts but 0 images"), ({"messages": []}, "one user turn")],
)
def test_a_broken_row_says_what_is_wrong(change, message):
    with pytest.raises(InputError, match=message):
        Trace.from_row({**plain_row("it"), **change})


def test_a_row_may_come_from_pandas_but_a_table_is_no_row():
    data = Dataset.from_list([plain_row("it"), plain_row("that")])
    assert str(Trace.from_row(data.to_pandas().iloc[1])) == str(Trace.from_row(data[1]))
    for table in (data, data[:2]):
        with pytest.raises(InputError, match="takes a single row"):
            Trace.from_row(table)


def test_a_notebook_shows_pictures_and_keeps_text_as_text():
    page = Trace(["<script>alert(1)</script>", FIRST], TRACE.steps, "<b>")._repr_html_()
    assert page.count('<img src="data:image/png;base64,') == 3
    assert "<script>" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert "&lt;b&gt;" in page


def test_pictures_are_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert decode_image(encoded(SECOND, "JPEG", exif=exif)).size == (2, 4)


@pytest.mark.parametrize(
    ("image", "colour"),
    [
        (Image.new("RGBA", (2, 2), (0, 0, 0, 0)), (255, 255, 255)),
        (Image.new("LA", (2, 2), (0, 255)), (0, 0, 0)),
        (Image.new("I;16", (2, 2), 128 * 257), (128, 128, 128)),
    ],
)
def test_any_mode_flattens_to_what_a_viewer_shows(image, colour):
    assert to_rgb(decode_image(encoded(image))).getpixel((0, 0)) == colour


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"%!PS-Adobe-3.0 EPSF-3.0", "not an image"),
        (encoded(Image.linear_gradient("L"))[:200], "damaged"),
        (encoded(Image.new("1", (9000, 9000))), "80,000,000 pixels"),
    ],
    ids=["foreign", "truncated", "huge"],
)
def test_unusable_pictures_are_refused(data, message):
    with pytest.raises(InputError, match=message):
        decode_image(data)
