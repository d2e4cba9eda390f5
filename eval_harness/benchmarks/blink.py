"""BLINK, the val split: 14 perception tasks with up to four pictures."""

from functools import partial
from pathlib import Path

from zebra_cot.eval_harness.benchmarks import base, files

_FILES = ["*/val-*.parquet"]
_IMAGES = [f"image_{number}" for number in range(1, 5)]
_COLUMNS = ("idx", "sub_task", "prompt", "choices", "answer", *_IMAGES)


def _question(record: base.RawQuestion, folder: Path) -> base.Question:
    cells = [record[name] for name in _IMAGES if record[name]] or [None]
    return base.Question(
        record["idx"],
        record["sub_task"],
        [*map(files.embedded_picture, cells), record["prompt"]],
        base.answer_letter(record["answer"], record["choices"]),
        choices=record["choices"],
    )


BLINK = base.Benchmark(
    name="blink",
    title="BLINK",
    repository="BLINK-Benchmark/BLINK",
    files=_FILES,
    size=1901,
    records=partial(files.parquet_questions, patterns=_FILES, columns=_COLUMNS),
    question=_question,
    aggregation=base.SUBTASK_MEAN,
)
