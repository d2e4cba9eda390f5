"""How fast rows are generated, in CPU seconds of one process.

python benchmarks/build_speed.py mazes    beside maze-dataset; see docs/performance.md
python benchmarks/build_speed.py paper    the paper preset, extrapolated from 2% of it
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import count, islice
from pathlib import Path
from statistics import median
from typing import Annotated

import numpy as np
import typer
from PIL import Image

from zebra_cot.builders import Recipe, build
from zebra_cot.builders.building.presets import preset_rows
from zebra_cot.builders.generation import generate_row, sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.row_generator import RowGenerator
from zebra_cot.splits import split_sizes
from zebra_cot.subdomains import SUBDOMAINS

IMAGES, SIDE = 5, 512
# A medium maze is drawn every two steps, so this length gives four pictures after the problem's.
PATH_LENGTH = "8"

app = typer.Typer(add_completion=False)


def their_sample(_: int) -> list[bytes]:
    """maze-dataset writes no traces, so this is its fastest picture of a maze and four prefixes."""
    from maze_dataset import LatticeMazeGenerators, SolvedMaze

    maze = LatticeMazeGenerators.gen_dfs(np.array([10, 10]))
    path = maze.generate_random_path()
    prefixes = (path[: max(2, len(path) * n // (IMAGES - 1))] for n in range(1, IMAGES))
    solved = [SolvedMaze.from_lattice_maze(maze, prefix) for prefix in prefixes]
    encoded = []
    for pixels in [solved[-1].as_pixels(show_solution=False), *(s.as_pixels() for s in solved)]:
        buffer = BytesIO()
        Image.fromarray(pixels).resize((SIDE, SIDE), Image.Resampling.NEAREST).save(buffer, "PNG")
        encoded.append(buffer.getvalue())
    return encoded


def rate(make: Callable[[int], list[bytes]], indices: Sequence[int]) -> tuple[float, float]:
    """Samples per CPU second, and the mean size of a picture in kB."""
    start = time.process_time()
    pictures = [picture for index in indices for picture in make(index)]
    seconds = time.process_time() - start
    if len(pictures) != IMAGES * len(indices):
        raise RuntimeError(f"The samples do not have {IMAGES} pictures each.")
    return len(indices) / seconds, sum(map(len, pictures)) / len(pictures) / 1000


@app.command()
def mazes(samples: int = 40, rounds: int = 5) -> None:
    """Generating, solving, drawing and encoding. The two take turns, on new mazes each round."""
    task = next(task for task in tasks_of("maze") if task.name == "shortest_path")

    def our_sample(index: int) -> list[bytes]:
        row = generate_row(task, 1, "train", index, Recipe(image_size=SIDE))
        return [image["bytes"] for image in row["images"]]

    fitting = (
        index
        for index in count()
        if task.answer(sample_problem(task, 1, "train", 0, index)) == PATH_LENGTH
    )
    makers = {"maze-dataset": their_sample, "zebra-cot": our_sample}
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in makers}
    for size in [2, *[samples] * rounds]:
        indices = list(islice(fitting, size))
        for name, make in makers.items():
            runs[name].append(rate(make, indices))
    medians = {}
    for name, (_warm_up, *timed) in runs.items():
        rates, sizes = zip(*timed, strict=True)
        medians[name] = median(rates)
        print(
            f"{name}: {medians[name]:.1f} samples per CPU second "
            f"({min(rates):.1f} to {max(rates):.1f}), {median(sizes):.1f} kB a picture"
        )
    print(f"Ratio: {medians['zebra-cot'] / medians['maze-dataset']:.2f}")


@app.command()
def paper(configs: Annotated[list[str] | None, typer.Argument()] = None, total: str = "2%") -> None:
    """Build each config's share, and scale its time and bytes to all rows, held-out ones too."""
    print("| Config | Rows built | CPU ms a row | kB a row | All rows | CPU minutes | GB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    sums = {"2D": np.zeros(2), "All": np.zeros(2)}
    for config in configs or SUBDOMAINS:
        RowGenerator(config, Recipe(seed=1)).row("train", 0)  # imports, and the renderer's start
        with tempfile.TemporaryDirectory() as scratch:
            start = time.process_time()
            report = build(config, Path(scratch), preset="paper", total=total, workers=1)
            seconds = time.process_time() - start
        shards = report.configs[config].shards
        built, size = sum(shard.rows for shard in shards), sum(shard.size for shard in shards)
        rows = sum(split_sizes(preset_rows("paper")[config]).values())
        whole = np.array([seconds / 60, size / 1e9]) * rows / built
        sums["All"] += whole
        sums["2D"] += whole * (SUBDOMAINS[config].category != "visual_3d")
        print(
            f"| `{config}` | {built} | {1000 * seconds / built:.0f} | {size / built / 1000:.0f} "
            f"| {rows:,} | {whole[0]:.1f} | {whole[1]:.2f} |",
            flush=True,
        )
    for name, (minutes, gigabytes) in sums.items():
        print(f"| **{name}** | | | | | **{minutes:.0f}** | **{gigabytes:.1f}** |")


if __name__ == "__main__":
    app()
