"""Which split a user's files state, by a file name, a folder name or a column."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from zebra_cot.errors import InputError
from zebra_cot.io.files import input_folder

# The words for each split. As in `datasets`, "eval" means test.
SPLIT_WORDS = {
    "train": ("train", "training"),
    "validation": ("validation", "valid", "val", "dev"),
    "test": ("test", "testing", "testmini", "eval", "evaluation", "holdout", "heldout"),
}
# Readers keep the first of two duplicates, so they read the splits in this order.
HELD_OUT_FIRST = ("test", "validation", "train", None)
_SPLIT_COLUMNS = ("split", "data split", "dataset split", "split name")
# These often mean something else, so they count only when they hold just a split's name.
_AMBIGUOUS_COLUMNS = ("set", "subset", "partition", "fold", "train test")
_FILLERS = ("set", "split", "data", "seen", "unseen")
_SPLIT_OF_WORD = {
    word + filler: split
    for split, words in SPLIT_WORDS.items()
    for word in words
    for filler in ("", *_FILLERS)
}

# The splits that a file's path mentions, each with the file or folder name that mentions it.
SplitHints = Mapping[str, str]


class UnknownSplitError(InputError):
    """A split column holds no split's name. Hashing the row instead could train on a test row."""


def splits_in(name: str) -> list[str]:
    """The splits among a name's words, as in "chess_val-00001" or "TestSet"."""
    return list(dict.fromkeys(filter(None, map(_SPLIT_OF_WORD.get, _words(name)))))


def without_split_words(name: str) -> str:
    return " ".join(w for w in _words(name) if w not in _SPLIT_OF_WORD and w not in _FILLERS)


def exact_split(name: str) -> str | None:
    """The split, if the name says nothing else: "Test set" gives test, and "test bank" None."""
    splits = splits_in(name)
    return splits[0] if len(splits) == 1 and not without_split_words(name) else None


def hints_in_path(relative: PurePath) -> dict[str, str]:
    """From a path inside the input. A folder that names two splits, as train_test, is ignored."""
    hints = {
        splits[0]: name for name in relative.parent.parts if len(splits := splits_in(name)) == 1
    }
    return hints | dict.fromkeys(splits_in(relative.stem), relative.name)


def hints_from_folder(folder: Path) -> dict[str, str]:
    """From a folder that contains the input. This is stricter, to skip test_project/ and ~/dev."""
    is_exact = exact_split(folder.name) and folder.name.lower() != "dev"
    is_split = is_exact or has_sibling_split(folder)
    return dict.fromkeys(splits_in(folder.name), folder.name) if is_split else {}


def hints_around(source: Path) -> dict[str, str]:
    """From the input's own folder, or a parent, as for test/algebra beside train/algebra."""
    folder = input_folder(source).resolve()
    return hints_from_folder(folder) or {
        splits_in(parent.stem)[0]: parent.name for parent in _split_parents(folder)[:1]
    }


def hints_for_file(source: Path, file: Path) -> dict[str, str]:
    """All the hints for a file of the input `source`, which may be that file."""
    return hints_around(source) | hints_in_path(file.relative_to(input_folder(source)))


def split_of_image(relative: PurePath, outer: SplitHints) -> str | None:
    """For image folders, whose names may be class labels: train/test_tube/ is in train."""
    found = next(iter(outer), None)
    in_train = found == "train"
    for part in (*relative.parent.parts, relative.stem):
        if len(splits := splits_in(part)) != 1:
            continue
        is_exact = part in relative.parent.parts and exact_split(part) is not None
        if splits != ["train"] and (is_exact or not in_train):
            return splits[0]
        found = found or "train"
        in_train |= is_exact and found == "train"
    return found


def is_presplit(stated: Iterable[str | None], *sources: Path) -> bool:
    """Whether to keep the splits `stated` by the rows of `sources`, or else to split by hash.

    Unsplit data is often called "train" too. So if every row says train, that counts only when
    a file or folder for another split lies beside the input.
    """
    for source in sources:
        folder = input_folder(source).resolve()
        if (
            has_sibling_split(source.absolute())
            or has_sibling_split(folder)
            or _split_parents(folder)
        ):
            return True
    return any(split != "train" for split in stated)


def most_held_out(*splits: str | None) -> str | None:
    return min(splits, key=HELD_OUT_FIRST.index, default=None)


def has_sibling_split(path: Path, inner: PurePath | str = "") -> bool:
    """Whether a sibling differs only in its split, as a_train.csv does from a_test.csv.

    With `inner`, that sibling must also contain this relative path.
    """
    own = splits_in(path.stem)
    return len(own) == 1 and any(
        len(splits := splits_in(other.stem)) == 1
        and splits != own
        and other.suffix.lower() == path.suffix.lower()
        and without_split_words(other.stem) == without_split_words(path.stem)
        and (other / inner).exists()
        for other in path.parent.glob("*")
    )


def _split_parents(folder: Path) -> list[Path]:
    return [up for up in folder.parents[:2] if has_sibling_split(up, folder.relative_to(up))]


def is_split_column(name: str) -> bool:
    return _column_words(name) in (*_SPLIT_COLUMNS, *_AMBIGUOUS_COLUMNS)


def stated_split(where: str, fields: Mapping[str, Any], hints: SplitHints) -> str | None:
    """The split that a row's fields and its file's `hints` state. A conflict is an InputError."""
    stated = {}
    for name, value in fields.items():
        if (
            is_split_column(name)
            and value is not None
            and value == value
            and (text := str(value).strip()[:100])
        ):
            splits = splits_in(text)
            is_ambiguous = _column_words(name) in _AMBIGUOUS_COLUMNS
            if len(splits) == 1 and not (is_ambiguous and without_split_words(text)):
                stated[splits[0]] = f"its column {name!r}"
            elif not is_ambiguous:
                raise UnknownSplitError(
                    f"In {where}, the column {name!r} holds {value!r:.40}. Write train, validation "
                    "or test there, or rename the column if it means something else."
                )
    # In a file such as train_and_test.jsonl, the column chooses among the hints.
    if not (stated and stated.keys() <= hints.keys()):
        stated = {split: f"the name {name!r}" for split, name in hints.items()} | stated
    if len(stated) > 1:
        claims = " and ".join(f"{split} by {origin}" for split, origin in stated.items())
        raise InputError(f"The split of {where} is {claims}. Rename or correct one of them.")
    return next(iter(stated), None)


@lru_cache(maxsize=1024)
def _column_words(name: str) -> str:
    return " ".join(_words(name[:100]))


def _words(name: str) -> list[str]:
    """Lower-case words, split at punctuation, digits and CamelCase."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name)).casefold()
    return re.findall(r"[^\W\d_]+", re.sub(r"(hold|held)[\W_]out", r"\1out", spaced))
