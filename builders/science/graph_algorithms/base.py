"""What the graph tasks share."""

from abc import abstractmethod
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders.science.graph_algorithms.graph import Graph, Waves, shape
from zebra_cot.builders.science.graph_algorithms.layout import (
    connected_sketch,
    has_room_for_weights,
)
from zebra_cot.builders.task import State, Task, retry
from zebra_cot.builders.wording import listed

CROSSINGS = "Edges meet only at the lettered nodes."
WEIGHTINGS_PER_GRAPH = 10


class GraphTask(Task):
    config = "graph_algorithms"
    node_counts: ClassVar[dict[str, tuple[int, int]]]

    def node_count(self, rng: Random, difficulty: str) -> int:
        return rng.randint(*self.node_counts[difficulty])


class UnweightedTask(GraphTask):
    # With no weights to tell them apart, smaller graphs are too few to fill the held-out splits.
    node_counts: ClassVar = {"easy": (11, 12), "medium": (13, 14), "hard": (15, 16)}

    def identity(self, state: State) -> Any:
        """The graph without its letters and layout."""
        return shape([arrow for a, b in state["edges"] for arrow in ((a, b), (b, a))])


class WeightedTask(GraphTask):
    node_counts: ClassVar = {"easy": (7, 7), "medium": (9, 10), "hard": (12, 13)}

    @abstractmethod
    def weigh(self, rng: Random, bare: Graph, difficulty: str) -> State | None:
        """A problem with random weights on this graph, or None if they make it too plain."""

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def attempt() -> State | None:
            bare = self._weighable(rng, difficulty)
            states = (self.weigh(rng, bare, difficulty) for _ in range(WEIGHTINGS_PER_GRAPH))
            return next((state for state in states if state and self.belongs(state, split)), None)

        return retry(attempt)

    def _weighable(self, rng: Random, difficulty: str) -> Graph:
        """A connected graph that has a clear place for every weight."""
        count = self.node_count(rng, difficulty)

        def attempt() -> Graph | None:
            sketch = connected_sketch(rng, count, count * 3 // 2 + rng.randint(0, 1))
            return sketch.graph if sketch and has_room_for_weights(sketch.graph) else None

        return retry(attempt)


def discoveries(waves: Waves, depth: int) -> str:
    """Which node found which in one wave, as in "B leads to C and F; D leads to E"."""
    found = {
        node: [new for new in waves.layers[depth] if waves.parent[new] == node]
        for node in waves.layers[depth - 1]
    }
    return "; ".join(f"{node} leads to {listed(new)}" for node, new in found.items() if new)
