"""One row under every condition: asking, judging and scoring."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from zebra_cot.clients.base import CallError, Reply
from zebra_cot.clients.client import ModelClient
from zebra_cot.clients.prompts import Prompt, pictures
from zebra_cot.eval_harness.analysis.chance import odds
from zebra_cot.eval_harness.analysis.drawings import judge_drawings
from zebra_cot.eval_harness.conditions import Condition
from zebra_cot.eval_harness.eval_sets import Example
from zebra_cot.eval_harness.running.judge import judge_prompt, read_verdict
from zebra_cot.eval_harness.samples import Sample
from zebra_cot.hashing import derive_seed
from zebra_cot.scoring.verdict import question_unit
from zebra_cot.trace import ANSWER_PREFIX
from zebra_cot.verifiers.answers import score

if TYPE_CHECKING:
    from zebra_cot.eval_harness.metric import ZebraAccuracy

_COPIED = ("id", "config", "task", "group", "answer", "answer_type", "reveal_step")


@dataclass(frozen=True)
class Evaluator:
    conditions: Sequence[Condition]
    seed: int
    model: ModelClient
    judge: ModelClient | None = None
    judge_scope: str = "open"

    def seed_for(self, item: Example) -> int:
        """One seed for all of a row's conditions, so that they differ by their prompts alone."""
        return derive_seed("eval", self.seed, item.row["id"])

    def judges(self, item: Example) -> bool:
        is_in_scope = self.judge_scope == "all" or item.row["answer_type"] == "open"
        return self.judge is not None and is_in_scope

    def examine(self, item: Example) -> Iterator[tuple[Sample, Reply]]:
        """Each condition's sample, not yet scored by the rules.

        Conditions that come to the same prompt, as 1mt and 2mt do on a short trace, share a call.
        """

        @cache
        def ask(caller: ModelClient, prompt: Prompt) -> Reply | CallError:
            try:
                return caller.ask(prompt, self.seed_for(item))
            except CallError as error:
                # Its traceback could keep the tensors of a call that ran out of memory.
                return CallError(str(error))

        for condition in self.conditions:
            prompt = condition.prompt(item)
            reply, sample = ask(self.model, prompt), _unanswered(item, condition, prompt)
            if isinstance(reply, CallError):
                yield replace(sample, error=str(reply)), Reply([])
                continue
            sample = _answered(sample, reply)
            sample = replace(sample, drawings=judge_drawings(item, condition, reply))
            if self.judge and self.judges(item) and not _lacks_answer(reply, item):
                sample = _judged(sample, ask(self.judge, judge_prompt(item, reply.text)))
            yield sample, reply


def scored(
    rows: Sequence[tuple[Example, list[Sample]]], metric: "ZebraAccuracy"
) -> list[list[Sample]]:
    """Add the rules' verdicts to several rows at once, since the metric is slow to start."""
    replies, references = [], []
    for item, samples in rows:
        replies += [f"{ANSWER_PREFIX} {item.guess}", *(sample.reply for sample in samples)]
        references.append(item.row)
        references += ({**item.row, "unit": s.unit, "truncated": s.truncated} for s in samples)
    verdicts = iter(metric.compute(predictions=replies, references=references)["verdicts"])
    finished: list[list[Sample]] = []
    for _, samples in rows:
        baseline = bool(next(verdicts)["correct"])
        finished.append([])
        for sample in samples:
            verdict = next(verdicts)
            verdict["rule_correct"] = verdict["correct"]
            if sample.reply is None:
                verdict = {}
            elif sample.error or sample.route == "judge":
                del verdict["correct"], verdict["route"]
            finished[-1].append(replace(sample, baseline_correct=baseline, **verdict))
    return finished


def _lacks_answer(reply: Reply, item: Example) -> bool:
    """A judge could take a value from the working of a reply that was cut off."""
    as_open = {"answer": item.row["answer"], "answer_type": "open"}
    return reply.truncated and score(reply.text, as_open, truncated=True).extracted is None


def _judged(sample: Sample, ruling: Reply | CallError) -> Sample:
    if isinstance(ruling, CallError):
        return replace(sample, error=f"The judge failed. {ruling}")
    verdict = read_verdict(ruling.text)
    return replace(sample, correct=verdict, route="judge", judge_reply=ruling.text)


def _unanswered(item: Example, condition: Condition, prompt: Prompt) -> Sample:
    steps_given = condition.steps_given(item.solution)
    question = " ".join(piece for piece in item.solution.question if isinstance(piece, str))
    return Sample(
        **{name: item.row[name] for name in _COPIED},
        unit=question_unit(item.row, question),
        condition=condition.name,
        prompt_digest=prompt.digest,
        images_given=len(pictures(prompt.steps)),
        short_trace=steps_given < (condition.steps or 0),
        **odds(item.row, steps_given)._asdict(),
    )


def _answered(sample: Sample, reply: Reply) -> Sample:
    return replace(
        sample,
        reply=reply.text,
        images_drawn=len(pictures(reply.parts)),
        images_resized=reply.images_resized,
        truncated=reply.truncated,
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
    )
