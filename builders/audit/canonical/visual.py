"""Canonical forms of the 2D and 3D visual tasks.

Objects lose their names and colours, and those that the solution never touches are dropped.
Locations keep their names, since otherwise all short plans would be equivalent.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from zebra_cot.builders.audit.canonical.forms import Form, symmetries

State = Mapping[str, Any]


def household_plan(state: State) -> Any:
    """How many objects move between each pair of locations, and how their conditions change."""
    transfers: Counter[str] = Counter()
    for thing in state["things"]:
        (source, was), (destination, wanted) = thing["start"], thing["goal"]
        washed = was == "dirty" != wanted
        gained = wanted if wanted not in (was, "plain") else ""
        if source != destination or washed or gained:
            transfers[f"{source} > {destination}, {washed}, {gained}"] += 1
    return sorted(transfers.items())


def arm_moves(state: State) -> Any:
    """Where each object that must move starts and ends, up to left-right reflection."""

    def positions(places: list[list[str]]) -> dict[str, tuple[int, list[str]]]:
        return {
            item: (number, held[:height] if state["stacked"] else [])
            for number, held in enumerate(places, 1)
            for height, item in enumerate(held)
        }

    def trips(step: int) -> list[list[int]]:
        start, goal = positions(state["start"][::step]), positions(state["goal"][::step])
        start |= {item: (0, []) for item in state["table"]}
        moving = {item for item in goal if start[item] != goal[item]}
        return sorted(
            [
                number
                for place, below in (start[item], goal[item])
                for number in (place, len(moving.intersection(below)))
            ]
            for item in moving
        )

    return min(trips(1), trips(-1))


def counting(state: State) -> Any:
    """The history of each object that an operation selects or adds, or that the answer counts."""
    histories, asked = _histories(state), state["groups"]
    return [
        [step["kind"].replace("swap", "paint") for step in state["operations"]],
        min(
            sorted(
                [events, flags]
                for attributes, events in histories
                if any(flags := [group in attributes for group in groups]) or _took_part(events)
            )
            for groups in (asked, asked[::-1])
        ),
    ]


def remaining(state: State) -> Any:
    """As `counting`, and which of the objects asked about are alike at the end."""
    alike: dict[str, list[str]] = {}
    for attributes, events in _histories(state):
        if state["groups"][0] in attributes:
            alike.setdefault(" ".join(attributes), []).append(events)
    return [counting(state), sorted(map(sorted, alike.values()))]


def _histories(state: State) -> list[tuple[list[str], str]]:
    """Each object's final colour and shape, and its history: x where selected, + where added."""
    objects = [list(attributes) for attributes in state["objects"]]
    events = [""] * len(objects)
    for done, step in enumerate(state["operations"]):
        kind = step["kind"]
        picked = [n for n, attributes in enumerate(objects) if step.get("group") in attributes]
        if kind == "remove_end":
            sign = 1 if step["end"] == "left" else -1
            picked = sorted(picked, key=lambda n: sign * state["places"][n][0])[: step["count"]]
        events = [past + ".x"[n in picked] for n, past in enumerate(events)]
        if kind.startswith("add"):
            count = step.get("count", len(picked))
            objects += [[step["colour"], step["shape"]]] * count
            events += ["." * done + "+"] * count
            continue
        for n in picked:
            altered = [step.get("colour", objects[n][0]), step.get("shape", objects[n][1])]
            objects[n] = [] if kind.startswith("remove") else altered
    return list(zip(objects, events, strict=True))


def _took_part(events: str) -> bool:
    return "x" in events or "+" in events


def chart_readings(state: State) -> Any:
    year = state["year"]
    towns = [c["town"] if c.get("year", year) == year else None for c in state["charts"]]
    figures = [chart["values"] for chart in state["charts"]]
    if extreme := state.get("extreme"):
        key = figures[towns.index(extreme["town"])]
        month = key.index((max if extreme["most"] else min)(key))
    else:
        month = state["months"].index(state["month"])
    read = [
        [chart, figures[chart][month]] for chart, town in enumerate(towns) if town in state["towns"]
    ]
    return [
        month,
        extreme and towns.index(extreme["town"]),
        read,
        state.get("structure") == "total",
    ]


def table_readings(state: State) -> Any:
    codes = [row[0] for row in state["rows"]]
    visited = [codes.index(state["start"])]
    while len(visited) <= state["hops"]:
        visited.append(codes.index(state["rows"][visited[-1]][3]))
    return [visited, state["rows"][visited[-1]][2]]


def receipt_readings(state: State) -> Any:
    shops, dates, prices = (
        [r[key] for r in state["receipts"]] for key in ("shop", "date", "cents")
    )
    visited = []
    if "hops" in state:
        visited = [list(zip(shops, dates, strict=True)).index((state["shop"], state["date"]))]
        for _ in range(state["hops"]):
            ranked = sorted(prices[visited[-1]], key=prices[visited[-1]].get)
            link = ranked[-1 if state["structure"] == "dearest" else 0]
            shop = state["receipts"][visited[-1]]["voucher"]
            visited += [n for n, name in enumerate(shops) if name == shop and link in prices[n]][:1]
    elif "same_day_as" in state:  # 0.1.0 linked receipts by their date
        first = shops.index(state["same_day_as"])
        visited = [
            first,
            *(n for n, date in enumerate(dates) if date == dates[first] and n != first),
        ]
    if "shop" in state and "hops" not in state:
        visited.append(shops.index(state["shop"]))
    item = state.get("item") or sorted(prices[visited[1]], key=prices[visited[1]].get)[-1]
    return [visited, list(prices[visited[-1]]).index(item), prices[visited[-1]][item]]


def form_readings(state: State) -> Any:
    if "hops" not in state:
        return _form_readings_of_0_1(state)
    names, parties = list(state["parties"]), list(state["parties"].values())
    visited = [names.index(state["role"])]
    for _ in range(state["hops"]):
        wanted = state["ticks"][names[visited[-1]]], parties[visited[-1]]["To permit"]
        visited.append([(party["Role"], party["Permit"]) for party in parties].index(wanted))
    last = parties[visited[-1]]
    fee = state["notes"][int(last["Fee"].removeprefix("Note ")) - 1]
    return [visited, last[state["field"]], state["structure"] == "with fee" and fee]


def _form_readings_of_0_1(state: State) -> Any:
    heading = state.get("ticked_under")
    role = state["ticks"][heading] if heading else state["role"]
    entry = state["parties"][role][state["field"]]
    notes = {f"Note {number}": days for number, days in enumerate(state["notes"], 1)}
    column = heading and list(state["ticks"]).index(heading)
    return [column, list(state["parties"]).index(role), state["field"], entry, notes.get(entry)]


def shelf_route(state: State) -> Any:
    """The shelves with only the objects on the route, numbered and uncoloured."""
    shelves = state["shelves"]
    offsets = {"above": (-1, 0), "below": (1, 0), "left of": (0, -1), "right of": (0, 1)}
    route, sought = [[""] * len(shelf) for shelf in shelves], state["start"]
    for hop, move in enumerate(state["moves"]):
        row, column = next(
            (row, column)
            for row, shelf in enumerate(shelves)
            for column, sort in enumerate(shelf)
            if sort == sought and not route[row][column]
        )
        route[row][column] = f"{hop} from {sought.split()[-1]}"
        row, column = row + offsets[move][0], column + offsets[move][1]
        sought = shelves[row][column]
        route[row][column] = f"{hop} to {sought.split()[-1]}"
    return min(symmetries(route))


def candidate_places(state: State) -> Any:
    """Where the objects of the kind asked for lie, and which of them has the pattern."""
    points = [
        (pattern == state["pattern"], complex(x - 256, y - 256))
        for kind, _, pattern, x, y, _ in state["objects"]
        if kind == state["kind"]
    ]
    mirrored = [(wanted, at.conjugate()) for wanted, at in points]
    return min(
        sorted([wanted, int((at * turn).real), int((at * turn).imag)] for wanted, at in view)
        for view in (points, mirrored)
        for turn in (1, 1j, -1, -1j)
    )


def picture(state: State) -> Any:
    """A jigsaw's picture, however it is cut."""
    return state["photo"] if "photo" in state else state["scene"]


FORMS: dict[str, Form] = {
    **dict.fromkeys(("fetch_and_place", "put_away", "treat_and_place"), household_plan),
    **dict.fromkeys(("stack_cubes", "sort_into_bins", "rearrange_objects"), arm_moves),
    **dict.fromkeys(("count_after_changes", "compare_counts"), counting),
    "what_remains": remaining,
    "read_chart": chart_readings,
    "read_table": table_readings,
    "read_receipt": receipt_readings,
    "read_form": form_readings,
    "spot_relation": shelf_route,
    "spot_attribute": candidate_places,
    **dict.fromkeys(("missing_pieces", "order_tiles", "turn_tiles"), picture),
}
