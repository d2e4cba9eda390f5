"""Narrates a plan: what the last picture shows, the reason for the next step, and its actions."""

from collections.abc import Sequence
from random import Random

from zebra_cot.builders import StepRecorder
from zebra_cot.builders.visual_3d.embodied_cot.planner import PlanStep, errands_left
from zebra_cot.builders.visual_3d.embodied_cot.world import CONTAINERS, Goal, World
from zebra_cot.builders.wording import pick, sentences, the
from zebra_cot.scoring.answer_types.plans import format_plan

MARKS = {"dirty": "brown blotches", "hot": "wavy lines", "cold": "a snowflake", "plain": "no mark"}


def narrate(
    steps: Sequence[PlanStep], pictures: Sequence[bytes], goal: Goal, rng: Random
) -> StepRecorder:
    recorder, errand = StepRecorder(rng, _differences(steps[0].before, goal, rng)), None
    for step, picture in zip(steps, pictures, strict=True):
        order = "" if step.errand == errand else _order(step, goal, steps[0].before, rng)
        actions = f"{pick(rng, 'So', 'Next', 'Now')}: {format_plan(step.actions)}."
        recorder.say(order, _reason(step, rng), actions)
        recorder.show(picture)
        recorder.say(_outcome(step, rng))
        errand = step.errand
    recorder.say(_review(steps, rng))
    return recorder


def _at(place: str) -> str:
    return f"{'in' if place in CONTAINERS else 'on'} the {place}"


def _differences(world: World, goal: Goal, rng: Random) -> str:
    moving = [errand.thing for errand in errands_left(world, goal)]
    # Listing them in the plan's order would reveal which must move first.
    rng.shuffle(moving)
    parts = [pick(rng, "I compare the two pictures.", "First, what differs between the pictures?")]
    for name in moving:
        now, wanted = world.things[name], goal[name]
        parts.append(f"The {name} is {_at(now.place)} and must end up {_at(wanted.place)}.")
        if now.condition != wanted.condition:
            parts.append(
                f"It has {MARKS[now.condition]} now and {MARKS[wanted.condition]} in the goal, so "
                f"it must become {wanted.condition.replace('plain', 'clean')}."
            )
    kinds = {name.split()[1] for name in moving}
    lookalikes = [name for name in goal if name not in moving and name.split()[1] in kinds]
    if not lookalikes:
        return sentences(*parts, "Nothing else changes.")
    lookalike = f"the {lookalikes[0]} {_at(goal[lookalikes[0]].place)}"
    return sentences(*parts, f"Nothing else changes, so I must not take {lookalike} by mistake.")


def _order(step: PlanStep, goal: Goal, start: World, rng: Random) -> str:
    """Why this errand comes now."""
    world, errand = step.before, step.errand
    errands = errands_left(world, goal)
    if errand.detour:
        return (
            f"{pick(rng, 'A straight swap is tempting', 'I would like to swap them directly')}, "
            f"but {the(other.destination for other in errands)} are both full, and I have only "
            f"one hand. The {errand.thing} has to wait {_at(errand.destination)}, which has room."
        )
    if not start.has_room(errand.destination):
        return f"The {errand.destination} has room now, so the {errand.thing} can go there."
    blocked = [other for other in errands if not world.has_room(other.destination)]
    if not blocked or world != start:
        return f"The {errand.destination} has room for the {errand.thing}."
    # Start with the head of the chain: the errand whose source no other errand is waiting for.
    wanted = {other.destination for other in errands}
    head, *rest = sorted(blocked, key=lambda other: other.source in wanted)
    return sentences(
        f"{pick(rng, 'It is tempting to', 'I might')} start with the {head.thing}, but the "
        f"{head.destination} already holds {the(world.contents(head.destination))}, so I could "
        "not put it down.",
        *(f"The {other.thing} must wait too: the {other.destination} is full." for other in rest),
        f"The {errand.thing} goes first, since the {errand.destination} has room.",
    )


def _reason(step: PlanStep, rng: Random) -> str:
    errand, place = step.errand, step.after.at
    thing = f"the {errand.thing}"
    match step.verb:
        case "open" if place == errand.source:
            return f"I can see {thing} through the glass, but the {place} is shut."
        case "open":
            purpose = "put it in" if place == errand.destination else "cool it"
            return pick(
                rng,
                f"If I fetched {thing} right away, I would have no free hand to open the {place} "
                f"and {purpose}, so the doors come first.",
                f"Going for {thing} first looks quicker, but the {place} must be open for me to "
                f"{purpose}, and opening it takes an empty hand.",
            )
        case "pick_up":
            return pick(
                rng,
                f"My hand is empty, so I can take {thing} from the {place}.",
                f"With my hand free, I can fetch {thing} from the {place}.",
            )
        case "clean" if len(errand.treatments) > 1:
            shortcut = "stove" if "heat" in errand.treatments else "fridge"
            return (
                f"Going straight to the {shortcut} would save a trip, but I may not "
                f"{errand.treatments[1]} a dirty thing, so the sink comes first."
            )
        case "clean":
            return f"Taken straight to the {errand.destination}, it would still be dirty."
        case "heat":
            return pick(
                rng,
                "It must end up hot, and it is not dirty, so I may heat it at the stove.",
                f"The goal shows it hot, so the stove comes before the {errand.destination}.",
            )
        case "cool":
            return pick(
                rng,
                "It must end up cold, and the fridge is open for it.",
                "The goal shows it cold. It is not dirty and the fridge is open, so I may cool it.",
            )
        case "put_down" if errand.detour:
            return f"I set it aside {_at(place)}, to free my hand for the other."
        case "put_down":
            ready = "is open and has room" if place in CONTAINERS else "has room"
            return pick(
                rng,
                f"It belongs {_at(place)}, which {ready}.",
                f"The goal shows it {_at(place)}, which {ready}.",
            )
    return pick(
        rng,
        f"I am done with the {place}, but it is still open and must end shut.",
        f"Nothing else needs the {place}, and leaving it open would not match the goal.",
    )


def _outcome(step: PlanStep, rng: Random) -> str:
    """What the step's picture shows."""
    place, thing = step.after.at, step.errand.thing
    there = step.after.contents(place)
    match step.verb:
        case "open":
            return f"The {place} stands open, with {the(there) if there else 'nothing'} inside."
        case "close":
            return f"The {place} is shut, with {the(there) if there else 'nothing'} inside."
        case "pick_up":
            left = f"only {the(there)}" if there else "nothing"
            holding = pick(rng, f"The {thing} is in my hand", f"I am holding the {thing}")
            return f"{holding}, which leaves {left} {_at(place)}."
        case "put_down":
            others = [name for name in there if name != thing]
            company = f"beside {the(others)}" if others else "alone"
            return f"The {thing} now stands {company} {_at(place)}."
    return {
        "clean": f"The water has taken the blotches off the {thing}.",
        "heat": f"Wavy lines rise from the {thing}, so it is hot.",
        "cool": f"A snowflake hangs over the {thing}, so it is cold.",
    }[step.verb]


def _review(steps: Sequence[PlanStep], rng: Random) -> str:
    facts = []
    for name in dict.fromkeys(step.errand.thing for step in steps):
        place, condition = steps[-1].after.things[name]
        changed = condition != steps[0].before.things[name].condition
        treated = f"{condition.replace('plain', 'clean')} and " if changed else ""
        facts.append(f"the {name} is {treated}{_at(place)}")
    if any(step.verb == "close" for step in steps):
        facts.append("every door is shut")
    opening = pick(rng, "That matches the goal picture", "The room is now as the goal shows it")
    return f"{opening}: {'; '.join(facts)}."
