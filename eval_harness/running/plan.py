"""Which rows a run asks about, and under which conditions. results.json keeps this."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zebra_cot.errors import InputError, check_known
from zebra_cot.eval_harness.benchmarks.loading import benchmark_eval_sets
from zebra_cot.eval_harness.conditions import Condition, parse_conditions
from zebra_cot.eval_harness.data.selection import choose_configs, config_eval_set
from zebra_cot.eval_harness.eval_sets import EvalSet
from zebra_cot.manifest import Manifest

# The paper gives its six subdomains and a total of 512, but not the share of each.
PRESETS = {
    "paper": {
        "chess": 86,
        "graph_algorithms": 86,
        "visual_jigsaw": 85,
        "maze": 85,
        "multi_hop_counting": 85,
        "tetris": 85,
    }
}


@dataclass(frozen=True)
class EvalPlan:
    dataset: str | None
    benchmarks: Sequence[str]
    configs: Sequence[str]
    conditions: Sequence[str]
    split: str
    limit: int | None
    preset: str | None
    seed: int

    def __post_init__(self) -> None:
        if (self.dataset is None) == (not self.benchmarks):
            raise InputError("Give either a dataset folder or --benchmarks.")
        if self.limit is not None and self.limit < 1:
            raise InputError(
                f"--limit must be 1 or more, not {self.limit}. Leave it out for every row."
            )
        if self.preset is not None:
            check_known("preset", self.preset, PRESETS)
            if self.configs or self.limit or self.benchmarks:
                raise InputError(
                    "--preset chooses the rows. Leave out --configs, --limit and --benchmarks."
                )
        has_scaffold = any(condition.steps != 0 for condition in self.asked)
        if self.benchmarks and (has_scaffold or self.configs or self.split != "test"):
            raise InputError(
                "A benchmark has one split, no configs and no traces. Leave out --configs and "
                "--split, and use only the conditions q and q-blind."
            )

    @property
    def asked(self) -> list[Condition]:
        return parse_conditions(self.conditions)

    def eval_sets(self) -> tuple[list[EvalSet], dict[str, list[str]]]:
        """The rows, and the configs left out for lack of the split."""
        if self.dataset is None:
            return benchmark_eval_sets(self.benchmarks, self.limit), {}
        folder = Path(self.dataset)
        shares = self._preset_shares(folder, self.preset) if self.preset else {}
        entries, skipped = choose_configs(folder, list(shares) or self.configs, self.split)
        borrow = max((c.steps or 0 for c in self.asked if c.variant == "swapped"), default=0)
        eval_sets = [
            config_eval_set(folder / name, entry, self.split, shares.get(name, self.limit), borrow)
            for name, entry in entries.items()
        ]
        return eval_sets, skipped

    def _preset_shares(self, folder: Path, preset: str) -> dict[str, int]:
        shares = PRESETS[preset]
        sizes = {
            name: entry.splits.get(self.split, 0)
            for name, entry in Manifest.read(folder).configs.items()
        }
        short = [name for name, share in shares.items() if sizes.get(name, 0) < share]
        if short:
            counts = ", ".join(
                f"{name} has {sizes.get(name, 0)} of {shares[name]}" for name in short
            )
            raise InputError(
                f"--preset {preset} needs more {self.split} rows: {counts}. "
                f"Run `zebra-cot build {' '.join(short)} --rows 2000 --out {folder}`."
            )
        return shares
