"""Flatten sequences of segments into the model's input tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import torch
from torch import Tensor

from zebra_cot.errors import InputError
from zebra_cot.trainers.models.bagel.modeling.config import BagelConfig
from zebra_cot.trainers.models.bagel.pictures import Picture, to_patches
from zebra_cot.trainers.models.bagel.segments import PATCH, Segment, SegmentKind
from zebra_cot.trainers.models.layers.attention import Span
from zebra_cot.trainers.models.layers.autoencoder import RGB


@dataclass(frozen=True)
class PackedTokens:
    """Packed sequences. Latents are passed separately, since denoising changes them."""

    spans: Sequence[Sequence[Span]]
    ids: Tensor
    kinds: Tensor
    positions: Tensor
    patches: Tensor
    patch_counts: Sequence[int]
    patch_grid_ids: Tensor
    latent_grid_ids: Tensor

    @classmethod
    def of(
        cls,
        sequences: Sequence[Sequence[Segment]],
        config: BagelConfig,
        starts: Sequence[int] | None = None,
    ) -> Self:
        """`starts` gives each sequence's first position, if it continues a KV cache."""
        ids: list[int] = []
        kinds: list[int] = []
        positions: list[int] = []
        for segments, position in zip(sequences, starts or [0] * len(sequences), strict=True):
            for segment in segments:
                ids += segment.ids
                kinds += [segment.kind] * len(segment)
                positions += segment.positions(position)
                position += segment.position_count
        vit_pictures = pictures_of(sequences, SegmentKind.VIT)
        patch_size = config.vision_config.patch_size
        patches = [to_patches(picture.pixels(), patch_size) for picture in vit_pictures]
        id_tensor = torch.tensor(ids)
        return cls(
            spans=[[segment.span for segment in filter(len, segments)] for segments in sequences],
            ids=id_tensor,
            # The markers around a picture are ordinary tokens.
            kinds=torch.tensor(kinds).where(id_tensor == PATCH, SegmentKind.TEXT),
            positions=torch.tensor(positions),
            patches=torch.cat([torch.empty(0, RGB * patch_size**2), *patches]),
            patch_counts=[picture.tokens for picture in vit_pictures],
            patch_grid_ids=_grid_ids(vit_pictures, config.vit_grid),
            latent_grid_ids=_grid_ids(
                pictures_of(sequences, SegmentKind.CLEAN, SegmentKind.NOISED), config.latent_grid
            ),
        )

    def to(self, device: torch.device) -> Self:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        moved: Any = {name: x.to(device) for name, x in values.items() if torch.is_tensor(x)}
        return replace(self, **moved)


def pictures_of(sequences: Sequence[Sequence[Segment]], *kinds: SegmentKind) -> list[Picture]:
    return [
        segment.picture
        for segments in sequences
        for segment in segments
        if segment.kind in kinds and segment.picture is not None
    ]


def _grid_ids(pictures: Sequence[Picture], grid: int) -> Tensor:
    for picture in pictures:
        if max(picture.rows, picture.columns) > grid:
            raise InputError(
                f"A picture of {picture.size[0]}x{picture.size[1]} pixels is too large for this "
                f"model. Choose an image size of at most {grid * picture.stride}."
            )
    return torch.cat([torch.empty(0, dtype=torch.long), *(p.grid_ids(grid) for p in pictures)])
