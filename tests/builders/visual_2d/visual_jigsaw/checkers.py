"""Each answer is carried out on the pixels, and must give the picture back."""

import json
import re
from string import ascii_uppercase

from PIL import Image

from tests.builders.visual_2d.support import task_named
from zebra_cot.builders.visual_2d.visual_jigsaw.holes import outline_of


def _painted(name, state):
    return task_named("visual_jigsaw", name).painted(state).image


def _tiles(picture, rows, columns):
    size = 6 * (picture.width // (6 * max(rows, columns)))
    left, top = (picture.width - columns * size) // 2, (picture.height - rows * size) // 2
    return [
        picture.crop((x, y, x + size, y + size))
        for y in range(top, top + rows * size, size)
        for x in range(left, left + columns * size, size)
    ]


def missing_pieces(state, answer, picture=None):
    picture, size = picture or _painted("missing_pieces", state), state["size"]
    restoring = []
    for option, letter in enumerate(ascii_uppercase[: len(state["holes"][0]["pieces"])]):
        filled = picture.copy()
        for hole in state["holes"]:
            x, y = hole["pieces"][option]
            mask = outline_of(state["shape"], size, hole["outline"]).mask
            filled.paste(picture.crop((x, y, x + size, y + size)), tuple(hole["at"]), mask)
        if filled.tobytes() == picture.tobytes():
            restoring.append(letter)
    return restoring == [answer]


def order_tiles(state, answer, picture=None):
    tiles = _tiles(picture or _painted("order_tiles", state), state["rows"], state["columns"])
    names = "PQRSTUVWX" if len(tiles) < 10 else [f"T{n + 1}" for n in range(len(tiles))]
    shown = {name: tiles[home] for name, home in zip(names, state["homes"], strict=False)}
    given, distinct = re.findall(r"\w+", answer), {tile.tobytes() for tile in tiles}
    is_in_order = [shown.get(name) for name in given] == tiles
    return len(distinct) == len(tiles) and is_in_order and given[0] == names[state["corner"]]


def turn_tiles(state, answer, picture=None):
    tiles = _tiles(picture or _painted("turn_tiles", state), state["rows"], state["side"])
    restoring = []
    for tile, turn in zip(tiles, state["turned_left"], strict=True):
        shown = tile.rotate(turn, Image.Resampling.NEAREST)
        restoring.append([a for a in (0, 90, 180, 270) if shown.rotate(-a) == tile])
    return restoring[state["upright"]] == [0] and restoring == [[a] for a in json.loads(answer)]
