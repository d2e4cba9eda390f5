"""Whether a trace's words give the answer before `reveal_step` says that they do."""

import re
from collections.abc import Mapping
from typing import Any

from zebra_cot.scoring.markers import find_markers
from zebra_cot.scoring.mentions import split_sentences
from zebra_cot.trace import Trace
from zebra_cot.verifiers.answers import score

# A shorter answer, such as "12" or "(3, 4)", often appears in reasoning by coincidence.
DISTINCTIVE_LENGTH = 12
VERDICT = re.compile(r"\bis (?:the )?(?:final )?(?:answer|correct|right (?:one|answer))\b", re.I)


def states_answer_early(trace: Trace, row: Mapping[str, Any]) -> bool:
    """Looks for "the answer is ..." and similar phrases, and for a long answer spelled out."""
    if row["reveal_step"] is None:
        return False
    hidden = trace.up_to_image(max(0, row["reveal_step"] - 1)).thoughts
    if any(announces_answer(thought, row) for thought in hidden):
        return True
    if len(row["answer"]) < DISTINCTIVE_LENGTH:
        return False
    spelled_out = re.compile(rf"(?<!\w){re.escape(row['answer'])}(?!\w)", re.IGNORECASE)
    in_question = any(isinstance(p, str) and spelled_out.search(p) for p in trace.question)
    return not in_question and any(map(spelled_out.search, hidden))


def announces_answer(thought: str, row: Mapping[str, Any]) -> bool:
    if not _announces(thought):
        return False
    # Without its state, a row is graded by the stored answer alone and needs no extra.
    key = {name: row[name] for name in ("answer", "answer_type", "choices")}
    claims = [thought, *filter(_announces, split_sentences(thought))]
    return any(score(claim, key).correct for claim in claims)


def _announces(text: str) -> bool:
    return any(find_markers(text)) or bool(VERDICT.search(text))
