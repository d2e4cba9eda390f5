"""Canonical forms for ciphers: the plaintext's words, in any order and under any key."""

from collections.abc import Callable
from string import ascii_uppercase

from zebra_cot.builders.audit.canonical.forms import Form
from zebra_cot.builders.audit.canonical.games.boards import State


def _words(message: str) -> list[str]:
    """X is only ever a filler, and the squares have one cell for I and J."""
    return sorted(message.replace("X", "").replace("J", "I").split())


def _decrypt_transposition(state: State, line_of: Callable[[int], int]) -> list[str]:
    """Undo a transposition that reads the letters out column by column, or rail by rail."""
    indices = sorted(range(len(state["ciphertext"])), key=line_of)
    letters = dict(zip(indices, state["ciphertext"], strict=True))
    return _words("".join(letters[index] for index in sorted(letters)))


def _square(state: State) -> list[str]:
    letters = (state["keyword"] + ascii_uppercase).replace("J", "I").replace(" ", "")
    return sorted(set(letters), key=letters.index)


def encode(state: State) -> list[str]:
    return _words(state["plaintext"])


def scytale_decode(state: State) -> list[str]:
    return _decrypt_transposition(state, lambda index: index % state["columns"])


def rail_fence_decode(state: State) -> list[str]:
    last = state["rails"] - 1
    return _decrypt_transposition(state, lambda index: last - abs(index % (2 * last) - last))


def polybius_decode(state: State) -> list[str]:
    way = 1 if state["first"] == "row" else -1
    letters = {f"{n // 5 + 1}{n % 5 + 1}"[::way]: symbol for n, symbol in enumerate(_square(state))}
    return _words("".join(letters.get(code, " ") for code in state["ciphertext"].split()))


def playfair_decode(state: State) -> list[str]:
    square, message = _square(state), ""
    for pair in state["ciphertext"].split():
        (row, column), (other_row, other_column) = (divmod(square.index(x), 5) for x in pair)
        if row == other_row:
            cells = [(row, column - 1), (row, other_column - 1)]
        elif column == other_column:
            cells = [(row - 1, column), (other_row - 1, column)]
        else:
            cells = [(row, other_column), (other_row, column)]
        message += "".join(square[down % 5 * 5 + right % 5] for down, right in cells)
    return _words(message)


DECODERS = (scytale_decode, rail_fence_decode, polybius_decode, playfair_decode)
FORMS: dict[str, Form] = {
    **{form.__name__: form for form in DECODERS},
    **{form.__name__.replace("decode", "encode"): encode for form in DECODERS},
}
