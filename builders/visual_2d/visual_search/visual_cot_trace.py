"""A trace for a real photograph. Its thoughts state only what the annotated region gives."""

import math
from random import Random

from PIL import Image, ImageDraw

from zebra_cot.builders import Explanation, Style
from zebra_cot.builders.drawing import Box
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.drawing.plane import window_on
from zebra_cot.builders.visual_2d.positions import describe_position
from zebra_cot.builders.visual_2d.visual_search.base import MARKER
from zebra_cot.builders.wording import pick
from zebra_cot.rows import StoredPart

# A scanned page cannot be read at 512 pixels, and the question must be answerable from its picture.
QUESTION_SCALE = 2
# The close-up shows a margin round the region, and never fewer pixels than this.
MARGIN, MIN_WINDOW = 1.2, 96
# A smaller zoom shows nothing new, and a larger one loses the context.
MIN_ZOOM, MAX_ZOOM, MAX_ZOOMS = 1.3, 2.5, 4


def coverage(region: Box, photo: Image.Image) -> float:
    return (region[2] - region[0]) * (region[3] - region[1]) / (photo.width * photo.height)


def explain_region(
    photo: Image.Image, region: Box, question: str, answer: str, rng: Random, style: Style
) -> Explanation:
    whole, longest = (0, 0, *photo.size), max(photo.size)
    side = max(MIN_WINDOW, MARGIN * max(region[2] - region[0], region[3] - region[1]))
    zoom, by_box = longest / side, rng.random() < 0.5
    steps: list[StoredPart] = []
    seen = _opening(region, photo, rng)
    if by_box or zoom < MIN_ZOOM:
        steps += [f"{seen} I draw a box round it.", _picture(photo, whole, style.size, region)]
        area = coverage(region, photo)
        seen = f"The box covers {'under 1%' if area < 0.01 else f'{area:.0%}'} of the picture."
    if zoom >= MIN_ZOOM:
        count = 1 if by_box else min(MAX_ZOOMS, math.ceil(math.log(zoom, MAX_ZOOM)))
        for number in range(1, count + 1):
            window = window_on(region, longest / zoom ** (number / count), photo.size)
            verb = "zoom in again" if number > 1 else pick(rng, "zoom in on it", "enlarge it")
            steps += [f"{seen} I {verb}.", _picture(photo, window, style.size, region)]
            seen = (
                f"This view is {zoom ** (number / count):.1f} times closer, but not close enough."
            )
        seen = pick(rng, "The close-up shows that part in detail.", "Now the part is large enough.")
    steps.append(f"{seen} {pick(rng, 'Going by it', 'From what is framed')}, I answer: {answer}")
    problem = _picture(photo, whole, min(longest, QUESTION_SCALE * style.size))
    # The first picture frames the region that holds the answer.
    return Explanation([problem, question], steps, reveal_step=1)


def _opening(region: Box, photo: Image.Image, rng: Random) -> str:
    if coverage(region, photo) > 0.6:
        return "The part that bears on the question fills most of the picture."
    position = describe_position(region, photo.size)
    return pick(
        rng,
        f"The part that bears on the question is {position}.",
        f"To answer this, I need to look at the region {position}.",
    )


def _picture(photo: Image.Image, window: Box, longest: int, region: Box | None = None) -> bytes:
    """The window in its own proportions, with `region` framed."""
    width, height = window[2] - window[0], window[3] - window[1]
    scale = longest / max(width, height)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    image = photo.resize(size, Image.Resampling.BICUBIC, window, reducing_gap=3)
    if region is not None:
        line = max(2, longest // 170)
        left, top, right, bottom = ((s - window[n % 2]) * scale for n, s in enumerate(region))
        far = (min(size[0] - 1, right + line), min(size[1] - 1, bottom + line))
        near = (min(far[0], max(0, left - line)), min(far[1], max(0, top - line)))
        ImageDraw.Draw(image).rectangle((*near, *far), outline=MARKER, width=line)
    return encode_jpeg(image)
