import re
import shutil
from html import unescape

import pytest
from huggingface_hub import DatasetCard
from markdown_it import MarkdownIt
from PIL import Image
from typer.testing import CliRunner

from tests.dataset_card.support import TRAIN, card, rewrite_row, write
from tests.support import folder_bytes
from zebra_cot.builders.refine import MODES
from zebra_cot.cli import app
from zebra_cot.dataset_card import examples, origins
from zebra_cot.dataset_card.card import picture_paths, write_card
from zebra_cot.hub.licenses import strictest_license
from zebra_cot.manifest import Manifest
from zebra_cot.subdomains import PUBLISHED_DATASET

AUTHORS = {"origin": "imported", "source": PUBLISHED_DATASET, "license": "CC-BY-NC-4.0"}
COLOURS = ["red", "lime", "blue", "yellow", "cyan", "magenta"]


def section(folder, title):
    return card(folder).partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def run_audit(folder, *args):
    options = ["--no-lengths", "--workers", "1", *args]
    return CliRunner().invoke(app, ["audit", str(folder), *options])


def test_it_gives_each_splits_levels_and_names_configs_that_the_paper_lacks(tmp_path):
    write(tmp_path, "chess", settings={"task_levels": 3})
    assert not section(tmp_path, "Levels")
    assert "not among its subdomains" not in card(tmp_path)
    settings = {"levels": [0, 1], "test_levels": [1, 2, 3, 9], "parameters": {"side": 9}}
    built = {"task_levels": {"walk": {str(level): {} for level in range(4)}}}
    write(tmp_path, "spatial", settings=settings | built)
    assert "| `spatial` | 0-1 | 1-3 | Every level has side=9. |" in section(tmp_path, "Levels")
    assert "not among its subdomains: spatial." in section(tmp_path, "Citation")
    assert "| `steps` |" in section(tmp_path, "Columns")


def test_it_counts_the_rows_and_says_who_made_them(tmp_path):
    write(tmp_path, rows=1200)
    assert "Commercial" not in card(tmp_path)
    assert "the authors'" not in section(tmp_path, "Who made the rows")
    write(tmp_path, "chess", **AUTHORS)
    write(tmp_path, "rpm", rows=1, origin="imported")  # an export of generated rows
    for line in (
        "| generated here | 1,201 |",
        "| the authors' | 4 |",
        "| imported | 2 |",
        "| `chess` | the authors' | 3 | 0 | 1 |",
        "| `all` | | **1,204** | **0** | **3** |",
        "colour (1,201)",
        "Commercial use is not allowed for 4 of the rows",
    ):
        assert line in card(tmp_path)
    header = DatasetCard(card(tmp_path)).data
    assert (header.license, header.size_categories) == ("cc-by-nc-4.0", ["1K<n<10K"])


def test_it_says_what_each_model_wrote_or_labelled(tmp_path):
    label = "verified by openai:b (model-labelled, with reveal_step estimated)"
    write(tmp_path, source="generated; reworded by gemini:a")
    write(tmp_path, "physics", origin="source", source="bank; structured by gemini:a")
    write(tmp_path, "chess", **AUTHORS | {"source": f"{PUBLISHED_DATASET}; {label}"})
    text = section(tmp_path, "Who made the rows")
    for line in (
        "| model-reworded | 4 |",
        "| model-written | 4 |",
        "| the authors' | 4 |",
        r"| gemini\:a | put the steps in its own words | maze (4) |",
        r"| openai\:b | **Model-labelled:** judged each step against its picture, and estimated",
    ):
        assert line in text
    assert "generated here" not in text
    assert {mode.credit_verb for mode in MODES.values()} == set(origins.CREDIT_VERBS)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["CC0-1.0", "MIT"], "mit"),
        (["Apache-2.0", "cc by-nc 4.0", "CC-BY-4.0"], "cc-by-nc-4.0"),
        (["CC-BY-NC-4.0", "unknown"], "other"),
        (["CC-BY-SA-4.0"], "other"),
    ],
)
def test_the_strictest_licence(names, expected):
    assert strictest_license(names) == expected


def test_the_example_shows_its_first_pictures_and_its_last(tmp_path):
    first, *others = (Image.new("RGB", (8, 8), colour) for colour in COLOURS)
    write(tmp_path, question=[first, "Which?"], steps=others)
    _, strip = picture_paths(card(tmp_path))
    image = Image.open(tmp_path / strip)
    seen = [image.getpixel((image.width * (2 * n + 1) // 8, 100)) for n in range(4)]
    rounded = [tuple(value > 127 for value in pixel) for pixel in seen]
    assert rounded == [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1)]
    assert "above are its pictures 1, 2, 3 and 6" in card(tmp_path)


def test_bytes_depend_on_the_rows_alone_and_pictures_are_drawn_once(tmp_path, monkeypatch):
    write(write(tmp_path / "a", "chess"))
    write(write(write(tmp_path / "b", rows=9), "chess"))
    assert folder_bytes(tmp_path / "a") == folder_bytes(tmp_path / "b")
    drawn, draw = [], examples.contact_sheet
    monkeypatch.setattr(examples, "contact_sheet", lambda images: drawn.append(1) or draw(images))
    write(tmp_path / "a", "rpm")
    assert len(drawn) == 1


def test_the_users_files_stay(tmp_path):
    mine = {".gitignore": b"mine", "card-assets/logo-0123456789abcdef.png": b"mine"}
    (tmp_path / "card-assets").mkdir()
    for name, data in mine.items():
        (tmp_path / name).write_bytes(data)
    write(write(tmp_path), rows=5)
    assert mine.items() <= folder_bytes(tmp_path).items()
    assert len(folder_bytes(tmp_path / "card-assets")) == 3


def test_a_damaged_config_does_not_stop_another(tmp_path):
    write(tmp_path)
    (tmp_path / TRAIN).write_bytes(b"damaged")
    assert [name.split("-")[3] for name in picture_paths(card(write(tmp_path, "chess")))] == [
        "composition",
        "chess",
    ]


def test_users_text_stays_text(tmp_path):
    text = "<img src=x> **b** _i_ ~~s~~ [l](u) $$x$$ \\(y\\) a|b &amp; http://a.org :dog: www.a.org"
    lines = f"{text}\n\n# {text}\r\r</details>\n---\n"
    write(
        tmp_path, question=[lines], task=lines, source=f"{text}; reworded by {text}", license=text
    )
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    page = markdown.render(DatasetCard(card(tmp_path)).text)
    assert unescape(page).count(text) == 12  # twice wherever the task or the question shows
    assert (page.count("<h1>"), page.count("<img"), page.count("</details>")) == (1, 2, 1)
    assert not any(mark in page for mark in ("<s>", 'href="u"', "<em>i", "<strong>b"))
    assert not any(mark in card(tmp_path).partition("\n# ")[2] for mark in ("$$", "\\(y\\)"))


def test_audit_results_show_only_for_the_rows_that_were_audited(tmp_path):
    write(write(tmp_path), "chess", steps=[Image.new("RGB", (8, 8), "red")])
    assert "No audit was run on these rows" in section(tmp_path, "Audit")
    before = folder_bytes(tmp_path)
    run_audit(tmp_path, "--no-card")
    assert folder_bytes(tmp_path) == before
    assert run_audit(tmp_path).exit_code == 1
    audited = section(tmp_path, "Audit")
    assert re.search(r"\| `maze` \| (\d) of \1 \| none \| .*early answers", audited)
    assert re.search(r"\| `chess` \| \d of \d \| \*\*repeated images\*\*", audited)

    (kept,) = (tmp_path / "card-assets").glob("*audit-maze*")
    stale = shutil.copy(kept, tmp_path / "stale.json")
    write(tmp_path, rows=4)
    assert not kept.exists()
    shutil.copy(stale, kept)
    write_card(tmp_path, Manifest.read(tmp_path))
    assert "`maze` |" not in section(tmp_path, "Audit")
    assert "No audit was run on the present rows of `maze`." in section(tmp_path, "Audit")
    assert "**repeated images**" in section(tmp_path, "Audit")


def test_an_audit_of_an_altered_shard_is_not_stored(tmp_path):
    manifest = Manifest.read(write(tmp_path))
    rewrite_row(tmp_path, 0, lambda row: row.update(answer="5"))
    manifest.write(tmp_path)
    assert "The results are not on the card" in run_audit(tmp_path).output
    assert not list((tmp_path / "card-assets").glob("*audit*"))
