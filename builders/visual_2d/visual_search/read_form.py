"""An entry of a form. Harder problems reach it through a ticked box and a footnote."""

from dataclasses import dataclass, field
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task
from zebra_cot.builders.drawing import Box, mix
from zebra_cot.builders.drawing.colours import PRINT
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.visual_search.base import (
    FAINT_PRINT,
    Look,
    SearchTask,
    explain_search,
    where,
)
from zebra_cot.builders.visual_2d.visual_search.vocabulary import PLANTS, TOWNS
from zebra_cot.builders.wording import pick

TITLES = ("Consignment note", "Freight order", "Export declaration", "Delivery contract")
ROLES = ("Sender", "Receiver", "Carrier", "Broker", "Insurer", "Owner", "Packer", "Agent")
HEADINGS = ("Bill to", "Notify", "Return to", "Copy to", "Signed by")
NUMBERS = {"Postcode": "postcode", "Account": "account number", "Permit": "permit number"}
PARTIES, NOTES = 6, 18
PEN = (20, 45, 150)
TICK = (2, 4.5 + 3j, 9 - 4j)
WIDTH, PITCH = 158, 164


@dataclass
class FormBlock:
    box: Box
    lines: dict[str, Box] = field(default_factory=dict)


@register_task
class ReadForm(SearchTask):
    """Read an entry of a crowded form, by way of a ticked box and the small print."""

    name = "read_form"
    answer_type = "integer"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        roles = rng.sample(ROLES, PARTIES)
        numbers = iter(rng.sample(range(10_000, 100_000), PARTIES * len(NUMBERS)))
        firms, notes = rng.sample(PLANTS, PARTIES), rng.sample(range(1, NOTES + 1), PARTIES)
        parties = {
            role: {
                "Firm": f"{firm.capitalize()} Ltd",
                "Town": rng.choice(TOWNS),
                **{name: next(numbers) for name in NUMBERS},
                "Terms": f"Note {note}",
            }
            for role, firm, note in zip(roles, firms, notes, strict=True)
        }
        ticks = dict(zip(rng.sample(HEADINGS, 3), rng.sample(roles, 3), strict=True))
        state = {
            "title": rng.choice(TITLES),
            "number": rng.randrange(1000, 10_000),
            "print": 8 if difficulty == "hard" else 9,
            "ticks": ticks,
            "parties": parties,
            "notes": rng.sample(range(7, 100), NOTES),
            "field": "Terms" if difficulty == "hard" else rng.choice(list(NUMBERS)),
        }
        if difficulty == "easy":
            return {**state, "role": rng.choice(roles)}
        return {**state, "ticked_under": rng.choice(list(ticks))}

    def identity(self, state: State) -> Any:
        role, ticks = _role(state), list(state["ticks"])
        tick = ticks.index(state["ticked_under"]) if "ticked_under" in state else None
        entry = state["parties"][role][state["field"]]
        return [tick, list(state["parties"]).index(role), entry, self.answer(state)]

    def answer(self, state: State) -> str:
        entry = state["parties"][_role(state)][state["field"]]
        return str(
            state["notes"][int(entry.split()[1]) - 1] if state["field"] == "Terms" else entry
        )

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        page, blocks = _draw_form(state, style)
        role, field = _role(state), state["field"]
        party, looks = state["parties"][role], []

        def look(name: str, box: Box, lead: str, finding: str, detail: Box) -> None:
            looks.append(Look(name, box, PITCH + 4, lead, finding, [detail]))

        if heading := state.get("ticked_under"):
            block = blocks[heading]
            lead = pick(
                rng,
                f'A tick decides who is meant. The "{heading}" block is {where(block.box)}.',
                f'I start with the "{heading}" block {where(block.box)}, to learn who is meant.',
            )
            finding = pick(rng, f"The tick is beside {role}.", f"Of the six, {role} is ticked.")
            look(f'the "{heading}" block', block.box, lead, finding, block.lines[role])
        block = blocks[role]
        lead = pick(
            rng,
            f"Every party has a line for {field}. I need the {role} block, {where(block.box)}.",
            f"The details of the {role} are in the block {where(block.box)}.",
        )
        finding = f"The {role} is {party['Firm']}, and its {field} line reads {party[field]}."
        look(f"the {role} block", block.box, lead, finding, block.lines[field])
        if field == "Terms":
            note, box = party[field], blocks[party[field]].box
            lead = f"That is only a reference. The note itself is in the small print {where(box)}."
            look(note, box, lead, f"{note} allows {self.answer(state)} days for payment.", box)
        return explain_search(page, _question(state, rng), looks, rng)


def _role(state: State) -> str:
    return str(state["role"] if "role" in state else state["ticks"][state["ticked_under"]])


def _question(state: State, rng: Random) -> str:
    party = state["role"] if "role" in state else f'party ticked under "{state["ticked_under"]}"'
    if state["field"] == "Terms":
        asked = pick(
            rng,
            f"Under its own terms, within how many days must the {party} pay?",
            f"How many days do the terms of the {party} allow for payment?",
        )
    else:
        wanted = NUMBERS[state["field"]]
        asked = pick(
            rng,
            f"What is the {wanted} of the {party}?",
            f"Which {wanted} does the form give for the {party}?",
        )
    return f"{asked} Answer with a number."


def _draw_form(state: State, style: Style) -> tuple[Scene2D, dict[str, FormBlock]]:
    """The blocks' keys are their headings, and the notes' are "Note 1" and so on."""
    page, size = Scene2D(style, style.theme.paper), state["print"]
    page.rectangle((6, 6, 506, 506), style.theme.cell, style.theme.line)
    page.text(complex(14, 23), state["title"], 15, bold=True)
    page.text(complex(498, 23), f"No. {state['number']}", 11, PEN, anchor="rm")
    blocks = {}
    for column, (heading, ticked) in enumerate(state["ticks"].items()):
        block = blocks[heading] = _block(page, heading, column, 40, 78, size)
        for number, role in enumerate(state["parties"]):
            x, y = block.box[0] + 8 + number % 2 * 76, 69 + number // 2 * 18
            page.rectangle((x, y - 5, x + 10, y + 5), outline=FAINT_PRINT)
            page.text(complex(x + 14, y), role, size)
            if role == ticked:
                page.line(*(complex(x, y) + offset for offset in TICK), colour=PEN, width=1.5)
            block.lines[role] = (x - 2, y - 7, x + 68, y + 7)
    for number, (role, fields) in enumerate(state["parties"].items()):
        top = 126 + number // 3 * 130
        block = blocks[role] = _block(page, role, number % 3, top, 122, size)
        left, right = block.box[0] + 8, block.box[2] - 8
        for line, (name, value) in enumerate(fields.items()):
            y = top + 28 + 16 * line
            page.text(complex(left, y), name, size, FAINT_PRINT)
            page.text(complex(left + 56, y), str(value), size, PEN)
            page.rectangle((left + 53, y + 6, right, y + 7), style.theme.line)
            block.lines[name] = (left - 2, y - 7, right, y + 7)
    page.text(complex(14, 393), "Notes on terms of payment", size + 1, bold=True)
    for number, days in enumerate(state["notes"]):
        left, y = 13 + number // 6 * PITCH, 411 + number % 6 * 16
        page.text(complex(left + 4, y), f"Note {number + 1}: pay within {days} days", size, PRINT)
        blocks[f"Note {number + 1}"] = FormBlock((left, y - 7, left + WIDTH, y + 7))
    return page, blocks


def _block(page: Scene2D, heading: str, column: int, top: int, height: int, size: int) -> FormBlock:
    theme, left = page.style.theme, 13 + column * PITCH
    page.rectangle((left, top, left + WIDTH, top + 17), mix(theme.cell, theme.line, 0.55))
    page.rectangle((left, top, left + WIDTH, top + height), outline=theme.line)
    page.text(complex(left + 8, top + 9), heading, size + 1, bold=True)
    return FormBlock((left, top, left + WIDTH, top + height))
