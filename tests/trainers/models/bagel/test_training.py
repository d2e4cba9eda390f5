import pytest
import torch

from tests.trainers.models.bagel.support import TINY, as_row, mixed_traces
from tests.trainers.support import TINY_ANOLE, as_dataset, logged, make_trainer
from zebra_cot import Trace, load_model
from zebra_cot.errors import InputError
from zebra_cot.trainers.models.bagel.dropout import GuidanceDropout
from zebra_cot.trainers.models.bagel.packs import Collator
from zebra_cot.trainers.models.protocol import TrainingExample

KINDS = ("text_loss", "image_loss", "begin_image_loss", "begin_image_accuracy")
DROPOUT = {"guidance_text_dropout": 0.4, "guidance_image_dropout": 0.4}


def dataset(traces=None):
    return as_dataset(as_row(trace, name) for name, trace in enumerate(traces or mixed_traces()))


def trained(folder, traces=None, model=TINY, **settings):
    trainer = make_trainer(folder, model, dataset(traces), **settings)
    trainer.train()
    return trainer


def changed(before, after):
    weights = after.state_dict()
    return {name for name, x in before.state_dict().items() if not torch.equal(x, weights[name])}


@pytest.mark.parametrize("style", ["contexts", "segments"])
def test_a_row_has_the_same_losses_in_a_pack_as_alone(tiny, monkeypatch, style):
    monkeypatch.setattr(tiny, "collator", Collator(GuidanceDropout(0.4, 0.4, style)))
    samples = [TrainingExample(trace, seed) for seed, trace in enumerate(mixed_traces())]
    with torch.no_grad():
        packed = tiny(**tiny.make_batch(samples).inputs)
        alone = [tiny(**tiny.make_batch([sample]).inputs) for sample in samples]
    for name in ("cross_entropy", "flow"):
        wanted = torch.cat([outputs[name] for outputs in alone])
        torch.testing.assert_close(packed[name], wanted, atol=1e-4, rtol=0)


def test_packing_accumulation_and_checkpointing_do_not_change_the_run(tiny, tmp_path):
    settings = {"reweight_text": True, **DROPOUT}
    whole = trained(tmp_path / "a", per_device_train_batch_size=4, **settings)
    assert changed(tiny, load_model(tmp_path / "a")) == {
        name for name, _ in tiny.named_parameters() if not name.startswith("vae.")
    }
    settings |= {"packing": True, "max_length": 400, "gradient_accumulation_steps": 3}
    parts = make_trainer(tmp_path / "b", TINY, dataset(), activation_checkpointing=True, **settings)
    model, calls = parts.reasoner, []
    layers = model.language_model.model.layers[0], model.vit_model.vision_model.encoder.layers[0]
    for layer in layers:
        layer.mlp.register_forward_pre_hook(lambda mlp, _: calls.append(mlp))
    parts.train()
    # Two steps of three packs, each computed a second time for its backward pass.
    assert [calls.count(layer.mlp) for layer in layers] == [12, 12]
    for name in ("loss", "grad_norm", "num_tokens", *KINDS):
        assert logged(parts, name) == pytest.approx(logged(whole, name), rel=1e-4)


def test_each_loss_has_its_weight(tiny, tmp_path):
    weights = {"text_loss_weight": 0.25, "image_loss_weight": 0.5, "begin_image_loss_weight": 7.0}
    trainer = trained(tmp_path, mixed_traces()[:1], max_steps=1, **weights)
    text, image, begin = (logged(trainer, name)[0] for name in KINDS[:3])
    texts = [f"<think>{thought}</think>" for thought in ("Look.", "Again.", "So.")]
    texts.append("<answer>Final Answer: up</answer>")
    words = sum(len(tiny.tokenizer.encode(one)) + 1 for one in texts)
    wanted = (0.25 * words * text + 7 * 3 * begin) / (words + 3) + 0.5 * image
    assert logged(trainer) == pytest.approx([wanted])


@pytest.mark.parametrize("trace", mixed_traces()[1:])
def test_a_pack_of_any_make_up_reaches_every_weight(tiny, trace):
    """Otherwise one rank would wait for ever for the gradients of another."""
    sums = tiny(**tiny.make_batch([TrainingExample(trace, 0)]).inputs)["sums"]
    weights = [x for name, x in tiny.named_parameters() if not name.startswith("vae.")]
    gradients = torch.autograd.grad(sum(sums[name] for name in KINDS[:3]), weights)
    assert all(gradient.isfinite().all() for gradient in gradients)


def test_a_row_that_the_authors_dropout_empties_is_harmless(tmp_path):
    settings = {"guidance_dropout": "segments", "guidance_text_dropout": 0.999999}
    trainer = trained(tmp_path, [Trace("Why?", [], "So.")], **settings)
    assert logged(trainer) == logged(trainer, "grad_norm") == [0, 0]


def test_held_out_rows_get_no_dropout(tmp_path):
    plain = dict.fromkeys(DROPOUT, 0)
    losses = [
        make_trainer(tmp_path, TINY, dataset(), **settings).evaluate(dataset())["eval_loss"]
        for settings in (plain, {"guidance_dropout": "segments", **DROPOUT})
    ]
    assert losses[0] == losses[1]


@pytest.mark.parametrize("experts", ["understanding", "generation", "both"])
def test_lora_changes_only_the_chosen_experts(tiny, tmp_path, experts):
    trained(tmp_path, lora_rank=2, lora_experts=experts, activation_checkpointing=True)
    projections = {
        name
        for name in tiny.state_dict()
        if name.startswith("language_model") and "_proj" in name and name.endswith("weight")
    }
    drawing = {name for name in projections if "_moe_gen" in name}
    wanted = {"understanding": projections - drawing, "generation": drawing, "both": projections}
    assert changed(tiny, load_model(tmp_path)) == wanted[experts]


def test_a_merged_adapter_trains_on_in_bfloat16_at_another_image_size(tmp_path):
    trained(tmp_path / "a", lora_rank=2, max_steps=1)
    trainer = trained(tmp_path / "b", model=tmp_path / "a", image_size=32, bf16=True, max_steps=1)
    model = load_model(tmp_path / "b")
    assert logged(trainer, "grad_norm")[0] > 0
    assert "llm2vae.weight" in changed(load_model(tmp_path / "a"), model)
    assert model.processor.for_vae(mixed_traces()[3].images[0]).size == (32, 32)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"image_size": 40}, "multiple of 16, up to 128"),
        ({"image_size": 256}, "multiple of 16, up to 128"),
        ({"image_fit": "crop"}, "Bagel does not use image_fit"),
        ({"guidance_text_dropout": 0.6, "guidance_image_dropout": 0.6}, "add up to 1"),
        ({"guidance_image_dropout": 10}, "guidance_image_dropout must be"),
        ({"guidance_dropout": "rows"}, "contexts, segments"),
        ({"lora_experts": "generation"}, "Set lora_rank"),
        ({"lora_experts": "generation", "lora_rank": 2, "lora_target_modules": ".*"}, "not both"),
        ({"model": TINY_ANOLE, "time_shift": 3.0}, "Anole does not use time_shift"),
    ],
)
def test_mistakes_are_explained(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        make_trainer(tmp_path, **{"model": TINY, "rows": dataset(), **settings})
