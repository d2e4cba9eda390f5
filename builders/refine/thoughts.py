"""Checking and cleaning a thought that a model wrote."""

import re

from zebra_cot.builders.published import markup
from zebra_cot.builders.refine.filters import DANGLING
from zebra_cot.builders.refine.structure.bank_cells import LOST_BACKSLASH
from zebra_cot.builders.refine.structure.bank_pictures import ANY_PICTURE
from zebra_cot.io.rejects import UnusableError

_PLACEHOLDER = re.compile(r"\b(?:picture|(?:problem|reasoning)_image)_\d+|</?image(?:_\w+)?>")
_TAG = re.compile(r"final answer\W{0,3}:|</?(?:think|answer)>", re.I)


def clean_thought(text: str) -> str:
    """Strip THOUGHT labels. Reject image placeholders, answer tags and broken LaTeX escapes."""
    if found := _PLACEHOLDER.search(text) or ANY_PICTURE.search(text):
        raise UnusableError(DANGLING, f"A thought holds {found[0]!a:.60}. Leave it out.")
    if found := _TAG.search(text):
        raise UnusableError("a thought holds a tag", f"Leave {found[0]!a} out of the thought.")
    if LOST_BACKSLASH.search(text):
        raise UnusableError("a thought has lost a backslash", "Double each backslash in JSON.")
    return " ".join(map(str, markup.parse(text)))
