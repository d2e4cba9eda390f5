import re
from pathlib import Path

from PIL import Image

from tests.support import plain_row
from zebra_cot.builders.registry import tasks_of
from zebra_cot.dataset_card.gallery import write_gallery
from zebra_cot.subdomains import BUILT_IN


def test_each_example_gets_its_pictures_and_its_text_as_text(tmp_path):
    row = plain_row("<script>", difficulty="easy")
    write_gallery(tmp_path / "gallery.md", [(row, "Name a colour.")])
    page = (tmp_path / "gallery.md").read_text()
    assert "## Maze (`maze`)" in page
    assert "What is &lt;script&gt;?" in page
    assert "(gallery/colour.webp)" in page
    with Image.open(tmp_path / "gallery" / "colour.webp") as sheet:
        assert sheet.getpixel((100, 100))[0] > 240
        assert sheet.getpixel((320, 100))[2] > 240


def test_the_published_gallery_has_every_task_and_no_other():
    docs = Path(__file__).parents[2] / "docs"
    names = [task.name for config in BUILT_IN for task in tasks_of(config)]
    page = (docs / "gallery.md").read_text(encoding="utf-8")
    assert re.findall(r"^### `(\w+)`", page, re.M) == names
    assert {path.stem for path in (docs / "gallery").iterdir()} == set(names)
