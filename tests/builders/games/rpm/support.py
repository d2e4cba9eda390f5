from functools import cache

from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of

TASKS = {task.name: task for task in tasks_of("rpm")}
LETTERS = "ABCDEFGH"


@cache
def problems(name, count):
    return [
        sample_problem(TASKS[name], level, "train", 1, index)
        for level in range(3)
        for index in range(count)
    ]
