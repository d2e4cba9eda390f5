"""Stage 5: the authors' packs, losses and gradients, from rows given to the trainer."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from transformers import TrainerCallback

from tests.trainers.models.bagel import reference
from tests.trainers.models.bagel.reference import CASE, check, vectors
from tests.trainers.models.bagel.support import as_row
from tests.trainers.support import as_dataset, logged, make_trainer
from zebra_cot import load_model
from zebra_cot.trainers.models.bagel import dropout, packs
from zebra_cot.trainers.models.bagel.segments import NO_LABEL, SegmentKind
from zebra_cot.trainers.models.layers.attention import AttentionSpans

pytestmark = pytest.mark.parity


def replay_noise(monkeypatch, stage):
    """Give the collator the authors' noise and times, and latents at their posterior mean."""
    kinds = vectors()[f"{stage}.token_kind"]
    noise = vectors()[f"{stage}.noise"][kinds[kinds >= SegmentKind.CLEAN] == SegmentKind.NOISED]
    noise_rows, logits = iter(noise), iter(vectors()[f"{stage}.timestep_logits"])

    def sample_noise(seen, latent_size, generator):
        rows = torch.stack([next(noise_rows) for _ in range(seen.tokens)])
        return packs.NoiseSample(torch.zeros_like(rows), rows, next(logits))

    monkeypatch.setattr(packs, "sample_noise", sample_noise)


def check_layout(pack, stage):
    tokens = pack.tokens
    lengths = [sum(span.length for span in spans) for spans in tokens.spans]
    check(lengths, f"{stage}.row_lengths")
    check(tokens.ids, f"{stage}.input_ids")
    check(tokens.positions, f"{stage}.position_ids")
    check(tokens.kinds, f"{stage}.token_kind")
    check(tokens.patch_grid_ids, f"{stage}.vit_position_ids")
    check(tokens.latent_grid_ids, f"{stage}.latent_position_ids")
    check(pack.labels, f"{stage}.labels")
    check(pack.times, f"{stage}.timesteps")
    indices = torch.arange(len(tokens.ids))
    mask = AttentionSpans.of(tokens.spans, indices.device).attends(indices[:, None], indices)
    masks = [vectors()[f"{stage}.mask.{row}"] for row in range(len(lengths))]
    assert torch.equal(mask, torch.block_diag(*masks))


class Recorder(TrainerCallback):
    """What went into and came out of a trainer's one step."""

    def __init__(self, trainer):
        self.model = trainer.reasoner
        self.model.register_forward_hook(self.note_pass, with_kwargs=True)
        self.model.language_model.model.register_forward_hook(self.note_states)
        trainer.add_callback(self)

    def note_pass(self, model, args, kwargs, outputs):
        self.pack, self.outputs = kwargs["pack"], outputs

    def note_states(self, decoder, args, states):
        interleave, _ = args[3]
        self.hidden = torch.cat(states)[interleave]

    def on_pre_optimizer_step(self, *_, **__):
        named = self.model.named_parameters()
        self.grad_norms = {name: x.grad.norm() for name, x in named if x.grad is not None}


@pytest.mark.parametrize("reweight_text", [False, True])
def test_stage_5_train(tmp_path, monkeypatch, reweight_text):
    replay_noise(monkeypatch, "train")
    rows = [as_row(reference.trace(row), index) for index, row in enumerate(CASE["train"]["rows"])]
    trainer = make_trainer(
        tmp_path,
        reference.CHECKPOINT,
        as_dataset(rows),
        max_steps=1,
        per_device_train_batch_size=len(rows),
        train_sampling_strategy="sequential",
        max_grad_norm=0,
        bf16=False,
        guidance_text_dropout=0,
        guidance_image_dropout=0,
        time_shift=CASE["train"]["timestep_shift"],
        reweight_text=reweight_text,
    )
    step = Recorder(trainer)
    trainer.train()
    check_layout(step.pack, "train")
    check(step.pack.latents, "train.clean_latents")
    check(step.hidden[::8], "train.hidden_every_8th")
    check(step.outputs["cross_entropy"], "train.ce")
    check(step.outputs["flow"], "train.mse")
    (loss,), (flow,) = logged(trainer), logged(trainer, "image_loss")
    check(flow, "train.loss_mse")
    if reweight_text:
        check(step.pack.label_weights[step.pack.labels != NO_LABEL], "train.ce_weights")
        check(loss - flow, "train.loss_ce_reweighted")
        return
    check(loss, "train.loss")
    check(loss - flow, "train.loss_ce")
    check(logged(trainer, "grad_norm")[0], "train.grad_norm_total")
    names = [name for name in vectors() if name.startswith("train.grad_norm.")]
    assert names
    for name in names:
        check(step.grad_norms[name.removeprefix("train.grad_norm.")], name)


@pytest.mark.parametrize("reweight_text", [False, True])
def test_stage_5b_train_edge(monkeypatch, reweight_text):
    case = CASE["train_edge"]
    model = load_model(reference.CHECKPOINT, dtype=torch.float32, device_map=None)
    replay_noise(monkeypatch, "train_edge")
    chances = iter([0.0 if segment["dropped"] else 0.99 for segment in case["segments"]])
    monkeypatch.setattr(packs, "Random", lambda _: SimpleNamespace(random=chances.__next__))
    hiding = dropout.GuidanceDropout(0.1, 0.3, "segments")
    collator = packs.Collator(hiding, case["timestep_shift"], reweight_text)
    rows = [model.processor.lay_out(reference.trace(row)) for row in case["rows"]]
    pack = collator(model, rows, range(len(rows)))
    check_layout(pack, "train_edge")

    # The authors' latents depend on the padding of their batch, which we do not repeat.
    outputs = model(replace(pack, latents=vectors()["train_edge.clean_latents"]))
    check(outputs["cross_entropy"], "train_edge.ce")
    check(outputs["flow"], "train_edge.mse")
    sums, weights = outputs["sums"], pack.label_weights[pack.labels != NO_LABEL]
    text = (sums["text_loss"] + sums["begin_image_loss"]) / weights.sum()
    flow = sums["image_loss"] / len(outputs["flow"])
    check(flow, "train_edge.loss_mse")
    if reweight_text:
        check(weights, "train_edge.ce_weights")
        check(text, "train_edge.loss_ce_reweighted")
    else:
        check(text, "train_edge.loss_ce")
        check(text + flow, "train_edge.loss")
