"""Find which exits are reachable, by flood fill from the start."""

from dataclasses import replace
from itertools import pairwise
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.cells import connected_components
from zebra_cot.builders.games.maze.base import MazeTask, mark_names, moving_rules
from zebra_cot.builders.games.maze.board import Maze
from zebra_cot.builders.games.maze.flood import Flood, even_stages, spread_to
from zebra_cot.builders.games.maze.layouts import SIDES_BY_DIFFICULTY, corridors, scattered
from zebra_cot.builders.games.maze.picture import MazePainter
from zebra_cot.builders.wording import listed, pick, sentences

EXITS = {"easy": "ABC", "medium": "ABCD", "hard": "ABCD"}
# An exit in a smaller enclosed region would be obviously unreachable.
MIN_SEALED_REGION = 3


@register_task
class ReachableExits(MazeTask):
    """Say which of the lettered exits can be reached from the start."""

    name = "reachable_exits"
    answer_type = "set"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        names, side = EXITS[difficulty], SIDES_BY_DIFFICULTY[difficulty]
        reachable = retry(lambda: [name for name in names if rng.random() < 0.5] or None)

        def layout() -> Maze:
            if difficulty == "easy" or rng.random() < 0.5:
                return scattered(rng, side, 0.36)
            return corridors(rng, side, closed=side // 2)

        def attempt() -> State | None:
            maze = layout().with_random_start(rng)
            if not self.belongs(maze.to_state(), split):
                return None
            inside, sealed = _exit_candidates(maze)
            # Require both kinds of cell whatever the answer, so the walls do not predict it.
            if min(len(inside), len(sealed)) < len(names):
                return None
            pairs = zip(rng.sample(inside, len(names)), rng.sample(sealed, len(names)), strict=True)
            marks = {
                name: open_cell if name in reachable else sealed_cell
                for name, (open_cell, sealed_cell) in zip(names, pairs, strict=True)
            }
            maze = replace(maze, marks=marks)
            is_late = difficulty == "easy" or _reveal_step(maze, Flood(maze)) > 2
            return maze.to_state() if is_late else None

        return retry(attempt)

    def answer(self, state: State) -> str:
        maze = Maze.from_state(state)
        return ", ".join(_exit_distances(maze, Flood(maze)))

    def count_answers(self, state: State) -> tuple[int, int]:
        """Any set of exits but the empty one."""
        return 1, 2 ** len(state["marks"]) - 1

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        maze = Maze.from_state(state)
        flood, painter = Flood(maze), MazePainter(maze, style)
        found = _exit_distances(maze, flood)
        sealed = [name for name in maze.marks if name not in found]
        depths = _stages(maze, flood)

        steps = StepRecorder(rng)
        steps.say_one(
            "An exit can be reached exactly when a flood from the start gets to it.",
            "An exit that looks close may be walled off, so I flood the maze from the start.",
            "One flood from the start tests all the exits at once.",
        )
        for after, depth in pairwise([0, *depths]):
            steps.say(spread_to(rng, depth))
            steps.show(flood.draw(painter, depth))
            new = [name for name in found if after < found[name] <= depth]
            news = (
                f"The flood has reached {listed(new)}." if new else "The flood has met no new exit."
            )
            if depth < depths[-1]:
                waiting = [name for name in maze.marks if found.get(name, depth + 1) > depth]
                steps.say(flood.describe(rng, after, depth), news)
                steps.say(f"It is still moving, so {listed(waiting)} may yet be reached.")
        steps.say(news, _conclusion(list(found), sealed))

        ask = pick(
            rng,
            f"Which of the exits {mark_names(maze, style)} can be reached from the green start?",
            f"The exits are {mark_names(maze, style)}. From the green start, which can you get to?",
        )
        question = sentences(ask, "List them all.", moving_rules(rng))
        return steps.explanation(painter.draw(), question, reveal_step=_reveal_step(maze, flood))


def _exit_candidates(maze: Maze) -> tuple[list[Cell], list[Cell]]:
    """Candidate exits on the border: reachable ones far from the start, and unreachable ones."""
    distance = Flood(maze).distance
    edges = (0, maze.side - 1)
    border = [cell for cell in sorted(maze.open_cells) if cell[0] in edges or cell[1] in edges]
    in_large_region = {
        cell
        for region in connected_components(maze.open_cells)
        if len(region) >= MIN_SEALED_REGION
        for cell in region
    }
    inside = [cell for cell in border if distance.get(cell, 0) >= maze.side // 2]
    return inside, [cell for cell in border if cell in in_large_region and cell not in distance]


def _exit_distances(maze: Maze, flood: Flood) -> dict[str, int]:
    return {name: flood.distance[at] for name, at in maze.marks.items() if at in flood.distance}


def _stages(maze: Maze, flood: Flood) -> list[int]:
    found = _exit_distances(maze, flood)
    depth = max(found.values()) if len(found) == len(maze.marks) else flood.depth
    return even_stages(depth, maze.side // 2)


def _reveal_step(maze: Maze, flood: Flood) -> int:
    """The answer can be read off once the last reachable exit is covered."""
    last = max(_exit_distances(maze, flood).values())
    return next(n for n, depth in enumerate(_stages(maze, flood), 1) if depth >= last)


def _conclusion(found: list[str], sealed: list[str]) -> str:
    if not sealed:
        return "That accounts for every exit, so there is no need to go on."
    verb = "lies" if len(sealed) == 1 else "lie"
    return (
        "It has no new cell left to enter, so it is complete. "
        f"{listed(sealed)} {verb} outside it, behind walls, which leaves {listed(found)}."
    )
