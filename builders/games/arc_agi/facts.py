"""Computes true statements about grids, for the thoughts."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from random import Random

from zebra_cot.builders.drawing import Cell
from zebra_cot.builders.games.arc_agi.boards import (
    COLOUR_NAMES,
    Board,
    Pair,
    bounds,
    differences,
    left_right,
    only_adds,
    same_silhouette,
    size,
    tally,
    upside_down,
)
from zebra_cot.builders.wording import counted, listed, pick

MAX_CHANGES = 3
MAX_FACTS = 3


def dimensions(board: Board) -> str:
    return f"{len(board)} by {len(board[0])}"


def colour_at(board: Board, cell: Cell) -> str:
    return COLOUR_NAMES[board[cell[0]][cell[1]]]


def extent(cells: Collection[Cell]) -> str:
    """As in "rows 2 to 4 and column 3"."""
    top, left, bottom, right = bounds(cells)
    return f"{_span('row', top, bottom)} and {_span('column', left, right)}"


def changes(before: Board, after: Board) -> str:
    """As in "3 cells turn from black to red", for boards of one size that differ."""
    kinds = Counter((colour_at(before, c), colour_at(after, c)) for c in differences(before, after))
    total = kinds.total()
    if len(kinds) == 1:
        ((old, new),) = kinds
        return f"{counted(total, 'cell turns', 'cells turn')} from {old} to {new}"
    if len({new for _, new in kinds}) == 1:
        return f"{total} cells turn {next(iter(kinds))[1]}"
    parts = [f"{n} from {old} to {new}" for (old, new), n in kinds.most_common(MAX_CHANGES)]
    joint = ", among them" if len(kinds) > MAX_CHANGES else ":"
    return f"{total} cells change{joint} {listed(parts)}"


def counts(cells: Counter[str]) -> str:
    """As in "3 blue and 4 red"."""
    return listed(f"{cells[x]} {COLOUR_NAMES[x]}" for x in sorted(cells)) if cells else "absent"


def count_difference(board: Board, goal: Board, noun: str) -> str:
    """The first colour of which they have different numbers of cells, as a clause, or nothing."""
    mine, wanted = tally(board), tally(goal)
    for digit in sorted(mine | wanted):
        if mine[digit] != wanted[digit]:
            cells = counted(mine[digit], f"{COLOUR_NAMES[digit]} cell")
            return f"I have {cells}, but the {noun} has {wanted[digit]}"
    return ""


def find(part: Board, whole: Board) -> Cell | None:
    """The top left cell of the first occurrence of `part` in `whole`."""
    rows, columns = size(part)
    for top in range(len(whole) - rows + 1):
        for left in range(len(whole[0]) - columns + 1):
            if all(whole[top + n].startswith(line, left) for n, line in enumerate(part)):
                return top, left
    return None


def shared_facts(pairs: Sequence[Pair]) -> list[str]:
    """The strongest clause on each topic that is true of every pair."""
    first, *others = (list(_facts(*pair)) for pair in pairs)
    topics: dict[str, str] = {}
    for fact in first:
        if all(fact in other for other in others):
            topics.setdefault(*fact)
    return list(topics.values())


def overview(rng: Random, facts: Sequence[str]) -> str:
    if not facts:
        return ""
    *most, last = facts[:MAX_FACTS]
    clauses = f"{', '.join(most)}, and {last}" if most else last
    return f"{pick(rng, 'In every example', 'Across the examples')}, {clauses}."


def _span(noun: str, first: int, last: int) -> str:
    return f"{noun} {first + 1}" if first == last else f"{noun}s {first + 1} to {last + 1}"


def _facts(given: Board, wanted: Board) -> Iterator[tuple[str, str]]:
    """(topic, clause) pairs that are true of the pair, strongest first."""
    yield from (("size", clause) for clause in _sizes(given, wanted))
    before, after = tally(given), tally(wanted)
    if size(given) == size(wanted):
        if only_adds(given, wanted):
            yield "cells", "only black cells change"
        if same_silhouette(given, wanted):
            yield "cells", "the shapes stay where they are and only their colours change"
        if only_adds(wanted, given):
            yield "cells", "cells are only erased"
    elif find(wanted, given) and len(wanted) * len(wanted[0]) > 1:
        yield "cells", "the output is a piece of the input"
    elif find(given, wanted):
        yield "cells", "the output contains the input"
    if before == after:
        yield "cells", "every colour but black keeps its number of cells"
    if new := sorted(after.keys() - before.keys()):
        names = listed(COLOUR_NAMES[digit] for digit in new)
        yield "colours", f"the output brings in {names}"
        yield "colours", "the output has a colour that the input lacks"
    else:
        if before.keys() - after.keys():
            yield "colours", "some colour of the input disappears"
        if after:
            yield "colours", "no new colour is painted"
    for reflect, kind in (left_right, "left-right"), (upside_down, "top-bottom"):
        if reflect(wanted) == wanted and reflect(given) != given and min(size(wanted)) > 1:
            yield "symmetry", f"the output gains {kind} symmetry"


def _sizes(given: Board, wanted: Board) -> Iterator[str]:
    (rows, columns), (new_rows, new_columns) = size(given), size(wanted)
    if (rows, columns) == (new_rows, new_columns):
        yield "the grid keeps its size"
    if (columns, rows) == (new_rows, new_columns):
        yield "height and width trade places"
    ratios = _ratio(rows, new_rows), _ratio(columns, new_columns)
    if all(ratios):
        yield f"the output is {ratios[0]} tall and {ratios[1]} wide as the input"
    yield f"the output is {dimensions(wanted)}"
    if new_rows * new_columns != rows * columns:
        more = "more" if new_rows * new_columns > rows * columns else "fewer"
        yield f"the output has {more} cells than the input"


def _ratio(old: int, new: int) -> str:
    if new % old:
        return "half as" if old == 2 * new else ""
    return {1: "just as", 2: "twice as"}.get(new // old, f"{new // old} times as")
