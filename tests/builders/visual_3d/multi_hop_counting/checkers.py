"""An independent implementation of the operations, on a plain list."""


def scenes(state):
    """The objects at the start and after each step. Added ones have no known position."""
    objects = [
        {"colour": colour, "shape": shape, "x": place[0]}
        for (colour, shape), place in zip(state["objects"], state["places"], strict=False)
    ]
    history = [objects]
    for step in state["operations"]:
        objects = [dict(item) for item in objects]
        named = having(objects, step.get("group"))
        if step["kind"] == "remove_end":
            named.sort(key=lambda item: item["x"] * (1 if step["end"] == "left" else -1))
            del named[step["count"] :]
        if step["kind"] in ("remove", "remove_end"):
            objects = [item for item in objects if item not in named]
        elif step["kind"] in ("paint", "swap"):
            attribute = "colour" if step["kind"] == "paint" else "shape"
            for item in named:
                item[attribute] = step[attribute]
        else:
            new = {"colour": step["colour"], "shape": step["shape"], "x": None}
            objects += [new] * (step["count"] if step["kind"] == "add" else len(named))
        history.append(objects)
    return history


def having(objects, word):
    return [item for item in objects if word == item["colour"] or word == item["shape"]]


def _final_groups(state):
    return [having(scenes(state)[-1], word) for word in state["groups"]]


def count_after_changes(state, answer):
    return int(answer) == len(_final_groups(state)[0])


def compare_counts(state, answer):
    first, second = _final_groups(state)
    return int(answer) == len(first) - len(second)


def what_remains(state, answer):
    words = {item[key] for item in _final_groups(state)[0] for key in ("colour", "shape")}
    return set(answer.split(", ")) == words - set(state["groups"])
