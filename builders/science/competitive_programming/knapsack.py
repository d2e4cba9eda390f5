"""The 0/1 knapsack, by a dynamic programming table with a row for each item."""

from random import Random

from PIL.Image import Image

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import Canvas, Cell, Grid
from zebra_cot.builders.drawing.colours import BLACK
from zebra_cot.builders.science.competitive_programming.base import ContestTask, added
from zebra_cot.builders.task import OPTION_LETTERS as NAMES
from zebra_cot.builders.wording import listed

# Each item is its weight, then its value.
Items = list[list[int]]
ITEM_COUNTS = {"easy": 4, "medium": 5, "hard": 7}
CAPACITIES = {"easy": (6, 8), "medium": (8, 10), "hard": (11, 12)}
STORIES = (
    ("A drone", "parcel"),
    ("A diver", "relic"),
    ("A weather balloon", "instrument"),
    ("A courier", "package"),
)


def value_table(items: Items, capacity: int) -> list[list[int]]:
    """Row k, column w: the most that the first k items are worth within weight w."""
    table = [[0] * (capacity + 1)]
    for weight, value in items:
        above = table[-1]
        taken = [0] * weight + [rest + value for rest in above]
        table.append([max(pair) for pair in zip(above, taken, strict=False)])
    return table


@register_task
class Knapsack(ContestTask):
    """Choose the most valuable load within a weight limit."""

    name = "knapsack"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        capacity = rng.randint(*CAPACITIES[difficulty])

        def attempt() -> State | None:
            weights = [rng.randint(2, capacity * 2 // 3) for _ in range(ITEM_COUNTS[difficulty])]
            items = [[weight, rng.randint(2 * weight, 6 * weight)] for weight in weights]
            table = value_table(items, capacity)
            is_trivial = table[-1][-1] in (_greedy(items, capacity), table[2][-1])
            return None if is_trivial else {"items": items, "capacity": capacity}

        return retry(attempt)

    def identity(self, state: State) -> Items:
        return sorted(state["items"])

    def answer(self, state: State) -> str:
        return str(value_table(state["items"], state["capacity"])[-1][-1])

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        items, capacity, (carrier, thing) = state["items"], state["capacity"], rng.choice(STORIES)
        table = value_table(items, capacity)
        steps = StepRecorder(rng)
        steps.say_one(
            f"No {thing} can be split, so the best value per kilogram is no sure guide.",
            f"Each {thing} is either in or out, and a greedy choice may waste capacity.",
        )
        steps.say(
            f"I tabulate the best value for every limit up to {capacity} kg, allowing one more "
            f"{thing} in each row. Yellow cells are those that the new one improves."
        )
        for row, (weight, value) in enumerate(items, 1):
            name, above = NAMES[row - 1], table[row - 1]
            steps.say(f"{name} weighs {weight} and is worth {value}.")
            if row > 1:
                rest = capacity - weight
                steps.say(
                    f"At the full limit, taking it leaves {rest} kg, worth {above[rest]} in the "
                    f"row above: {added([above[rest], value])}, against {above[-1]} without it."
                )
            better = [limit for limit in range(capacity + 1) if table[row][limit] > above[limit]]
            marked = [(row - 1, limit) for limit in better]
            picture = _draw_table(style, items, table[1 : row + 1], f"Allow {name}", marked)
            steps.show(picture, reveals=table[row][-1] == table[-1][-1])
            steps.say(_describe_gains(name, better))
        chosen = _trace_back(items, table)
        steps.say(
            f"The last row ends in {table[-1][-1]}. To find the load, I go back up: where a cell "
            f"differs from the one above, that {thing} is in, and I move left by its weight."
        )
        steps.show(_draw_table(style, items, table[1:], "The load", chosen, "green"))
        weights, values = zip(*(items[row] for row, _ in chosen), strict=True)
        steps.say(
            f"The green cells pick {listed(NAMES[row] for row, _ in chosen)}: "
            f"{added(list(weights))} kg, worth {added(list(values))}."
        )
        question = (
            f"{carrier} can carry at most {capacity} kg. The picture gives the weight and value of "
            f"each {thing}. Each can be taken once, whole, or left behind. What is the greatest "
            "total value that can be carried?"
        )
        return steps.explanation(_draw_items(style, items), question)


def _greedy(items: Items, capacity: int) -> int:
    total = 0
    for weight, value in sorted(items, key=lambda item: -item[1] / item[0]):
        if weight <= capacity:
            capacity, total = capacity - weight, total + value
    return total


def _trace_back(items: Items, table: list[list[int]]) -> list[Cell]:
    chosen: list[Cell] = []
    limit = len(table[0]) - 1
    for row in reversed(range(len(items))):
        if table[row + 1][limit] != table[row][limit]:
            chosen.insert(0, (row, limit))
            limit -= items[row][0]
    return chosen


def _describe_gains(name: str, limits: list[int]) -> str:
    if not limits:
        return f"{name} helps at no limit, so its row repeats the one above."
    is_run = len(limits) > 2 and limits[-1] - limits[0] == len(limits) - 1
    return f"{name} helps at {f'{limits[0]} to {limits[-1]}' if is_run else listed(limits)} kg."


def _draw_items(style: Style, items: Items) -> Image:
    canvas = Canvas(style)
    canvas.text((70, 40), "weight", 19, anchor="lm", bold=True)
    canvas.text((450, 40), "value", 19, bold=True)
    pitch = 430 / len(items)
    for row, (weight, value) in enumerate(items):
        y = 65 + pitch * (row + 0.5)
        canvas.text((38, y), NAMES[row], 23, bold=True)
        box = (70, y - 22, 70 + 40 * weight, y + 22)
        canvas.rectangle(box, style.theme.tint("blue"), style.theme.ink)
        canvas.text((70 + 20 * weight, y), f"{weight} kg", 20, BLACK)
        canvas.text((450, y), str(value), 23)
    return canvas.image


def _draw_table(
    style: Style,
    items: Items,
    rows: list[list[int]],
    caption: str,
    marked: list[Cell],
    colour: str = "yellow",
) -> Image:
    canvas, grid = Canvas(style), Grid.fit(style, len(items), len(rows[0]), (100, 70, 506, 440))
    for row, limit in grid.cells():
        fill = style.theme.tint(colour) if (row, limit) in marked else style.theme.cell
        grid.fill(canvas, (row, limit), fill)
        if row < len(rows):
            canvas.text(grid.centre((row, limit)), str(rows[row][limit]), grid.pitch / 2, BLACK)
    grid.rule(canvas)
    names = [f"{NAMES[row]}: {weight} kg, {value}" for row, (weight, value) in enumerate(items)]
    for row, name in enumerate(names):
        canvas.text((5, grid.centre((row, 0))[1]), name, 15, anchor="lm")
    grid.label(canvas, [], [str(limit) for limit in range(grid.columns)])
    canvas.text((303, grid.bounds[3] + 42), "weight limit (kg)", 17)
    canvas.caption(caption)
    return canvas.image
