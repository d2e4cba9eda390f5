"""Generated rows, each addressable by its split and index."""

from random import Random

from zebra_cot.builders.drawing import TINY_BELOW
from zebra_cot.builders.recipe import Recipe
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.source import Example
from zebra_cot.builders.task import State, Task, retry
from zebra_cot.errors import InputError, check_known
from zebra_cot.hashing import derive_seed
from zebra_cot.rows import DIFFICULTIES, Row

GENERATED_LICENSE = "CC-BY-4.0"


def sample_problem(task: Task, difficulty: str, split: str, seed: int, index: int) -> State:
    rng = Random(derive_seed("problem", task.name, difficulty, split, seed, index))

    def attempt() -> State | None:
        state = task.sample(rng, difficulty, split)
        return state if task.belongs(state, split) else None

    return retry(attempt)


def generate_row(task: Task, difficulty: str, split: str, index: int, recipe: Recipe) -> Row:
    state = sample_problem(task, difficulty, split, recipe.seed, index)
    rng = Random(derive_seed("telling", task.name, difficulty, split, recipe.seed, index))
    return recipe.row(
        Example.solve(task, state, difficulty, rng, recipe.style(rng)),
        id=f"{task.config}-{task.name}-{difficulty}-{split}-{recipe.seed}-{index}",
        config=task.config,
        group=task.group(state),
        source=task.source,
        license=GENERATED_LICENSE,
    )


class RowGenerator:
    """Generates any row of a config, cycling through its tasks and difficulties.

    `zebra-cot build` and the `ZebraCoT` builder both use this, so they give the same rows.
    """

    def __init__(self, config: str, recipe: Recipe) -> None:
        tasks = tasks_of(config)
        for name in recipe.tasks:
            check_known(f"{config} task", name, [task.name for task in tasks])
        self.tasks = [task for task in tasks if not recipe.tasks or task.name in recipe.tasks]
        self._difficulties = [d for d in DIFFICULTIES if d in (recipe.difficulties or DIFFICULTIES)]
        self._recipe = recipe
        too_detailed = [task.name for task in self.tasks if not task.draws_tiny]
        if recipe.image_size < TINY_BELOW and too_detailed:
            raise InputError(
                f"{', '.join(too_detailed)} of {config} cannot be drawn below {TINY_BELOW} pixels. "
                "Raise --image-size, or choose other --tasks."
            )

    def slot(self, index: int) -> tuple[Task, str, int]:
        """The task and difficulty of a split's row `index`, and its index among theirs."""
        turn, task_number = divmod(index, len(self.tasks))
        task_index, level = divmod(turn, len(self._difficulties))
        # Staggered by task, so that even the first few rows span the difficulties.
        difficulty = self._difficulties[(level + task_number) % len(self._difficulties)]
        return self.tasks[task_number], difficulty, task_index

    def row(self, split: str, index: int) -> Row:
        task, difficulty, task_index = self.slot(index)
        return generate_row(task, difficulty, split, task_index, self._recipe)

    def rows(self, split: str, indices: range) -> list[Row]:
        return [self.row(split, index) for index in indices]
