"""Measures whether the picture continues across a seam, from the pixels on its two sides."""

from collections import Counter
from colorsys import rgb_to_hsv
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from zebra_cot.builders.wording import pick

Pixels = NDArray[np.uint8]
# One side of a seam, as mean colours: [..., depth 0 or 1 from the seam, segment, RGB].
Rim = NDArray[np.float32]

# A seam is measured in segments of this many pixels, which averages out noise.
SEGMENT = 6
# A segment is broken if the colour jump across it exceeds this + 1.5 * the gradient beside it.
VISIBLE_JUMP = 14
# A seam joins or breaks by its fraction of broken segments. Between the two it is ambiguous.
JOINS_UP_TO, BREAKS_FROM = 0.1, 0.25

HUES = (
    (15, "red"),
    (42, "orange"),
    (68, "yellow"),
    (165, "green"),
    (190, "turquoise"),
    (255, "blue"),
    (300, "purple"),
    (345, "pink"),
    (361, "red"),
)
FRACTION_WORDS = {
    1 / 4: "about a quarter",
    1 / 3: "about a third",
    1 / 2: "about half",
    2 / 3: "about two thirds",
    3 / 4: "about three quarters",
    0.9: "nearly all",
    1: "all",
}


def broken_segments(ours: Rim, theirs: Rim) -> NDArray[np.bool_]:
    """Leading axes broadcast, so many pairs can be measured at once."""
    jump = _distance(ours[..., 0, :, :], theirs[..., 0, :, :])
    our_slope, their_slope = (_distance(r[..., 0, :, :], r[..., 1, :, :]) for r in (ours, theirs))
    return np.asarray(jump > VISIBLE_JUMP + 1.5 * np.maximum(our_slope, their_slope))


def broken_fraction(ours: Rim, theirs: Rim) -> NDArray[np.float64]:
    return np.asarray(broken_segments(ours, theirs).mean(-1))


def is_unambiguous(right: NDArray[np.float64], wrong: NDArray[np.float64]) -> bool:
    """Given their broken fractions: do all the right seams join, and all the wrong ones break?"""
    return bool((right <= JOINS_UP_TO).all() and (wrong >= BREAKS_FROM).all())


def _distance(first: Rim, second: Rim) -> Rim:
    return np.asarray(np.abs(first - second).max(-1))


@dataclass(frozen=True)
class Seam:
    """`ours` is the piece being tried, and `points` the segments' positions in the picture."""

    ours: Rim
    theirs: Rim
    points: NDArray[np.float64]

    @property
    def broken(self) -> NDArray[np.bool_]:
        return broken_segments(self.ours, self.theirs)

    @property
    def fraction(self) -> float:
        return float(self.broken.mean())

    @property
    def breaks(self) -> bool:
        return self.fraction >= BREAKS_FROM

    @property
    def extent(self) -> str:
        """How much of the seam is broken, in words."""
        fraction = self.fraction
        return FRACTION_WORDS[
            min(FRACTION_WORDS, key=lambda near: abs(near - fraction) + (near == 1 > fraction))
        ]

    def describe_break(self, rng: Random) -> str:
        """The commonest pair of colours that meet where the seam is broken."""
        pairs = self._colour_pairs(self.broken)
        ours, theirs = max(pairs, key=lambda pair: (pair[0] != pair[1], pairs[pair]))
        if ours == theirs:
            return f"one shade of {ours} meets another"
        return f"{ours} {pick(rng, 'meets', 'runs into', 'lies against')} {theirs}"

    def describe_join(self, rng: Random) -> str:
        """The commonest colours that lie on both sides of the seam."""
        pairs = self._colour_pairs(~self.broken).most_common()
        shared = [ours for (ours, theirs), _ in pairs if ours == theirs][:2]
        subject = "the " + " and the ".join(shared or ["picture"])
        one, many = rng.choice(
            [("carries on", "carry on"), ("runs on", "run on"), ("continues", "continue")]
        )
        return f"{subject} {many if len(shared) == 2 else one}"

    def _colour_pairs(self, chosen: NDArray[np.bool_]) -> Counter[tuple[str, str]]:
        ours, theirs = (map(colour_name, r[0][chosen].tolist()) for r in (self.ours, self.theirs))
        return Counter(zip(ours, theirs, strict=True))


def colour_name(rgb: list[float]) -> str:
    hue, saturation, value = rgb_to_hsv(*(channel / 255 for channel in rgb))
    if value < 0.16:
        return "black"
    if saturation < 0.14 or saturation * value < 0.08:
        greys = ((0.35, "dark grey"), (0.62, "grey"), (0.88, "light grey"), (2, "white"))
        return next(name for limit, name in greys if value < limit)
    name = next(name for limit, name in HUES if 360 * hue < limit)
    if name == "yellow" and value < 0.68:
        return "olive"
    if name == "orange" and value < 0.7:
        return "brown"
    if name in ("orange", "yellow") and saturation < 0.42:
        return "beige"
    if name == "red" and saturation < 0.45:
        return "pink" if value > 0.7 else "brown"
    if value < 0.45:
        return f"dark {name}"
    return f"pale {name}" if saturation < 0.35 and value > 0.72 else name
