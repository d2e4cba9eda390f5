"""Evaluating one row under every condition: the model's reply, the judge and the scorer."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache

from zebra_cot.clients.base import CallError, Reply
from zebra_cot.clients.client import ModelClient
from zebra_cot.clients.prompts import Prompt, pictures, texts
from zebra_cot.eval_harness.analysis.chance import chance_levels
from zebra_cot.eval_harness.analysis.drawings import drawing_fields
from zebra_cot.eval_harness.conditions import Condition
from zebra_cot.eval_harness.eval_sets import Example
from zebra_cot.eval_harness.running.judge import judge_prompt, parse_verdict
from zebra_cot.eval_harness.samples import Sample
from zebra_cot.hashing import derive_seed
from zebra_cot.rows import level_of
from zebra_cot.scoring.verdict import question_unit
from zebra_cot.trace import ANSWER_PREFIX
from zebra_cot.verifiers.answers import score

_COPIED = ("id", "config", "task", "group", "answer", "answer_type", "reveal_step")


@dataclass(frozen=True)
class Evaluator:
    conditions: Sequence[Condition]
    seed: int
    client: ModelClient
    judge: ModelClient | None = None
    judge_scope: str = "open"

    @property
    def clients(self) -> list[ModelClient]:
        return [self.client, self.judge] if self.judge else [self.client]

    def seed_for(self, example: Example) -> int:
        """A row's conditions share one seed, so that only their prompts differ."""
        return derive_seed("eval", self.seed, example.row["id"])

    def judge_for(self, example: Example) -> ModelClient | None:
        is_in_scope = self.judge_scope == "all" or example.row["answer_type"] == "open"
        return self.judge if is_in_scope else None

    def collect_replies(self, example: Example) -> Iterator[tuple[Sample, Reply]]:
        """One sample for each condition, ready for `score_samples`.

        Conditions with the same prompt, such as 1mt and 2mt on a short trace, share a call.
        """

        @cache
        def ask(client: ModelClient, prompt: Prompt) -> Reply | CallError:
            try:
                return client.ask(prompt, self.seed_for(example))
            except CallError as error:
                # Drop the traceback, which could keep the tensors of an out-of-memory error alive.
                return CallError(str(error))

        for condition in self.conditions:
            prompt = condition.prompt(example)
            reply, sample = ask(self.client, prompt), _new_sample(example, condition, prompt)
            if isinstance(reply, CallError):
                yield replace(sample, error=str(reply)), Reply([])
                continue
            sample = replace(
                sample,
                reply=reply.text,
                images_drawn=len(pictures(reply.parts)),
                images_resized=reply.images_resized,
                truncated=reply.truncated,
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
                **drawing_fields(example, condition, reply),
            )
            if (judge := self.judge_for(example)) and not _is_cut_before_answer(reply, example):
                sample = _with_judgement(sample, ask(judge, judge_prompt(example, reply.text)))
            yield sample, reply


def score_samples(example: Example, samples: Sequence[Sample]) -> Iterator[Sample]:
    """Add the scorer's verdicts. A judge's verdict, or its failure, takes precedence."""
    baseline = score(f"{ANSWER_PREFIX} {example.majority_answer}", example.row)
    for sample in samples:
        verdict = {}
        if sample.reply is not None:
            row = {**example.row, "unit": sample.unit}
            verdict = asdict(score(sample.reply, row, truncated=sample.truncated))
            verdict["rule_correct"] = verdict["correct"]
            if sample.error or sample.route == "judge":
                del verdict["correct"], verdict["route"]
        yield replace(sample, baseline_correct=bool(baseline.correct), **verdict)


def _is_cut_before_answer(reply: Reply, example: Example) -> bool:
    """Such a reply is not judged: the judge could mistake an intermediate value for the answer."""
    as_open = {"answer": example.row["answer"], "answer_type": "open"}
    return reply.truncated and score(reply.text, as_open, truncated=True).extracted is None


def _with_judgement(sample: Sample, reply: Reply | CallError) -> Sample:
    if isinstance(reply, CallError):
        return replace(sample, error=f"The judge failed. {reply}")
    return replace(sample, correct=parse_verdict(reply.text), route="judge", judge_reply=reply.text)


def _new_sample(example: Example, condition: Condition, prompt: Prompt) -> Sample:
    steps_given = condition.steps_given(example.solution)
    return Sample(
        **{name: example.row[name] for name in _COPIED},
        unit=question_unit(example.row, " ".join(texts(example.solution.question))),
        level=level_of(example.row),
        condition=condition.name,
        prompt_digest=prompt.digest,
        images_given=len(pictures(prompt.steps)),
        short_trace=steps_given < (condition.steps or 0),
        **chance_levels(example.row, steps_given)._asdict(),
    )
