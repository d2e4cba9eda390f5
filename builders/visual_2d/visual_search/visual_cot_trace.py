"""A trace for a real photograph. Its thoughts state only what the annotated region gives."""

import math
from random import Random

from PIL import Image, ImageDraw

from zebra_cot.builders import Explanation, StepRecorder, Style
from zebra_cot.builders.drawing import Box
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.drawing.plane import window_on
from zebra_cot.builders.visual_2d.positions import describe_position
from zebra_cot.builders.visual_2d.visual_search.base import MARKER
from zebra_cot.builders.wording import pick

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
    steps = StepRecorder(rng, _opening(region, photo, rng))
    if by_box or zoom < MIN_ZOOM:
        steps.say("I draw a box round it.")
        steps.show(_picture(photo, whole, style.size, region))
        area = coverage(region, photo)
        steps.say(f"The box covers {'under 1%' if area < 0.01 else f'{area:.0%}'} of the picture.")
    if zoom >= MIN_ZOOM:
        count = 1 if by_box else min(MAX_ZOOMS, math.ceil(math.log(zoom, MAX_ZOOM)))
        steps.say_one("I zoom in on it.", "I enlarge it.")
        for number in range(1, count + 1):
            closer = zoom ** (number / count)
            window = window_on(region, longest / closer, photo.size)
            steps.show(_picture(photo, window, style.size, region))
            if number < count:
                steps.say(f"This view is {closer:.1f} times closer, but not close enough.")
                steps.say("I zoom in again.")
        steps.say_one("The close-up shows that part in detail.", "Now the part is large enough.")
    steps.say(f"{pick(rng, 'Going by it', 'From what is framed')}, I answer: {answer}")
    problem = _picture(photo, whole, min(longest, QUESTION_SCALE * style.size))
    # The first picture frames the region that holds the answer.
    return steps.explanation(problem, question, reveal_step=1)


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
