"""Furniture models. Each stands at the origin, faces -y, and is about 0.85 m by 0.55 m."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from zebra_cot.builders.drawing import Colour, mix
from zebra_cot.builders.visual_3d.scene import Solid, placed, rod

Span = tuple[float, float]
WIDE: Span = (-0.42, 0.42)
DEEP: Span = (-0.27, 0.27)
STEEL, DARK, WHITE, STONE = (175, 180, 186), (48, 48, 52), (238, 240, 242), (218, 214, 205)
SHELF_HEIGHT, ROOF_HEIGHT = 0.8, 1.55


class Palette(NamedTuple):
    wood: Colour
    paint: Colour
    cloth: Colour


def block(x: Span, y: Span, z: Span, colour: Colour) -> Solid:
    centre = (sum(x) / 2, sum(y) / 2, sum(z) / 2)
    size = (abs(x[1] - x[0]) / 2, abs(y[1] - y[0]) / 2, abs(z[1] - z[0]) / 2)
    return Solid("box", centre, size, colour, gloss=0.05)


def _legs(top: float, colour: Colour, depth: float = 0.22) -> list[Solid]:
    corners = [(x, y) for x in (-0.37, 0.37) for y in (-depth, depth)]
    return [
        block((x - 0.025, x + 0.025), (y - 0.025, y + 0.025), (0, top), colour) for x, y in corners
    ]


def _drawers(top: float, count: int, colour: Colour) -> list[Solid]:
    """A solid base with drawer fronts."""
    solids, pitch = [], (top - 0.08) / count
    for low in (0.07 + n * pitch for n in range(count)):
        high = low + pitch - 0.025
        solids.append(block((-0.08, 0.08), (-0.3, -0.28), (high - 0.07, high - 0.05), DARK))
        solids.append(block((-0.38, 0.38), (-0.28, -0.26), (low, high), colour))
    return [*solids, block((-0.41, 0.41), (-0.26, 0.27), (0, top), mix(colour, DARK, 0.25))]


def _counter(palette: Palette) -> list[Solid]:
    return [block(WIDE, (-0.3, 0.27), (0.8, 0.85), STONE), *_drawers(0.8, 2, palette.paint)]


def _sink(palette: Palette) -> list[Solid]:
    return [
        Solid("bowl", (0, -0.04, 0.89), (0.3, 0.22, 0.045), STEEL, gloss=0.6),
        rod((0, 0.22, 0.85), (0, 0.22, 1.42), 0.022, STEEL),
        rod((0, 0.24, 1.42), (0, -0.07, 1.42), 0.022, STEEL),
        rod((0, -0.05, 1.42), (0, -0.05, 1.35), 0.026, STEEL),
        rod((-0.1, 0.22, 0.98), (0.1, 0.22, 0.98), 0.018, DARK),
        *_counter(palette),
    ]


def _stove(_: Palette) -> list[Solid]:
    hobs = [(-0.26, 0.13, 0.09), (0.26, 0.13, 0.09), (0, -0.07, 0.15)]
    return [
        *(Solid("ring", (x, y, 0.855), (r, r, 0.012), STEEL) for x, y, r in hobs),
        *(rod((x, -0.31, 0.74), (x, -0.27, 0.74), 0.028, DARK) for x in (-0.27, -0.09, 0.09, 0.27)),
        block((-0.3, 0.3), (-0.28, -0.27), (0.18, 0.56), DARK),
        block((-0.3, 0.3), (-0.32, -0.29), (0.61, 0.635), STEEL),
        block(WIDE, DEEP, (0.82, 0.85), DARK),
        block(WIDE, DEEP, (0, 0.82), WHITE),
    ]


def _case(colour: Colour, drawers: int) -> list[Solid]:
    """A tall compartment over drawers. Its lining glows, so that its contents stand out."""
    inside = (SHELF_HEIGHT, ROOF_HEIGHT)
    walls = [block((x, x + 0.025), DEEP, inside, colour) for x in (-0.42, 0.395)]
    roof = block(WIDE, DEEP, (ROOF_HEIGHT, ROOF_HEIGHT + 0.04), colour)
    lining = [
        block((-0.395, 0.395), (0.2, 0.27), inside, WHITE),
        block(WIDE, DEEP, (SHELF_HEIGHT - 0.03, SHELF_HEIGHT), WHITE),
    ]
    lit = [replace(solid, glow=0.2) for solid in lining]
    return [roof, *walls, *lit, *_drawers(SHELF_HEIGHT - 0.03, drawers, colour)]


def _desk(palette: Palette) -> list[Solid]:
    return [
        block(WIDE, DEEP, (0.71, 0.75), palette.wood),
        block((-0.06, 0.06), (-0.26, -0.24), (0.63, 0.65), DARK),
        block((-0.35, 0.35), (-0.24, 0.24), (0.57, 0.71), mix(palette.wood, DARK, 0.2)),
        *_legs(0.71, DARK),
    ]


def _sofa(palette: Palette) -> list[Solid]:
    shade = mix(palette.cloth, DARK, 0.2)
    return [
        *(block((x, x + 0.06), (-0.3, 0.27), (0.08, 0.56), shade) for x in (-0.44, 0.38)),
        *(
            block((x, x + 0.37), (-0.31, 0.13), (0.32, 0.46), palette.cloth)
            for x in (-0.375, 0.005)
        ),
        *(block((x, x + 0.37), (0.1, 0.27), (0.46, 0.92), palette.cloth) for x in (-0.375, 0.005)),
        block((-0.38, 0.38), (-0.29, 0.27), (0.08, 0.32), shade),
        *_legs(0.08, DARK),
    ]


def _shelf(palette: Palette) -> list[Solid]:
    """On brackets, over a radiator."""
    fins = [
        block((x, x + 0.07), (0.17, 0.25), (0.15, 0.65), WHITE)
        for x in (-0.32 + n * 0.095 for n in range(7))
    ]
    brackets = [rod((x, -0.15, 0.96), (x, 0.28, 0.74), 0.014, DARK) for x in (-0.32, 0.32)]
    return [block(WIDE, DEEP, (0.96, 1.0), palette.wood), *brackets, *fins]


def _dresser(palette: Palette) -> list[Solid]:
    return [block(WIDE, (-0.29, 0.27), (0.86, 0.9), palette.wood), *_drawers(0.86, 3, palette.wood)]


def _sideboard(palette: Palette) -> list[Solid]:
    fronts = [block((x, x + 0.37), (-0.28, -0.26), (0.25, 0.7), WHITE) for x in (-0.38, 0.01)]
    knobs = [rod((x, -0.31, 0.48), (x, -0.27, 0.48), 0.02, DARK) for x in (-0.06, 0.06)]
    body = block(WIDE, (-0.26, 0.27), (0.2, 0.78), palette.wood)
    return [*knobs, *fronts, body, *_legs(0.2, DARK)]


def _workbench(palette: Palette) -> list[Solid]:
    vice = block((0.2, 0.36), (-0.33, -0.27), (0.7, 0.8), STEEL)
    boards = [block(WIDE, DEEP, z, palette.wood) for z in ((0.78, 0.88), (0.2, 0.24))]
    return [vice, *boards, *_legs(0.78, mix(palette.wood, DARK, 0.3))]


def _mantel(palette: Palette) -> list[Solid]:
    logs = [rod((-0.18, -0.27, z), (0.18, -0.27, z), 0.035, palette.wood) for z in (0.04, 0.11)]
    hearth = block((-0.25, 0.25), (-0.24, -0.22), (0, 0.6), DARK)
    breast = block((-0.38, 0.38), (-0.22, 0.27), (0, 0.9), STONE)
    return [block(WIDE, DEEP, (0.9, 0.96), palette.wood), *logs, hearth, breast]


def _bookcase(palette: Palette) -> list[Solid]:
    books = [
        block((x, x + 0.1), (-0.22, 0.2), (low, low + 0.3 - 0.03 * (n % 3)), palette[1 + n % 2])
        for low in (0.04, 0.46)
        for n, x in enumerate((-0.37, -0.26, -0.15, -0.04, 0.07))
    ]
    boards = [block(WIDE, DEEP, (z, z + 0.04), palette.wood) for z in (0.84, 0.42, 0)]
    sides = [block((x, x + 0.03), DEEP, (0.04, 0.84), palette.wood) for x in (-0.42, 0.39)]
    return [*boards, *sides, *books]


def _piano(palette: Palette) -> list[Solid]:
    case = mix(palette.wood, DARK, 0.55)
    sharps = [
        block((x, x + 0.03), (-0.37, -0.27), (0.62, 0.635), DARK)
        for x in (-0.33 + 0.07 * n for n in (0, 1, 3, 4, 5, 7, 8))
    ]
    keys = block((-0.38, 0.38), (-0.43, -0.27), (0.59, 0.62), WHITE)
    ledge = block(WIDE, (-0.44, -0.27), (0.52, 0.59), case)
    return [*sharps, keys, ledge, block(WIDE, DEEP, (0, 0.98), case)]


def _stool(palette: Palette) -> list[Solid]:
    seat = Solid("cylinder", (0, 0, 0.42), (0.42, 0.26, 0.04), palette.cloth, gloss=0.05)
    feet = [(x, y) for x in (-0.34, 0.34) for y in (-0.2, 0.2)]
    return [seat, *(rod((x, y, 0), (0.7 * x, 0.6 * y, 0.4), 0.025, palette.wood) for x, y in feet)]


def _crate(palette: Palette) -> list[Solid]:
    planks = [block(WIDE, (-0.25, 0.25), (z, z + 0.12), palette.wood) for z in (0.32, 0.16, 0)]
    return [*planks, block((-0.4, 0.4), (-0.23, 0.23), (0, 0.4), mix(palette.wood, DARK, 0.6))]


def _chest(palette: Palette) -> list[Solid]:
    bands = [block((x, x + 0.05), (-0.26, 0.26), (0, 0.455), STEEL) for x in (-0.41, 0.36)]
    lid = block(WIDE, (-0.25, 0.25), (0.35, 0.45), palette.paint)
    body = block((-0.4, 0.4), (-0.24, 0.24), (0, 0.35), mix(palette.paint, DARK, 0.3))
    return [block((-0.04, 0.04), (-0.26, -0.24), (0.2, 0.3), DARK), *bands, lid, body]


def _table(palette: Palette) -> list[Solid]:
    top = Solid("cylinder", (0, 0, 0.48), (0.46, 0.32, 0.02), palette.wood, gloss=0.05)
    foot = Solid("cylinder", (0, 0, 0.015), (0.22, 0.18, 0.015), DARK)
    return [top, rod((0, 0, 0), (0, 0, 0.46), 0.04, DARK), foot]


def _bench(palette: Palette) -> list[Solid]:
    slats = [block(WIDE, (y, y + 0.12), (0.38, 0.42), palette.wood) for y in (-0.2, -0.06, 0.08)]
    return [*slats, *_legs(0.38, mix(palette.wood, DARK, 0.3), depth=0.15)]


def _ottoman(palette: Palette) -> list[Solid]:
    base = block((-0.4, 0.4), (-0.22, 0.22), (0.08, 0.3), mix(palette.cloth, DARK, 0.25))
    return [block(WIDE, (-0.24, 0.24), (0.3, 0.42), palette.cloth), base, *_legs(0.08, DARK, 0.18)]


def _trolley(_: Palette) -> list[Solid]:
    trays = [block(WIDE, (-0.25, 0.25), (z - 0.025, z), WHITE) for z in (0.52, 0.18)]
    corners = [(x, y) for x in (-0.39, 0.39) for y in (-0.22, 0.22)]
    posts = [rod((x, y, 0.08), (x, y, 0.55), 0.014, STEEL) for x, y in corners]
    wheels = [rod((x, y - 0.02, 0.05), (x, y + 0.02, 0.05), 0.05, DARK) for x, y in corners]
    return [*trays, *posts, *wheels]


def _case_colour(name: str, palette: Palette) -> Colour:
    return {
        "fridge": WHITE,
        "cupboard": palette.paint,
        "cabinet": palette.wood,
        "locker": STEEL,
        "pantry": STONE,
        "showcase": mix(palette.paint, DARK, 0.5),
        "wardrobe": mix(palette.wood, DARK, 0.4),
    }[name]


def _container(name: str, drawers: int) -> tuple[Callable[[Palette], list[Solid]], float]:
    return lambda palette: _case(_case_colour(name, palette), drawers), SHELF_HEIGHT


# Each piece's model function, and the height of its surface.
PIECES: dict[str, tuple[Callable[[Palette], list[Solid]], float]] = {
    "counter": (_counter, 0.85),
    "sink": (_sink, 0.85),
    "stove": (_stove, 0.85),
    "fridge": _container("fridge", 1),
    "cupboard": _container("cupboard", 2),
    "cabinet": _container("cabinet", 3),
    "locker": _container("locker", 1),
    "pantry": _container("pantry", 4),
    "showcase": _container("showcase", 2),
    "wardrobe": _container("wardrobe", 1),
    "desk": (_desk, 0.75),
    "sofa": (_sofa, 0.46),
    "shelf": (_shelf, 1.0),
    "dresser": (_dresser, 0.9),
    "sideboard": (_sideboard, 0.78),
    "workbench": (_workbench, 0.88),
    "mantel": (_mantel, 0.96),
    "bookcase": (_bookcase, 0.88),
    "piano": (_piano, 0.98),
    "table": (_table, 0.5),
    "bench": (_bench, 0.42),
    "ottoman": (_ottoman, 0.42),
    "trolley": (_trolley, 0.52),
    "stool": (_stool, 0.46),
    "crate": (_crate, 0.44),
    "chest": (_chest, 0.45),
}


def doors(name: str, palette: Palette, is_open: bool) -> list[Solid]:
    """Two framed panes, hinged at the outer edges."""
    colour = STEEL if name == "fridge" else mix(_case_colour(name, palette), DARK, 0.15)
    low, high, thick = SHELF_HEIGHT - 0.03, ROOF_HEIGHT + 0.03, (-0.02, 0.0)
    solids = []
    for side in (-1, 1):
        free = -side * 0.415
        pane = block((0, free), (-0.012, -0.008), (low, high), (190, 225, 240))
        leaf = [
            block((0, -side * 0.025), thick, (low, high), colour),
            block((free + side * 0.02, free), thick, (low, high), colour),
            block((0, free), thick, (low, low + 0.03), colour),
            block((0, free), thick, (high - 0.04, high), colour),
            block((free + side * 0.02, free + side * 0.006), (-0.05, -0.02), (1.1, 1.25), DARK),
            replace(pane, opacity=0.11, shadow=False),
        ]
        solids += placed(leaf, (side * 0.42, DEEP[0], 0), side * 105 if is_open else 0)
    return solids
