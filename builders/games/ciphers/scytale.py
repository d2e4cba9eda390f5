"""The scytale as a grid: the message is written in rows and read in columns."""

from random import Random

from zebra_cot.builders import State, register_task, retry
from zebra_cot.builders.games.ciphers.base import FILLER, compact
from zebra_cot.builders.games.ciphers.transposition import Frame, Route, Transposition
from zebra_cot.builders.wording import counted, pick

LENGTHS = {"easy": (8, 12), "medium": (13, 19), "hard": (21, 27)}
COLUMNS = {"easy": (3, 4), "medium": (4, 5), "hard": (5, 7)}


class Scytale(Transposition):
    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        """The last row is full on easy, padded on medium and short on hard."""
        key = {"columns": rng.randint(*COLUMNS[difficulty]), "padded": difficulty == "medium"}

        def attempt() -> str | None:
            message = self.message(rng, *LENGTHS[difficulty])
            is_full = len(compact(message)) % key["columns"] == 0
            return message if is_full == (difficulty == "easy") else None

        message = retry(attempt)
        if self.deciphers:
            return {"ciphertext": self.encipher(key, _padded(key, message)), **key}
        return {"plaintext": message, **key}

    def letters(self, state: State) -> str:
        return _padded(state, super().letters(state))

    def frame(self, state: State, length: int) -> Frame:
        columns = state["columns"]
        rows = -(-length // columns)
        pitch = min(76, 320 / rows, 440 / columns)
        left, top = 264 - pitch * (columns - 1) / 2, 282 - pitch * (rows - 1) / 2
        indices = range(length)
        across = [indices[row * columns : (row + 1) * columns] for row in range(rows)]
        labels = [((left - pitch * 0.7, top + n * pitch), str(n + 1)) for n in range(rows)]
        labels += [((left + n * pitch, top - pitch * 0.65), str(n + 1)) for n in range(columns)]
        return Frame(
            plain=Route("row", "from left to right", across),
            cipher=Route(
                "column", "from the top down", [indices[n::columns] for n in range(columns)]
            ),
            centres=[(left + n % columns * pitch, top + n // columns * pitch) for n in indices],
            tile_side=pitch * 0.78,
            labels=labels,
        )

    def rules(self, state: State) -> tuple[str, str]:
        columns = state["columns"]
        short_row = f"is filled up with {FILLER}" if state["padded"] else "gets no padding"
        return f"a scytale of {columns} columns", (
            f"To encipher, the letters are written without spaces in rows of {columns}, left to "
            f"right. A short last row {short_row}. The columns are then read from the top down, "
            "starting with the leftmost."
        )

    def plan(self, state: State, length: int, rng: Random) -> str:
        columns = state["columns"]
        given = length if self.deciphers else len(compact(state["plaintext"]))
        rows, over = divmod(given, columns)
        count = pick(rng, f"There are {given} letters", f"I count {given} letters")
        undo = "To undo the cipher I rebuild its frame. " if self.deciphers else ""
        if not over:
            return f"{undo}{count}, which make exactly {rows} rows of {columns}."
        made = f"{undo}{count}, which make {rows} rows of {columns} with {over} over."
        if state["padded"]:
            return f"{made} The last row needs {counted(columns - over, 'filler')}."
        longer = "column is" if over == 1 else f"{over} columns are"
        return f"{made} With no padding, the first {longer} one letter longer than the rest."


@register_task
class ScytaleEncode(Scytale):
    """Encipher a message by writing it in rows and reading it in columns."""

    name = "scytale_encode"


@register_task
class ScytaleDecode(Scytale):
    """Undo a scytale by working out its columns' lengths and refilling them."""

    name = "scytale_decode"
    deciphers = True


def _padded(key: State, letters: str) -> str:
    return letters + FILLER * (-len(letters) % key["columns"] if key["padded"] else 0)
