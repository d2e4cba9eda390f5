"""The one user turn that a chat model is sent."""

from zebra_cot.clients.prompts import EncodedPart, Prompt
from zebra_cot.trace import ANSWER_PREFIX

SCAFFOLD_OPENING = "Here is the start of a solution."
INSTRUCTION = f'Reason step by step, then end with a line that starts with "{ANSWER_PREFIX}".'
WORDING = {"scaffold_opening": SCAFFOLD_OPENING, "instruction": INSTRUCTION}


def user_turn(prompt: Prompt) -> list[EncodedPart]:
    """The scaffold goes in the user's turn, since few models take pictures in their own."""
    scaffold = [SCAFFOLD_OPENING, *prompt.steps] if prompt.steps else []
    closing = [] if prompt.response_schema else [INSTRUCTION]
    pieces: list[EncodedPart] = []
    # Services refuse blank text.
    for piece in (p for p in (*prompt.question, *scaffold, *closing) if not _is_blank(p)):
        # Chat templates put nothing between two pieces of text.
        if pieces and isinstance(piece, str) and isinstance(last := pieces[-1], str):
            pieces[-1] = f"{last}\n\n{piece}"
        else:
            pieces.append(piece)
    return pieces


def _is_blank(piece: EncodedPart) -> bool:
    return isinstance(piece, str) and not piece.strip()
