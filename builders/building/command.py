"""`zebra-cot build`: write configs into a dataset folder."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from tqdm.auto import tqdm

from zebra_cot.builders.building.config_builder import ConfigBuilder
from zebra_cot.builders.building.presets import PRESETS, preset_rows
from zebra_cot.builders.building.scheduler import build_sharded
from zebra_cot.builders.building.source_rows import OTHER_TASK, source_rows
from zebra_cot.builders.building.workers import count_workers
from zebra_cot.builders.drawing import TINY_BELOW
from zebra_cot.builders.recipe import Recipe
from zebra_cot.builders.registry import buildable_configs, source_for, tasks_of
from zebra_cot.builders.row_generator import MissingLevelsError
from zebra_cot.builders.storage import FolderUpdate, UpdateReport
from zebra_cot.errors import InputError, check_known
from zebra_cot.io.rejects import Reject
from zebra_cot.manifest import ALL_CONFIGS
from zebra_cot.splits import DEFAULT_TRAIN_ROWS, split_sizes


def build(
    configs: str | Sequence[str] = (),
    out: str | PathLike[str] = "zebra-cot",
    *,
    rows: int | None = None,
    test_rows: int | None = None,
    preset: str | None = None,
    total: int | str | None = None,
    source: str | PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    recipe: Recipe | None = None,
) -> UpdateReport:
    """Build `configs` (by default all) into `out`, leaving its other configs alone.

    `rows` is the size of each train split. With a `source` it is a cap, and None takes all.
    `test_rows` is the size of each held-out split, by default 5% of that and at least 20.
    A `preset` gives each config its own `rows`, scaled to a `total` such as 10**7 or "2%".
    `scheduler` is the address of a Dask cluster whose workers see `out` at the same path.
    Repeating a call finishes a stopped build, and repairs a damaged one.
    """
    names = [configs] if isinstance(configs, str) else list(dict.fromkeys(configs))
    if names == [ALL_CONFIGS]:
        names = []
    if scheduler is not None and (source is not None or workers is not None):
        option = "--workers" if source is None else "--source"
        raise InputError(f"{option} is for a build on this machine. Leave it or --scheduler out.")
    rows_of = _row_targets(rows, preset, total)
    recipe, folder, workers = recipe or Recipe(), Path(out), count_workers(workers)
    if source is not None:
        if len(names) != 1:
            raise InputError("--source feeds one config. Name it, as in `build chess --source F`.")
        caps = rows_of(names[0]), test_rows
        return _build_from_source(names[0], Path(source), folder, *caps, recipe, workers, overwrite)

    is_chosen = bool(names or recipe.tasks)
    if preset is not None and not is_chosen:
        names = list(PRESETS[preset])
    builds, left_out = [], []
    for config, own_recipe in _recipes_by_config(names, recipe).items():
        size = rows_of(config) or DEFAULT_TRAIN_ROWS
        try:
            builds.append(ConfigBuilder(config, folder, size, own_recipe, overwrite, test_rows))
        except MissingLevelsError:
            if is_chosen:
                raise
            left_out.append(
                f"No task of {config} has such rows for every split, so it was left out."
            )
    report = build_sharded(builds, folder, workers, scheduler)
    report.notices += left_out
    return report


def _row_targets(
    rows: int | None, preset: str | None, total: int | str | None
) -> Callable[[str], int | None]:
    """A function from a config to the training rows asked of it, if any were."""
    if rows is not None and rows < 1:
        raise InputError(f"--rows must be at least 1, not {rows}.")
    if preset is None:
        if total is not None:
            raise InputError("--total scales a preset. Add --preset paper, or use --rows.")
        return lambda _: rows
    if rows is not None:
        raise InputError("--preset sets each config's rows. To scale it, use --total, not --rows.")
    shares = preset_rows(preset, total)

    def share_of(config: str) -> int:
        check_known(f"config of the {preset} preset", config, shares)
        return shares[config]

    return share_of


def _recipes_by_config(configs: list[str], recipe: Recipe) -> dict[str, Recipe]:
    """A recipe for each config, limited to the chosen tasks that belong to it."""
    if not recipe.tasks:
        return {config: recipe for config in configs or buildable_configs() if tasks_of(config)}
    owners = {
        task.name: config for config in configs or buildable_configs() for task in tasks_of(config)
    }
    for name in recipe.tasks:
        check_known("task", name, owners)
    chosen = dict.fromkeys(owners[name] for name in recipe.tasks)
    if without_tasks := [config for config in configs if config not in chosen]:
        raise InputError(
            f"--tasks names no task of {without_tasks[0]}. Add one, or leave the config out."
        )
    return {
        config: replace(recipe, tasks=tuple(t for t in recipe.tasks if owners[t] == config))
        for config in chosen
    }


def _build_from_source(
    config: str,
    path: Path,
    folder: Path,
    rows: int | None,
    test_rows: int | None,
    recipe: Recipe,
    workers: int,
    overwrite: bool,
) -> UpdateReport:
    if recipe.levels or recipe.test_levels or recipe.parameters or recipe.hold_out_structures:
        raise InputError(
            "--levels, --test-levels, --set and --hold-out-structures are for generated rows. To "
            "choose among the rows of a --source, use --difficulty."
        )
    if test_rows is not None and rows is None:
        raise InputError("With --source, --test-rows is a cap beside that of --rows. Give both.")
    source = source_for(config, path)
    if recipe.image_size < TINY_BELOW and not source.draws_tiny:
        raise InputError(
            f"{source.name} cannot be drawn below {TINY_BELOW} pixels. Raise --image-size."
        )
    if source.tasks:
        for name in recipe.tasks:
            check_known(f"{source.name} task", name, source.tasks)
    settings = {"input": path.resolve().name, "rows": rows, **recipe.settings()}
    settings |= {"test_rows": test_rows} if test_rows else {}
    update = FolderUpdate(folder, "source", settings, overwrite)
    update.check(config)
    sizes = split_sizes(rows or 0, test_rows)
    caps = None if rows is None else {split: sizes[split] for split in source.splits(path)}
    other_tasks: set[str] = set()
    with update, tqdm(desc=config, unit="row", disable=None) as bar:
        for outcome in source_rows(source, path, recipe, caps, workers):
            if isinstance(outcome, Reject):
                update.reject(config, outcome)
                if outcome.reason == OTHER_TASK:
                    other_tasks.add(outcome.detail)
            else:
                row, split = outcome
                update.add(row, split)
                update.report.repaired.update(json.loads(row["state"] or "{}").get("repairs", ()))
                bar.update()
    if not update.report.configs:
        reasons = update.report.describe(folder) or f"It should be {source.expects}."
        if other_tasks:
            reasons += f" For --tasks, choose from: {', '.join(sorted(other_tasks))}."
        raise InputError(f"{path} gave no rows, so {config} is unchanged. {reasons}")
    return update.report
