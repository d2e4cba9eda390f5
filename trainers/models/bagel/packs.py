"""Collate rows into one training pack: CFG dropout, latents, noise and labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor

from zebra_cot.trainers.data.image_cache import NO_CACHE, ImageCache
from zebra_cot.trainers.models.bagel.dropout import GuidanceDropout
from zebra_cot.trainers.models.bagel.flow import shift_time
from zebra_cot.trainers.models.bagel.modeling.network import BagelNetwork
from zebra_cot.trainers.models.bagel.pictures import Picture
from zebra_cot.trainers.models.bagel.segments import NO_LABEL, Segment, SegmentKind
from zebra_cot.trainers.models.bagel.tokens import PackedTokens, pictures_of


@dataclass(frozen=True)
class Pack:
    """`labels`, `label_weights` and `is_decision` are per token; the other tensors, per latent.

    A decision is the label on a thought's last token: start a picture, or more text.
    """

    tokens: PackedTokens
    labels: Tensor
    label_weights: Tensor
    is_decision: Tensor
    latents: Tensor
    noise: Tensor
    times: Tensor


class NoiseSample(NamedTuple):
    """The standard normal samples for one target picture."""

    posterior: Tensor
    noise: Tensor
    time_logit: Tensor


def sample_noise(picture: Picture, latent_size: int, generator: torch.Generator) -> NoiseSample:
    posterior, noise = torch.randn(2, picture.tokens, latent_size, generator=generator)
    return NoiseSample(posterior, noise, torch.randn((), generator=generator))


@dataclass(frozen=True)
class Collator:
    """With `reweight_text`, a text of n tokens has a total loss weight of sqrt(n), not n."""

    dropout: GuidanceDropout = field(default_factory=GuidanceDropout)
    time_shift: float = 1.0
    reweight_text: bool = False

    def __call__(
        self,
        network: BagelNetwork,
        rows: Sequence[Sequence[Segment]],
        seeds: Sequence[int],
        cache: ImageCache = NO_CACHE,
    ) -> Pack:
        sequences: list[list[Segment]] = []
        sampled: dict[Picture, NoiseSample] = {}
        for segments, seed in zip(rows, seeds, strict=True):
            # On the CPU, so that a row's noise is the same on any hardware.
            generator = torch.Generator().manual_seed(seed)
            for picture in pictures_of([segments], SegmentKind.NOISED):
                sampled[picture] = sample_noise(picture, network.config.latent_size, generator)
            sequences += self.dropout(segments, Random(seed))
        # A noised picture and its clean copy share one VAE sample.
        posterior_noise = [sample.posterior for sample in sampled.values()]
        encoded = network.encode_pictures(list(sampled), posterior_noise, cache)
        clean = dict(zip(sampled, encoded, strict=True))

        segments = [segment for sequence in sequences for segment in sequence]
        no_latents = torch.empty(0, network.config.latent_size)
        latents, noise, times = [no_latents.to(network.device)], [no_latents], [torch.empty(0)]
        for segment in segments:
            if segment.picture in sampled:
                picture, is_noised = segment.picture, segment.kind == SegmentKind.NOISED
                time = shift_time(sampled[picture].time_logit.sigmoid(), self.time_shift)
                latents.append(clean[picture])
                noise.append(sampled[picture].noise)
                times.append((time * is_noised).expand(picture.tokens))
        labels, weights, is_decision = self._labels(segments)
        return Pack(
            PackedTokens.of(sequences, network.config),
            labels,
            weights,
            is_decision,
            *map(torch.cat, (latents, noise, times)),
        )

    def _labels(self, segments: Sequence[Segment]) -> tuple[Tensor, Tensor, Tensor]:
        labels: list[int] = []
        weights: list[float] = []
        is_last: list[bool] = []
        for segment in filter(len, segments):
            inner = len(segment) - 1
            labels += segment.labels or [NO_LABEL] * len(segment)
            weights += [inner**-0.5 if self.reweight_text else 1.0] * inner + [1.0]
            is_last += [False] * inner + [True]
        is_labelled = torch.tensor(labels) != NO_LABEL
        return (
            torch.tensor(labels),
            torch.tensor(weights) * is_labelled,
            torch.tensor(is_last) & is_labelled,
        )
