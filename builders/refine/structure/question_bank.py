"""A user's question bank: JSONL or CSV, with pictures and worked solutions."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from zebra_cot.builders.published.answers import Answer, infer_answer
from zebra_cot.builders.published.provenance import image_hash
from zebra_cot.builders.refine.structure import bank_answers
from zebra_cot.builders.refine.structure.bank_cells import Cells, picture_cells, read_cells, text_of
from zebra_cot.builders.refine.structure.bank_pictures import PictureLoader, text_in
from zebra_cot.builders.wording import option_lines
from zebra_cot.clients.prompts import EncodedPart, pictures
from zebra_cot.errors import InputError
from zebra_cot.hashing import digest
from zebra_cot.io.entries import Entry, map_entries
from zebra_cot.io.rejects import Reject, UnusableError
from zebra_cot.io.split_names import most_held_out
from zebra_cot.scoring.markers import last_box
from zebra_cot.splits import STATED_RULE, split_of, with_rule


@dataclass(frozen=True)
class BankItem:
    """`key` is a hash of the question. `name`, `level`, `source` and `license` may be empty."""

    key: str
    where: str
    name: str
    question: list[EncodedPart]
    solution: list[EncodedPart]
    wording: str
    answer: Answer
    level: str
    group: str
    split: str
    source: str
    license: str
    # Its stated split was overridden by a more held-out one in its group.
    is_moved: bool = False


class QuestionBank:
    """Reads the whole file when opened, so that errors are found before any API call."""

    def __init__(self, path: Path, config: str) -> None:
        if not path.is_file():
            raise InputError(f"{path} is not a file. A question bank is one .jsonl or .csv file.")
        self._path, self._config = path, config
        self.size = 0
        # A group takes the most held-out split that any of its rows states.
        self._splits: dict[str, str | None] = {}
        for entry in read_cells(path):
            self.size += 1
            if isinstance(entry, Entry) and entry.split:
                with suppress(UnusableError):  # it is counted when the bank is iterated
                    group = self._item(entry).group
                    self._splits[group] = most_held_out(entry.split, self._splits.get(group))
        if not self.size:
            raise InputError(f"{path} holds no questions.")

    def __iter__(self) -> Iterator[BankItem | Reject]:
        seen: dict[str, str] = {}
        for item in map_entries(self._item, read_cells(self._path)):
            if isinstance(item, Reject):
                yield item
            elif (first := seen.setdefault(item.key, item.where)) != item.where:
                yield Reject(item.where, "repeats an earlier question", first)
            elif split := self._splits.get(item.group):
                is_moved = item.split not in ("", split)
                yield replace(
                    item, group=with_rule(STATED_RULE, item.group), split=split, is_moved=is_moved
                )
            else:
                yield replace(item, split=split_of(item.group))

    def _item(self, entry: Entry) -> BankItem:
        cells = entry.fields
        question, solution = _pieces(cells, PictureLoader(self._path.absolute().parent))
        written, worked = text_of(cells, "answer"), text_in(solution)
        if options := bank_answers.options_of(cells):
            wording = bank_answers.chosen_letter(written or last_box(worked), options)
            answer = Answer(wording, "choice", options)
            if not bank_answers.lists_options(text_in(question), options):
                question.append(option_lines(options))
        else:
            wording = bank_answers.answer_wording(written, worked)
            answer = infer_answer(self._config, text_in(question), wording)

        words, hashes = text_in(question), [image_hash(data) for data in pictures(question)]
        # As for imported rows, the questions on one figure share a split.
        problem = ("picture", hashes[0]) if hashes else ("question", words.casefold().split())
        group = digest("bank", name) if (name := _label(cells, "group")) else digest(*problem)
        return BankItem(
            key=digest(words.split(), hashes),
            where=entry.where,
            name=text_of(cells, "id"),
            question=question,
            solution=solution,
            wording=wording,
            answer=answer,
            level=_label(cells, "difficulty"),
            group=group,
            split=entry.split or "",
            source=text_of(cells, "source"),
            license=text_of(cells, "license"),
        )


def _pieces(cells: Cells, loader: PictureLoader) -> tuple[list[EncodedPart], list[EncodedPart]]:
    for name in ("question", "solution"):
        if not cells[name]:
            raise UnusableError(f"has no {name}")
    inline, listed = loader.read(text_of(cells, "question"), picture_cells(cells, "image"))
    question = [*listed, *inline]
    inline, listed = loader.read(text_of(cells, "solution"), picture_cells(cells, "solution_image"))
    # Solutions often print the question's figure again, which shows nothing new.
    solution = [piece for piece in (*inline, *listed) if piece not in pictures(question)]
    if not text_in(solution):
        raise UnusableError("solution has no words")
    if not pictures(solution):
        raise UnusableError("solution has no picture", "name one of its own in solution_images")
    return question, solution


def _label(cells: Cells, name: str) -> str:
    return unicodedata.normalize("NFKC", text_of(cells, name)).casefold().rstrip(".")
