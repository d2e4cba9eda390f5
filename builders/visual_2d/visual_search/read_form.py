"""An entry of a form, reached through ticked boxes and permit numbers, and a note on its fee."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, StepRecorder, Style, by_level, register_task
from zebra_cot.builders.drawing import COLOURS, Box, mix
from zebra_cot.builders.drawing.scene import Scene2D
from zebra_cot.builders.visual_2d.visual_search.base import Page, Region, SearchTask, search
from zebra_cot.builders.visual_2d.visual_search.cards import (
    FIGURE_FONT,
    FONT,
    LINE_HEIGHT,
    CardLayout,
    ChainParameters,
    deal,
    draw_cards,
    references,
)
from zebra_cot.builders.visual_2d.visual_search.vocabulary import ROLES, names
from zebra_cot.builders.wording import counted, listed, pick

TITLES = ("Consignment note", "Freight order", "Export declaration", "Delivery contract")
FIELDS = ("Charge", "Deposit", "Duty")
NOTES, TICK_BOXES = 5, 2
PEN = (20, 45, 150)
TICK = (4, 8 + 4j, 14 - 5j)


@dataclass(frozen=True)
class FormParameters(ChainParameters):
    """With `add_fee`, the last block's fee is looked up in the notes and added to its entry."""

    add_fee: bool

    @property
    def layout(self) -> CardLayout:
        return CardLayout.fit(self.cards + 1)


@dataclass(frozen=True, kw_only=True)
class PartyBlock(Region):
    party: Mapping[str, Any]
    field: str
    ticked: str

    def words(self) -> str:
        party = self.party
        return (
            f"The {party['Role']} block has permit {party['Permit']}, a {self.field.lower()} of "
            f"{party[self.field]} and its fee in {party['Fee']}. {self.ticked} is ticked, and "
            f'"To permit" reads {party["To permit"]}.'
        )

    def draw(self, scene: Scene2D) -> None:
        left, top, right, _ = self.box
        ys = iter(_draw_frame(scene, self.box, self.party["Role"]))
        scene.text(complex(right - 8, top + 13), self.party["Permit"], FIGURE_FONT, anchor="rm")
        for name, y in zip((self.field, "Fee", "To permit"), ys, strict=False):
            scene.text(complex(left + 8, y), name, FONT)
            scene.text(complex(right - 8, y), str(self.party[name]), FIGURE_FONT, anchor="rm")
        for role, y in zip(self.party["Options"], ys, strict=True):
            is_ticked = role == self.ticked
            scene.rectangle((left + 8, y - 9, left + 26, y + 9), PEN if is_ticked else None, PEN)
            scene.text(complex(left + 34, y), role, FONT + 2)
            if is_ticked:
                scene.line(*(complex(left + 8, y) + at for at in TICK), colour=COLOURS["white"])


@dataclass(frozen=True, kw_only=True)
class NotesBlock(Region):
    fees: Sequence[int]

    def words(self) -> str:
        fees = listed(f"{fee} in Note {number}" for number, fee in enumerate(self.fees, 1))
        return f"The fees are {fees}."

    def draw(self, scene: Scene2D) -> None:
        for number, y in enumerate(_draw_frame(scene, self.box, "Fees")):
            scene.text(complex(self.box[0] + 8, y), f"Note {number + 1}", FIGURE_FONT)
            scene.text(
                complex(self.box[2] - 8, y), str(self.fees[number]), FIGURE_FONT, anchor="rm"
            )


@register_task
class ReadForm(SearchTask):
    """Read an entry of a crowded form, by way of ticked boxes, permit numbers and a note."""

    name = "read_form"
    answer_type = "integer"

    def parameters(self, level: int) -> FormParameters:
        return FormParameters(
            by_level(level, 0, 1, 1, step=1), by_level(level, 3, 3, 4), add_fee=level > 0
        )

    def min_image_size(self, parameters: FormParameters) -> int:
        return parameters.layout.side

    def sample(self, rng: Random, parameters: FormParameters, split: str) -> State:
        slots, field = parameters.layout.slots - 1, rng.choice(FIELDS)
        families = deal(rng, slots, parameters.lookalikes)
        roles = names(rng, ROLES, max(len(families), TICK_BOXES + 1))
        # Every role has the same permits, so that a hand-over needs both the tick and the number.
        permits = _similar_permits(rng, parameters.lookalikes)
        blocks = {
            slot: (role, permit)
            for role, family in zip(roles, families, strict=False)
            for slot, permit in zip(family, rng.sample(permits, len(family)), strict=True)
        }
        parties, ticks = {}, {}
        for slot, other in sorted(references(rng, families, parameters.hops).items()):
            (role, permit), (ticked, to_permit) = blocks[slot], blocks[other]
            unticked = rng.sample([x for x in roles if x not in (role, ticked)], TICK_BOXES - 1)
            ticks[f"{role} {permit}"] = ticked
            parties[f"{role} {permit}"] = {
                "Role": role,
                "Permit": permit,
                field: rng.randrange(1000, 9000),
                "Fee": f"Note {rng.randint(1, NOTES)}",
                "To permit": to_permit,
                "Options": sorted([ticked, *unticked]),
            }
        return {
            "title": rng.choice(TITLES),
            "parties": parties,
            "ticks": ticks,
            "notes": rng.sample(range(10, 100), NOTES),
            "role": " ".join(blocks[families[0][0]]),
            "hops": parameters.hops,
            "field": field,
            "structure": "with fee" if parameters.add_fee else "entry",
        }

    def identity(self, state: State) -> Any:
        if "hops" not in state:  # a row of 0.1.0, which has no route
            return state
        return [list(map(list(state["parties"]).index, _route(state))), self.answer(state)]

    def answer(self, state: State) -> str:
        party = state["parties"][_route(state)[-1]]
        fee = state["notes"][int(party["Fee"].split()[1]) - 1]
        return str(party[state["field"]] + fee * (state["structure"] == "with fee"))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        layout, answer = CardLayout.fit(len(state["parties"]) + 1), self.answer(state)
        page, field, hops = (
            Page(style, style.theme.paper, layout.side),
            state["field"],
            state["hops"],
        )
        blocks = [
            PartyBlock(**layout.slot(slot), party=party, field=field, ticked=state["ticks"][name])
            for slot, (name, party) in enumerate(state["parties"].items())
        ]
        notes = NotesBlock(**layout.slot(len(blocks)), fees=state["notes"], solution=answer)
        (role, permit), add_fee = state["role"].split(), state["structure"] == "with fee"
        steps = StepRecorder(rng)
        steps.say_one(
            f"I go through the {role} blocks in reading order, looking for permit {permit}.",
            f"I need permit {permit}, so I check each {role} block in reading order.",
        )
        for hop in range(hops + 1):
            family = [block for block in blocks if block.party["Role"] == role]
            solution = answer if hop == hops and not add_fee else None
            objection = partial(_other_permit, rng, permit)
            block = search(steps, page, f"{role} block", family, objection, solution)
            steps.say_one("The permit matches.", f"This is permit {permit}.")
            role, permit = block.ticked, block.party["To permit"]
            if hop < hops:
                which = f"Hand-over {hop + 1} of {hops}" if hops > 1 else "The hand-over"
                steps.say(f"{which} is to the {role} with permit {permit}.")
        entry, note = block.party[field], block.party["Fee"]
        steps.say(f"Its {field.lower()} is {entry}.")
        if add_fee:
            steps.say(f"Its fee is in {note}, so I enlarge the fees, in {notes.place}.")
            steps.show(page.close_up(notes).image, notes)
            fee = int(answer) - entry
            steps.say(f"{note} gives {fee}, and {entry} + {fee} = {answer}.")
        picture = draw_cards(page, state["title"], [*blocks, notes])
        return steps.explanation(picture, _question(state, rng))


def _similar_permits(rng: Random, count: int) -> list[str]:
    """The same three digits in other orders, or a few more digits if that is not enough."""
    digits = rng.sample("123456789", next(n for n in range(3, 10) if math.perm(n, 3) >= count))
    return rng.sample(list(map("".join, permutations(digits, 3))), count)


def _route(state: State) -> list[str]:
    route = [state["role"]]
    for _ in range(state["hops"]):
        route.append(f"{state['ticks'][route[-1]]} {state['parties'][route[-1]]['To permit']}")
    return route


def _other_permit(rng: Random, permit: str, block: PartyBlock) -> str:
    own = block.party["Permit"]
    wordings = f"Its own permit is {own}, not {permit}.", f"This is permit {own}, so I go on."
    return "" if own == permit else pick(rng, *wordings)


def _question(state: State, rng: Random) -> str:
    start = "the {} with permit {}".format(*state["role"].split())
    wanted = f"the {state['field'].lower()}"
    if state["structure"] == "with fee":
        wanted = f"the sum of {wanted} and the fee"
    if state["hops"] == 0:
        asked = f"{pick(rng, 'What is', 'According to the form, what is')} {wanted} of {start}?"
    else:
        asked = (
            "Each party hands the goods over to the party that has the role it has ticked, and "
            f'whose permit is on its "To permit" line. {pick(rng, "Start at", "Begin with")} '
            f"{start}, and follow {counted(state['hops'], 'hand-over')}. What is {wanted} of the "
            "party that you reach?"
        )
    return f"A block's heading gives a party's role and permit. {asked} Answer with a number."


def _draw_frame(scene: Scene2D, box: Box, heading: str) -> list[float]:
    """Returns the heights of the block's five lines."""
    (left, top, right, _), theme = box, scene.style.theme
    scene.rectangle(box, theme.cell, theme.line)
    scene.rectangle((left, top, right, top + 26), mix(theme.cell, theme.line, 0.4))
    scene.text(complex(left + 8, top + 13), heading, FONT + 2, bold=True)
    return [top + 40 + LINE_HEIGHT * line for line in range(NOTES)]
