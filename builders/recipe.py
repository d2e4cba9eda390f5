"""`Recipe`: the settings of a build, and how they turn a solved problem into a row."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from random import Random
from typing import Any

from zebra_cot.builders.drawing import DESIGN_SIZE, Style
from zebra_cot.builders.drawing.palette import with_palette
from zebra_cot.builders.levels import parse_levels
from zebra_cot.builders.registry import has_plugin_checker
from zebra_cot.builders.source import Example
from zebra_cot.errors import InputError, check_known
from zebra_cot.io.images import encode_png
from zebra_cot.rows import DIFFICULTIES, Row, StoredPart, make_row
from zebra_cot.scoring.checkers import NEEDS_PLUGIN

# These get slower, stronger PNG compression. Encoding is a small part of their time, and they hold
# most of a large build's bytes or have pictures full of text.
TIGHTLY_STORED = ("chess", "geometry", "physics", "visual_search")
IMAGE_SIZES = range(16, 2049)


@dataclass(frozen=True)
class Recipe:
    """`tasks` and `difficulties` narrow a build; empty means all of them.

    `brief` cuts each thought down to "Step n.", so that the pictures carry all the reasoning.
    `levels` are numbers or texts such as "0-3". The held-out splits take `test_levels`, if given.
    `parameters` replace those of every level, as in {"side": 21}.
    With `hold_out_structures`, the held-out splits have only structures that train lacks.
    """

    seed: int = 0
    image_size: int = DESIGN_SIZE
    tasks: Sequence[str] = ()
    difficulties: Sequence[str] = ()
    brief: bool = False
    levels: Any = ()
    test_levels: Any = ()
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    hold_out_structures: bool = False

    def __post_init__(self) -> None:
        for name in ("tasks", "difficulties"):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        if self.image_size not in IMAGE_SIZES:
            raise InputError(
                f"--image-size must be from {IMAGE_SIZES[0]} to {IMAGE_SIZES[-1]} pixels, "
                f"not {self.image_size}."
            )
        for difficulty in self.difficulties:
            check_known("difficulty", difficulty, DIFFICULTIES)
        for name, option in (("levels", "--levels"), ("test_levels", "--test-levels")):
            object.__setattr__(self, name, parse_levels(getattr(self, name), option))
        if not isinstance(self.parameters, Mapping):
            raise InputError(f"parameters takes a dictionary, not {self.parameters!r:.40}.")
        # In the form that --set takes, so that the manifest's settings repeat the build.
        values = {name: _as_setting(value) for name, value in self.parameters.items()}
        object.__setattr__(self, "parameters", values)
        if self.levels and self.difficulties:
            raise InputError("Give --levels or --difficulty. Levels 0, 1 and 2 are easy to hard.")

    def levels_of(self, split: str) -> Sequence[int]:
        named = [n for n, name in enumerate(DIFFICULTIES) if name in self.difficulties]
        train = self.levels or named or range(len(DIFFICULTIES))
        return train if split == "train" else self.test_levels or train

    def settings(self) -> dict[str, Any]:
        """For the manifest. Level settings that were not given are left out."""
        optional = ("levels", "test_levels", "parameters", "hold_out_structures")
        return {name: x for name, x in asdict(self).items() if x or name not in optional}

    def style(self, rng: Random) -> Style:
        return Style.pick(rng, self.image_size)

    def row(
        self,
        example: Example,
        *,
        id: str,
        config: str,
        group: str,
        source: str,
        license: str,
        level: int | None = None,
    ) -> Row:
        explanation, state = example.explanation, example.state
        if NEEDS_PLUGIN not in state and has_plugin_checker(example.task, config):
            state = {**state, NEEDS_PLUGIN: True}  # a source made it without `Example.solve`
        if explanation.ruled_out is not None:
            state = {**state, "ruled_out": explanation.ruled_out}
        if explanation.shortlist:
            state = {**state, "shortlist": sorted(explanation.shortlist)}
        tight = config in TIGHTLY_STORED
        steps = _encoded(explanation.steps, tight)
        states = explanation.states
        return make_row(
            id=id,
            config=config,
            task=example.task,
            difficulty=example.difficulty,
            question=_encoded(explanation.question, tight),
            steps=_numbered_pictures(steps) if self.brief else steps,
            answer=example.answer,
            answer_type=example.answer_type,
            choices=example.choices,
            reveal_step=explanation.reveal_step,
            state=state,
            group=group,
            source=source,
            license=license,
            level=level,
            words=None if states is None else [step.words() for step in states],
        )


def _as_setting(value: Any) -> Any:
    return "-".join(map(str, value)) if isinstance(value, list | tuple) else value


def _encoded(parts: Sequence[StoredPart], tight: bool) -> list[StoredPart]:
    return [
        part if isinstance(part, str | bytes) else encode_png(with_palette(part), tight=tight)
        for part in parts
    ]


def _numbered_pictures(steps: list[StoredPart]) -> list[StoredPart]:
    pictures = [part for part in steps if not isinstance(part, str)]
    return [part for n, picture in enumerate(pictures, 1) for part in (f"Step {n}.", picture)]
