"""Narrates a plan: what follows from the last picture, why the next step comes, and its actions."""

from collections.abc import Callable, Sequence
from random import Random

from zebra_cot.builders import StepRecorder
from zebra_cot.builders.visual_3d.embodied_cot.planner import PlanStep, deadlock, errands_left
from zebra_cot.builders.visual_3d.embodied_cot.states import AfterAction, located
from zebra_cot.builders.visual_3d.embodied_cot.world import STATIONS, Goal, World, has_doors
from zebra_cot.builders.wording import capital, listed, pick, sentences, the
from zebra_cot.scoring.answer_types.plans import format_plan

MARKS = {"dirty": "brown blotches", "hot": "wavy lines", "cold": "a snowflake", "plain": "no mark"}


def narrate(
    steps: Sequence[PlanStep], goal: Goal, rng: Random, draw: Callable[[AfterAction], bytes]
) -> StepRecorder:
    recorder, errand = StepRecorder(rng, _differences(steps[0].before, goal, rng)), None
    whole = format_plan(action for step in steps for action in step.actions)
    for number, step in enumerate(steps, 1):
        order = "" if step.errand == errand else _order(step, goal, rng)
        actions = f"{pick(rng, 'So', 'Next', 'Now')}: {format_plan(step.actions)}."
        recorder.say(order, _reason(step, rng), actions)
        shown = AfterAction(number, step, whole if number == len(steps) else None)
        recorder.show(draw(shown), shown)
        recorder.say(_conclusion(step, goal))
        errand = step.errand
    recorder.say(_review(steps, rng))
    return recorder


def _differences(world: World, goal: Goal, rng: Random) -> str:
    moving = [errand.thing for errand in errands_left(world, goal)]
    opening = pick(rng, "I compare the two pictures", "I list what differs between the pictures")
    parts = [f"{opening}, along the far wall and then in front."]
    for name in moving:
        now, wanted = world.things[name], goal[name]
        end = "there again" if now.place == wanted.place else located(wanted.place)
        parts.append(f"The {name} is {located(now.place)} and must end up {end}.")
        if now.condition != wanted.condition:
            washed = "clean and " * (now.condition == "dirty" and wanted.condition != "plain")
            parts.append(
                f"It has {MARKS[now.condition]} now and {MARKS[wanted.condition]} in the goal, so "
                f"it must become {washed}{wanted.condition.replace('plain', 'clean')}."
            )
    kinds = {name.split()[1] for name in moving}
    lookalikes = [name for name in goal if name not in moving and name.split()[1] in kinds]
    staying = "".join(
        f", so the {name} stays {located(goal[name].place)}" for name in lookalikes[:1]
    )
    rule = "I go down this list, but a thing at the place where I stand gets the first try."
    return sentences(*parts, f"Nothing else changes{staying}.", rule)


def _order(step: PlanStep, goal: Goal, rng: Random) -> str:
    """Why this errand comes now. It names each errand that the planner tried before it."""
    world, errand = step.before, step.errand
    errands = errands_left(world, goal)
    if errand.detour:
        ring = listed(f"the {x.thing} needs the {x.destination}" for x in deadlock(errands))
        return (
            f"Every place that I still have to bring a thing to is full. {capital(ring)}, so they "
            "block one another. I will set the first of them aside. Along the far wall and then "
            f"in front, the first surface with room is the {errand.destination}."
        )
    room = f"the {errand.destination} has room"
    if errand.source == errand.destination:
        room = "it returns to the same place"
    if errand.source == world.at:
        return f"The {errand.thing} here is on my list, and {room}, so it is next."
    tried = errands[: errands.index(errand)]
    tried = [x for x in errands if x.source == world.at] + [
        x for x in tried if x.source != world.at
    ]
    if not tried:
        which = "the only thing left" if len(errands) == 1 else "now first"
        return f"The {errand.thing} is {which} on my list, and {room}."
    first, *rest = tried
    return sentences(
        f"{pick(rng, 'I would take', 'I consider')} the {first.thing}, but the {first.destination} "
        f"already holds {the(world.contents(first.destination))}, so I could not put it down.",
        *(f"The {other.thing} must wait too: the {other.destination} is full." for other in rest),
        f"The {errand.thing} can go, since {room}.",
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
            verb = errand.treatments[1]
            return (
                f"It would save a trip to {verb} {thing} at once, but I may not while it is "
                "dirty, so the sink comes first."
            )
        case "clean":
            return f"{capital(thing)} must not stay dirty, so the sink comes first."
        case "heat":
            return pick(
                rng,
                f"{capital(thing)} must end up hot. It is not dirty, so I may heat it.",
                f"The goal shows {thing} hot, so the stove comes next.",
            )
        case "cool":
            return pick(
                rng,
                f"{capital(thing)} must end up cold, and the fridge is open for it.",
                f"The goal shows {thing} cold. It is not dirty, and the fridge is open.",
            )
        case "put_down" if errand.detour:
            return f"I set {thing} aside {located(place)}, to free my hand."
        case "put_down":
            ready = "is open and has room" if has_doors(place) else "has room"
            return pick(
                rng,
                f"{capital(thing)} belongs {located(place)}, which {ready}.",
                f"The goal shows {thing} {located(place)}, which {ready}.",
            )
    return pick(
        rng,
        f"I am done with the {place}, but it is still open and must end shut.",
        f"Nothing else needs the {place}, and leaving it open would not match the goal.",
    )


def _conclusion(step: PlanStep, goal: Goal) -> str:
    """What the step's picture means for the errands that are left."""
    world, place, thing = step.after, step.after.at, step.errand.thing
    errands = [errand for errand in errands_left(world, goal) if errand.thing != thing]
    waiting = [errand.thing for errand in errands if errand.destination == place != errand.source]
    if step.verb == "pick_up" and step.errand.destination != place:
        if waiting and not step.before.has_room(place):
            return f"So the {place} has room now, which {the(waiting)} needed."
    elif step.verb == "put_down" and not step.errand.detour:
        if all(world.things[name] == goal[name] for name in world.contents(place)):
            done = f"So the {place} holds just what the goal shows."
            return f"The {place} still lacks {the(waiting)}." if waiting else done
    elif step.verb in STATIONS:
        return f"So it is {world.things[thing].condition.replace('plain', 'clean')}."
    return ""


def _review(steps: Sequence[PlanStep], rng: Random) -> str:
    facts = []
    for name in dict.fromkeys(step.errand.thing for step in steps):
        place, condition = steps[-1].after.things[name]
        changed = condition != steps[0].before.things[name].condition
        treated = f"{condition.replace('plain', 'clean')} and " if changed else ""
        facts.append(f"the {name} is {treated}{located(place)}")
    if any(step.verb == "close" for step in steps):
        facts.append("every door is shut")
    opening = pick(rng, "That matches the goal picture", "The room is now as the goal shows it")
    return f"{opening}: {'; '.join(facts)}."
