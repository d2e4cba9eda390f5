"""What the graph tasks share."""

from abc import abstractmethod
from random import Random
from typing import Any, ClassVar

from zebra_cot.builders.science.graph_algorithms.graph import Graph, weisfeiler_leman
from zebra_cot.builders.science.graph_algorithms.layout import (
    has_room_for_weights,
    random_connected,
)
from zebra_cot.builders.task import State, Task, retry

CROSSINGS = "Edges meet only at the lettered nodes."
WEIGHT_ATTEMPTS = 10


class GraphTask(Task):
    config = "graph_algorithms"
    node_counts: ClassVar[dict[str, tuple[int, int]]]

    def node_count(self, rng: Random, difficulty: str) -> int:
        return rng.randint(*self.node_counts[difficulty])


class UnweightedTask(GraphTask):
    # With no weights to tell them apart, smaller graphs are too few to fill the held-out splits.
    node_counts: ClassVar = {"easy": (11, 12), "medium": (13, 14), "hard": (15, 16)}

    def identity(self, state: State) -> Any:
        """The graph up to isomorphism."""
        return weisfeiler_leman([arrow for a, b in state["edges"] for arrow in ((a, b), (b, a))])


class WeightedTask(GraphTask):
    node_counts: ClassVar = {"easy": (7, 7), "medium": (9, 10), "hard": (12, 13)}

    @abstractmethod
    def add_weights(self, rng: Random, unweighted: Graph, difficulty: str) -> State | None:
        """A problem with random weights on this graph, or None if they make it trivial."""

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        def attempt() -> State | None:
            unweighted = self.sample_unweighted(rng, difficulty)
            states = (self.add_weights(rng, unweighted, difficulty) for _ in range(WEIGHT_ATTEMPTS))
            return next((state for state in states if state and self.belongs(state, split)), None)

        return retry(attempt)

    def sample_unweighted(self, rng: Random, difficulty: str) -> Graph:
        """A connected graph that has room for every weight's label."""
        count = self.node_count(rng, difficulty)

        def attempt() -> Graph | None:
            builder = random_connected(rng, count, count * 3 // 2 + rng.randint(0, 1))
            return builder.graph if builder and has_room_for_weights(builder.graph) else None

        return retry(attempt)
