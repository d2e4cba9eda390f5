"""Jigsaws cut from users' photographs: up to one of each task from every photo."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from zebra_cot.builders import State, Style, register_source
from zebra_cot.builders.registry import tasks_of
from zebra_cot.builders.source import Example, HashedRecord, Record, Source
from zebra_cot.builders.visual_2d.photo_copies import PhotoCopies, content_group, perceptual_split
from zebra_cot.builders.visual_2d.visual_jigsaw.base import JigsawTask
from zebra_cot.builders.visual_2d.visual_jigsaw.contents import Picture, Pixels
from zebra_cot.builders.visual_2d.visual_jigsaw.landscape import SIDE
from zebra_cot.builders.visual_2d.visual_jigsaw.photo_datasets import (
    dataset_photos,
    dataset_splits,
    is_dataset,
)
from zebra_cot.builders.visual_2d.visual_jigsaw.photo_folders import (
    SUFFIXES,
    PhotoFile,
    folder_photos,
    stated_splits,
)
from zebra_cot.io.entries import map_entries
from zebra_cot.io.files import find_files
from zebra_cot.io.images import decode_photo
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.rows import DIFFICULTIES
from zebra_cot.splits import SPLITS

# The square crops to try, as fractions of the photo's shorter side.
CROP_SHARES = (1, 0.9, 0.8, 0.7)
# The least standard deviation of a crop that is shrunk to 12 by 12 pixels, in levels of 255.
# Below it the crop is plain texture, whose pieces no person could match.
MIN_VARIATION = 12


@dataclass(frozen=True)
class Photo:
    """Downscaled by `factor`, so that workers are not sent 50 million pixels."""

    image: Image.Image
    factor: int


@register_source
class PhotoSource(Source):
    config = "visual_jigsaw"
    name = "photographs"
    license = "unknown"
    tasks = ("missing_pieces", "order_tiles", "turn_tiles")
    expects = "an image, a folder of images, or an image dataset (a folder or a Hub id)"

    def recognises(self, path: Path) -> bool:
        return is_dataset(path) or bool(find_files(path, *SUFFIXES))

    def splits(self, path: Path) -> Collection[str]:
        if is_dataset(path):
            stated = dataset_splits(path)
        else:
            files = find_files(path, *SUFFIXES, follow_links=False)
            stated = set(stated_splits(path, files).values())
        return [split for split in SPLITS if split in stated or None in stated]

    def records(self, path: Path) -> Iterator[Record | Reject]:
        copies = PhotoCopies()
        first_splits: dict[str, tuple[str, type[Record]]] = {}

        def record(file: PhotoFile) -> Record:
            # Decoded here, not in a worker, because the pixels decide the split.
            image = decode_photo(file.read())
            group, factor = content_group(image), max(1, min(image.size) // (2 * SIDE))
            photo = Photo(image.reduce(factor), factor)
            own = (file.split, Record) if file.split else (perceptual_split(image), HashedRecord)
            split, kind = first_splits.setdefault(copies.original(photo.image, group), own)
            if file.split not in (split, None):
                raise UnusableError("copy of a photo in another split", split)
            return kind(group[:16], file.where, group, photo, split)

        return map_entries(
            record, dataset_photos(path) if is_dataset(path) else folder_photos(path)
        )

    def examples(self, record: Record, rng: Random, style: Style) -> list[Example]:
        crops = [_square(record.data, share, rng) for share in CROP_SHARES]
        squares = [(crop, Picture.of_photo(x)) for crop, x in crops if _has_features(x)]
        examples = []
        for task in tasks_of(self.config):
            if isinstance(task, JigsawTask) and (found := _first_solvable_cut(task, squares, rng)):
                difficulty, picture, puzzle = found
                state = {"photo": record.group, **puzzle}
                explanation = task.explain_cut(picture, state, rng, style)
                answer, choices = task.answer(state), task.choices(state)
                examples.append(
                    Example(
                        task.name, difficulty, state, explanation, answer, task.answer_type, choices
                    )
                )
        if not examples:
            raise UnusableError(
                "too flat or too uniform", "in no cut can the right piece be told from the others"
            )
        return examples


def _square(photo: Photo, share: float, rng: Random) -> tuple[list[int], Pixels]:
    """A square of the photo at the jigsaws' size, and its box in the upright original."""
    width, height = photo.image.size
    side = max(1, round(share * min(width, height)))
    left, top = rng.randint(0, width - side), rng.randint(0, height - side)
    box = (left, top, left + side, top + side)
    picture = photo.image.resize((SIDE, SIDE), Image.Resampling.BICUBIC, box)
    return [edge * photo.factor for edge in box], np.asarray(picture)


def _has_features(picture: Pixels) -> bool:
    patches = np.asarray(Image.fromarray(picture).reduce(SIDE // 12))
    return bool(patches.std((0, 1)).max() >= MIN_VARIATION)


def _first_solvable_cut(
    task: JigsawTask, squares: list[tuple[list[int], Picture]], rng: Random
) -> tuple[str, Picture, State] | None:
    for level, difficulty in rng.sample(list(enumerate(DIFFICULTIES)), len(DIFFICULTIES)):
        parameters = task.parameters(level)
        for crop, picture in squares:
            if puzzle := task.cut(picture, rng, parameters):
                return difficulty, picture, {"crop": crop, **task.frame(parameters), **puzzle}
    return None
