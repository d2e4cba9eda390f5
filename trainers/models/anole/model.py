"""transformers' Chameleon, with what drawing needs: logits for image codes, and a VQ decoder."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from PIL.Image import Image
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import ChameleonConfig, ChameleonModel, ChameleonPreTrainedModel

from zebra_cot.errors import InputError
from zebra_cot.trace import Part, Trace
from zebra_cot.trainers.data.image_cache import NO_CACHE, ImageCache
from zebra_cot.trainers.models.anole.decoding import AnoleDecodingOptions, decode
from zebra_cot.trainers.models.anole.layout import Layout, Vocabulary, lay_out, wrap_tokenizer
from zebra_cot.trainers.models.anole.options import AnoleOptions
from zebra_cot.trainers.models.anole.packed import PACKED_ATTENTION, UNPACKED_ATTENTION, pack_inputs
from zebra_cot.trainers.models.anole.pixels import to_image, to_pixels, to_square
from zebra_cot.trainers.models.layers.autoencoder import Decoder
from zebra_cot.trainers.models.layers.cross_entropy import score_tokens
from zebra_cot.trainers.models.options import FamilyOptions
from zebra_cot.trainers.models.protocol import Finish, Reasoner, TrainingBatch, TrainingExample

IGNORED = -100
LOSSES = ("text_loss", "image_loss", "begin_image_loss")
PIXELS_PER_ENCODING = 4 * 512 * 512


class Anole(Reasoner, ChameleonPreTrainedModel):
    """Tensor names are those of the published checkpoints."""

    family_name = "anole"
    terms = (
        "Anole's published weights derive from Meta's Chameleon, whose Research License allows "
        "only non-commercial research."
    )
    decoding_class = AnoleDecodingOptions
    lora_targets = r"model\.layers\.\d+\.(self_attn|mlp)\.\w+_proj"
    # Rounding in the encoder changes which code is nearest.
    _keep_in_fp32_modules_strict = ("vqmodel",)

    def __init__(self, config: ChameleonConfig) -> None:
        super().__init__(config)
        vq = config.vq_config
        self.model = ChameleonModel(config)
        self.make_decoder()
        self.lm_head = nn.Linear(config.hidden_size, config.vocab_size, bias=False)
        self.stride = 2 ** (len(vq.channel_multiplier) - 1)
        self.image_cache = NO_CACHE
        self.settings = {"image_size": vq.resolution, "image_fit": "pad", "guidance": "twgi"}
        self.post_init()
        if config._attn_implementation == "sdpa":
            self.set_attn_implementation({"": UNPACKED_ATTENTION})

    def make_decoder(self) -> None:
        vq = self.config.vq_config
        self.model.vqmodel.decoder = Decoder(
            base_channels=vq.base_channels,
            multipliers=vq.channel_multiplier,
            blocks=vq.num_res_blocks,
            in_channels=vq.latent_channels,
        )

    def set_tokenizer(self, tokenizer: Tokenizer) -> None:
        codebook_size = self.config.vq_config.num_embeddings
        self.vocabulary = Vocabulary(tokenizer, self.config.vocabulary_map, codebook_size)
        self.tokenizer = wrap_tokenizer(tokenizer)

    @property
    def device(self) -> torch.device:
        """Where inputs go. Weights may be offloaded to the meta device, but buffers are not."""
        return self.model.rotary_emb.inv_freq.device

    @property
    def autoencoder(self) -> nn.Module:
        return self.model.vqmodel

    @property
    def decoder_layers(self) -> nn.ModuleList:
        return self.model.layers

    @property
    def codes_per_image(self) -> int:
        return (self.settings["image_size"] // self.stride) ** 2

    def forward(
        self, input_ids: Tensor, labels: Tensor | None = None, lengths: Sequence[int] = ()
    ) -> dict[str, Any]:
        """The `logits` of every position or, given unshifted `labels`, the `sums` of the losses.

        Rows are padded on the right, which causal attention ignores without a mask. With
        `lengths`, the one row is a pack of rows of those lengths.
        """
        packed = pack_inputs(lengths, input_ids.device) if lengths else {}
        hidden = self.model(input_ids=input_ids, use_cache=False, **packed).last_hidden_state
        if labels is None:
            return {"logits": self.lm_head(hidden)}
        labels = labels[:, 1:].to(hidden.device)
        labelled = labels != IGNORED
        targets = labels[labelled]
        nll, right = score_tokens(self.lm_head, hidden[:, :-1][labelled], targets)
        kinds = self._kinds(targets)
        sums = {name: nll[mask].sum() for name, mask in kinds.items()}
        return {"sums": sums | {"begin_image_accuracy": right[kinds["begin_image_loss"]].sum()}}

    def encode_pixels(self, pixels: Tensor) -> Tensor:
        """Codebook indices, one row for each image."""
        with self._vqgan() as vq:
            return vq.encode(pixels.to(vq.device)).image_tokens.view(len(pixels), -1)

    def decode_codes(self, codes: Tensor) -> Tensor:
        """Unclamped pixels, from one row of codebook indices for each image."""
        side = self.settings["image_size"] // self.stride
        with self._vqgan() as vq:
            latents = vq.quantize.embedding(codes.to(vq.device).view(-1, side, side))
            return vq.decoder(vq.post_quant_conv(latents.permute(0, 3, 1, 2)))

    def render(self, codes: Sequence[int]) -> Image:
        return to_image(self.decode_codes(torch.tensor([codes]))[0])

    def image_codes(
        self, images: Sequence[Image], cache: ImageCache = NO_CACHE, fit: str | None = None
    ) -> list[list[int]]:
        """Each picture's codebook indices. A `fit` of None is the checkpoint's own."""
        size, fit = self.settings["image_size"], fit or self.settings["image_fit"]
        per_batch = max(1, PIXELS_PER_ENCODING // size**2)

        def encode(places: Sequence[int]) -> Iterator[Tensor]:
            for start in range(0, len(places), per_batch):
                squares = (to_square(images[x], size, fit) for x in places[start:][:per_batch])
                yield from self.encode_pixels(torch.stack([to_pixels(one) for one in squares]))

        pictures = [(image, (size, fit)) for image in images]
        return [x.tolist() for x in cache.fetch(self.autoencoder, pictures, encode, torch.int16)]

    def lay_out(
        self,
        traces: Sequence[Trace],
        *,
        end: bool,
        cache: ImageCache = NO_CACHE,
        fit: str | None = None,
    ) -> list[Layout]:
        images = [image for trace in traces for image in (*trace.problem_images, *trace.images)]
        code_ids = self.vocabulary.code_ids
        ids = {
            id(image): [code_ids[code] for code in codes]
            for image, codes in zip(images, self.image_codes(images, cache, fit), strict=True)
        }
        return [
            lay_out(trace, self.vocabulary, lambda image: ids[id(image)], end=end)
            for trace in traces
        ]

    def prepare_training(self, options: AnoleOptions) -> None:
        if options.image_size is not None and options.image_size % self.stride:
            raise InputError(f"image_size must be a multiple of {self.stride} for this model.")
        chosen = {"image_size": options.image_size, "image_fit": options.image_fit}
        self.settings |= {name: value for name, value in chosen.items() if value is not None}
        self.requires_grad_(True)  # merging an adapter leaves everything frozen
        self.autoencoder.requires_grad_(False)
        if options.packing:
            self.set_attn_implementation({"": PACKED_ATTENTION})

    def count_tokens(self, trace: Trace) -> int:
        blank = [self.vocabulary.pad] * self.codes_per_image
        return len(lay_out(trace, self.vocabulary, lambda _: blank, end=True).ids)

    def make_batch(self, samples: Sequence[TrainingExample]) -> TrainingBatch:
        traces = [sample.trace for sample in samples]
        layouts = self.lay_out(traces, end=True, cache=self.image_cache)
        rows = [torch.tensor(layout.ids) for layout in layouts]
        input_ids = pad_sequence(rows, batch_first=True, padding_value=self.vocabulary.pad)
        labels = pad_sequence(rows, batch_first=True, padding_value=IGNORED)
        for row, layout in zip(labels, layouts, strict=True):
            row[: layout.response_start] = IGNORED
        kinds = self._kinds(labels[labels != IGNORED])
        counts = {name: int(mask.sum()) for name, mask in kinds.items()}
        counts["begin_image_accuracy"] = counts["begin_image_loss"]
        inputs: dict[str, Any] = {"input_ids": input_ids, "labels": labels}
        lengths = [len(row) for row in rows]
        if self.config._attn_implementation == PACKED_ATTENTION:
            # A row's first token has no label, so no row is scored on predicting the next.
            is_token = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
            inputs = {name: x[is_token][None] for name, x in inputs.items()} | {"lengths": lengths}
        return TrainingBatch(inputs, counts, sum(lengths))

    def loss_scales(self, counts: Mapping[str, float], args: FamilyOptions) -> dict[str, float]:
        """With all weights at 1 this is the authors' loss: the mean over the response's tokens."""
        tokens = sum(counts[name] for name in LOSSES)
        return {name: getattr(args, f"{name}_weight") / tokens for name in LOSSES}

    def decode(self, prompt: Trace, options: AnoleDecodingOptions) -> Iterator[Part | Finish]:
        return decode(self, prompt, options)

    def _kinds(self, targets: Tensor) -> dict[str, Tensor]:
        picture_ids = targets.new_tensor([*self.vocabulary.code_ids, self.vocabulary.end_image])
        image, begin = torch.isin(targets, picture_ids), targets == self.vocabulary.begin_image
        return dict(zip(LOSSES, (~image & ~begin, image, begin), strict=True))

    @contextmanager
    def _vqgan(self) -> Iterator[Any]:
        """The VQGAN in true float32, whatever the language model runs in."""
        vq = self.model.vqmodel.float().eval()
        with torch.no_grad(), torch.autocast(vq.device.type, enabled=False), _without_tf32():
            yield vq


@contextmanager
def _without_tf32() -> Iterator[None]:
    """`cudnn.flags` would miss the search for the nearest code, and raises after `tf32=True`."""
    cudnn: Any = torch.backends.cudnn
    backends: list[Any] = [cudnn.conv, torch.backends.cuda.matmul]
    before = [backend.fp32_precision for backend in backends]
    try:
        for backend in backends:
            backend.fp32_precision = "ieee"
        yield
    finally:
        for backend, precision in zip(backends, before, strict=True):
            backend.fp32_precision = "none"  # which follows the global setting
            if backend.fp32_precision != precision:
                backend.fp32_precision = precision
