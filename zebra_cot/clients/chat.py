"""The one user turn that a chat model is sent."""

from zebra_cot.clients.prompts import EncodedPart, Prompt
from zebra_cot.trace import ANSWER_PREFIX

SCAFFOLD_OPENING = "Here is the start of a solution."
INSTRUCTION = f'Reason step by step, then end with a line that starts with "{ANSWER_PREFIX}".'
WORDING = {"scaffold_opening": SCAFFOLD_OPENING, "instruction": INSTRUCTION}


def user_turn(prompt: Prompt) -> list[EncodedPart]:
    """The scaffold goes in the user's turn, since few APIs take pictures in the assistant's."""
    scaffold = [SCAFFOLD_OPENING, *prompt.steps] if prompt.steps else []
    closing = [] if prompt.response_schema else [INSTRUCTION]
    parts: list[EncodedPart] = []
    # APIs refuse blank text.
    for part in (p for p in (*prompt.question, *scaffold, *closing) if not _is_blank(p)):
        # Chat templates put nothing between two text parts.
        if parts and isinstance(part, str) and isinstance(last := parts[-1], str):
            parts[-1] = f"{last}\n\n{part}"
        else:
            parts.append(part)
    return parts


def _is_blank(part: EncodedPart) -> bool:
    return isinstance(part, str) and not part.strip()
