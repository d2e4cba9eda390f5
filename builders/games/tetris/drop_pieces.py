"""Find the column heights after some pieces are dropped and the full rows are cleared."""

from collections.abc import Sequence
from random import Random

from zebra_cot.builders import Explanation, State, StepRecorder, Style, Task, register_task, retry
from zebra_cot.builders.games.cells import from_rows
from zebra_cot.builders.games.tetris.picture import BoardPainter, Piece, piece_colour
from zebra_cot.builders.games.tetris.shapes import Shape, polyominoes, rotations, to_rows
from zebra_cot.builders.games.tetris.well import Well, after_clearing
from zebra_cot.builders.wording import counted, listed, pick, sentences

WELLS = {"easy": (8, 6), "medium": (9, 7), "hard": (10, 8)}
PIECES = {"easy": 2, "medium": 4, "hard": 7}
MIN_CLEARS = {"easy": 1, "medium": 2, "hard": 3}
GAMES_TRIED = 10


@register_task
class DropPieces(Task):
    """Drop tetrominoes into a well, clear the full rows, and give the columns' heights."""

    config = "tetris"
    name = "drop_pieces"
    answer_type = "list"
    draws_tiny = True

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        size = WELLS[difficulty]

        def attempt() -> State | None:
            well = _random_well(rng, *size)
            state = {"grid": to_rows(well.blocks, size)}
            for _ in range(GAMES_TRIED if self.belongs(state, split) else 0):
                if drops := _play(rng, well, difficulty):
                    return {**state, **drops}
            return None

        return retry(attempt)

    def identity(self, state: State) -> list[int]:
        """The relative column heights, up to reflection. Buried rows do not affect the split."""
        heights = _well(state).heights
        skyline = [height - min(heights) for height in heights]
        return min(skyline, skyline[::-1])

    def answer(self, state: State) -> str:
        well = _well(state)
        for rows, left in zip(state["pieces"], state["columns"], strict=True):
            well = well.plus(well.landing(from_rows(rows), left)).cleared()
        return str(well.heights)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        well = _well(state)
        levels = [str(well.level(row)) for row in range(well.rows)]
        painter = BoardPainter(style, (well.rows, well.columns), row_names=levels)
        tray: list[Piece | None] = [
            Piece(from_rows(rows), piece_colour(number), str(number + 1))
            for number, rows in enumerate(state["pieces"])
        ]
        question = painter.draw(dark=well.blocks, tray=tray), _question(rng, state["columns"])
        old, landed = well.blocks, list[Piece]()
        steps = StepRecorder(rng, f"At the start the columns stand {listed(well.heights)} high.")
        for number, left in enumerate(state["columns"]):
            cells = well.landing(from_rows(state["pieces"][number]), left)
            steps.say(_fall(rng, well, number + 1, cells))
            well, tray[number] = well.plus(cells), None
            landed.append(Piece(cells, piece_colour(number)))
            full, caption = well.full_rows(), f"Piece {number + 1} lands"
            steps.show(painter.draw(caption, dark=old, pieces=landed, tray=tray, struck_rows=full))
            if not full:
                steps.say(_no_clear(rng, well, cells))
                continue
            steps.say(_clear(rng, well, full))
            well, old = well.cleared(), after_clearing(old, full)
            landed = [Piece(after_clearing(piece.cells, full), piece.colour) for piece in landed]
            caption = f"{counted(len(full), 'row')} cleared after piece {number + 1}"
            steps.show(painter.draw(caption, dark=old, pieces=landed, tray=tray))
            steps.say(f"The columns now stand {listed(well.heights)} high.")
        last = "" if full else f"The columns end up {listed(well.heights)} high."
        steps.say("That was the last piece.", last)
        return steps.explanation(*question)


def _well(state: State) -> Well:
    return Well(len(state["grid"]), len(state["grid"][0]), from_rows(state["grid"]))


def _random_well(rng: Random, rows: int, columns: int) -> Well:
    """A random stack of blocks, with a hole in each row that would otherwise be full."""
    heights = [rng.randint(0, 4) for _ in range(columns)]
    blocks = {(rows - 1 - n, column) for column, high in enumerate(heights) for n in range(high)}
    holes = {(rows - 1 - n, rng.randrange(columns)) for n in range(min(heights))}
    return Well(rows, columns, frozenset(blocks - holes))


def _play(rng: Random, well: Well, difficulty: str) -> State | None:
    """Choose the drops by a noisy greedy policy that keeps the stack low and avoids holes."""
    pieces, columns, clears = [], [], 0
    for shape in rng.sample(polyominoes(4), PIECES[difficulty]):
        moves = [
            (_cost(well, cells) + 4 * rng.random(), left, rotation, cells)
            for rotation in rotations(shape)
            for left, cells in well.landings(rotation).items()
        ]
        if not moves:
            return None
        _, left, rotation, cells = min(moves, key=lambda move: move[0])
        pieces.append(to_rows(rotation))
        columns.append(left)
        well = well.plus(cells)
        if well.full_rows():
            well, clears = well.cleared(), clears + 1
    return {"pieces": pieces, "columns": columns} if clears >= MIN_CLEARS[difficulty] else None


def _cost(well: Well, cells: Shape) -> float:
    holes = sum(level - 1 - well.heights[c] for c, level in _underside(well, cells).items())
    return 2 * holes + sum(well.level(row) for row, _ in cells) / 3


def _underside(well: Well, cells: Shape) -> dict[int, int]:
    """The level of a piece's lowest cell in each of its columns."""
    return {column: well.level(row) for row, column in sorted(cells)}


def _fall(rng: Random, well: Well, number: int, cells: Shape) -> str:
    underside = dict(sorted(_underside(well, cells).items()))
    rests = [column for column, level in underside.items() if level == well.heights[column] + 1]
    hangs = [column for column in underside if column not in rests]
    below = listed(well.heights[column] for column in underside)
    if hangs:
        touch = pick(rng, "touches down", "is stopped")
        stop = f"It {touch} in {_columns(rests)}, leaving space under it in {_columns(hangs)}."
    else:
        stop = pick(rng, "It lands with no space under it.", "Its underside fits there exactly.")
    return sentences(
        f"Piece {number} {pick(rng, 'falls', 'comes down')} in {_columns(list(underside))}, "
        f"of height{'s' if len(underside) > 1 else ''} {below}.",
        stop,
        f"Its lowest cell ends up in row {min(underside.values())}.",
    )


def _no_clear(rng: Random, well: Well, cells: Shape) -> str:
    row = min(sorted({row for row, _ in cells}, reverse=True), key=lambda r: len(well.gaps(r)))
    if len({row for row, _ in cells}) == 1:
        return f"Row {well.level(row)} is still open in {_columns(well.gaps(row))}, so it stays."
    return (
        f"{pick(rng, 'No row clears', 'No row is full')}: the fullest that it reaches, "
        f"row {well.level(row)}, is still open in {_columns(well.gaps(row))}."
    )


def _clear(rng: Random, well: Well, full: list[int]) -> str:
    levels = listed(sorted(well.level(row) for row in full))
    verb = pick(rng, "completes", "fills")
    if len(full) == 1:
        return f"That {verb} row {levels}, so I remove it and lower whatever is above by 1."
    return f"That {verb} rows {levels}, so I remove them and lower whatever is above into the gap."


def _columns(columns: Sequence[int]) -> str:
    return f"column{'s' if columns[1:] else ''} {listed(column + 1 for column in columns)}"


def _question(rng: Random, columns: Sequence[int]) -> str:
    lefts = listed(column + 1 for column in columns)
    return sentences(
        f"The {len(columns)} pieces below the well are dropped into it one by one, from left to "
        f"right, turned as shown. Their leftmost cells are in columns {lefts} respectively.",
        "A piece falls straight down until it meets a block or the floor. Then every full row "
        "disappears and the rows above move down whole: blocks never fall into holes.",
        "Columns count from 1 at the left, and rows from 1 at the bottom. A column's height is "
        "the row of its highest block, or 0 if it is empty.",
        pick(
            rng,
            "List the final heights of all the columns, from left to right.",
            "How high is each column at the end? Give the numbers as a list, from left to right.",
        ),
    )
