import pytest
from PIL import ImageFilter

from zebra_cot.builders.drawing import THEMES, Canvas, Style
from zebra_cot.builders.drawing.text_reading import text_reader


@pytest.mark.parametrize("theme", [THEMES[0], THEMES[3]], ids=["dark on light", "light on dark"])
@pytest.mark.parametrize("blur", [0, 1.5])
def test_texts_blanks_and_other_marks_are_told_apart(theme, blur):
    texts = (*map(str, range(30, 40)), "8", "E", "F")
    canvas, points = Canvas(Style(theme=theme)), [(100, 30 * n + 30) for n in range(len(texts) + 2)]
    for text, (x, y) in zip(texts, points, strict=False):
        canvas.text((x + 1, y), text, 18)
    canvas.cross(points[-1], 12, theme.ink)
    picture = canvas.image.filter(ImageFilter.GaussianBlur(blur))
    read = text_reader(texts, 18).read(picture, points)
    assert [match.text for match in read] == [*texts, "", None]
