import json
import re
import shutil
import subprocess
from collections import Counter
from html import unescape
from io import BytesIO
from random import Random

import pytest
from PIL import Image

from tests.support import folder_bytes, plain_row, run_cli
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.dataset_card.site import write_site
from zebra_cot.dataset_card.site.pictures import MAX_SIDE, save_picture
from zebra_cot.errors import InputError
from zebra_cot.labels import LABELS_KEY

MARKUP = "</script><script>document.title='ran'</script>"


def write_rows(folder, rows):
    with FolderUpdate(folder, "generated", {}) as update:
        for row, split in rows:
            update.add(row, split)
    return folder


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """The rare task comes last in its shard, in the second row group."""
    rows = [(plain_row(f"m{n}", task="walk", difficulty="easy"), "train") for n in range(120)]
    rows += [
        (plain_row("rare", task="flood", difficulty="hard"), "train"),
        (plain_row("held-out", task="walk", difficulty="easy"), "test"),
        (plain_row(f"../{MARKUP}", "chess", task=MARKUP, source=MARKUP, answer=MARKUP), "train"),
    ]
    return write_rows(tmp_path_factory.mktemp("browse") / "data", rows)


def read_site(site):
    """Each row's filter values and HTML, found as the page's script finds them."""
    index = json.loads(re.search("const site = (.*);", (site / "index.html").read_text())[1])
    rows = []
    for row, kind in enumerate(index["kindOfRow"]):
        number, place = divmod(row, index["rowsPerFile"])
        script = (site / index["folder"] / f"rows-{number}.js").read_text()
        rows.append((tuple(index["kinds"][kind]), json.loads(script[len("receive(") : -3])[place]))
    return rows


def test_the_command_writes_every_row_and_leaves_the_dataset_alone(dataset, tmp_path):
    before = folder_bytes(dataset)
    done = run_cli("browse", dataset, cwd=tmp_path)
    assert done.stdout.startswith("Wrote 123 of 123 rows.\n"), done.stderr
    assert folder_bytes(dataset) == before
    rows = read_site(tmp_path / "site")
    assert [re.search(r"What is (m\d+)", page)[1] for _, page in rows[1:121]] == [
        f"m{n}" for n in range(120)
    ]
    pictures = re.findall(r'<img src="(.*?)".* loading="lazy"', rows[1][1])
    colours = [Image.open(tmp_path / "site" / name).getpixel((0, 0)) for name in pictures]
    assert colours == [(255, 0, 0), (0, 0, 255)]


def test_rows_are_sampled_by_level_and_show_their_words_as_text(tmp_path):
    levels = [2, 2, 2, 10]
    rows = [
        (plain_row(f"m{n}", difficulty="hard", level=level, words=[MARKUP]), "test")
        for n, level in enumerate(levels)
    ]
    write_site(write_rows(tmp_path / "data", rows), tmp_path / "site", limit=2)
    (low, _), (high, page) = read_site(tmp_path / "site")
    assert (low[4], high[4]) == ("2", "10")
    assert "level 10" in page
    assert unescape(re.search('"zc-words">([^<]*)</p>', page)[1]) == MARKUP
    assert 'id="show-words"' in (tmp_path / "site" / "index.html").read_text()


def test_a_limit_keeps_rare_kinds_and_counts_what_it_leaves_out(dataset, tmp_path):
    report = write_site(dataset, tmp_path, configs="maze", limit=5)
    assert Counter(kind[:4] for kind, _ in read_site(tmp_path)) == {
        ("maze", "walk", "easy", "train"): 3,
        ("maze", "flood", "hard", "train"): 1,
        ("maze", "walk", "easy", "test"): 1,
    }
    assert report.summary == (
        "5 of 123 rows. Left out: 1 of other configs or splits, 117 past the limit of 5 a config."
    )
    assert report.summary in (tmp_path / "index.html").read_text()


def test_a_split_can_be_chosen(dataset, tmp_path):
    write_site(dataset, tmp_path, splits="test")
    ((_, page),) = read_site(tmp_path)
    assert "held-out" in page


def test_a_rows_text_reaches_no_markup_or_path(dataset, tmp_path):
    write_site(dataset, tmp_path, configs="chess")
    ((kind, page),) = read_site(tmp_path)
    assert kind == ("chess", MARKUP, "unrated", "train", "none", "unchecked")
    assert "<script" not in page
    assert page.count("&lt;script&gt;document.title") == 6
    assert (tmp_path / "index.html").read_text().count("</script>") == 1
    assert all(re.fullmatch(r"([\w-]+/)?[\w-]+\.\w+", name) for name in folder_bytes(tmp_path))


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
@pytest.mark.parametrize(
    ("address", "status", "ids"),
    [
        ("config=maze&task=walk&split=train&search=m1+what&page=4", "31 rows match", ["m119"]),
        ("difficulty=unrated", "1 row matches", [f"../{MARKUP}"]),
    ],
    ids=["filters", "markup"],
)
def test_a_browser_shows_the_rows_that_the_address_asks_for(
    dataset, tmp_path, address, status, ids
):
    page = write_site(dataset, tmp_path / "site").page
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    options += ["--virtual-time-budget=5000", f"--user-data-dir={tmp_path / 'profile'}"]
    command = ["chromium", *options, f"{page.as_uri()}#{address}"]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=300).stdout
    assert f">{status}<" in shown
    assert [unescape(id) for id in re.findall('<a class="id" href="[^"]*">(.*?)</a>', shown)] == ids
    assert "<title>data</title>" in shown


def test_writing_again_replaces_only_its_own_files(dataset, tmp_path):
    write_site(dataset, tmp_path, limit=2)
    (earlier,) = tmp_path.glob("zebra-cot-data-*")
    for path in (tmp_path / "CNAME", earlier / "mine.png"):
        path.write_text("mine")
    write_site(dataset, tmp_path, configs="chess")
    assert len(read_site(tmp_path)) == 1
    assert folder_bytes(earlier) == {"mine.png": b"mine"}
    assert (tmp_path / "CNAME").read_text() == "mine"


def test_a_damaged_shard_leaves_the_earlier_site_whole(dataset, tmp_path):
    copy, site = shutil.copytree(dataset, tmp_path / "copy"), tmp_path / "site"
    write_site(copy, site, limit=2)
    before = folder_bytes(site)
    next((copy / "maze").glob("test-*")).write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"test-00000-of-00001\.parquet is missing or damaged"):
        write_site(copy, site)
    assert folder_bytes(site) == before


def test_other_peoples_files_and_the_dataset_folder_are_refused(dataset, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    (tmp_path / "link").symlink_to(dataset)
    for out, message in [
        (tmp_path, "would be overwritten"),
        (tmp_path / "index.html", "is a file"),
        (dataset, "in the dataset folder"),
        (tmp_path / "link" / "site", "in the dataset folder"),
    ]:
        with pytest.raises(InputError, match=message):
            write_site(dataset, out)
    assert (tmp_path / "index.html").read_text() == "mine"
    assert not (dataset / "site").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"configs": "mazes"}, "Did you mean 'maze'"),
        ({"splits": "dev"}, "Unknown split"),
        ({"splits": "validation"}, "No chosen config has validation rows"),
        ({"limit": 0}, "at least 1"),
    ],
)
def test_a_bad_option_names_its_fault(dataset, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        write_site(dataset, tmp_path / "site", **options)
    assert not (tmp_path / "site").exists()


def test_an_unreadable_row_is_counted_and_named(tmp_path):
    cut = encoded(Image.linear_gradient("L"), "PNG")[:200]
    rows = [plain_row("cut", question=[cut]), {**plain_row("short"), "images": []}, plain_row("ok")]
    folder = write_rows(tmp_path / "data", [(row, "train") for row in rows])
    report = write_site(folder, tmp_path / "site")
    assert report.summary == "1 of 3 rows. Left out: 2 unreadable."
    assert "Cannot read 'cut' of maze: The image is damaged" in str(report)
    assert "What is ok?" in read_site(tmp_path / "site")[0][1]


def test_verdicts_are_shown_as_model_labelled(tmp_path):
    def judged(verdict, answer_follows=True):
        steps = [{"verdict": "sound", "finding": "Fine."}, {"verdict": verdict, "finding": MARKUP}]
        label = {"model": "judge-1", "steps": steps, "answer_follows": answer_follows}
        return plain_row(verdict, state={LABELS_KEY: [{**label, "reveal_step": 1}]}), "train"

    rows = [judged("contradicts_picture"), judged("sound"), judged("unclear")]
    write_site(write_rows(tmp_path / "data", [*rows, judged("sound", False)]), tmp_path / "site")
    kinds, pages = zip(*read_site(tmp_path / "site"), strict=True)
    assert [kind[-1] for kind in kinds] == ["flagged", "sound", "unclear", "flagged"]
    assert all("Model-labelled by judge-1" in page and "<script" not in page for page in pages)
    assert re.search(r"contradicts picture.*\n<q.*>It is clear now", pages[0])
    assert "the answer does not follow" in pages[3]


def encoded(image, format, **options):
    buffer = BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def test_large_turned_and_foreign_pictures_are_made_fit_for_a_browser(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    noise = Image.frombytes("L", (2 * MAX_SIDE, 100), Random(0).randbytes(200 * MAX_SIDE))
    for data, size in [
        (encoded(noise, "PNG"), (MAX_SIDE, 50)),
        (encoded(Image.new("RGB", (4, 2)), "JPEG", exif=exif), (2, 4)),
        (encoded(Image.new("RGBA", (4, 2)), "TIFF"), (4, 2)),
    ]:
        saved = Image.open(tmp_path / save_picture(data, tmp_path)[1])
        assert (saved.format, saved.size, dict(saved.getexif())) == ("JPEG", size, {})
