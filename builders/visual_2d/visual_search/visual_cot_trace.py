"""A trace for a real photograph. Its thoughts state only what the annotated region gives."""

from random import Random

from PIL import Image, ImageDraw

from zebra_cot.builders import Explanation, StepRecorder, Style
from zebra_cot.builders.drawing import Box
from zebra_cot.builders.drawing.jpeg import encode_jpeg
from zebra_cot.builders.drawing.plane import window_on
from zebra_cot.builders.visual_2d.positions import describe_position
from zebra_cot.builders.wording import pick

# A scanned page cannot be read at 512 pixels, and the question must be answerable from its picture.
QUESTION_SCALE = 2
# The close-up shows a margin round the region, and never fewer pixels than this.
MARGIN, MIN_WINDOW = 1.2, 96
# A smaller zoom shows nothing new.
MIN_ZOOM = 1.3
MARKER = (230, 0, 120)


def coverage(region: Box, photo: Image.Image) -> float:
    return (region[2] - region[0]) * (region[3] - region[1]) / (photo.width * photo.height)


def explain_region(
    photo: Image.Image, region: Box, question: str, answer: str, rng: Random, style: Style
) -> Explanation:
    whole, longest = (0, 0, *photo.size), max(photo.size)
    side = max(MIN_WINDOW, MARGIN * max(region[2] - region[0], region[3] - region[1]))
    zoom, by_box = longest / side, rng.random() < 0.5
    shown = _resized(photo, whole, min(longest, QUESTION_SCALE * style.size))
    steps = StepRecorder(rng, _opening(region, photo, rng))
    if by_box or zoom < MIN_ZOOM:
        steps.say("I draw a box round it.")
        steps.show(encode_jpeg(_boxed(photo, region, style.size)))
        area = coverage(region, photo)
        steps.say(f"The box covers {'under 1%' if area < 0.01 else f'{area:.0%}'} of the picture.")
    if zoom >= MIN_ZOOM:
        steps.say_one("I zoom in on it.", "I enlarge it.")
        # Cut from the question's picture, so that it shows nothing that a model was not given.
        scale = max(shown.size) / longest
        left, top, right, bottom = (edge * scale for edge in region)
        window = window_on((left, top, right, bottom), side * scale, shown.size)
        steps.show(encode_jpeg(_resized(shown, window, style.size)))
        steps.say_one("The close-up shows that part in detail.", "Now the part is large enough.")
    steps.say(f"{pick(rng, 'Going by it', 'From that part')}, I answer: {answer}")
    # The first picture shows the region that holds the answer.
    return steps.explanation(encode_jpeg(shown), question, reveal_step=1)


def _opening(region: Box, photo: Image.Image, rng: Random) -> str:
    if coverage(region, photo) > 0.6:
        return "The part that bears on the question fills most of the picture."
    position = describe_position(region, photo.size)
    return pick(
        rng,
        f"The part that bears on the question is {position}.",
        f"To answer this, I need to look at the region {position}.",
    )


def _resized(photo: Image.Image, window: Box, longest: int) -> Image.Image:
    """The window in its own proportions."""
    width, height = window[2] - window[0], window[3] - window[1]
    scale = longest / max(width, height)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return photo.resize(size, Image.Resampling.BICUBIC, window, reducing_gap=3)


def _boxed(photo: Image.Image, region: Box, longest: int) -> Image.Image:
    image, line = _resized(photo, (0, 0, *photo.size), longest), max(2, longest // 170)
    left, top, right, bottom = (edge * longest / max(photo.size) for edge in region)
    far = (min(image.width - 1, right + line), min(image.height - 1, bottom + line))
    near = (min(far[0], max(0, left - line)), min(far[1], max(0, top - line)))
    ImageDraw.Draw(image).rectangle((*near, *far), outline=MARKER, width=line)
    return image
