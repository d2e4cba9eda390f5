"""The maximum-weight independent set of a tree, by dynamic programming from the leaves up."""

from collections.abc import Collection
from random import Random
from statistics import mean

from PIL.Image import Image

from zebra_cot.builders import Explanation, State, StepRecorder, Style, register_task, retry
from zebra_cot.builders.drawing.graphs import GraphPainter
from zebra_cot.builders.science.competitive_programming.base import ContestTask, added
from zebra_cot.builders.science.graph_algorithms.graph import NAMES
from zebra_cot.builders.wording import listed

NODE_COUNTS = {"easy": 7, "medium": 10, "hard": 13}
LEVELS = {"easy": 3, "medium": 4, "hard": 5}
MAX_LEAVES = 6
HALF_NODE = 39 + 23j
STORIES = (
    "The chart shows a firm's staff, and how much each would add to a party. Nobody will come "
    "together with their direct manager.",
    "The chart shows towns linked by roads, and what a shop would earn in each. Two towns that "
    "share a road cannot both have a shop.",
    "The chart shows relay masts linked by cables, and how many homes each would serve. Two masts "
    "that share a cable cannot both be switched on.",
)


class ValuedTree:
    """Nodes are numbered level by level from the root, 0."""

    def __init__(self, state: State) -> None:
        self.values: list[int] = state["values"]
        self.parents: list[int] = state["parents"]
        self.nodes = range(len(self.values))
        self.children = [[c for c in self.nodes if self.parents[c] == n] for n in self.nodes]
        self.depth = [0]
        for parent in self.parents[1:]:
            self.depth.append(self.depth[parent] + 1)
        # The best total of each node's subtree, with the node, and without it.
        self.best: dict[int, tuple[int, int]] = {}
        for node in reversed(self.nodes):
            self.best[node] = sum(self.terms_with(node)), sum(self.terms_without(node))

    def terms_with(self, node: int) -> list[int]:
        return [self.values[node], *(self.best[child][1] for child in self.children[node])]

    def terms_without(self, node: int) -> list[int]:
        return [max(self.best[child]) for child in self.children[node]]

    def chosen(self) -> list[int]:
        chosen: list[int] = []
        for node in self.nodes:
            if self.parents[node] not in chosen and self.best[node][0] >= self.best[node][1]:
                chosen.append(node)
        return chosen

    def leaves(self, node: int = 0) -> list[int]:
        """From left to right."""
        return [leaf for child in self.children[node] for leaf in self.leaves(child)] or [node]


@register_task
class TreeSelection(ContestTask):
    """Choose the most valuable nodes of a tree, no two of them neighbours."""

    name = "tree_selection"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        count = NODE_COUNTS[difficulty]

        def attempt() -> State | None:
            # Parents in ascending order number the nodes level by level.
            parents = [-1, 0, *sorted(rng.randrange(max(0, n - 5), n - 1) for n in range(2, count))]
            state = {"parents": parents, "values": [rng.randint(1, 15) for _ in parents]}
            tree = ValuedTree(state)
            if tree.depth[-1] + 1 != LEVELS[difficulty] or len(tree.leaves()) > MAX_LEAVES:
                return None
            even = sum(tree.values[node] for node in tree.nodes if tree.depth[node] % 2 == 0)
            return None if max(tree.best[0]) in (even, sum(tree.values) - even) else state

        return retry(attempt)

    def identity(self, state: State) -> list[list[int]]:
        """The values at the ends of each edge, whichever node is drawn as the root."""
        values = state["values"]
        links = zip(values[1:], state["parents"][1:], strict=True)
        return sorted(sorted((value, values[parent])) for value, parent in links)

    def answer(self, state: State) -> str:
        return str(max(ValuedTree(state).best[0]))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        tree = ValuedTree(state)
        steps = StepRecorder(rng)
        steps.say_one(
            "Taking every other level is allowed, but different branches may want otherwise.",
            "A branch affects the rest of the tree only through its top node.",
        )
        steps.say(
            "So I give each node two numbers: the best of its branch with it, then without it. "
            "With it, its children stay out. Without it, each child gives its larger number."
        )
        done = tree.leaves()
        steps.say("A leaf gives its own value, or 0.")
        steps.show(_draw(style, tree, "The leaves", done, done))
        for depth in reversed(range(tree.depth[-1])):
            level = [n for n in tree.nodes if tree.depth[n] == depth and tree.children[n]]
            names = listed(NAMES[node] for node in level)
            steps.say(f"All the children of {names} now have their numbers.")
            for node in level:
                steps.say(
                    f"With {NAMES[node]}: {added(tree.terms_with(node))}; "
                    f"without it: {added(tree.terms_without(node))}."
                )
            done = [*done, *level]
            steps.show(_draw(style, tree, f"Work out {names}", done, level), reveals=depth == 0)
        chosen = tree.chosen()
        steps.say(
            f"The larger number at the root is {max(tree.best[0])}. To check it I go back down, "
            "taking a node if its parent is out and its first number is at least its second."
        )
        steps.show(_draw(style, tree, "The choice", done, chosen, "green"))
        steps.say(
            f"No two of {listed(NAMES[node] for node in chosen)} are linked, and they give "
            f"{added([tree.values[node] for node in chosen])}."
        )
        question = f"{rng.choice(STORIES)} What is the greatest total that can be reached?"
        return steps.explanation(_draw(style, tree), question)


def _draw(
    style: Style,
    tree: ValuedTree,
    caption: str = "",
    done: Collection[int] = (),
    marked: Collection[int] = (),
    colour: str = "yellow",
) -> Image:
    leaves, titles = tree.leaves(), [f"{NAMES[n]}: {tree.values[n]}" for n in tree.nodes]
    at = [
        complex(
            6 + 500 * (mean(map(leaves.index, tree.leaves(node))) + 0.5) / len(leaves),
            80 + 390 * tree.depth[node] / tree.depth[-1],
        )
        for node in tree.nodes
    ]
    down = 1j * (HALF_NODE.imag - 1)
    paths = {node: [at[tree.parents[node]] + down, at[node] - down] for node in tree.nodes[1:]}
    painter = GraphPainter(style, dict(zip(titles, at, strict=True)), paths, half=HALF_NODE)
    fills = {titles[node]: style.theme.tint(colour) for node in marked}
    notes = {titles[node]: "{} | {}".format(*tree.best[node]) for node in done}
    return painter.draw(caption, fills, notes=notes)
