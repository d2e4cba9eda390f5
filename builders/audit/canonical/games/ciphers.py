"""A cipher problem is its message: the same words in any order, under any key."""

from collections.abc import Callable
from string import ascii_uppercase

from zebra_cot.builders.audit.canonical.forms import Form
from zebra_cot.builders.audit.canonical.games.boards import State


def _words(message: str) -> list[str]:
    """X is only ever a filler, and the squares have one cell for I and J."""
    return sorted(message.replace("X", "").replace("J", "I").split())


def _untangled(state: State, stretch_of: Callable[[int], int]) -> list[str]:
    """Undo a transposition that reads out the message's places stretch by stretch."""
    places = sorted(range(len(state["ciphertext"])), key=stretch_of)
    letters = dict(zip(places, state["ciphertext"], strict=True))
    return _words("".join(letters[place] for place in sorted(letters)))


def _square(state: State) -> list[str]:
    letters = (state["keyword"] + ascii_uppercase).replace("J", "I").replace(" ", "")
    return sorted(set(letters), key=letters.index)


def encode(state: State) -> list[str]:
    return _words(state["plaintext"])


def scytale_decode(state: State) -> list[str]:
    return _untangled(state, lambda place: place % state["columns"])


def rail_fence_decode(state: State) -> list[str]:
    last = state["rails"] - 1
    return _untangled(state, lambda place: last - abs(place % (2 * last) - last))


def polybius_decode(state: State) -> list[str]:
    way = 1 if state["first"] == "row" else -1
    letters = {f"{n // 5 + 1}{n % 5 + 1}"[::way]: sign for n, sign in enumerate(_square(state))}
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
