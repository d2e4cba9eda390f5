"""How full packs are under the full-size models, on the rows of a dataset folder.

    python benchmarks/packing.py zebra-cot

Lengths are the real layouts' at 512 px. Text counts a token a byte, since no tokenizer is fetched.
Fill is the rows' tokens over the packs' capacity, with the last and emptiest packs included.
Beside it are an upper bound for any packing of whole rows, and the fill of batches of eight rows,
each padded to its longest.
"""

import argparse
import math
from collections import Counter
from collections.abc import Sequence
from random import Random

import datasets
import numpy as np
import yaml

from zebra_cot.subdomains import SUBDOMAINS
from zebra_cot.trainers.bundled_recipes import RECIPES
from zebra_cot.trainers.data.packing import pack, plan_packs
from zebra_cot.trainers.data.stored_images import open_header
from zebra_cot.trainers.data.traces import read_trace, undecoded
from zebra_cot.trainers.models.registry import families

RANKS = 8
PADDED_BATCH = 8
RESAMPLED_ROWS = 20_000


def fewest_packs(lengths: Sequence[int], budget: int) -> int:
    """Martello and Toth's bound: rows over half the budget take a pack each, and waste its gap
    unless a row of at least `least` tokens fits there."""
    rows = np.array(lengths)
    large, small = rows[2 * rows > budget], rows[2 * rows <= budget]
    gaps = budget - large
    left = (small[small >= least].sum() - gaps[gaps >= least].sum() for least in np.unique(small))
    return len(large) + math.ceil(max([0, *left]) / budget)


def report(name: str, lengths: Sequence[int], limit: int, budget: int) -> None:
    fitting = [length for length in lengths if length <= limit]
    planned = len(plan_packs(fitting, budget, RANKS, seed=0))
    streamed = sum(1 for _ in pack(enumerate(fitting), budget))
    batches = (fitting[at : at + PADDED_BATCH] for at in range(0, len(fitting), PADDED_BATCH))
    capacities = [packs * budget for packs in (planned, streamed, fewest_packs(fitting, budget))]
    capacities.append(sum(len(x) * max(x) for x in batches))
    fills = (f"{sum(fitting) / capacity:.1%}" for capacity in capacities)
    too_long = 1 - len(fitting) / len(lengths)
    print(f"| {name} | {budget:,} | {len(lengths):,} | {too_long:.1%} | {' | '.join(fills)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dataset")
    splits = datasets.load_dataset(parser.parse_args().dataset)
    rows = datasets.concatenate_datasets(list(splits.values())).shuffle(0, keep_in_memory=True)
    sizes = Counter(rows["config"])
    weights = [SUBDOMAINS[config].published_rows / sizes[config] for config in rows["config"]]
    traces = [read_trace(row, open_header) for row in undecoded(rows)]
    print(f"{len(sizes)} configs")
    print(f"| Mix | Pack | Rows | Too long | For {RANKS} ranks | Streamed | At best | Padded |")
    for family in families():
        lengths, limit = list(map(family.count_tokens, traces)), family.max_length
        resampled = Random(0).choices(lengths, weights, k=RESAMPLED_ROWS)
        recipe = yaml.safe_load(RECIPES[f"{family.name}-lora"].read_text())
        for budget in sorted({limit, recipe.get("pack_length", limit)}):
            report(f"{family.name}, as built", lengths, limit, budget)
            report(f"{family.name}, resampled to the paper's shares", resampled, limit, budget)


if __name__ == "__main__":
    main()
