"""MMVP: pairs of look-alike photographs, with the authors' original answer key."""

import re
from collections.abc import Iterator
from pathlib import Path

from zebra_cot.eval_harness.benchmarks import base, files
from zebra_cot.io.rejects import UnusableError

_OPTIONS = re.compile(r"\(a\)(.+?)\(b\)(.+)", re.I | re.S)


def _records(folder: Path) -> Iterator[base.RawQuestion]:
    columns = ["index", "question", "options", "correct answer"]
    return files.csv_questions(folder / "Questions.csv", columns)


def _question(record: base.RawQuestion, folder: Path) -> base.Question:
    index = int(record["index"].removesuffix(".0"))
    if not (both := _OPTIONS.fullmatch(record["options"])):
        raise UnusableError("whose options are not (a) and (b)")
    if not record["question"]:
        raise UnusableError("without a question")
    options = [option.strip() for option in both.groups()]
    return base.Question(
        str(index),
        "pairs",
        [
            files.picture_file(folder, f"MMVP Images/{index}.jpg"),
            f"{record['question']}\n{base.lettered(options)}",
        ],
        base.answer_letter(record["correct answer"], options),
        choices=options,
        group=f"pair-{(index + 1) // 2}",
    )


MMVP = base.Benchmark(
    name="mmvp",
    title="MMVP",
    repository="MMVP/MMVP",
    files=["Questions.csv", "MMVP Images/*"],
    size=300,
    records=_records,
    question=_question,
    aggregation=base.PAIRS,
)
