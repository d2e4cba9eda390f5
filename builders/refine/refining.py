"""`zebra-cot refine`, for Python."""

import inspect
import logging
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from zebra_cot.builders.refine import folder as folders
from zebra_cot.builders.refine.json_client import BudgetedClient
from zebra_cot.builders.refine.mode import JobBatch, Mode
from zebra_cot.builders.refine.overwrite_check import check_nothing_is_lost
from zebra_cot.builders.refine.report import RefineReport
from zebra_cot.builders.refine.reword.mode import Reword
from zebra_cot.builders.refine.run import RefineRun
from zebra_cot.builders.refine.sketch.mode import Sketch
from zebra_cot.builders.refine.structure.mode import Structure
from zebra_cot.builders.refine.verify import Verify
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.clients.base import Model, ModelOptions, RunStoppedError
from zebra_cot.clients.client import RetryPolicy
from zebra_cot.clients.providers import PROVIDERS, open_api_model
from zebra_cot.clients.redaction import redacted_settings
from zebra_cot.errors import InputError, check_known

logger = logging.getLogger(__name__)

DEFAULT_MODEL = "gemini:gemini-2.5-pro"
MAX_ATTEMPTS = 10
MODES = {"structure": Structure, "reword": Reword, "verify": Verify, "sketch": Sketch}


def refine(
    source: str | PathLike[str],
    mode: str,
    out: str | PathLike[str],
    *,
    model: str = DEFAULT_MODEL,
    dry_run: bool = False,
    max_calls: int | None = None,
    attempts: int = 1,
    overwrite: bool = False,
    name: str | None = None,
    max_new_tokens: int | None = None,
    temperature: float | None = None,
    options: Mapping[str, Any] | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int | None = None,
    timeout: float = 600,
    retries: int = 4,
    max_failures: int = 20,
    **mode_options: Any,
) -> RefineReport:
    """Refine `source` with a model into the dataset folder `out`. Arguments match the flags."""
    path, folder = Path(source), Path(out)
    check_known("mode", mode, MODES)
    if max_calls is not None and max_calls < 0:
        raise InputError(f"--max-calls must be 0 or more, not {max_calls}.")
    if attempts not in range(1, MAX_ATTEMPTS + 1):
        raise InputError(f"--attempts must be from 1 to {MAX_ATTEMPTS}, not {attempts}.")
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the input's path.")
    folders.check_no_overlap(path, folder)
    retry_policy = RetryPolicy(retries, max_failures)
    settings = ModelOptions(
        name=name,
        max_new_tokens=max_new_tokens,
        temperature=temperature,
        options=options or {},
        base_url=base_url,
        api_key_env=api_key_env,
        timeout=timeout,
        concurrency=concurrency,
    )
    api_model = _open_model(model, settings)
    refine_mode = _open_mode(mode, path, mode_options)
    batches = refine_mode.batches()
    updates = [_update(batch, path, folder, mode, api_model, overwrite) for batch in batches]

    report = RefineReport(folder, dry_run, refine_mode.calls_per_job * attempts)
    with ExitStack() as stack:
        cache = stack.enter_context(folders.RefineFolder(folder).reply_cache(dry_run))
        if not overwrite and any((folder / name).exists() for b in batches for name in b.configs):
            replay = RefineRun(
                refine_mode, BudgetedClient(api_model, cache, retry_policy, 0), attempts, report
            )
            for batch in refine_mode.batches():
                check_nothing_is_lost(folder, mode, batch, replay)
        client = BudgetedClient(api_model, cache, retry_policy, 0 if dry_run else max_calls)
        stack.callback(client.stop)
        run = RefineRun(refine_mode, client, attempts, report)
        try:
            for batch, update in zip(batches, updates, strict=True):
                if dry_run:
                    run.process(batch, None)
                    continue
                with update:
                    run.process(batch, update)
                # Without overwrite no earlier row was lost, so none is reported as replaced.
                report.written.extend(
                    update.report if overwrite else replace(update.report, replaced={})
                )
        except RunStoppedError as error:
            report.usage.update(client.usage)
            raise RunStoppedError(f"{error} {report.partial_summary()}") from error
        except (KeyboardInterrupt, SystemExit):
            report.usage.update(client.usage)
            logger.warning(
                "Stopped. %s The replies are saved: repeat the command to resume.",
                report.partial_summary(),
            )
            raise
    report.usage.update(client.usage)
    report.failures, report.unsent = client.failures, client.unsent
    return report


def _open_model(model: str, options: ModelOptions) -> Model:
    kind, _, name = (part.strip() for part in model.partition(":"))
    if kind.lower() not in PROVIDERS or not name:
        raise InputError(
            f"{model!r} is not an API model. Give gemini:NAME, anthropic:NAME or openai:NAME, "
            "and --base-url for a server of your own."
        )
    return open_api_model(kind.lower(), name, options)


def _open_mode(mode: str, path: Path, options: Mapping[str, Any]) -> Mode:
    kind = MODES[mode]
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - list(inspect.signature(kind).parameters)[1:]:
        flag = "--" + name.replace("_", "-")
        raise InputError(f"{flag} does not apply to --mode {mode}. Leave it out.")
    return kind(path, **given)


def _update(
    batch: JobBatch, path: Path, folder: Path, mode: str, model: Model, overwrite: bool
) -> FolderUpdate:
    """Refuses any config that could not be written, before the first paid call."""
    latest = {"mode": mode, "model": model.name, "request": model.settings["request"]}
    history = [*map(redacted_settings, batch.settings.get(folders.HISTORY_KEY, ())), latest]
    settings = {**batch.settings, "input": path.resolve().name, folders.HISTORY_KEY: history}
    update = FolderUpdate(folder, batch.origin, settings, overwrite, may_shrink=True)
    for config in batch.configs:
        update.check(config)
    folders.check_no_overlap(path, folder, batch.configs)
    return update
