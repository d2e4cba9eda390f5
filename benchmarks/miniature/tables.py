"""The results as tables, which the page shows and tables.md holds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from benchmarks.miniature.problems import TASKS

Results = Mapping[str, Any]
MEASURES = {"answers": "Answers", "drawings": "Drawings", "choices": "Draw or answer"}
ARMS_WITHOUT_PICTURES = ("text only", "answers only")


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        return f"## {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def percent(share: Mapping[str, Any] | None) -> str:
    if share is None:
        return ""
    low, high = (100 * bound for bound in share["interval"])
    return f"{100 * share['right'] / share['of']:.1f} ({low:.0f} to {high:.0f})"


def tables(results: Results) -> list[Table]:
    return [
        *_scores(results, "test", "Held-out problems"),
        *_scores(results, "longer", "Longer chains"),
        *_scaffolds(results),
        *_shortcuts(results),
        _training(results),
        _times(results),
    ]


def _arms(results: Results, part: str) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
    for preset, study in results["studies"].items():
        yield from ((preset, name, arm) for name, arm in study["arms"].items() if part in arm)


def _scores(results: Results, part: str, title: str) -> Iterator[Table]:
    for config, task in TASKS.items():
        rows = []
        for preset, name, arm in _arms(results, part):
            if scores := arm[part]["scores"].get(config, {}).get("q"):
                shares = [percent(scores[measure]) for measure in MEASURES]
                if name in ARMS_WITHOUT_PICTURES and not scores["drawn"]:
                    shares[1:] = ["", ""]
                counts = [scores["drawn"], scores["unanswered"], scores["answers"]["of"]]
                rows.append([preset, name, *shares, *map(str, counts)])
        header = ["Model", "Training", *MEASURES.values(), "Pictures", "No answer", "Problems"]
        yield Table(f"{title}: {task.name}", header, rows)


def _scaffolds(results: Results) -> Iterator[Table]:
    for config, task in TASKS.items():
        rows = [
            [preset, condition, percent(scores["answers"]), str(scores["answers"]["of"])]
            for preset, _, arm in _arms(results, "scaffolds")
            for condition, scores in arm["scaffolds"]["scores"].get(config, {}).items()
        ]
        yield Table(f"Scaffolds: {task.name}", ["Model", "Condition", "Answers", "Problems"], rows)


def _shortcuts(results: Results) -> Iterator[Table]:
    for config, shares in results["shortcuts"].items():
        rows = [[name, percent(share), str(share["of"])] for name, share in shares.items()]
        yield Table(f"Shortcuts: {TASKS[config].name}", ["Cue", "Answers", "Problems"], rows)


def _training(results: Results) -> Table:
    rows = []
    for preset, name, arm in _arms(results, "training"):
        run, last = arm["training"], arm["training"]["curve"][-1]
        trials = ", ".join(f"{rate}: {loss:.3f}" for rate, loss in arm["tuning"].items())
        amounts = [last["step"], run["rows"], round(run["training_seconds"])]
        losses = [last.get(f"eval_{kind}_loss") for kind in ("text", "image")]
        rows.append(
            [
                *(preset, name, trials, str(run["learning_rate"]), f"{run['passes']:.1f}"),
                *(f"{amount:,}" for amount in amounts),
                *("" if loss is None else f"{loss:.4f}" for loss in (last["text_loss"], *losses)),
            ]
        )
    header = ["Model", "Training", "Trials: validation loss", "Rate", "Passes", "Steps", "Rows"]
    header += [
        "CPU seconds",
        "Text loss, training",
        "Text loss, held out",
        "Picture loss, held out",
    ]
    return Table("Training", header, rows)


def _times(results: Results) -> Table:
    seconds = {**results["cpu_seconds"], "all": sum(results["cpu_seconds"].values())}
    rows = [[stage, f"{amount:,.0f}"] for stage, amount in seconds.items()]
    return Table("Time", ["Stage", "CPU seconds"], rows)
