"""An entry of a form, which a tick and a reference to the small print may lead to."""

from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task
from zebra_cot.builders.drawing import Box
from zebra_cot.builders.visual_2d.visual_search.forms import PITCH, draw_form
from zebra_cot.builders.visual_2d.visual_search.tour import Look, SearchTask, tell, where
from zebra_cot.builders.visual_2d.visual_search.vocabulary import PLANTS, TOWNS
from zebra_cot.builders.wording import pick

TITLES = ("Consignment note", "Freight order", "Export declaration", "Delivery contract")
ROLES = ("Sender", "Receiver", "Carrier", "Broker", "Insurer", "Owner", "Packer", "Agent")
HEADINGS = ("Bill to", "Notify", "Return to", "Copy to", "Signed by")
NUMBERS = {"Postcode": "postcode", "Account": "account number", "Permit": "permit number"}
PARTIES, NOTES = 6, 18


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
        page, blocks = draw_form(state, style)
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
        return tell(page, _question(state, rng), looks, rng)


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
