"""`zebra-cot compare`: runs side by side, on the rows that they have in common."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from zebra_cot.clients.redaction import redacted_settings
from zebra_cot.errors import InputError
from zebra_cot.eval_harness import run_folder
from zebra_cot.eval_harness.analysis.summary import RowSamples, summarise
from zebra_cot.eval_harness.reporting.tables import column_name
from zebra_cot.eval_harness.reporting.writing import write_reports
from zebra_cot.eval_harness.samples import Sample, read_samples
from zebra_cot.io.atomic import write_json


def compare(
    runs: Sequence[str | PathLike[str]], *, out: str | PathLike[str], names: Sequence[str] = ()
) -> dict[str, Any]:
    """Measure each run against the first, write the folder `out`, and return its results.json."""
    folders, target = [Path(run).expanduser() for run in runs], Path(out).expanduser()
    labelled = _label_runs(folders, names)
    output = run_folder.ComparisonFolder(target)
    output.check()
    described = {label: _describe(folder) for label, folder in labelled.items()}
    first = next(iter(labelled))
    conditions = [
        condition
        for condition in described[first]["conditions"]
        if all(condition in run["conditions"] for run in described.values())
    ]
    if not conditions:
        raise InputError("The runs share no condition. Evaluate them with the same --conditions.")
    rows, dropped = _common_rows(labelled, conditions)
    references = {
        column_name(label, condition): [] if label == first else [column_name(first, condition)]
        for condition in conditions
        for label in labelled
    }
    sources = described[first]["sources"]
    results = {
        **run_folder.COMPARISON_FORMAT,
        "runs": described,
        "shared_conditions": conditions,
        "dropped": dropped,
        **summarise(rows, references, defaultdict(dict, sources)),
        "sources": sources,
    }
    with output.locked(), output.replacing() as staging:
        write_json(staging / run_folder.RESULTS_NAME, results)
        write_reports(staging, results)
    return results


def _label_runs(folders: list[Path], names: Sequence[str]) -> dict[str, Path]:
    if len(folders) < 2:
        raise InputError("Give two or more runs. The first is the baseline for the others.")
    labels = list(names) or [folder.resolve().name for folder in folders]
    if not names and len(set(labels)) < len(labels):
        labels = [str(folder) for folder in folders]
    if not len(folders) == len(labels) == len(set(labels)):
        raise InputError(f"The {len(folders)} runs need {len(folders)} different --names.")
    return dict(zip(labels, folders, strict=True))


def _describe(folder: Path) -> dict[str, Any]:
    results = run_folder.read_results(folder)
    with run_folder.reading_results(folder):
        judge = results["judge"]
        return {
            "folder": str(folder),
            "model": results["model"],
            "model_settings": redacted_settings(results["model_settings"]),
            "judge": judge and f"{judge['model']}, on {judge['scope']} rows",
            "conditions": list(results["conditions"]),
            "sources": dict(results["sources"]),
            "exposure": dict(results.get("exposure", {})),
        }


def _common_rows(
    runs: Mapping[str, Path], conditions: Sequence[str]
) -> tuple[list[RowSamples], dict[str, int]]:
    """The rows with the same id, prompt and answer in every run, and counts of the rest."""
    rows: defaultdict[tuple[str, str], dict[str, Sample]] = defaultdict(dict)
    for label, folder in runs.items():
        for sample in read_samples(folder / run_folder.SAMPLES_NAME):
            if sample.condition in conditions:
                row = rows[sample.config, sample.id]
                row[column_name(label, sample.condition)] = sample.without_text()
    in_every_run = [row for row in rows.values() if len(row) == len(runs) * len(conditions)]
    same: list[RowSamples] = [
        row
        for row in in_every_run
        if len({(s.condition, s.prompt_digest, s.answer) for s in row.values()}) == len(conditions)
    ]
    dropped = {
        "not_in_every_run": len(rows) - len(in_every_run),
        "other_question": len(in_every_run) - len(same),
    }
    if not same:
        raise InputError(
            f"The runs share no row: {dropped['not_in_every_run']:,} are missing from a run, and "
            f"{dropped['other_question']:,} have one id for different questions or answers. "
            "Evaluate them on the same dataset and split."
        )
    return same, dropped
