"""V*: tiny objects in large photographs."""

import re
from collections.abc import Iterator
from pathlib import Path

from zebra_cot.eval_harness.benchmarks import base, files

_OPTION = re.compile(r"^\([A-Z]\) *(.*)$", re.M)
# This line of the prompt is removed, since it contradicts the request to reason.
_ANSWER_DIRECTLY = re.compile(r"^Answer with the option.*", re.M)


def _records(folder: Path) -> Iterator[base.RawQuestion]:
    # Do not use the per-picture JSON files: their first option is always the right one.
    columns = ["image", "text", "category", "question_id", "label"]
    return files.jsonl_questions(folder / "test_questions.jsonl", columns)


def _question(record: base.RawQuestion, folder: Path) -> base.Question:
    text = _ANSWER_DIRECTLY.sub("", record["text"]).strip()
    options = [option.strip() for option in _OPTION.findall(text)]
    return base.Question(
        record["question_id"],
        record["category"],
        [files.picture_file(folder, record["image"]), text],
        base.answer_letter(record["label"], options),
        choices=options,
    )


VSTAR = base.Benchmark(
    name="vstar",
    title="V*",
    repository="craigwu/vstar_bench",
    files=["test_questions.jsonl", "direct_attributes/*", "relative_position/*"],
    size=191,
    records=_records,
    question=_question,
)
