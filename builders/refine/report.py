"""The counts of what a refine run did, or would do."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from zebra_cot.builders.storage import REJECTS_NAME, UpdateReport
from zebra_cot.builders.storage.report import count_lines


@dataclass
class RefineReport:
    """Each input counts once: as `refined`, `rejected`, `skipped` or `waiting` (past --max-calls).

    Of the rejected, `kept` were written unchanged, and `failed` got no reply, so that the next
    run asks again. `retried` counts replies that were rejected before a retry, and
    `failures` requests that gave no reply. `usage` has the calls and tokens, and `unsent` the
    size of the next call of each waiting input.
    """

    folder: Path
    dry_run: bool = False
    calls_per_job: int = 1
    refined: int = 0
    waiting: int = 0
    kept: int = 0
    failed: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    retried: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    usage: Counter[str] = field(default_factory=Counter)
    unsent: Counter[str] = field(default_factory=Counter)
    written: UpdateReport = field(default_factory=UpdateReport)

    @property
    def inputs(self) -> int:
        return self.refined + self.waiting + self.rejected.total() + self.skipped.total()

    def describe(self) -> str:
        done = "Saved replies refine" if self.dry_run else "Refined"
        listed = "" if self.dry_run else f", listed in {self.folder / REJECTS_NAME}"
        kept = f" ({self.kept:,} kept as they were)" if self.kept else ""
        lines = [
            replace(self.written, rejected=Counter()).describe(self.folder),
            f"{done} {self.refined:,} of {self.inputs:,} inputs.",
            *(f"  {count:,} {note}" for note, count in self.notes.most_common()),
            *count_lines(f"Rejected {self.rejected.total():,}{kept}{listed}:", self.rejected),
            *count_lines(f"Skipped {self.skipped.total():,}:", self.skipped),
            *count_lines("Replies that were rejected and asked for again:", self.retried),
            *count_lines("Requests that gave no reply, retries included:", self.failures),
            *([self._estimate()] if self.dry_run else [self._cost(), *self._advice()]),
        ]
        return "\n".join(filter(None, lines))

    def partial_summary(self) -> str:
        """On one line, for a run that had to stop."""
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in self.rejected.most_common())
        rejected = f" and rejected {self.rejected.total():,} ({reasons})" if reasons else ""
        return f"Until then it refined {self.refined:,}{rejected}. {self._cost()}"

    def _cost(self) -> str:
        use = self.usage
        spent_in = use["new_input_tokens"] + use["lost_input_tokens"]
        spent_out = use["new_output_tokens"] + use["lost_output_tokens"]
        cost = f"Made {use['answered'] + use['failed']:,} calls, "
        cost += f"for {spent_in:,} tokens in and {spent_out:,} out."
        if use["reused"]:
            saved_in = use["input_tokens"] - use["new_input_tokens"]
            saved_out = use["output_tokens"] - use["new_output_tokens"]
            cost += f" Reused {use['reused']:,} saved replies ({saved_in:,} in, {saved_out:,} out)."
        return cost

    def _advice(self) -> list[str]:
        advice = []
        if self.waiting:
            advice.append(
                f"--max-calls left {self.waiting:,} inputs waiting. Repeat the command to resume: "
                "the replies so far are saved."
            )
        if self.failed:
            advice.append(f"Repeat the command to ask again for the {self.failed:,} that failed.")
        return advice

    def _estimate(self) -> str:
        most = self.waiting * self.calls_per_job
        calls = f"{self.waiting:,}" + (f" to {most:,}" if most > self.waiting else "")
        which = "Their first calls hold" if most > self.waiting else "These hold"
        return (
            f"{self.waiting:,} inputs need {calls} calls. {which} {self.unsent['pictures']:,} "
            f"pictures and {self.unsent['characters']:,} characters, besides the instruction. "
            "Nothing was sent or written."
        )
