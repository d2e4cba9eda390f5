"""How often `score` agrees with the labels of a JSON Lines file of replies.

Each line is a row with a `reply` and the expected `correct`. A hash of the reply holds out a third
of them: study only the others when you change the rules.
"""

import argparse
import hashlib
import json
from collections import Counter
from pathlib import Path

from zebra_cot import score


def agreement(path: Path) -> dict[str, Counter[str]]:
    parts = {name: Counter[str]() for name in ("development", "held out", "all")}
    with path.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            is_held_out = hashlib.sha256(row["reply"].encode()).digest()[0] % 3 == 0
            correct = bool(score(row["reply"], row).correct)
            for name in ("held out" if is_held_out else "development", "all"):
                parts[name].update(
                    replies=1,
                    agreed=int(correct == row["correct"]),
                    wrongly_accepted=int(correct and not row["correct"]),
                )
    return parts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replies", type=Path)
    print(json.dumps(agreement(parser.parse_args().replies), indent=1))
