"""An independent plan executor, which follows the rules that the questions state."""

import re


def run(state, answer, capacity, top_only):
    """The table and places at the start and after each move, or None if a move is illegal."""
    history = [[state["table"], *state["start"]]]
    for item, target in re.findall(r"move\(([\w ]+), \w+ (\d+)\)", answer):
        places = [list(held) for held in history[-1]]
        sources = [held for held in places if item in (held[-1:] if top_only else held)]
        if not sources or not 0 < int(target) < len(places):
            return None
        if item in places[int(target)] or len(places[int(target)]) == capacity:
            return None
        sources[0].remove(item)
        places[int(target)].append(item)
        history.append(places)
    return history


def stack_cubes(state, answer):
    history = run(state, answer, 4, top_only=True)
    return history is not None and history[-1][1:] == state["goal"]


def sort_into_bins(state, answer):
    history = run(state, answer, 3, top_only=False)
    return history is not None and [*map(set, history[-1][1:])] == [*map(set, state["goal"])]


def rearrange_objects(state, answer):
    history = run(state, answer, 1, top_only=False)
    return history is not None and history[-1][1:] == state["goal"]
