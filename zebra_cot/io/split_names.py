"""The split that a user's files state: by a file's name, a folder's name or a column."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from zebra_cot.errors import InputError
from zebra_cot.splits import SPLIT_NAMES

# Of two copies the first is kept, so readers take the splits in this order.
HELD_OUT_FIRST = ("test", "validation", "train", None)
SPLIT_COLUMNS = ("split", "data split", "dataset split", "split name")
# These often mean something else, so they count only where they hold a split's name.
_LOOSE_COLUMNS = ("set", "subset", "partition", "fold", "train test")
_FILLERS = ("set", "split", "data", "seen", "unseen")
_WORDS = {
    **SPLIT_NAMES,
    # `datasets` takes "eval" for test too.
    **dict.fromkeys(("eval", "evaluation", "testmini", "holdout", "heldout"), "test"),
}
_WORDS |= {word + filler: split for word, split in _WORDS.items() for filler in _FILLERS}

# Each split that a file's place names, with the name that does.
SplitHints = Mapping[str, str]


class UnknownSplitError(InputError):
    """A split's column holds something else. To hash the row might train on a test row."""


def splits_in(name: str) -> list[str]:
    """The splits among a name's words, as in "chess_val-00001" or "TestSet"."""
    return list(dict.fromkeys(_WORDS[word] for word in _words(name) if word in _WORDS))


def without_split_words(name: str) -> str:
    """The other words of a name."""
    return " ".join(word for word in _words(name) if word not in _WORDS and word not in _FILLERS)


def exact_split(name: str) -> str | None:
    """The split, if the name says nothing else: "Test set" does, and "test bank" does not."""
    splits = splits_in(name)
    return splits[0] if len(splits) == 1 and not without_split_words(name) else None


def hints_in_path(relative: PurePath) -> dict[str, str]:
    """For a path inside the input. A folder such as train_test only holds the splits."""
    named = {
        splits[0]: name for name in relative.parent.parts if len(splits := splits_in(name)) == 1
    }
    return named | dict.fromkeys(splits_in(relative.stem), relative.name)


def hints_from_folder(folder: Path) -> dict[str, str]:
    """For a folder round the input, which may as well be test_project or a programmer's dev."""
    is_plain = exact_split(folder.name) and folder.name.lower() != "dev"
    is_named = is_plain or has_sibling_split(folder)
    return dict.fromkeys(splits_in(folder.name), folder.name) if is_named else {}


def hints_around(source: Path) -> dict[str, str]:
    """By the input's own folder, or by one above it, as for test/algebra beside train/algebra."""
    folder = _folder_of(source)
    return hints_from_folder(folder) or {
        splits_in(above.stem)[0]: above.name for above in _split_folders_above(folder)[:1]
    }


def hints_for_file(source: Path, file: Path) -> dict[str, str]:
    """For a file of the input `source`, which may be that file."""
    inner = file.relative_to(source if source.is_dir() else source.parent)
    return hints_around(source) | hints_in_path(inner)


def split_of_image(name: PurePath, outer: SplitHints) -> str | None:
    """For a picture, whose folders also name its class: train/test_tube/ is no conflict."""
    found = next(iter(outer), None)
    in_train = found == "train"
    for part in (*name.parent.parts, name.stem):
        if len(splits := splits_in(part)) != 1:
            continue
        is_exact = part in name.parent.parts and exact_split(part) is not None
        if splits != ["train"] and (is_exact or not in_train):
            return splits[0]
        found = found or "train"
        in_train |= is_exact and found == "train"
    return found


def is_presplit(stated: Iterable[str | None], *places: Path) -> bool:
    """Whether "train" is a statement, given the splits of all rows and where the input lies.

    It is also what unsplit data is called. So if every row says it, and no held-out counterpart
    lies beside the input, the rows are split by hash.
    """
    return any(
        has_sibling_split(place.absolute())
        or has_sibling_split(_folder_of(place))
        or _split_folders_above(_folder_of(place))
        for place in places
    ) or any(split != "train" for split in stated)


def most_held_out(*splits: str | None) -> str | None:
    return min(splits, key=HELD_OUT_FIRST.index, default=None)


def has_sibling_split(path: Path, inner: PurePath | str = "") -> bool:
    """Whether it lies beside its like for another split, as a_test.csv beside a_train.csv."""
    own = splits_in(path.stem)
    return len(own) == 1 and any(
        len(splits := splits_in(other.stem)) == 1
        and splits != own
        and other.suffix.lower() == path.suffix.lower()
        and without_split_words(other.stem) == without_split_words(path.stem)
        and (other / inner).exists()
        for other in path.parent.glob("*")
    )


def _folder_of(source: Path) -> Path:
    return (source if source.is_dir() else source.parent).resolve()


def _split_folders_above(folder: Path) -> list[Path]:
    return [up for up in folder.parents[:2] if has_sibling_split(up, folder.relative_to(up))]


def is_split_column(name: str) -> bool:
    return _column(name) in (*SPLIT_COLUMNS, *_LOOSE_COLUMNS)


def stated_split(where: str, cells: Mapping[str, Any], named: SplitHints) -> str | None:
    """What a row's cells and its file's place agree on. `where` names the row."""
    said = {}
    for name, cell in cells.items():
        if is_split_column(name) and cell is not None and cell == cell and str(cell).strip():
            splits = splits_in(str(cell)[:100])
            is_loose = _column(name) in _LOOSE_COLUMNS
            if len(splits) == 1 and not (is_loose and without_split_words(str(cell)[:100])):
                said[splits[0]] = f"its column {name!r}"
            elif not is_loose:
                raise UnknownSplitError(
                    f"In {where}, the column {name!r} holds {cell!r:.40}. Write train, validation "
                    "or test there, or rename the column if it means something else."
                )
    # A column settles a name such as train_and_test.jsonl.
    if not (said and said.keys() <= named.keys()):
        said = {split: f"the name {name!r}" for split, name in named.items()} | said
    if len(said) > 1:
        claims = " and ".join(f"{split} by {source}" for split, source in said.items())
        raise InputError(f"The split of {where} is {claims}. Rename or correct one of them.")
    return next(iter(said), None)


@lru_cache(maxsize=1024)
def _column(name: str) -> str:
    return " ".join(_words(name[:100]))


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name)).casefold()
    return re.findall(r"[^\W\d_]+", re.sub(r"(hold|held)[\W_]out", r"\1out", spaced))
