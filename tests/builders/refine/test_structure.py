import json
import re
from collections import Counter

import pytest
from datasets import load_dataset
from PIL import Image
from typer.testing import CliRunner

from tests.builders.refine.banks import figure, item, write_bank
from tests.service import Ending, Raw
from tests.support import folder_bytes
from zebra_cot import Trace, score
from zebra_cot.builders import build
from zebra_cot.builders.refine import filters, refine
from zebra_cot.builders.refine.structure.mode import CHANGED_ANSWER, INVENTED_NUMBER
from zebra_cot.cli import app
from zebra_cot.errors import InputError

OPENING = "I draw the forces on the 2 kg block."
CLOSING = "Along the slope, $a = 9.80 \\sin 30^\\circ = 4.9$."


def retelling(pictures=("picture_1", "picture_2", None), closing=CLOSING, answer="4.9"):
    thoughts = (f"THOUGHT 0: {OPENING}", "I split the weight $W_1$ into parts.", closing)
    steps = [{"thought": t, "picture": p} for t, p in zip(thoughts, pictures, strict=True)]
    return json.dumps({"steps": steps, "answer": answer})


def test_a_bank_becomes_a_dataset(tmp_path, service):
    items = [item(split="train", difficulty="easy"), item(images="", split="test", licence="MIT")]
    path = write_bank(tmp_path / "bank", items, "bank.csv")
    before = folder_bytes(path.parent)
    service.script = lambda _: retelling(answer="$4.90$")
    out = tmp_path / "out"
    flags = ("--mode", "structure", "--config", "mechanics", "--license", "CC-BY-4.0")
    result = CliRunner().invoke(app, ["refine", str(path), *flags, "--out", str(out)])
    assert "Refined 2 of 2" in result.stdout, result.exception

    data = load_dataset(str(out), "mechanics")
    (row,), (held_out,) = data["train"], data["test"]
    trace = Trace.from_row(row)
    assert (trace.question[1], trace.answer) == (item()["question"], "4.9")
    assert (trace.steps[0], trace.steps[-1]) == (OPENING, CLOSING)
    assert [image.getpixel((0, 0)) for image in trace.images] == [(0, 0, 255), (0, 128, 0)]
    assert (row["answer_type"], row["difficulty"]) == ("number", "easy")
    assert score(trace, row).correct
    assert (row["license"], held_out["license"]) == ("CC-BY-4.0", "MIT")
    assert re.fullmatch("question bank bank.csv; structured by .*gemini-2.5-pro", row["source"])
    request = max(service.requests, key=lambda request: len(request.pictures))
    assert request.pieces[request.pieces.index("[picture_2]") + 1] == figure(path.parent, "parts")
    assert (request.kind, list(request.schema["properties"])) == ("gemini", ["steps", "answer"])
    assert folder_bytes(path.parent) == before


PLANTED = [
    (retelling(answer="9.8"), CHANGED_ANSWER),
    (retelling(closing="So the answer is 9.8."), CHANGED_ANSWER),
    (retelling(("picture_1", None, None)), filters.UNUSED),
    (retelling(("picture_1", "picture_2", "picture_1")), filters.REPEATED),
    (retelling(("picture_1", "picture_2", "picture_3")), filters.DANGLING),
    (retelling(closing="<image_start>[picture_2]<image_end> gives 4.9."), filters.DANGLING),
    (retelling(closing="With friction of 0.3, a = 4.9."), INVENTED_NUMBER),
    (retelling(closing="Final Answer: 4.9"), "a thought holds a tag"),
    (retelling(closing="With \theta known, a = 4.9."), "a thought has lost a backslash"),
    (retelling()[:-20], "the reply is not whole JSON"),
    (Ending("cut", retelling()[:-20]), "the reply was cut off"),
    (Ending("blocked"), "the service blocked the reply"),
    (Raw(429), "the call failed (HTTP 429)"),
]


def test_each_bad_reply_is_caught_and_counted(tmp_path, service):
    replies = [*(reply for reply, _ in PLANTED), retelling()]
    # Letters tell the questions apart, since a number would become one that the bank knows.
    names = {f"Case {chr(65 + n)}.": reply for n, reply in enumerate(replies)}
    items = [item(question=f"{name} {item()['question']}", split="train") for name in names]
    path, out = write_bank(tmp_path / "bank", items), tmp_path / "out"
    service.script = lambda request: names[re.search(r"Case \w\.", request.text)[0]]
    report = refine(path, "structure", out, retries=1)
    assert report.rejected == Counter(reason for _, reason in PLANTED)
    listed = [json.loads(line) for line in (out / "rejects.jsonl").read_text().splitlines()]
    assert [line["reason"] for line in listed] == [reason for _, reason in PLANTED]
    assert len(load_dataset(str(out), "physics", split="train")) == report.refined == 1
    assert report.notes == {"have no known licence: pass --license": 1}

    service.requests.clear()
    service.script = lambda _: retelling()
    assert refine(path, "structure", out).refined == 2
    assert len(service.requests) == 1


def test_a_bank_can_be_checked_without_a_call(tmp_path, service):
    path = write_bank(tmp_path / "bank", [item(), item(question="Its speed?", images="none.png")])
    report = refine(path, "structure", tmp_path / "out", max_calls=0)
    assert (report.waiting, service.requests) == (1, [])
    assert "missing file" in (tmp_path / "out" / "rejects.jsonl").read_text()


@pytest.mark.parametrize("copied", ["ramp", "forces"])
def test_a_picture_saved_twice_is_refused_unpaid(tmp_path, service, copied):
    path = write_bank(tmp_path / "bank", [item()])
    figures = path.parent / "figures"
    Image.open(figures / f"{copied}.png").save(figures / "parts.png", compress_level=0)
    report = refine(path, "structure", tmp_path / "out")
    assert (report.rejected, service.requests) == ({filters.REPEATED: 1}, [])


@pytest.mark.parametrize(("given", "refined"), [("4.9~m/s^2", 1), ("4.9 km/s²", 0)])
def test_an_open_answer_must_be_copied(tmp_path, service, given, refined):
    path = write_bank(tmp_path / "bank", [item(answer="$4.9\\,\\text{m/s}^2$")])
    service.script = lambda _: retelling(answer=given)
    report = refine(path, "structure", tmp_path / "out")
    assert (report.refined, report.rejected[CHANGED_ANSWER]) == (refined, 1 - refined)


@pytest.mark.parametrize(
    ("config", "mode"), [("physics", "structure"), ("competitive_programming", "sketch")]
)
def test_build_points_a_source_to_refine(tmp_path, config, mode):
    with pytest.raises(InputError, match=f"zebra-cot refine mine.jsonl --mode {mode}"):
        build(config, tmp_path / "out", source="mine.jsonl")


def test_only_a_bank_that_keeps_the_rows_replaces_them_unasked(tmp_path, service):
    service.script, out = lambda _: retelling(), tmp_path / "out"
    items = [
        item(question=f"Case {letter}: find the 2 kg block's acceleration.") for letter in "abc"
    ]
    path = write_bank(tmp_path / "mechanics", items[:2], "questions.csv")
    refine(path, "structure", out)
    before = folder_bytes(out)
    other = write_bank(tmp_path / "optics", items[2:], "questions.csv")
    with pytest.raises(InputError, match=r"2 of the 2 rows .* would be lost.*--overwrite"):
        refine(other, "structure", out)
    assert (folder_bytes(out), len(service.requests)) == (before, 2)

    grown = write_bank(tmp_path / "moved", items, "more.csv")
    report = refine(grown, "structure", out, license="MIT")
    assert (report.refined, report.usage["answered"]) == (3, 1)
    assert (
        "Replaced the 3 earlier rows" in refine(other, "structure", out, overwrite=True).describe()
    )
