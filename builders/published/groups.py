"""Grouping published rows that pose the same problem, so that they share a split."""

import re
import unicodedata

from zebra_cot.builders.published.names import UNSORTED
from zebra_cot.hashing import digest

# In these configs, the question of a row without a picture is its whole problem.
STATED_IN_WORDS = ("chemistry", "competitive_programming", "geometry", "physics", UNSORTED)
_ARC_OUTPUT = re.compile(r"Test Input \d+ Output:")


def group_of(
    config: str, question: str, answer: str, problem_image: str | None, first_drawing: str | None
) -> str:
    """The group depends on this row alone. Images are given as hashes."""
    question, answer = (unicodedata.normalize("NFC", text) for text in (question, answer))
    is_arc = config == "arc_agi" or _ARC_OUTPUT.match(answer)
    if is_arc and (grid := re.sub(r"[^\d\]]", "", answer.partition("[")[2])):
        # A task comes twice, with and without problem pictures. Only the output is the same.
        return digest("grid", grid)
    if config == "ciphers":
        # Its picture may be only a key square, the same for thousands of messages.
        return digest("cipher", problem_image, answer.rpartition(":")[2].strip(" ."))
    if problem_image is not None:
        # This also groups the wordings of one trajectory, and the questions about one photograph.
        return digest("picture", problem_image)
    words = question.casefold().split()
    if config in STATED_IN_WORDS:
        return digest("question", words)
    return digest("question", words, first_drawing or answer)
