"""A jointed arm with a parallel gripper, posed by inverse kinematics."""

import math
from dataclasses import dataclass

from zebra_cot.builders.drawing import Colour
from zebra_cot.builders.visual_3d.scene import Solid, Vector, placed, rod

BASE = (0.0, 0.36, 0.0)
SHOULDER_HEIGHT, UPPER_ARM, FOREARM = 0.15, 0.31, 0.33
# From the wrist down to the middle of what the fingers hold.
HAND = 0.14
FINGER_THICKNESS = 0.01
SHELL: Colour = (232, 234, 238)
JOINT: Colour = (62, 66, 76)


@dataclass(frozen=True)
class Pose:
    """The heading of the arm's plane, and its joints in that plane as (radius, height)."""

    heading: float
    elbow: tuple[float, float]
    wrist: tuple[float, float]


def solve_ik(grip: Vector) -> Pose:
    """Two-link inverse kinematics: the elbow-up solution, with the hand pointing straight down."""
    x, y = grip[0] - BASE[0], grip[1] - BASE[1]
    out, rise = math.hypot(x, y), grip[2] + HAND - SHOULDER_HEIGHT
    span = math.hypot(out, rise)
    bend = math.acos((UPPER_ARM**2 + span**2 - FOREARM**2) / (2 * UPPER_ARM * span))
    lift = math.atan2(rise, out) + bend
    elbow = UPPER_ARM * math.cos(lift), SHOULDER_HEIGHT + UPPER_ARM * math.sin(lift)
    return Pose(math.degrees(math.atan2(y, x)), elbow, (out, grip[2] + HAND))


def arm(grip: Vector, opening: float) -> list[Solid]:
    """The fingers are `opening` to the left and right of `grip`, so they never occlude it."""
    pose = solve_ik(grip)
    shoulder, elbow, wrist = (
        (out, 0.0, up) for out, up in ((0.0, SHOULDER_HEIGHT), pose.elbow, pose.wrist)
    )
    links = [
        rod((0, 0, 0), (0, 0, 0.03), 0.075, JOINT),
        rod((0, 0, 0.03), shoulder, 0.045, SHELL),
        rod(shoulder, elbow, 0.029, SHELL),
        rod(elbow, wrist, 0.022, SHELL),
        *(
            rod((out, -radius * 1.15, up), (out, radius * 1.15, up), radius, JOINT)
            for (out, _, up), radius in ((shoulder, 0.047), (elbow, 0.036), (wrist, 0.027))
        ),
    ]
    finger_x, finger = opening + FINGER_THICKNESS / 2, (FINGER_THICKNESS / 2, 0.013, 0.036)
    hand = [
        rod((0, 0, HAND), (0, 0, 0.07), 0.018, SHELL),
        Solid("box", (0, 0, 0.068), (0.056, 0.018, 0.011), JOINT),
        *(Solid("box", (x, 0, 0.022), finger, JOINT, "finger") for x in (-finger_x, finger_x)),
    ]
    return [*placed(links, BASE, pose.heading), *placed(hand, grip)]
