"""Find the size of the largest region: cross out the small ones (pockets), then count the rest."""

from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing import COLOURS, Cell, Colour, mix
from zebra_cot.builders.games.cells import connected_components
from zebra_cot.builders.games.maze.base import MazeTask
from zebra_cot.builders.games.maze.board import Maze
from zebra_cot.builders.games.maze.layouts import SIDES_BY_DIFFICULTY, scattered
from zebra_cot.builders.games.maze.picture import REGION_COLOURS, MazePainter, region_colour
from zebra_cot.builders.games.symmetry import canonical_shape
from zebra_cot.builders.wording import COORDINATES, cell_name, counted, listed, pick, sentences

CONTENDERS = {"easy": range(2, 4), "medium": range(3, 5), "hard": range(4, 7)}
# The minimum size of the second largest region relative to the largest, so counting is needed.
MIN_SIZE_RATIO = 0.7


@register_task
class LargestRegion(MazeTask):
    """Count the cells of the largest connected region of open cells."""

    name = "largest_region"
    answer_type = "integer"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        side = SIDES_BY_DIFFICULTY[difficulty]

        def attempt() -> State | None:
            maze = scattered(rng, side, rng.uniform(0.4, 0.5))
            if not self.belongs(maze.to_state(), split):
                return None
            pockets, contenders = split_regions(maze)
            if not pockets or len(contenders) not in CONTENDERS[difficulty]:
                return None
            second, first = sorted(map(len, contenders))[-2:]
            return maze.to_state() if MIN_SIZE_RATIO * first <= second < first else None

        return retry(attempt)

    def identity(self, state: State) -> list[str]:
        return canonical_shape(Maze.from_state(state).open_cells)

    def answer(self, state: State) -> str:
        return str(max(map(len, connected_components(Maze.from_state(state).open_cells))))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        maze = Maze.from_state(state)
        painter = MazePainter(maze, style)
        pockets, contenders = split_regions(maze)
        rng.shuffle(contenders)
        crosses = [cell for pocket in pockets for cell in pocket]
        names = REGION_COLOURS[: len(contenders)]
        tints: dict[Cell, Colour] = {
            cell: mix(region_colour(number), COLOURS["white"], 0.45)
            for number, region in enumerate(contenders)
            for cell in region
        }
        anchors = [
            f"{name} from {cell_name(min(r))}" for name, r in zip(names, contenders, strict=True)
        ]
        steps = StepRecorder(rng, _set_pockets_aside(rng, _pocket_limit(maze)))
        steps.show(painter.draw("Pockets set aside", crosses=crosses))
        steps.say(
            f"That removes {counted(len(pockets), 'pocket')}. To see how the other light cells "
            f"hang together I fill them through their sides: {listed(anchors)}."
        )
        steps.show(painter.draw("Regions that remain", tints=tints, crosses=crosses))

        steps.say(
            f"These {len(contenders)} regions take up all that is left. I count them in turn."
        )
        numbers: dict[Cell, int] = {}
        sizes, best = [len(region) for region in contenders], 0
        for number, (name, region) in enumerate(zip(names, contenders, strict=True)):
            tints |= dict.fromkeys(region, region_colour(number))
            numbers |= {cell: count for count, cell in enumerate(sorted(region), 1)}
            steps.say_one(f"I number the {name} cells.", f"Now the {name} one.")
            caption = f"Counting the {name} region"
            picture = painter.draw(caption, tints=tints, numbers=numbers, crosses=crosses)
            steps.show(picture, reveals=len(region) == max(sizes))
            steps.say(f"The {name} region has {len(region)} cells{_versus(len(region), best)}.")
            best = max(best, len(region))
        steps.say(f"All are counted, and {names[sizes.index(best)]} is the largest with {best}.")

        question = pick(
            rng,
            "How many cells are in the largest connected region of light cells?",
            "The dark walls cut the light cells into regions. How many cells has the biggest?",
        )
        rule = "Cells are connected only through a shared side."
        return steps.explanation(painter.draw(), sentences(question, rule, COORDINATES))


def _pocket_limit(maze: Maze) -> int:
    return maze.side // 2 - 1


def split_regions(maze: Maze) -> tuple[list[frozenset[Cell]], list[frozenset[Cell]]]:
    """Split the regions into pockets, which are too small to win, and contenders."""
    found, limit = connected_components(maze.open_cells), _pocket_limit(maze)
    return [r for r in found if len(r) <= limit], [r for r in found if len(r) > limit]


def _set_pockets_aside(rng: Random, limit: int) -> str:
    return pick(
        rng,
        f"Sealed pockets of {limit} cells or fewer cannot win here, so I cross them out first.",
        f"Some regions plainly hold more than {limit} cells, so I cross out all that do not.",
    )


def _versus(size: int, best: int) -> str:
    if best == 0:
        return ", the figure to beat"
    if size == best:
        return ", level with the best so far"
    return f", which beats {best}" if size > best else f", short of {best}"
