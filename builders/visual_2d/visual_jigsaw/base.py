"""What the jigsaw tasks share: each is cut from a square picture, painted or photographed."""

from abc import abstractmethod
from random import Random

import numpy as np

from zebra_cot.builders.drawing import Style
from zebra_cot.builders.task import Explanation, State, Task, retry
from zebra_cot.builders.visual_2d.visual_jigsaw.scenery import paint_scene
from zebra_cot.builders.visual_2d.visual_jigsaw.seams import Pixels


class JigsawTask(Task):
    config = "visual_jigsaw"
    source = "generated (painted scenes stand in for photographs)"

    @abstractmethod
    def cut(self, picture: Pixels, rng: Random, difficulty: str) -> State | None:
        """A puzzle whose seams allow one answer only, or None if this picture gives none."""

    @abstractmethod
    def explain_cut(self, picture: Pixels, state: State, rng: Random, style: Style) -> Explanation:
        """`explain`, for a puzzle that was cut from `picture`."""

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def attempt() -> State | None:
            scene = {"scene": rng.getrandbits(48)}
            # Check the split first, since `cut` needs the pixels and painting is slow.
            if not self.belongs(scene, split):
                return None
            puzzle = self.cut(np.asarray(paint_scene(scene["scene"])), rng, difficulty)
            return puzzle and {**scene, **puzzle}

        return retry(attempt)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        return self.explain_cut(np.asarray(paint_scene(state["scene"])), state, rng, style)

    def identity(self, state: State) -> int:
        """The scene's seed alone, so that all the puzzles cut from one picture share a split."""
        return int(state["scene"])
