"""Carrying out a plan: every row under every condition, and then the files of a run folder."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from zebra_cot import __version__
from zebra_cot.clients.base import Model
from zebra_cot.clients.client import ModelClient, RetryPolicy
from zebra_cot.clients.concurrency import map_in_order
from zebra_cot.clients.prompts import Prompt, pictures, texts
from zebra_cot.clients.reply_cache import ReplyCache
from zebra_cot.eval_harness import run_folder
from zebra_cot.eval_harness.analysis.summary import RowSamples, summarise
from zebra_cot.eval_harness.conditions import references
from zebra_cot.eval_harness.eval_sets import EvalSet, Example
from zebra_cot.eval_harness.reporting.cards import CardContent, CardWriter
from zebra_cot.eval_harness.reporting.writing import write_reports
from zebra_cot.eval_harness.running.evaluator import Evaluator, scored
from zebra_cot.eval_harness.running.judge import judge_prompt
from zebra_cot.eval_harness.running.plan import EvalPlan
from zebra_cot.eval_harness.samples import Sample
from zebra_cot.io.atomic import write_json

_SCORING_BATCH_ROWS = 32


@dataclass(frozen=True)
class EvalRun:
    folder: Path
    plan: EvalPlan
    eval_sets: list[EvalSet]
    skipped: dict[str, list[str]]
    model: Model
    judge: Model | None
    judge_scope: str
    retry_policy: RetryPolicy
    exposure: dict[str, str]

    def count_calls(self) -> dict[str, Any]:
        """What `carry_out` would send. Calls nothing and writes nothing."""
        store = self._store()
        examiner = self._examiner(store)
        counts: Counter[str] = Counter()
        for item in tqdm(self._items(), "Counting", self._rows, unit="row", leave=False):
            seed = examiner.seed_for(item)
            prompts = [condition.prompt(item) for condition in examiner.conditions]
            for key, prompt in {examiner.model.key(p, seed): p for p in prompts}.items():
                saved, pieces = store.get(key), (*prompt.question, *prompt.steps)
                if saved:
                    counts["saved"] += 1
                else:
                    characters = sum(map(len, texts(pieces)))
                    counts.update(calls=1, pictures=len(pictures(pieces)), characters=characters)
                if examiner.judge and examiner.judges(item):
                    known = saved and examiner.judge.key(judge_prompt(item, saved.text), seed)
                    counts["judge_calls"] += not (known and known in store)
        names = ("calls", "saved", "pictures", "characters", "judge_calls")
        return {"rows": self._rows, **{name: counts[name] for name in names}}

    def run(self) -> dict[str, Any]:
        """Earlier results in the folder are replaced only once every row has been asked."""
        output = run_folder.EvalFolder(self.folder)
        with output.locked(), output.replacing() as staging, ExitStack() as stack:
            store = stack.enter_context(self._store())
            gallery = CardWriter(self.eval_sets, self.plan.asked, self.folder)
            stack.callback(gallery.close)
            examiner = self._examiner(store)
            for caller in filter(None, (examiner.model, examiner.judge)):
                stack.callback(caller.stop)
            with (staging / run_folder.SAMPLES_NAME).open(
                "w", encoding="utf-8", newline="\n"
            ) as lines:
                outcomes = list(self._examine_all(examiner, gallery, lines))
            results = self._results(outcomes, examiner)
            write_json(staging / run_folder.RESULTS_NAME, results)
            write_reports(staging, results, gallery)
        return results

    @property
    def _rows(self) -> int:
        return sum(eval_set.size for eval_set in self.eval_sets)

    def _items(self) -> Iterator[Example]:
        return (item for eval_set in self.eval_sets for item in eval_set.items())

    def _store(self) -> ReplyCache:
        return ReplyCache(self.folder / run_folder.CALLS_NAME, run_folder.EVAL_FORMAT)

    def _examiner(self, store: ReplyCache) -> Evaluator:
        model = ModelClient(self.model, store, self.retry_policy)
        judge = ModelClient(self.judge, store, self.retry_policy) if self.judge else None
        return Evaluator(self.plan.asked, self.plan.seed, model, judge, self.judge_scope)

    def _examine_all(
        self, examiner: Evaluator, gallery: CardWriter, lines: IO[str]
    ) -> Iterator[RowSamples]:
        from zebra_cot.eval_harness.metric import ZebraAccuracy  # slow, so after the quick checks

        metric = ZebraAccuracy(keep_in_memory=True)
        total = self._rows * len(examiner.conditions)
        progress = tqdm(total=total, desc="Evaluating", unit="call", smoothing=0.05)

        def examine(item: Example) -> tuple[Example, list[Sample], CardContent | None]:
            samples, replies = [], []
            for sample, reply in examiner.examine(item):
                samples.append(sample)
                replies.append(reply)
                _advance(progress, examiner)
            # The full-size pictures are let go here, since many rows may wait to be scored.
            card = gallery.prepare(item, replies)
            return replace(item, solution=Prompt(()), swapped_images=()), samples, card

        workers = max(model.concurrency for model in filter(None, (self.model, self.judge)))
        answered = map_in_order(examine, self._items(), workers)
        with progress, closing(answered):
            while batch := list(islice(answered, _SCORING_BATCH_ROWS)):
                rows = scored([(item, samples) for item, samples, _ in batch], metric)
                for (_, _, card), samples in zip(batch, rows, strict=True):
                    lines.writelines(f"{sample.to_json()}\n" for sample in samples)
                    if card:
                        gallery.add(card, samples)
                    light = [sample.light() for sample in samples]
                    yield {sample.condition: sample for sample in light}

    def _results(self, outcomes: list[RowSamples], examiner: Evaluator) -> dict[str, Any]:
        sources = {eval_set.name: eval_set.source for eval_set in self.eval_sets}
        judge = None
        if self.judge and examiner.judge:
            judge = {
                "model": self.judge.name,
                "settings": self.judge.settings,
                "fingerprint": self.judge.fingerprint,
                "scope": self.judge_scope,
                "usage": examiner.judge.usage,
            }
        return {
            **run_folder.EVAL_FORMAT,
            "model": self.model.name,
            "model_settings": self.model.settings,
            "model_fingerprint": self.model.fingerprint,
            "judge": judge,
            "plan": asdict(self.plan),
            **summarise(outcomes, references(self.plan.asked), sources),
            "usage": examiner.model.usage,
            "sources": sources,
            "exposure": self.exposure,
            "skipped_configs": self.skipped,
            "versions": {"zebra-cot": __version__, "math-verify": version("math-verify")},
        }


def _advance(progress: tqdm, examiner: Evaluator) -> None:
    usages = [caller.usage for caller in (examiner.model, examiner.judge) if caller]
    counts = {name: sum(use[name] for use in usages) for name in ("reused", "retries", "failed")}
    with progress.get_lock():
        progress.set_postfix({name: n for name, n in counts.items() if n}, refresh=False)
        progress.update()
