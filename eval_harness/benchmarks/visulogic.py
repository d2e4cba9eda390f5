"""VisuLogic: puzzles whose four options are drawn in the picture."""

from collections.abc import Iterator
from pathlib import Path

from zebra_cot.eval_harness.benchmarks import base, files
from zebra_cot.io.rejects import UnusableError

_OPTIONS = base.letters(4)


def _records(folder: Path) -> Iterator[base.RawQuestion]:
    return files.jsonl_questions(folder / "data.jsonl", ["question", "image_path", "tag"])


def _question(record: base.RawQuestion, folder: Path) -> base.Question:
    # The column is `label` on the Hub, and `answer` in the authors' evaluator.
    key = record.get("label") or record.get("answer")
    if key is None:
        raise UnusableError("without a 'label' or 'answer' column")
    return base.Question(
        str(record.get("id", record["number"])),
        record["tag"],
        [files.picture_file(folder, record["image_path"], "images.zip"), record["question"]],
        base.answer_letter(key, _OPTIONS),
        choices=_OPTIONS,
    )


VISULOGIC = base.Benchmark(
    name="visulogic",
    title="VisuLogic",
    repository="VisuLogic/VisuLogic",
    files=["data.jsonl", "images.zip"],
    size=1000,
    records=_records,
    question=_question,
)
