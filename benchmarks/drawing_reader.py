"""How often the picture readers accept gold pictures, clean or corrupted, and refuse wrong ones.

    python benchmarks/drawing_reader.py --rows 200 --image-size 512

Every row is read clean. The first `--worn-rows` are also read under each corruption, and get each
injected fault, on half of the rows after JPEG and blur. A corrupted picture counts as right if it
is legal and is read as the same cells as the clean one.
"""

import pickle
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from drawing_faults import CORRUPTIONS, FAULTS, Case, jpeg_and_blur
from tqdm.auto import tqdm

from zebra_cot import score_drawings
from zebra_cot.builders import Recipe
from zebra_cot.builders.row_generator import RowGenerator
from zebra_cot.io.atomic import atomic_path
from zebra_cot.rows import Row


def sample(config: str, rows: int, recipe: Recipe, cache: Path | None) -> list[Row]:
    """The first `rows` training rows, which cycle through the tasks and difficulties."""
    name = "-".join(map(str, (config, rows, recipe.image_size, recipe.seed, *recipe.difficulties)))
    if cache and (cache / name).exists():
        return pickle.loads((cache / name).read_bytes())
    found = RowGenerator(config, recipe).rows("train", range(rows))
    if cache:
        with atomic_path(cache / name) as scratch:
            scratch.write_bytes(pickle.dumps(found))
    return found


def trials(
    case: Case, corruptions: list[str], injects: bool, corrupt: bool
) -> Iterator[tuple[str, Any]]:
    """Yields each trial's name and its error, which is empty if it passed."""
    # Without its solution, the row's own pictures are not read a second time for `matches_gold`.
    problem = {name: value for name, value in case.row.items() if name != "messages"}
    clean = score_drawings(case.gold, problem) or []
    yield from (("clean", verdict.reason) for verdict in clean)
    for name in corruptions:
        verdicts = score_drawings(map(CORRUPTIONS[name], case.gold), problem) or []
        for verdict, true in zip(verdicts, clean, strict=True):
            yield name, verdict.reason or "misread" * (verdict.cells != true.cells)
    for name, inject in FAULTS[case.row["config"]].items() if injects else ():
        if injected := inject(case):
            given, picture = injected
            drawn = [*case.gold[:given], jpeg_and_blur(picture) if corrupt else picture]
            last = (score_drawings(drawn, problem) or [])[-1]
            yield f"injected: {name}", f"accepted after {given} steps" * last.legal


def main(
    configs: Annotated[list[str] | None, typer.Argument()] = None,
    rows: Annotated[int, typer.Option(min=1)] = 200,
    worn_rows: Annotated[int, typer.Option(min=0)] = 36,
    image_size: int = 512,
    difficulty: str | None = None,
    seed: int = 0,
    cache: Annotated[Path | None, typer.Option(help="A folder in which to keep the rows.")] = None,
    faults: Annotated[bool, typer.Option(help="Print each mistake.")] = False,
) -> None:
    recipe = Recipe(seed, image_size, difficulties=[difficulty] if difficulty else ())
    for config in configs or FAULTS:
        chosen = sample(config, rows, recipe, cache)
        tried: Counter[str] = Counter()
        right: Counter[str] = Counter()
        started = time.process_time()
        for number, row in enumerate(tqdm(chosen, config, leave=False, disable=None)):
            kind = row["task"], row["difficulty"]
            alike = [r for r in chosen if (r["task"], r["difficulty"]) == kind and r is not row]
            case, is_corrupted = Case(row, (alike or chosen[number - 1 :])[0]), number < worn_rows
            corrupt_faults = number // 2 % 2 == 1
            for name, fault in trials(
                case, list(CORRUPTIONS) * is_corrupted, is_corrupted, corrupt_faults
            ):
                tried[name] += 1
                right[name] += not fault
                if fault and faults:
                    print(f"  {number} {row['id']}, {name}: {fault}")
        print(f"{config}, {rows} rows, {time.process_time() - started:.0f} CPU seconds")
        for name, count in tried.items():
            print(f"  {name:32}{right[name]:6} of {count:<6}{right[name] / count:7.1%}")


if __name__ == "__main__":
    typer.run(main)
