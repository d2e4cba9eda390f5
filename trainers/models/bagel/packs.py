"""Rows to one training pack: dropout, latents, noise and labels."""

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
from zebra_cot.trainers.models.bagel.tokens import Tokens, pictures_of


@dataclass(frozen=True)
class Pack:
    """`labels`, `label_weights` and `is_decision` go by token, the other tensors by latent token.

    A decision is the label on a thought's last token: draw, or go on in words.
    """

    tokens: Tokens
    labels: Tensor
    label_weights: Tensor
    is_decision: Tensor
    latents: Tensor
    noise: Tensor
    times: Tensor


class Draws(NamedTuple):
    """The standard normal values behind one drawing."""

    posterior: Tensor
    noise: Tensor
    time_logit: Tensor


def draw(picture: Picture, latent_size: int, generator: torch.Generator) -> Draws:
    posterior, noise = torch.randn(2, picture.tokens, latent_size, generator=generator)
    return Draws(posterior, noise, torch.randn((), generator=generator))


@dataclass(frozen=True)
class Collator:
    """With `reweight_text`, a text of n tokens counts as the square root of n, not as n."""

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
        draws: dict[Picture, Draws] = {}
        for segments, seed in zip(rows, seeds, strict=True):
            # On the CPU, so that a row's noise is the same on any hardware.
            generator = torch.Generator().manual_seed(seed)
            for picture in pictures_of([segments], SegmentKind.NOISED):
                draws[picture] = draw(picture, network.config.latent_size, generator)
            sequences += self.dropout(segments, Random(seed))
        # The picture to be drawn and its clean copy share one encoding.
        choices = [drawn.posterior for drawn in draws.values()]
        encoded = network.encode_pictures(list(draws), choices, cache)
        clean = dict(zip(draws, encoded, strict=True))

        segments = [segment for sequence in sequences for segment in sequence]
        no_latents = torch.empty(0, network.config.latent_size)
        latents, noise, times = [no_latents.to(network.device)], [no_latents], [torch.empty(0)]
        for segment in segments:
            if segment.picture in draws:
                picture, is_noised = segment.picture, segment.kind == SegmentKind.NOISED
                time = shift_time(draws[picture].time_logit.sigmoid(), self.time_shift)
                latents.append(clean[picture])
                noise.append(draws[picture].noise)
                times.append((time * is_noised).expand(picture.tokens))
        labels, weights, is_decision = self._labels(segments)
        return Pack(
            Tokens.of(sequences, network.config),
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
