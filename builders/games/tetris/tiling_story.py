"""Narrates and draws a tiling search: each choice, each dead end, and the backtracking."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from PIL.Image import Image

from zebra_cot.builders import StepRecorder
from zebra_cot.builders.games.tetris.picture import BoardPainter, Piece
from zebra_cot.builders.games.tetris.shapes import Shape, mirrored, named, rotations
from zebra_cot.builders.games.tetris.tiling import DeadEnd, Node, cells_of
from zebra_cot.builders.wording import capital, counted, listed, pick, sentences

ORDINALS = {2: "second", 3: "third", 4: "fourth", 5: "fifth"}


@dataclass(frozen=True)
class TilingStory:
    """`names` are what the thoughts call the pieces, such as "the blue piece"."""

    rng: Random
    painter: BoardPainter
    dark: Shape
    pieces: Sequence[Piece]
    names: Sequence[str]
    title: str = ""

    def record(self, steps: StepRecorder, nodes: Sequence[Node]) -> None:
        """A step for each placement, then the outcome. The search must have placed a piece."""
        path = [nodes[0]]
        for before, now in pairwise(nodes):
            depth = len(now.placed)
            undone, path = path[depth:], [*path[:depth], now]
            if before.dead_end:
                steps.say(
                    self._why_stuck(before, before.dead_end), self._undo(undone, path[-2], now)
                )
            else:
                steps.say(self._choice(before))
            steps.say(self._place(path[-2], now))
            steps.show(self.picture(now))
        last = nodes[-1]
        if last.dead_end is None:
            steps.say_one("No cell is left uncovered.", "That closes the last gap.")
            return
        no_more = pick(
            self.rng,
            "No earlier choice has an alternative left.",
            "There is no untried placement to go back to.",
        )
        if all(len(node.branches) <= 1 for node in nodes):
            no_more = "Nothing can be changed, as I never had a choice."
        steps.say(self._why_stuck(last, last.dead_end), no_more)

    def picture(self, node: Node) -> Image:
        used = dict(node.placed)
        dead_end = node.dead_end
        unplaceable = dead_end.piece if dead_end else None
        status = "dead end" if dead_end else f"{len(used)} of {len(self.pieces)} placed"
        return self.painter.draw(
            capital(f"{self.title}: {status}" if self.title else status) if used else "",
            dark=self.dark,
            pieces=[replace(self.pieces[n], cells=cells_of(mask)) for n, mask in used.items()],
            tray=[
                None if n in used else replace(piece, crossed=n == unplaceable)
                for n, piece in enumerate(self.pieces)
            ],
            crosses=cells_of(dead_end.mask) if dead_end else (),
        )

    def _choice(self, node: Node) -> str:
        count, name = len(node.branches), self.names[node.branches[0].piece]
        if len(node.placed) == len(self.pieces) - 1:
            return pick(
                self.rng,
                f"The gap that remains has the shape of {name}.",
                f"Only {name} is left, and it matches the gap.",
            )
        if not node.cell:
            if count == 1:
                return pick(
                    self.rng,
                    f"{capital(name)} fits in only 1 way, so there is no choice.",
                    f"There is room for {name} in just 1 way.",
                )
            return pick(
                self.rng,
                f"No piece has less room than {name}, which fits in {count} ways.",
                f"{capital(name)} fits in only {count} ways, so I try those in turn.",
            )
        cell = named(cells_of(node.cell))
        by_piece = Counter(branch.piece for branch in node.branches)
        by = listed(f"{count_of} with {self.names[n]}" for n, count_of in by_piece.items())
        by = f"with {name}" if len(by_piece) == 1 else by
        return pick(
            self.rng,
            f"Cell {cell} can be covered in only {counted(count, 'way')}, {by}.",
            f"No cell is harder to reach than {cell}, which can be covered in "
            f"{counted(count, 'way')}, {by}.",
        )

    def _place(self, parent: Node, now: Node) -> str:
        piece, mask = now.placed[-1]
        name = self.names[piece] if parent.cell else "it"
        verb = pick(self.rng, "put", "lay", "place")
        return f"I {verb} {name} on {named(cells_of(mask))}."

    def _why_stuck(self, node: Node, dead_end: DeadEnd) -> str:
        cells = cells_of(dead_end.mask)
        if dead_end.kind == "pocket":
            used = dict(node.placed)
            sizes = sorted(len(p.cells) for n, p in enumerate(self.pieces) if n not in used)
            if len(cells) < sizes[0]:
                which = "the last piece" if len(sizes) == 1 else "the smallest piece left"
                reason = f"{which} has {sizes[0]}"
            else:
                reason = f"no choice among pieces of {listed(sizes)} cells adds up to that"
            verb = pick(self.rng, "cuts off", "shuts in")
            return f"That {verb} {named(cells)}: {counted(len(cells), 'cell')}, but {reason}."
        if dead_end.piece is None:
            return pick(
                self.rng,
                f"Now no remaining piece can cover {named(cells)}.",
                f"However I turn them, the pieces left cannot cover {named(cells)}.",
            )
        name, shape = self.names[dead_end.piece], self.pieces[dead_end.piece].cells
        if dead_end.kind == "piece":
            return f"Now {name} fits nowhere, {pick(self.rng, 'in any rotation', 'turned or not')}."
        if mirrored(cells_of(node.empty)) in rotations(shape):
            return f"The last gap is the mirror image of {name}, which may not be flipped."
        return f"The last gap has the right size, but no rotation of {name} has its shape."

    def _undo(self, undone: Sequence[Node], parent: Node, now: Node) -> str:
        lifted = listed(self.names[node.placed[-1].piece] for node in reversed(undone))
        number = parent.branches.index(now.placed[-1]) + 1
        which = f"the {ORDINALS[number]} way" if number in ORDINALS else "the next way"
        which = "the other way" if len(parent.branches) == 2 else which
        if parent.cell:
            goal = f"to cover {named(cells_of(parent.cell))}"
        else:
            goal = f"to fit {self.names[now.placed[-1].piece] if undone[1:] else 'it'}"
        return sentences(
            "The mistake lies further back, as no other choice is left here." if undone[1:] else "",
            f"I {pick(self.rng, 'take back', 'lift')} {lifted}, and try {which} {goal}.",
        )
