"""Rows from Visual-CoT (Shao et al., 2024): real pictures, each question with a box."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

from zebra_cot.builders import Style, register_source
from zebra_cot.builders.source import Example, Record, Source
from zebra_cot.builders.visual_2d.photo_copies import PhotoCopies
from zebra_cot.builders.visual_2d.photos import decode_photo, read_file
from zebra_cot.builders.visual_2d.visual_search.visual_cot_boxes import (
    place_on_photo,
    stated_region,
)
from zebra_cot.builders.visual_2d.visual_search.visual_cot_files import (
    Entry,
    annotation_files,
    find_image,
    read_entries,
)
from zebra_cot.builders.visual_2d.visual_search.visual_cot_trace import explain_region, share_of
from zebra_cot.hashing import digest
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import is_presplit
from zebra_cot.splits import SPLITS

# A longer answer can be worded in too many ways for anything but a judge.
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
        files, copies = annotation_files(path), PhotoCopies()

        @cache
        def group_of(image: Path) -> str:
            """By its look, since several of the sets use the same photos at other sizes."""
            data = read_file(image)
            return copies.original(decode_photo(data), hashlib.sha256(data).hexdigest()[:32])

        # One held-out question holds its photo out, with all the other questions about it.
        held_out: dict[str, str] = {}
        is_split = is_presplit(_stated_splits(path), path)
        for entry in chain.from_iterable(map(read_entries, files)):
            if isinstance(entry, Entry) and entry.split and entry.split != "train":
                with suppress(UnusableError):  # it is counted below
                    if held_out.get(group := group_of(find_image(entry))) != "test":
                        held_out[group] = entry.split
        # The files take turns, so that --rows draws on all of them.
        for entry in filter(None, chain.from_iterable(zip_longest(*map(read_entries, files)))):
            if isinstance(entry, Reject):
                yield entry
                continue
            try:
                image = find_image(entry)
                group = group_of(image)
            except UnusableError as error:
                yield error.at(entry.where)
                continue
            key = digest(group, entry.question, entry.answer, entry.boxes)[:16]
            split = held_out.get(group, "train") if is_split else None
            yield Record(key, entry.where, group, (entry, image), split)

    def examples(self, record: Record, rng: Random, style: Style) -> Iterator[Example]:
        entry, image = record.data
        shares, repairs = stated_region(entry.boxes, entry.size)
        data = read_file(image)
        photo = decode_photo(data)
        region, adjustments = place_on_photo(shares, entry.size, photo.size, data)
        task, answer_type, form = _kind_of(entry.answer)
        state = {
            "dataset": entry.dataset,
            "image": entry.image,
            "question": entry.question,
            "region": [round(side, 1) for side in region],
            "repairs": repairs + adjustments,
        }
        share = share_of(region, photo)
        difficulty = "easy" if share >= 0.1 else "medium" if share >= 0.01 else "hard"
        question = f"{entry.question}{form}"
        explanation = explain_region(photo, region, question, entry.answer, rng, style)
        yield Example(task, difficulty, state, explanation, entry.answer, answer_type)


def _stated_splits(path: Path) -> set[str]:
    entries = chain.from_iterable(map(read_entries, annotation_files(path)))
    return {entry.split or "train" for entry in entries if isinstance(entry, Entry)}


def _kind_of(answer: str) -> tuple[str, str, str]:
    """The task, the answer's type, and what the question must say about its form."""
    if answer.lower().rstrip(".") in ("yes", "no"):
        return "visual_cot_yes_no", "text", "\nAnswer with yes or no."
    is_sentence = answer.endswith(".") and len(answer.split()) > 2
    if len(answer.split()) > MAX_GRADED_WORDS or is_sentence:
        return "visual_cot_open", "open", ""
    return "visual_cot_phrase", "text", "\nAnswer with a word or a short phrase."
