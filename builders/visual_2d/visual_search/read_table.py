"""A figure from a long table, reached through rows that refer to one another."""

from dataclasses import dataclass
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.drawing import Box, mix
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.visual_search.base import Look, SearchTask, explain_search, where
from zebra_cot.builders.visual_2d.visual_search.vocabulary import PARTS, PLANTS, TOWNS
from zebra_cot.builders.wording import pick

# Rows in each block, references to follow, and the size of the print.
LEVELS = {"easy": (14, 0, 9), "medium": (20, 1, 9), "hard": (26, 2, 8)}
BLOCKS, BLOCK_WIDTH, BLOCK_PITCH, TOP = 3, 162, 168, 36
# Where a block's four columns start, and where the last ends.
COLUMNS = (0, 39, 84, 121, BLOCK_WIDTH)


@dataclass(frozen=True)
class TableSubject:
    """The headings are those of a row's code, name, figure and reference."""

    title: str
    headings: tuple[str, str, str, str]
    names: tuple[str, ...]


SUBJECTS = {
    "part": TableSubject("Parts list", ("Part", "Name", "Stock", "Spare"), PARTS),
    "train": TableSubject("Departures", ("Train", "To", "Seats", "Link"), TOWNS),
    "bed": TableSubject("Nursery register", ("Bed", "Plant", "Pots", "Next"), PLANTS),
}


@register_task
class ReadTable(SearchTask):
    """Look up a figure in a dense table, following references from row to row."""

    name = "read_table"
    answer_type = "integer"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        length, hops, size = LEVELS[difficulty]
        count, subject = length * BLOCKS, rng.choice(list(SUBJECTS))
        # Few letters and digits, so that every code has look-alikes.
        letters, digits = rng.sample("ACEFHKLNPRTV", 2), rng.sample("123456789", 4)
        pool = [f"{a}{b}{c}{d}" for a in letters for b in digits for c in digits for d in digits]
        codes = rng.sample(pool, count)
        # One cycle through all the rows, so that no chain comes back to its start.
        cycle = rng.sample(codes, count)
        following = dict(zip(cycle, [*cycle[1:], cycle[0]], strict=True))
        rows = [
            [code, rng.choice(SUBJECTS[subject].names), figure, following[code]]
            for code, figure in zip(codes, rng.sample(range(10, 1000), count), strict=True)
        ]
        state = {"subject": subject, "print": size, "rows": rows, "hops": hops}

        def attempt() -> State | None:
            # The last row has a block to itself, so that no earlier close-up shows the answer.
            started = {**state, "start": rng.choice(codes)}
            *earlier, last = (number // length for number in _chain(started))
            return None if last in earlier else started

        return retry(attempt)

    def identity(self, state: State) -> Any:
        return [_chain(state), self.answer(state)]

    def answer(self, state: State) -> str:
        return str(state["rows"][_chain(state)[-1]][2])

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        page, boxes = _draw(state, style)
        chain = _chain(state)
        looks = [_look(state, number, boxes[number], number == chain[-1], rng) for number in chain]
        return explain_search(page, _question(state, rng), looks, rng)


def _chain(state: State) -> list[int]:
    indices = {row[0]: number for number, row in enumerate(state["rows"])}
    chain = [indices[state["start"]]]
    for _ in range(state["hops"]):
        chain.append(indices[state["rows"][chain[-1]][3]])
    return chain


def _draw(state: State, style: Style) -> tuple[Scene2D, list[Box]]:
    theme, subject, size = style.theme, SUBJECTS[state["subject"]], state["print"]
    page = Scene2D(style, theme.paper)
    page.text(complex(256, 18), subject.title, 15, theme.ink, anchor="mm", bold=True)
    length = len(state["rows"]) // BLOCKS
    pitch = (506 - TOP) / (length + 1)
    boxes: list[Box] = []
    for block in range(BLOCKS):
        left = 7 + block * BLOCK_PITCH
        rows = state["rows"][block * length : (block + 1) * length]
        for line, cells in enumerate([subject.headings, *rows]):
            box = (left, TOP + line * pitch, left + BLOCK_WIDTH, TOP + (line + 1) * pitch)
            shade = 0.7 if line == 0 else 0.2 * (line % 2 == 0)
            page.rectangle(box, mix(theme.cell, theme.line, shade))
            for x, cell in zip(COLUMNS, cells, strict=False):
                at = complex(left + x + 4, box[1] + pitch / 2)
                page.text(at, str(cell), size, bold=line == 0)
            if line:
                boxes.append(box)
        page.rectangle((left, TOP, left + BLOCK_WIDTH, 506), outline=theme.line)
    return page, boxes


def _look(state: State, number: int, box: Box, is_last: bool, rng: Random) -> Look:
    code, name, figure, reference = state["rows"][number]
    headings, noun = SUBJECTS[state["subject"]].headings, state["subject"]
    lead = pick(
        rng,
        f"I scan the {headings[0]} columns for {code}, and seem to find it {where(box)}.",
        f"The row for {noun} {code} looks to be {where(box)}.",
    )
    alike = [row[0] for row in state["rows"] if row[0] != code and sorted(row[0]) == sorted(code)]
    if alike:
        lead = f"The table also has {alike[0]}, which is easy to take for {code}. {lead}"
    column, ordinal, value = (2, "third", figure) if is_last else (3, "last", reference)
    finding = pick(
        rng,
        f"The row does begin with {code} ({name}), and its {ordinal} column, {headings[column]}, "
        f"reads {value}.",
        f"This is {code} ({name}). Under {headings[column]}, the {ordinal} column, it has {value}.",
    )
    cell = (box[0] + COLUMNS[column], box[1], box[0] + COLUMNS[column + 1] - 2, box[3])
    return Look(f"the row of {code}", box, BLOCK_PITCH + 2, lead, finding, [cell])


def _question(state: State, rng: Random) -> str:
    noun, start = state["subject"], state["start"]
    _, _, figure, reference = SUBJECTS[noun].headings
    if state["hops"] == 0:
        asked = pick(
            rng,
            f"What does the table give under {figure} for {noun} {start}?",
            f"Find {noun} {start}. What is its {figure} figure?",
        )
    elif state["hops"] == 1:
        asked = pick(
            rng,
            f"The row of {noun} {start} names another {noun} under {reference}. What is that "
            f"{noun}'s {figure} figure?",
            f"What is the {figure} figure of the {noun} that {start} lists under {reference}?",
        )
    else:
        asked = (
            f"Start at {noun} {start}. Go to the {noun} in its {reference} column, and then to the "
            f"{noun} in that one's {reference} column. What is the {figure} figure there?"
        )
    return f"{asked} Answer with a number."
