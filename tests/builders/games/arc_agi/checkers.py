"""An independent implementation of the rules, with NumPy and SciPy."""

import json
from functools import partial

import numpy as np
from scipy import ndimage

EIGHT = np.ones((3, 3), bool)
# The quarter turns that make each direction point down.
TURNS = {"down": 0, "left": 1, "up": 2, "right": 3}


def array(rows):
    return np.array([list(map(int, row)) for row in rows])


def masks(grid):
    labels, count = ndimage.label(grid)
    return [labels == label for label in range(1, count + 1)]


def box(mask):
    return ndimage.find_objects(mask.astype(int))[0]


def border(grid):
    return ~np.pad(np.ones_like(grid, bool)[1:-1, 1:-1], 1)[: len(grid), : len(grid[0])]


def chosen(grid, which):
    shapes = masks(grid)
    areas = [shape.sum() for shape in shapes]
    test = {
        "largest": lambda shape: shape.sum() == max(areas),
        "smallest": lambda shape: shape.sum() == min(areas),
        "lone": lambda shape: shape.sum() == 1,
        "at_edge": lambda shape: shape[border(grid)].any(),
        "rectangles": lambda shape: shape[box(shape)].all(),
    }[which]
    return sum(filter(test, shapes), np.zeros_like(grid)) > 0


def towards(way, downwards):
    return lambda grid: np.rot90(downwards(np.rot90(grid, TURNS[way])), -TURNS[way])


def under(grid, layer):
    return np.where(grid > 0, grid, layer)


def crop(grid):
    return grid[box(grid > 0)] if grid.any() else grid


def square_off(grid):
    out = grid.copy()
    for shape in masks(grid):
        out[box(shape)] = under(out[box(shape)], grid[shape][0])
    return out


def flip_each(grid, axis):
    out = np.zeros_like(grid)
    for shape in masks(grid):
        out[box(shape)] = under(np.flip((grid * shape)[box(shape)], axis), out[box(shape)])
    return out


def slide(grid):
    layers = [grid * shape for shape in masks(grid)]
    for _ in range(grid.size):
        before = sum(layers, 0 * grid)
        for number, layer in enumerate(layers):
            lower = np.roll(layer, 1, 0)
            if not layer[-1].any() and not (lower * (sum(layers) - layer)).any():
                layers[number] = lower
        if np.array_equal(before, sum(layers, 0 * grid)):
            break
    return before


def pour(grid):
    return np.take_along_axis(grid, np.argsort(grid > 0, 0, kind="stable"), 0)


def shift(grid):
    return grid if grid[-1].any() else np.roll(grid, 1, 0)


def blend(grid, pick):
    out = grid.copy()
    for shape in masks(grid):
        colours, counts = np.unique(grid[shape], return_counts=True)
        if len(colours) == len(set(counts)) == 2:
            out[shape] = pick(grid[shape], *colours[counts.argsort()])
    return out


def lowest_rows(grid):
    out = np.zeros_like(grid, bool)
    for shape in masks(grid):
        last = box(shape)[0].stop - 1
        out[last] |= shape[last]
    return out


def extend(grid, behind):
    out = grid.copy()
    for row, column in np.argwhere(chosen(grid, "lone")):
        gaps = grid[row + 1 :, column] == 0
        out[row + 1 :, column][gaps if behind else np.cumprod(gaps) > 0] = grid[row, column]
    return out


def join(grid):
    out, lone = grid.copy(), chosen(grid, "lone")
    for row, column in np.argwhere(lone):
        for end in row + 1 + np.flatnonzero(grid[row + 1 :, column])[:1]:
            if lone[end, column] and grid[end, column] == grid[row, column]:
                out[row:end, column] = grid[row, column]
    return out


def mirror(grid, axis):
    return np.concatenate([grid, np.flip(grid, axis)], axis)


CUTS = {
    "crop": crop,
    "top_half": lambda g: g[: -(-len(g) // 2)],
    "bottom_half": lambda g: g[len(g) // 2 :],
    "left_half": lambda g: g[:, : -(-len(g.T) // 2)],
    "right_half": lambda g: g[:, len(g.T) // 2 :],
}
ROTATIONS = {
    "flip_across": np.fliplr,
    "flip_down": np.flipud,
    "half_turn": np.flip,
    "clockwise": partial(np.rot90, k=-1),
    "anticlockwise": np.rot90,
    "transpose": np.transpose,
}
GROWTHS = {
    "double": lambda g: g.repeat(2, 0).repeat(2, 1),
    "triple": lambda g: g.repeat(3, 0).repeat(3, 1),
    "repeat_right": lambda g: np.tile(g, (1, 2)),
    "repeat_below": lambda g: np.tile(g, (2, 1)),
    "mirror_right": partial(mirror, axis=1),
    "mirror_below": partial(mirror, axis=0),
    "kaleidoscope": lambda g: mirror(mirror(g, 0), 1),
    "nest": lambda g: np.kron(g > 0, g),
}
FILTERS = {
    **{f"keep_{w}": lambda g, w=w: g * chosen(g, w) for w in ("largest", "smallest")},
    **{
        f"erase_{w}": lambda g, w=w: g * ~chosen(g, w)
        for w in ("largest", "smallest", "lone", "at_edge", "rectangles")
    },
}
RESHAPES = {
    "square_off": square_off,
    "flip_each_across": partial(flip_each, axis=1),
    "flip_each_down": partial(flip_each, axis=0),
}
MOVES = {
    "crop": crop,
    **{f"{f.__name__}_{way}": towards(way, f) for f in (slide, pour, shift) for way in TURNS},
}
BLENDS = {
    "spread_rare": partial(blend, pick=lambda _, rare, common: rare),
    "spread_common": partial(blend, pick=lambda _, rare, common: common),
    "swap_colours": partial(blend, pick=lambda old, rare, common: rare + common - old),
}
LINES = {
    "join_down": join,
    "join_across": towards("right", join),
    "join_both": lambda g: under(join(g), towards("right", join)(g)),
    **{
        f"{kind}_{way}": towards(way, partial(extend, behind=kind == "beam"))
        for kind in ("ray", "beam")
        for way in ("right", "down")
    },
}
SYMMETRIES = {
    "symmetric_across": lambda g: under(g, np.fliplr(g)),
    "symmetric_down": lambda g: under(g, np.flipud(g)),
    "symmetric_turn": lambda g: under(g, np.flip(g)),
}
# These give the cells to paint.
WHOLES = {
    f"paint_{w}": partial(chosen, which=w) for w in ("largest", "smallest", "at_edge", "rectangles")
}
PARTS = {
    "paint_interior": lambda g: ndimage.binary_erosion(g, EIGHT),
    **{
        f"paint_{side}": towards(way, lowest_rows)
        for side, way in zip(("bottom", "left", "top", "right"), TURNS, strict=True)
    },
}
FILLS = {
    "fill_enclosed": lambda g: ndimage.binary_fill_holes(g) & (g == 0),
    "fill_boxes": lambda g: square_off(g) != g,
    "outline": lambda g: ndimage.binary_dilation(g, EIGHT) & (g == 0),
}
PAINTERS = WHOLES | PARTS | FILLS
FAMILIES = [
    (CUTS, ROTATIONS, GROWTHS),
    (FILTERS, RESHAPES, MOVES),
    (BLENDS, WHOLES, PARTS),
    (LINES, SYMMETRIES, FILLS),
]
STEPS = {name: step for family in FAMILIES for stage in family for name, step in stage.items()}


def apply(codes, grid):
    for code in codes:
        name, _, colour = code.partition(":")
        grid = np.where(STEPS[name](grid), int(colour), grid) if colour else STEPS[name](grid)
    return grid


def fits(codes, pairs):
    return all(np.array_equal(apply(codes, array(p["input"])), array(p["output"])) for p in pairs)


def panels(grid, wall):
    found = ndimage.find_objects(ndimage.label(grid != int(wall))[0]) if wall else [...]
    return [grid[box] for box in found]


def walled(grids, wall):
    height = max(map(len, grids))
    padded = [
        np.pad(g, ((0, height - len(g)), (0, 1)), constant_values=int(wall or 0)) for g in grids
    ]
    return np.hstack(padded)[:, :-1]


def rules(state):
    ends = np.cumsum(state.get("panel_steps", [len(state["rule"])]))[:-1]
    return [codes.tolist() for codes in np.split(np.array(state["rule"]), ends)]


def output_of(state, rows):
    wall = state.get("wall")
    pairs = zip(rules(state), panels(array(rows), wall), strict=True)
    return walled([apply(*pair) for pair in pairs], wall)


def follows_the_examples(state, answer):
    """test_rules.py shows, by trying every rule, that no other answer does."""
    shown = (
        np.array_equal(output_of(state, p["input"]), array(p["output"])) for p in state["train"]
    )
    return all(shown) and json.loads(answer) == output_of(state, state["test"]).tolist()


arc_geometry = arc_objects = arc_colour = arc_completion = follows_the_examples
