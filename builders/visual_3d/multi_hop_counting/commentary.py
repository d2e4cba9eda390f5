"""The sentences of a counting trace, each computed from the scene that it describes."""

from collections.abc import Sequence
from random import Random

from zebra_cot.builders.visual_3d.multi_hop_counting.operations import Edit
from zebra_cot.builders.visual_3d.multi_hop_counting.things import (
    Thing,
    amount,
    inventory,
    members,
    noun,
)
from zebra_cot.builders.wording import counted, listed, pick, sentences

# An object is described as occluded if its visible fraction is below this.
OCCLUDED = 0.92


def why_raise(rng: Random, hidden: Sequence[tuple[float, Thing, Thing]]) -> str:
    pairs = dict.fromkeys(
        f"{_one(thing)} is partly behind {_one(cover, thing)}"
        for shown, thing, cover in hidden[:2]
        if shown < OCCLUDED
    )
    if not pairs:
        return pick(
            rng,
            "A low view squeezes the rows together, so I raise the camera to keep track of them.",
            "The changes will be easier to follow from above, so I first raise the camera.",
        )
    return pick(
        rng,
        f"From this low angle {listed(pairs)}. I raise the camera so as not to miscount.",
        f"Objects overlap here: {listed(pairs)}. A raised view will separate them.",
    )


def survey(rng: Random, things: Sequence[Thing], progress: str) -> str:
    opening = pick(rng, "From above I count", "The raised view shows")
    return f"{opening} {len(things)} objects: {inventory(things)}. So I start with {progress}."


def tally(things: Sequence[Thing], groups: Sequence[str]) -> str:
    return listed(amount(len(members(things, group)), group) for group in groups)


def intent(rng: Random, history: Sequence[Edit]) -> str:
    """Describe which objects the last change selects, and what it does to them."""
    change, step = history[-1], f"Step {len(history)}"
    operation, picked = change.operation, change.picked
    kind, group = operation["kind"], operation.get("group", "")
    if kind == "add":
        return f"{step} {pick(rng, 'adds', 'brings in')} {inventory(change.new)}."
    if kind == "remove_end":
        return (
            f"{step} takes only {len(picked)} of the {tally(change.before, [group])}, from the "
            f"{operation['end']}: {inventory(picked)}."
        )
    verb = pick(rng, "applies to", "picks out") if kind != "add_for_each" else "depends on"
    found = f"{step} {verb} the {noun(group)}, which here means {inventory(picked)}."
    it = "it" if len(picked) == 1 else "them"
    if kind == "remove":
        action = pick(rng, f"I take {it} away.", f"I remove {it}.")
    elif kind == "add_for_each":
        action = f"So I add {inventory(change.new)}."
    else:
        action = f"{'Painting' if kind == 'paint' else 'Reshaping'} {it} gives "
        action += f"{inventory(change.new)}."
    return sentences(found, _late_members(history), action)


def _late_members(history: Sequence[Edit]) -> str:
    """Point out the objects that joined the group in an earlier step, and so are easy to miss."""
    *earlier, change = history
    group = change.operation["group"]
    slots = {thing.slot for thing in change.picked}
    for number, past in reversed(list(enumerate(earlier, 1))):
        was_in, is_in = ({t.slot for t in members(s, group)} for s in (past.before, past.after))
        if joined := len(slots & is_in - was_in):
            whole = "It" if len(slots) == 1 else "They"
            who = whole if joined == len(slots) else f"Of these, {joined}"
            return f"{who} {'counts' if joined == 1 else 'count'} only because of step {number}."
    return ""


def outcome(rng: Random, change: Edit) -> str:
    total = len(change.after)
    if gone := len(change.removed):
        marks = "The dashed circle marks the gap" if gone == 1 else "Dashed circles mark the gaps"
        return f"{marks}, and {total} objects {pick(rng, 'remain', 'are left')}."
    is_added, new = total > len(change.before), len(change.new)
    what = f"{'new' if is_added else 'changed'} object"
    where = f"The {what} stands on a mat" if new == 1 else f"The {counted(new, what)} stand on mats"
    return f"{where}, {'making' if is_added else 'and there are still'} {total} in all."


def effect(rng: Random, before: str, after: str) -> str:
    if before == after:
        return pick(rng, f"I still have {after}.", f"That leaves me with {after}, as before.")
    return pick(rng, f"I now have {after}.", f"That leaves me with {after}.")


def why_number(rng: Random, group: str) -> str:
    return pick(
        rng,
        f"I number the {noun(group)} from left to right, so that none is missed.",
        f"To check my running tally, I number the {noun(group)}.",
    )


def numbered(things: Sequence[Thing], group: str) -> str:
    if len(things) == 1:
        return f"The only {noun(group, 1)} is {_one(things[0])}."
    return f"The numbers mark {amount(len(things), group)}: {inventory(things)}."


def _one(thing: Thing, after: Thing | None = None) -> str:
    if after and after.kind == thing.kind:
        return f"another {thing.kind}"
    return f"{'an' if thing.colour[0] in 'aeiou' else 'a'} {thing.kind}"
