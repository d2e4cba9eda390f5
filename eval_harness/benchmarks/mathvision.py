"""MathVision, the testmini split: competition mathematics with a figure."""

import re
from functools import partial
from pathlib import Path

from zebra_cot.eval_harness.benchmarks import base, files

_COLUMNS = ("id", "question", "options", "answer", "subject", "decoded_image")
_TAG = re.compile(r"<image(\d+)>")


def _question(record: base.RawQuestion, folder: Path) -> base.Question:
    # However many tags the text has, all its figures are in the one picture.
    lines = [line for line in record["question"].split("\n") if _TAG.sub("", line).strip()]
    text, *options = (
        _TAG.sub(r"(figure \1)", words) for words in ("\n".join(lines), *(record["options"] or ()))
    )
    if options != base.letters(len(options)):
        text += "\n" + base.lettered(options)
    # Where the source lost a backslash, \frac became a form feed and "rac".
    answer = record["answer"].replace("\f", "\\f").strip()
    return base.Question(
        record["id"],
        record["subject"],
        [files.embedded_picture(record["decoded_image"]), text],
        base.answer_letter(answer, options) if options else answer,
        "choice" if options else base.free_answer_type(answer),
        options,
        base.FREE_PRECISION,
    )


MATHVISION = base.Benchmark(
    name="mathvision",
    title="MathVision",
    repository="MathLLMs/MathVision",
    files=["data/testmini-*.parquet"],
    size=304,
    records=partial(files.parquet_questions, patterns=["**/testmini-*.parquet"], columns=_COLUMNS),
    question=_question,
)
