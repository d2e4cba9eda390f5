"""MathVista, the testmini split. The answers of its test split are not public."""

from functools import partial
from pathlib import Path

from zebra_cot.eval_harness.benchmarks import base, files
from zebra_cot.io.rejects import UnusableError

_COLUMNS = (
    *("pid", "query", "decoded_image", "choices", "precision", "answer"),
    *("question_type", "answer_type", "metadata"),
)
_TYPES = {"integer": "integer", "float": "number", "list": "list", "text": "text"}


def _question(record: base.RawQuestion, folder: Path) -> base.Question:
    answer, answer_type, options = record["answer"], _TYPES[record["answer_type"]], []
    if record["question_type"] == "multi_choice":
        # The answer is the option's text, which may look like another option's letter.
        options, answer_type = record["choices"], "choice"
        if answer not in options:
            raise UnusableError("whose answer is none of the options")
        answer = base.letters(len(options))[options.index(answer)]
    has_precision = answer_type == "number" and record["precision"] is not None
    return base.Question(
        record["pid"],
        record["metadata"]["task"],
        [files.embedded_picture(record["decoded_image"]), record["query"]],
        answer,
        answer_type,
        options,
        int(record["precision"]) if has_precision else None,
    )


MATHVISTA = base.Benchmark(
    name="mathvista",
    title="MathVista",
    repository="AI4Math/MathVista",
    files=["data/testmini-*.parquet"],
    size=1000,
    records=partial(files.parquet_questions, patterns=["**/testmini-*.parquet"], columns=_COLUMNS),
    question=_question,
)
