"""A trace: a question, then thoughts and pictures in turn, then an answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from PIL.Image import Image, new

from zebra_cot.errors import InputError
from zebra_cot.io.images import as_image, check_row_pixels

ANSWER_PREFIX = "Final Answer:"

Part = str | Image
T = TypeVar("T")
_PLACEHOLDER = new("1", (1, 1))


@dataclass(frozen=True)
class Trace:
    """One worked problem. `question` and `steps` hold strings and PIL images in reading order.

    `answer` is the wording after "Final Answer:", or None in an unfinished trace.
    """

    question: Sequence[Part]
    steps: Sequence[Part] = ()
    answer: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "question", _as_parts(self.question))
        object.__setattr__(self, "steps", _as_parts(self.steps))

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """Read a dataset row, whether its images are decoded or still bytes."""
        # A dataset, its splits and a slice of it have the same column names as a row.
        if hasattr(row, "num_rows") or isinstance(row.get("id"), list):
            raise InputError('Trace.from_row takes a single row, such as data["train"][0].')
        if "messages" not in row:
            raise InputError(
                "The row has no 'messages' column. Rows in the authors' layout need "
                "`zebra-cot import` first."
            )
        messages, images = row["messages"], [] if row.get("images") is None else row["images"]
        if [turn["role"] for turn in messages] not in (["user"], ["user", "assistant"]):
            raise InputError("'messages' must hold one user turn, then one assistant turn.")
        turns = [_content(turn) for turn in messages]
        slots = sum(part["type"] == "image" for turn in turns for part in turn)
        if slots != len(images):
            raise InputError(
                f"Row {row.get('id', '')!r} has {slots} image parts but {len(images)} images."
            )
        check_row_pixels(images)
        pictures = iter(images)
        question = _fill(turns[0], pictures)
        steps = _fill(turns[1], pictures) if len(turns) > 1 else []
        if steps and isinstance(last := steps[-1], str) and last.startswith(ANSWER_PREFIX):
            return cls(question, steps[:-1], last.removeprefix(ANSWER_PREFIX).strip())
        return cls(question, steps)

    @classmethod
    def layout_of(cls, row: Mapping[str, Any]) -> Self:
        """The row's trace with a placeholder for each picture, so that none is decoded."""
        count = 0 if row.get("images") is None else len(row["images"])
        return cls.from_row({**row, "images": [_PLACEHOLDER] * count})

    def to_row(self) -> dict[str, Any]:
        """The `messages` and `images` columns, from which `from_row` gives this trace back."""
        turns = [make_turn("user", self.question), make_turn("assistant", self.response)]
        return {
            "messages": turns if self.response else turns[:1],
            "images": [*self.problem_images, *self.images],
        }

    @property
    def thoughts(self) -> list[str]:
        return [part for part in self.steps if isinstance(part, str)]

    @property
    def images(self) -> list[Image]:
        """The pictures drawn while reasoning."""
        return [part for part in self.steps if not isinstance(part, str)]

    @property
    def problem_images(self) -> list[Image]:
        return [part for part in self.question if not isinstance(part, str)]

    @property
    def response(self) -> tuple[Part, ...]:
        """The assistant's whole turn: the steps, then the line with the answer."""
        if self.answer is None:
            return tuple(self.steps)
        return (*self.steps, f"{ANSWER_PREFIX} {self.answer}")

    @property
    def text(self) -> str:
        """The response without its pictures: what `score` reads."""
        return "\n".join(part for part in self.response if isinstance(part, str))

    def up_to_image(self, count: int) -> Self:
        """Cut after the `count`-th reasoning image, or after the last if there are fewer."""
        return replace(self, steps=cut_after_image(self.steps, count), answer=None)

    def __str__(self) -> str:
        question, response = (
            "\n".join(_describe(part) for part in parts) for parts in (self.question, self.response)
        )
        return f"{question}\n\n{response}".rstrip()

    def _repr_html_(self) -> str:
        """A self-contained fragment that takes its colours from the page around it."""
        from zebra_cot.display import render_html  # Jinja is slow to import

        return render_html("zebra_cot", "fragment.html.jinja", trace=self)


def make_turn(role: str, parts: Iterable[Any]) -> dict[str, Any]:
    """A turn of TRL's conversational format. Any part that is not a string is an image."""
    content = [
        {"type": "text", "text": part} if isinstance(part, str) else {"type": "image", "text": None}
        for part in parts
    ]
    return {"role": role, "content": content}


def cut_after_image(steps: Sequence[T], count: int) -> tuple[T, ...]:
    """The first `count` steps. Any part that is not a string is an image, decoded or not."""
    ends = [index + 1 for index, part in enumerate(steps) if not isinstance(part, str)]
    return tuple(steps[: max(ends[:count], default=0)])


def _as_parts(parts: Iterable[Any] | Part) -> tuple[Part, ...]:
    if isinstance(parts, str | Image):
        return (parts,)
    return tuple(part if isinstance(part, str) else as_image(part) for part in parts)


def _content(turn: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
    content = turn["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _fill(content: Sequence[Mapping[str, Any]], pictures: Iterator[Any]) -> list[Part]:
    return [
        as_image(next(pictures)) if part["type"] == "image" else part["text"] for part in content
    ]


def _describe(part: Part) -> str:
    return part if isinstance(part, str) else f"[image {part.width}x{part.height}]"
