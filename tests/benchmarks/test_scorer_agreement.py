from pathlib import Path

from benchmarks.scorer_agreement import agreement

PAGE = Path(__file__).parents[2] / "docs" / "scoring.md"


def test_the_scorer_agrees_with_the_labels_of_real_replies_as_the_docs_say(samples):
    parts = agreement(samples / "sources" / "real_replies.jsonl")
    assert parts["all"]["agreed"] >= 1470
    assert parts["all"]["wrongly_accepted"] <= 1
    for name, counts in parts.items():
        figures = " | ".join(
            f"{counts[key]:,}" for key in ("replies", "agreed", "wrongly_accepted")
        )
        assert f"| {name.capitalize()} | {figures} |" in PAGE.read_text(encoding="utf-8")
