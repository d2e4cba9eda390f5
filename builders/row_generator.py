"""`RowGenerator`: which task and level each row of a generated config has."""

from collections import Counter
from typing import Any

from zebra_cot.builders.drawing import TINY_BELOW
from zebra_cot.builders.generation import generate_row, is_held_out, parameters_of, sample_problem
from zebra_cot.builders.levels import (
    HARD,
    format_levels,
    parameter_values,
)
from zebra_cot.builders.recipe import IMAGE_SIZES, Recipe
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.task import Task
from zebra_cot.errors import InputError, check_known
from zebra_cot.rows import Row
from zebra_cot.splits import SPLITS

# With --hold-out-structures, a level serves a split if this many of so many sampled problems have a
# structure for it.
LEAST_PROBED, PROBED = 3, 60


class MissingLevelsError(InputError):
    """No chosen task of a config has the levels that were asked for."""


class RowGenerator:
    """Generates any row of a config, cycling through its tasks and levels.

    `zebra-cot build` and the `ZebraCoT` builder both use this, so they give the same rows.
    A task takes those of the recipe's levels that it has, and is left out if a split has none.
    """

    def __init__(self, config: str, recipe: Recipe) -> None:
        tasks = tasks_of(config)
        for name in recipe.tasks:
            check_known(f"{config} task", name, [task.name for task in tasks])
        chosen = [task for task in tasks if not recipe.tasks or task.name in recipe.tasks]
        self._recipe = recipe
        wanted = sorted({level for split in SPLITS for level in recipe.levels_of(split)})
        self._levels = {task: self._usable_levels(task) for task in chosen}
        self.tasks = [task for task in chosen if all(self._levels[task].values())]
        lacks = {task: self._lack(task, wanted[-1]) for task in chosen}
        self.notices = [
            f"{task.name} {lack}{'' if task in self.tasks else ', so it was left out'}."
            for task, lack in lacks.items()
            if lack
        ]
        if not self.tasks or (recipe.tasks and self.tasks != chosen):
            task = next(task for task in chosen if task not in self.tasks)
            raise MissingLevelsError(
                f"{task.name} of {config} {lacks[task]}. Every split needs a level, so choose "
                "other levels or tasks. `zebra-cot tasks` lists them."
            )
        too_detailed = [task.name for task in self.tasks if not task.draws_tiny]
        if recipe.image_size < TINY_BELOW and too_detailed:
            raise InputError(
                f"{', '.join(too_detailed)} of {config} cannot be drawn below {TINY_BELOW} pixels. "
                "Raise --image-size, or choose other --tasks."
            )
        self._parameters = {
            (task, level): parameters_of(task, level, recipe.parameters)
            for task in self.tasks
            for level in filter(task.has_level, wanted)
        }
        self._check_legible()

    def slot(self, split: str, index: int) -> tuple[Task, int, int]:
        """The task and level of a split's row `index`, and its index among theirs."""
        turn, task_number = divmod(index, len(self.tasks))
        levels = self._levels[task := self.tasks[task_number]][split]
        task_index, position = divmod(turn, len(levels))
        # Staggered by task, so that even the first few rows span the levels.
        return task, levels[(position + task_number) % len(levels)], task_index

    def row(self, split: str, index: int) -> Row:
        task, level, task_index = self.slot(split, index)
        return generate_row(task, level, split, task_index, self._recipe)

    def rows(self, split: str, indices: range) -> list[Row]:
        return [self.row(split, index) for index in indices]

    def rows_to_cover(self, split: str) -> int:
        """The fewest rows among which every task has each of its levels."""
        return len(self.tasks) * max(len(self._levels[task][split]) for task in self.tasks)

    def task_levels(self) -> dict[str, dict[str, Any]]:
        """For the manifest: the parameters of each task at each of its levels."""
        found: dict[str, dict[str, Any]] = {task.name: {} for task in self.tasks}
        for (task, level), parameters in self._parameters.items():
            found[task.name][str(level)] = parameter_values(parameters)
        return found

    def _usable_levels(self, task: Task) -> dict[str, list[int]]:
        recipe = self._recipe
        levels = {split: list(filter(task.has_level, recipe.levels_of(split))) for split in SPLITS}
        if not recipe.hold_out_structures:
            return levels
        kinds = {level: self._probe(task, level) for level in {*levels["train"], *levels["test"]}}
        return {
            split: [level for level in own if kinds[level][split != "train"] >= LEAST_PROBED]
            for split, own in levels.items()
        }

    def _probe(self, task: Task, level: int) -> Counter[bool | None]:
        """How many sampled problems have a held-out structure, and how many another."""
        values, found = self._recipe.parameters, Counter[bool | None]()
        for index in range(PROBED):
            found[is_held_out(task, sample_problem(task, level, "train", 0, index, values))] += 1
            if found[None] or min(found[True], found[False]) >= LEAST_PROBED:
                break
        return found

    def _lack(self, task: Task, highest: int) -> str:
        """Why the task is without some level that was asked for. Empty if it has them all."""
        missing = {
            level
            for split, usable in self._levels[task].items()
            for level in self._recipe.levels_of(split)
            if task.has_level(level) and level not in usable
        }
        if missing:
            return f"has too few structures to hold some out at level {format_levels(missing)}"
        return "" if task.has_level(highest) else f"stops at level {task.max_level}"

    def _check_legible(self) -> None:
        size, needs = self._recipe.image_size, []
        for (task, level), parameters in self._parameters.items():
            if size < TINY_BELOW:
                needs.append((task.min_tiny_size(parameters), level, task.name))
            # Levels 0 to 2 are laid out for 512 px, and may be scaled down for a smaller model.
            elif level > HARD or self._recipe.parameters:
                needs.append((task.min_image_size(parameters), level, task.name))
        needed, level, name = max(needs, default=(0, 0, ""))
        if needed > size:
            limit = IMAGE_SIZES[-1]
            remedy = f"--image-size {needed}" + f", over the limit of {limit}" * (needed > limit)
            setting = " with this --set" if self._recipe.parameters else ""
            raise InputError(
                f"{name} at level {level}{setting} would be illegible at {size} pixels. It needs "
                f"{remedy}. `zebra-cot tasks` gives each level's size."
            )
