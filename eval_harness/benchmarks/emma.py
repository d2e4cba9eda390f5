"""EMMA, the full test set: mathematics, physics, chemistry and code, with up to five pictures."""

import re
from functools import partial
from pathlib import Path

from zebra_cot.eval_harness.benchmarks import base, files

_FILES = [f"{subject}/test-*.parquet" for subject in ("Math", "Physics", "Chemistry", "Coding")]
_COLUMNS = (
    *("pid", "question", "options", "answer", "subject", "type", "context"),
    *(f"image_{number}" for number in range(1, 6)),
)
_TAG = re.compile(r"<(image_\d)>")


def _question(record: base.RawQuestion, folder: Path) -> base.Question:
    is_choice = record["type"].lower() == "multiple choice"
    options = record["options"] if is_choice else []
    blocks = (record["context"], record["question"].strip(), base.lettered(options))
    # re.split with a capturing group puts the tags at the odd indices.
    pieces = [
        files.embedded_picture(record.get(part)) if index % 2 else part.strip()
        for index, part in enumerate(_TAG.split("\n".join(filter(None, blocks))))
    ]
    answer = record["answer"].strip()
    return base.Question(
        record["pid"],
        record["subject"],
        [piece for piece in pieces if piece],
        base.answer_letter(answer, options) if is_choice else answer,
        "choice" if is_choice else base.free_answer_type(answer),
        [
            letter if _TAG.search(option) else option
            for letter, option in zip(base.letters(len(options)), options, strict=True)
        ],
        base.FREE_PRECISION,
    )


EMMA = base.Benchmark(
    name="emma",
    title="EMMA",
    repository="luckychao/EMMA",
    files=_FILES,
    size=2788,
    records=partial(files.parquet_questions, patterns=_FILES, columns=_COLUMNS),
    question=_question,
)
