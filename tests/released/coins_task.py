"""A task of your own: zebra-cot --plugin examples/coins_task.py build coins"""

from random import Random

from zebra_cot.builders import Explanation, State, Style, Task, register_task
from zebra_cot.builders.drawing import COLOURS, Canvas, Grid
from zebra_cot.builders.wording import counted, pick
from zebra_cot.trace import Part

SIDES = {"easy": 4, "medium": 6, "hard": 8}


@register_task
class CountCoins(Task):
    """Count the coins on a board."""

    config = "coins"
    name = "count_coins"
    answer_type = "integer"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        side = SIDES[difficulty]
        count = rng.randint(side, 3 * side)  # the answer comes first, so that answers are even
        return {"side": side, "coins": sorted(rng.sample(range(side * side), count))}

    def answer(self, state: State) -> str:
        return str(len(state["coins"]))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        side = state["side"]
        coins = [divmod(place, side) for place in state["coins"]]
        grid, canvas = Grid.fit(style, side, side), Canvas(style)
        grid.rule(canvas)
        grid.label(canvas)
        for coin in coins:
            canvas.circle(grid.centre(coin), 0.38 * grid.pitch, COLOURS["yellow"], style.theme.ink)
        question: list[Part] = [canvas.image, "How many coins are on the board?"]

        steps: list[Part] = []
        seen = "If I number the coins as I go, none is counted twice."
        rows = sorted({row for row, _ in coins})
        for row in rows:
            canvas = canvas.copy()
            for number, coin in enumerate(coins, 1):
                if coin[0] == row:
                    canvas.text(grid.centre(coin), str(number), 20, COLOURS["black"])
            intent = pick(rng, f"Row {row + 1} is next.", f"I go along row {row + 1}.")
            steps += [f"{seen} {intent}", canvas.image]
            seen = f"That makes {counted(sum(r <= row for r, _ in coins), 'coin')} so far."
        steps.append(f"{seen} No coin is left without a number.")
        return Explanation(question, steps, reveal_step=len(rows))
