"""What stands next to an object on crowded shelves, where one object leads to the next."""

import re
from itertools import combinations
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.drawing import Box, Cell, mix
from zebra_cot.builders.drawing.plane import around, union
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.positions import square_symmetries
from zebra_cot.builders.visual_2d.sprites import KINDS, PAINTS, PATTERNS, Sprite
from zebra_cot.builders.visual_2d.visual_search.base import Look, SearchTask, explain_search, where
from zebra_cot.builders.wording import listed, pick
from zebra_cot.scoring.answer_types.texts import same_text

# Compartments a side, and the number of steps to a neighbour.
LEVELS = {"easy": (14, 1), "medium": (15, 2), "hard": (16, 3)}
STEPS = {"above": (-1, 0), "below": (1, 0), "left of": (0, -1), "right of": (0, 1)}
# Compartments a side in a close-up. A chain's objects are too far apart to share one.
CLOSE_UP = 4
EMPTY_RATE = 0.12
ADJECTIVE = re.compile(rf"\b(?:{'|'.join((*PAINTS, *PATTERNS))})\b,? ", re.IGNORECASE)


@register_task
class SpotRelation(SearchTask):
    """Name the neighbour of an object on crowded shelves, after a chain of look-alikes."""

    name = "spot_relation"
    answer_type = "text"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        side, hops = LEVELS[difficulty]
        moves = [rng.choice(list(STEPS)) for _ in range(hops)]
        stops = retry(lambda: _far_apart(rng, side, hops))
        items = [f"{paint} {kind}" for paint in PAINTS for kind in KINDS]
        chain = rng.sample(items, hops + 1)
        others = [item for item in items if item not in chain[:-1]]
        shelves = [
            [item if rng.random() > EMPTY_RATE else "" for item in rng.choices(others, k=side)]
            for _ in range(side)
        ]
        for hop, ((row, column), move) in enumerate(zip(stops, moves, strict=True)):
            shelves[row][column] = chain[hop]
            shelves[row + STEPS[move][0]][column + STEPS[move][1]] = chain[hop + 1]
        return {"shelves": shelves, "start": chain[0], "moves": moves}

    def identity(self, state: State) -> Any:
        cells = [cell for pair in _route(state) for cell in pair]
        kinds = [_item_at(state, cell).split()[1] for cell in cells]
        return [kinds, min(square_symmetries(cells, len(state["shelves"]) - 1))]

    def answer(self, state: State) -> str:
        return _item_at(state, _route(state)[-1][1]).split()[1]

    def accepts(self, state: State, answer: str) -> bool:
        """The question asks for the kind alone, so "a red mug" counts as "mug"."""
        return same_text(ADJECTIVE.sub("", answer), self.answer(state))

    def count_answers(self, state: State) -> tuple[int, int]:
        return 1, len(KINDS)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        pitch = 504 / len(state["shelves"])

        def box(cell: Cell) -> Box:
            return around((4 + (cell[1] + 0.5) * pitch, 4 + (cell[0] + 0.5) * pitch), pitch / 2 - 1)

        page = Scene2D(style, mix(style.theme.block, (170, 125, 80), 0.6))
        for row, shelf in enumerate(state["shelves"]):
            for column, item in enumerate(shelf):
                left, top, right, bottom = box((row, column))
                page.rectangle((left, top, right, bottom - 1), style.theme.cell)
                if item:
                    paint, kind = item.split()
                    at = complex((left + right) / 2, bottom - 1 - 0.31 * pitch)
                    page.add(Sprite("sprite", [at], width=0.6 * pitch, look=(kind, paint, "plain")))
        looks = []
        for hop, (stop, neighbour) in enumerate(_route(state)):
            item, found = _item_at(state, stop), _item_at(state, neighbour)
            move = state["moves"][hop]
            name = f"the other {item}" if hop else f"the {item}"
            lead = _lead(state, item, name, where(box(stop)), rng)
            article = "an" if found.startswith("o") else "a"
            finding = pick(
                rng,
                f"Directly {move} {name} is {article} {found}.",
                f"The marked compartment, {move} {name}, holds {article} {found}.",
            )
            region = union([box(stop), box(neighbour)])
            looks.append(Look(name, region, CLOSE_UP * pitch, lead, finding, [box(neighbour)]))
        return explain_search(page, _question(state, rng), looks, rng)


def _far_apart(rng: Random, side: int, count: int) -> list[Cell] | None:
    cells = [(rng.randrange(1, side - 1), rng.randrange(1, side - 1)) for _ in range(count)]
    gaps = (max(abs(a[0] - b[0]), abs(a[1] - b[1])) for a, b in combinations(cells, 2))
    return cells if all(gap > CLOSE_UP for gap in gaps) else None


def _item_at(state: State, cell: Cell) -> str:
    return str(state["shelves"][cell[0]][cell[1]])


def _route(state: State) -> list[tuple[Cell, Cell]]:
    """Each object that has to be found, with its neighbour."""
    cells = [(r, c) for r, shelf in enumerate(state["shelves"]) for c in range(len(shelf))]
    route: list[tuple[Cell, Cell]] = []
    item, neighbour = state["start"], None
    for move in state["moves"]:
        stop = next(cell for cell in cells if _item_at(state, cell) == item and cell != neighbour)
        neighbour = (stop[0] + STEPS[move][0], stop[1] + STEPS[move][1])
        route.append((stop, neighbour))
        item = _item_at(state, neighbour)
    return route


def _lead(state: State, item: str, name: str, at: str, rng: Random) -> str:
    paint, kind = item.split()
    items = [other for shelf in state["shelves"] for other in shelf if other != item]
    if any(other.endswith(f" {kind}") for other in items) and rng.random() < 0.5:
        return f"Not every {kind} is {paint}, so I go by both shape and colour: {name} is {at}."
    return pick(
        rng,
        f"I scan the {paint} things for {name}, and see it {at}.",
        f"Going along the shelves, I find {name} {at}.",
    )


def _question(state: State, rng: Random) -> str:
    *earlier, last = state["moves"]
    subject, parts = f"the {state['start']}", []
    if earlier:
        parts.append("An object's twin is the one other object of the same kind and colour.")
    for move in earlier:
        verb = pick(rng, "Take", "Look at")
        parts.append(f"{verb} the object directly {move} {subject}, and find its twin.")
        subject = "that twin"
    asked = f"{pick(rng, 'What', 'Which object')} is directly {last} {subject}?"
    return " ".join([*parts, asked, f"Answer with its kind: {listed(KINDS, 'or')}."])
