"""The rail fence: letters are written along a zigzag and read rail by rail."""

from random import Random

from zebra_cot.builders import State, register_task
from zebra_cot.builders.games.ciphers.transposition import Frame, Route, Transposition
from zebra_cot.builders.wording import counted, pick, sentences

LENGTHS = {"easy": (8, 11), "medium": (14, 18), "hard": (20, 25)}
RAILS = {"easy": (2, 3), "medium": (3, 4), "hard": (4, 6)}


class RailFence(Transposition):
    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        key = {"rails": rng.randint(*RAILS[difficulty])}
        shortest, longest = LENGTHS[difficulty]
        # The zigzag must reach a third cycle, or two pictures would fill the frame.
        message = self.message(rng, max(shortest, 2 * _period(key) + 1), longest)
        if self.deciphers:
            return {"ciphertext": self.encipher(key, message), **key}
        return {"plaintext": message, **key}

    def frame(self, state: State, length: int) -> Frame:
        count, period, indices = state["rails"], _period(state), range(length)
        rails = [min(i % period, -i % period) for i in indices]
        step, rise = 430 / (length - 1), min(80, 290 / (count - 1))
        top = 272 - rise * (count - 1) / 2
        centres = [(52 + i * step, top + rails[i] * rise) for i in indices]
        cycles = [indices[start : start + period] for start in indices[::period]]
        on_rail = [[i for i in indices if rails[i] == rail] for rail in range(count)]
        return Frame(
            plain=Route("cycle", "along the zigzag", cycles),
            cipher=Route("rail", "from left to right", on_rail),
            centres=centres,
            # Neighbours on a rail are at least two steps apart.
            tile_side=min(42, 1.75 * step),
            labels=[((13, top + rail * rise), str(rail + 1)) for rail in range(count)],
            guide=centres,
        )

    def rules(self, state: State) -> tuple[str, str]:
        return f"a rail fence of {state['rails']} rails", (
            "To encipher, the letters are written without spaces or padding in a zigzag that "
            "starts on the top rail, moves one rail a letter, and turns at the bottom and top "
            "rails. The rails are then read from left to right, starting with the top one."
        )

    def plan(self, state: State, length: int, rng: Random) -> str:
        period = _period(state)
        cycles, over = divmod(length, period)
        made = counted(cycles, "full cycle") + (f" with {over} over" if over else "")
        return sentences(
            "To see where each letter came from, I draw the zigzag empty."
            if self.deciphers
            else "",
            f"On {state['rails']} rails the zigzag {pick(rng, 'is back at', 'returns to')} the top "
            f"every {period} letters, so {length} letters make {made}.",
            "A full cycle visits the top and bottom rails once, and any other rail twice."
            if self.deciphers and state["rails"] > 2
            else "",
        )


@register_task
class RailFenceEncode(RailFence):
    """Encipher a message by writing it in a zigzag and reading it rail by rail."""

    name = "rail_fence_encode"


@register_task
class RailFenceDecode(RailFence):
    """Undo a rail fence by counting each rail's places and refilling them."""

    name = "rail_fence_decode"
    deciphers = True


def _period(key: State) -> int:
    return 2 * (int(key["rails"]) - 1)
