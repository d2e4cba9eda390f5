"""The paper's filters: a trace shows each of its images once, and names no other."""

import json
from collections import Counter
from collections.abc import Collection, Sequence

from zebra_cot.builders.refine.mode import DroppedError
from zebra_cot.io.images import decode_image, pixel_digest
from zebra_cot.io.rejects import UnusableError
from zebra_cot.rows import Row

DANGLING = "dangling image: the trace names one that does not exist"
REPEATED = "repeated image: the trace shows one twice"
UNUSED = "unused image: the trace leaves one out"


def check_image_references(referenced: Sequence[str], available: Collection[str]) -> None:
    """Each `available` image must be referenced exactly once, and no other."""
    if unknown := [name for name in referenced if name not in available]:
        raise UnusableError(DANGLING, unknown[0][:80])
    if twice := [name for name, count in Counter(referenced).items() if count > 1]:
        raise UnusableError(REPEATED, twice[0])
    if unused := [name for name in available if name not in referenced]:
        raise UnusableError(UNUSED, unused[0])


def check_row(row: Row) -> None:
    """The same filters on a whole row. An imported row's references are in its `original`."""
    parts = sum(part["type"] == "image" for turn in row["messages"] for part in turn["content"])
    images = len(row["images"])
    if parts != images:
        detail = f"{parts} image parts for {images} images"
        raise UnusableError(DANGLING if parts > images else UNUSED, detail)
    original = json.loads(row["original"] or "{}")
    if "unmarked_images" in original:
        marked = original["images"]
        check_image_references(marked, [*marked, *original["unmarked_images"]])


def check_no_duplicate_images(pictures: Sequence[bytes]) -> None:
    """For new rows only: a published step such as "remove 0 cubes" may repeat a picture."""
    if len({pixel_digest(decode_image(data)) for data in pictures}) < len(pictures):
        raise DroppedError(REPEATED, "two files hold the same picture: name only one")
