"""Blocks world: rebuild towers of cubes, moving only top cubes."""

from random import Random
from typing import ClassVar

from zebra_cot.builders import State, register_task
from zebra_cot.builders.visual_3d.robot_planning.base import ArmTask
from zebra_cot.builders.visual_3d.robot_planning.bench import COLOUR_NAMES
from zebra_cot.builders.visual_3d.robot_planning.world import Layout, Move, World, moved, place_of
from zebra_cot.builders.wording import listed, pick, sentences, the

PADS, HEIGHT = 5, 4
# The number of cubes, and the number of random moves that scramble the goal into the start.
SIZES = {"easy": (6, 6), "medium": (6, 10), "hard": (7, 16)}


@register_task
class StackCubes(ArmTask):
    """Plan an arm's moves to rebuild towers of cubes, lifting only the top cube of a tower."""

    name = "stack_cubes"
    place_kind = "pad"
    rules = (
        "It lifts a cube that has nothing on it, and sets it on another pad, on top of any cubes "
        f"already there. A tower may be at most {HEIGHT} cubes high."
    )
    lengths: ClassVar = {"easy": (4, 5, 0), "medium": (6, 7, 1), "hard": (8, 9, 2)}
    elevations = (16, 26)

    def arrange(self, rng: Random, difficulty: str) -> State:
        cubes, scramble = SIZES[difficulty]
        towers: list[list[str]] = [[] for _ in range(PADS)]
        # The goal leaves one pad empty, which makes its towers taller.
        used = rng.sample(towers, PADS - 1)
        for colour in rng.sample(COLOUR_NAMES, cubes):
            rng.choice([tower for tower in used if len(tower) < HEIGHT]).append(f"{colour} cube")
        layout: Layout = ((), *map(tuple, towers))
        world, last = World(layout, layout, HEIGHT, stacked=True), ""
        for _ in range(scramble):
            legal = list(world.legal_moves(layout))
            move = rng.choice([move for move in legal if move.item != last] or legal)
            layout, last = moved(layout, move), move.item
        start = [list(tower) for tower in layout[1:]]
        return {"table": [], "start": start, "goal": towers, "capacity": HEIGHT, "stacked": True}

    def survey(self, rng: Random, world: World) -> str:
        unsettled = world.unsettled(world.start)
        settled = [cube for cube in world.items if cube not in unsettled]
        verb = "is" if len(settled) == 1 else "are"
        return sentences(
            f"From the bottom up, the start has {_towers(world.start)}.",
            f"The goal has {_towers(world.goal)}.",
            pick(
                rng,
                "A cube is in place only if everything under it is right too.",
                "Towers go up from the bottom, so any cube above a mistake has to move.",
            ),
            f"So far only {the(settled)} {verb} in place."
            if settled
            else "No cube is in place yet.",
        )

    def why_settle(self, rng: Random, world: World, layout: Layout, move: Move) -> str:
        below = layout[move.target]
        ready = (
            f"it belongs on the {below[-1]}, which is in place and uncovered on pad {move.target}"
            if below
            else f"it belongs at the bottom of pad {move.target}, which is bare"
        )
        free = pick(rng, f"The {move.item} is free", f"Nothing is on the {move.item}")
        return f"{free}, and {ready}, so I {pick(rng, 'move it there', 'set it there')}."

    def why_park(self, rng: Random, world: World, layout: Layout, move: Move, awaited: Move) -> str:
        cube, pad = awaited.item, awaited.target
        if move.item == cube:
            obstacle = (
                "but it has the wrong cubes under it"
                if move.source == pad and len(layout[pad]) > 1
                else "but its place there is not ready"
            )
        elif move.source == place_of(layout, cube):
            obstacle = f"but it is under the {move.item}"
        elif move.source == pad:
            obstacle = f"but the {move.item} is in the way there"
        else:
            obstacle = f"and moving the {move.item} off pad {move.source} makes room to work"
        below = layout[move.target]
        spot = f"the {below[-1]} on pad {move.target}" if below else f"the bare pad {move.target}"
        return sentences(
            pick(rng, "No free cube can go to its place yet.", "No top cube's place is ready."),
            f"Next I want the {cube} in its place on pad {pad}, {obstacle}.",
            f"So I {pick(rng, 'park', 'put')} the {move.item} on {spot} for now.",
        )

    def outcome(self, rng: Random, world: World, after: Layout, move: Move) -> str:
        left = after[move.source]
        effect = f"uncovers the {left[-1]}" if left else f"leaves pad {move.source} bare"
        is_done = after[move.target] == world.goal[move.target]
        return sentences(
            f"{pick(rng, 'Lifting', 'Moving')} the {move.item} {effect}.",
            f"Pad {move.target} now matches the goal." if is_done else "",
        )


def _towers(layout: Layout) -> str:
    return listed(
        f"{'-'.join(cube.split()[0] for cube in tower)} on pad {pad}"
        for pad, tower in enumerate(layout)
        if tower
    )
