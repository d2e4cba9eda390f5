"""Write gallery.md from the built-in tasks. Run by `make gallery`."""

from pathlib import Path

from tqdm import tqdm

from zebra_cot.builders import Recipe, Task
from zebra_cot.builders.generation import generate_row
from zebra_cot.builders.registry import buildable_configs, tasks_of
from zebra_cot.dataset_card.gallery import write_gallery
from zebra_cot.rows import Row


def short_example(task: Task) -> Row:
    """Of a few rows of level 1, the one whose pictures come nearest to filling one line."""
    rows = [generate_row(task, 1, "train", index, Recipe()) for index in range(4)]
    return min(rows, key=lambda row: abs(len(row["images"]) - 4))


if __name__ == "__main__":
    tasks = [task for config in buildable_configs() for task in tasks_of(config)]
    examples = ((short_example(task), task.description) for task in tqdm(tasks, unit="task"))
    write_gallery(Path(__file__).with_name("gallery.md"), examples)
