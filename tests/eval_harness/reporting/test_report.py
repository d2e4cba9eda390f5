import base64
import csv
import re
import shutil
import subprocess

import pytest
from PIL import Image

from tests.eval_harness.support import asked_number, scripted, toy_row, write_dataset
from tests.service import Ending
from zebra_cot import Trace
from zebra_cot.eval_harness import evaluate
from zebra_cot.eval_harness.reporting import cards, curves
from zebra_cot.io.images import encode_png
from zebra_cot.scoring.answer_types import mathematics

DRAWING = Image.new("RGB", (8, 8), "gold")
EMBEDDED = base64.b64encode(encode_png(DRAWING)).decode()
MARKUP = "<script>document.title = 'ran'</script>"


def page_for(dataset, model, folder, conditions="q", **options):
    evaluate(dataset, model, conditions=conditions, out=folder / "run", **options)
    return (folder / "run" / "report.html").read_text(encoding="utf-8")


def test_the_page_holds_the_drawings_and_needs_no_other_file(dataset, tmp_path):
    def draw(_):
        return Trace([], ["I draw.", DRAWING], "4")

    page = page_for(dataset, draw, tmp_path, name="painter")
    assert (page.count(EMBEDDED), page.count("✓ right")) == (10, 1)
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))
    assert page_for(dataset, None, tmp_path, name="painter").count(EMBEDDED) == 10


def test_a_curve_is_drawn_to_scale_beside_the_papers(tmp_path):
    folder = write_dataset(tmp_path / "data", test=[toy_row(n, "maze") for n in range(10)])
    page = page_for(folder, scripted, tmp_path, "q,1mt,2mt,2mt-text")
    lines = re.findall(r'<polyline (class="paper" )?points="([^"]*)', page)
    heights = [[float(point.split(",")[1]) for point in points.split()] for _, points in lines]
    assert heights[-2:] == [list(map(curves.height_of, s)) for s in ([0.2, 0.6, 1], [0.2, 0.4])]
    assert [bool(is_papers) for is_papers, _ in lines] == [True] * 3 + [False] * 2
    assert "figures, on other rows" in page


def test_markup_and_formulas_in_rows_and_replies_stay_text(tmp_path):
    task = f"=SUM(A1)|{MARKUP}"
    row = toy_row(1, task=task, question=[MARKUP], answer=MARKUP, answer_type="text")
    folder = write_dataset(tmp_path / "data", test=[row, toy_row(2)])
    page = page_for(folder, lambda _: MARKUP + "\ud800", tmp_path, name=MARKUP + "<!-- cards -->")
    assert page.count("<script") == 1
    assert "&lt;/script&gt;?" in page
    assert r"=SUM(A1)\|\<script\>" in (tmp_path / "run" / "tables.md").read_text()
    with (tmp_path / "run" / "accuracy.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [line["task"] for line in csv.DictReader(file)] == [
            "all",
            "all",
            f"'{task}",
            "count",
        ]


def test_a_loss_stays_a_number_in_a_spreadsheet(dataset, tmp_path):
    page_for(dataset, lambda p: "x" if p.steps else str(asked_number(p)), tmp_path, "q,1mt")
    line = (tmp_path / "run" / "gains.csv").read_text().splitlines()[1]
    assert line.startswith('"all","all","1mt","q","all",10,0.0,1.0,-1.0,')


def test_the_tables_say_what_beside_the_model_moved_an_accuracy(service, tmp_path, monkeypatch):
    def too_slow(_):
        raise TimeoutError

    monkeypatch.setattr(mathematics, "value_of", too_slow)
    folder = write_dataset(tmp_path / "data", test=[toy_row(n, reveal_step=1) for n in range(3)])
    service.script = lambda r: "Final Answer: 2^{10}" if r.number else Ending("cut", "First,")
    page = page_for(folder, "openai:m", tmp_path, "q,1mt", base_url=service.url("openai"))
    assert all(text in page for text in ("marked answer: 2.", "to check: 4.", ">given away<"))


def test_a_long_reply_keeps_its_start_and_end(dataset, tmp_path):
    reply = Trace([], ["first" + "x" * 50_000 + "last", *[DRAWING] * 40], "the end")
    page = page_for(dataset, lambda _: reply, tmp_path, limit=1)
    assert page.count(EMBEDDED) == cards.MAX_PICTURES
    assert all(text in page for text in ("firstx", "xlast", "the end", "28 more pictures"))
    assert len(page) < 30_000


def test_the_page_is_bounded_and_says_how_much_it_shows(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(cards, "MAX_ROWS", 4)
    assert "4 of 10 rows" in page_for(dataset, lambda _: "1", tmp_path)
    monkeypatch.setattr(cards, "MAX_MEGABYTES", 0.007)
    assert "1 of 10 rows" in page_for(dataset, lambda _: "x" * 4000, tmp_path)


PROBE = """<script>
const seen = [document.title];
const answers = [...document.querySelectorAll("[data-verdict]")];
for (const [name, value] of [["condition", "1mt"], ["verdict", "wrong"], ["words", "is 7"]]) {
  form.elements[name].value = value;
  form.dispatchEvent(new Event("input"));
  seen.push(answers.filter((answer) => answer.checkVisibility()).length);
}
seen.push(document.querySelector(".sample:not([hidden]) [data-verdict] p").textContent);
document.body.textContent = "SEEN " + seen.join(" | ");
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_in_a_browser_the_filters_work_and_a_script_is_text(dataset, tmp_path):
    page = page_for(dataset, lambda p: f"{MARKUP}\n{scripted(p)}", tmp_path, "q,1mt", name="m")
    (tmp_path / "probe.html").write_text(page + PROBE, encoding="utf-8")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags = ["--headless", "--no-sandbox", "--dump-dom", f"--user-data-dir={tmp_path}/profile"]
    command = ["chromium", *flags, *offline, (tmp_path / "probe.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300).stdout
    assert "SEEN m · Zebra-CoT evaluation | 10 | 3 | 1 | &lt;script&gt;document.title" in shown
