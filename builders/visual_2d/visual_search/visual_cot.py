"""Rows from Visual-CoT (Shao et al., 2024): real pictures, each question with a box."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from random import Random

from zebra_cot.builders import Style, register_source
from zebra_cot.builders.source import Example, Record, Source
from zebra_cot.builders.visual_2d.photo_copies import PhotoCopies
from zebra_cot.builders.visual_2d.visual_search.visual_cot_boxes import (
    region_in_photo,
    stated_region,
)
from zebra_cot.builders.visual_2d.visual_search.visual_cot_files import (
    Annotation,
    annotation_files,
    find_image,
    read_annotations,
)
from zebra_cot.builders.visual_2d.visual_search.visual_cot_trace import coverage, explain_region
from zebra_cot.hashing import bytes_digest, digest
from zebra_cot.io.entries import map_entries, round_robin
from zebra_cot.io.files import read_file
from zebra_cot.io.images import decode_photo
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import is_presplit
from zebra_cot.splits import SPLITS

# A longer answer has too many wordings to match, so it needs a judge.
MAX_GRADED_WORDS = 4


@register_source
class VisualCotSource(Source):
    config = "visual_search"
    name = "Visual-CoT"
    # The images keep the terms of the twelve datasets that they come from.
    license = "unknown"
    tasks = ("visual_cot_yes_no", "visual_cot_phrase", "visual_cot_open")
    expects = "a Visual-CoT .jsonl file or a folder of them, with the images in cot_image_data/"

    def recognises(self, path: Path) -> bool:
        return bool(annotation_files(path))

    def splits(self, path: Path) -> Collection[str]:
        stated = _stated_splits(path)
        return sorted(stated) if is_presplit(stated, path) else SPLITS

    def records(self, path: Path) -> Iterator[Record | Reject]:
        copies = PhotoCopies()

        @cache
        def group_of(image: Path) -> str:
            """Near-duplicates share a group, as several datasets have the same photos resized."""
            data = read_file(image)
            return copies.original(decode_photo(data), bytes_digest(data))

        # If one question about a photo is held out, all of them are.
        held_out: dict[str, str | None] = {}
        is_split = is_presplit(_stated_splits(path), path)
        for annotation in _usable_annotations(path):
            if annotation.split not in (None, "train"):
                with suppress(UnusableError):  # it is counted below
                    if held_out.get(group := group_of(find_image(annotation))) != "test":
                        held_out[group] = annotation.split

        def record(annotation: Annotation) -> Record:
            line, image = annotation.line, find_image(annotation)
            group = group_of(image)
            key = digest(group, line.question, line.answer, line.bboxs)[:16]
            split = held_out.get(group, "train") if is_split else None
            return Record(key, annotation.where, group, (line, image), split)

        return map_entries(record, round_robin(map(read_annotations, annotation_files(path))))

    def examples(self, record: Record, rng: Random, style: Style) -> Iterator[Example]:
        line, image = record.data
        size = line.width, line.height
        fractions, repairs = stated_region(line.bboxs, size)
        data = read_file(image)
        photo = decode_photo(data)
        region, adjustments = region_in_photo(fractions, size, photo.size, data)
        task, answer_type, form = _task_for(line.answer)
        state = {
            "dataset": line.dataset.lower(),
            "image": line.image,
            "question": line.question,
            "region": [round(side, 1) for side in region],
            "repairs": repairs + adjustments,
        }
        share = coverage(region, photo)
        difficulty = "easy" if share >= 0.1 else "medium" if share >= 0.01 else "hard"
        question = f"{line.question}{form}"
        explanation = explain_region(photo, region, question, line.answer, rng, style)
        yield Example(task, difficulty, state, explanation, line.answer, answer_type)


def _usable_annotations(path: Path) -> Iterator[Annotation]:
    items = chain.from_iterable(map(read_annotations, annotation_files(path)))
    return (item for item in items if isinstance(item, Annotation))


def _stated_splits(path: Path) -> set[str]:
    return {annotation.split or "train" for annotation in _usable_annotations(path)}


def _task_for(answer: str) -> tuple[str, str, str]:
    """The task, the answer's type, and what the question must say about its form."""
    if answer.lower().rstrip(".") in ("yes", "no"):
        return "visual_cot_yes_no", "text", "\nAnswer with yes or no."
    is_sentence = answer.endswith(".") and len(answer.split()) > 2
    if len(answer.split()) > MAX_GRADED_WORDS or is_sentence:
        return "visual_cot_open", "open", ""
    return "visual_cot_phrase", "text", "\nAnswer with a word or a short phrase."
