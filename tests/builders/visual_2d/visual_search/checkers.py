"""Each finds every answer that the state allows, so a question with two fails."""

from decimal import Decimal


def read_chart(state, answer):
    table = {
        chart["town"]: dict(zip(state["months"], chart["values"], strict=True))
        for chart in state["charts"]
        if chart["year"] == state["year"]
    }
    months = [state.get("month")]
    if "extreme" in state:
        series = table[state["extreme"]["town"]]
        record = (max if state["extreme"]["most"] else min)(series.values())
        months = [month for month, value in series.items() if value == record]
    readings = [[table[town][month] for town in state["towns"]] for month in months]
    is_gap = state["structure"] == "gap"
    is_unique = len(table) == sum(chart["year"] == state["year"] for chart in state["charts"])
    return is_unique and [str(max(r) - min(r) if is_gap else sum(r)) for r in readings] == [answer]


def read_table(state, answer):
    found = [row for row in state["rows"] if row[0] == state["start"]]
    for _ in range(state["hops"]):
        found = [row for before in found for row in state["rows"] if row[0] == before[3]]
    return [str(row[2]) for row in found] == [answer]


def read_receipt(state, answer):
    receipts, sign = state["receipts"], 1 if state["structure"] == "dearest" else -1
    found = [r for r in receipts if (r["shop"], r["date"]) == (state["shop"], state["date"])]
    for _ in range(state["hops"]):
        found = [
            receipt
            for before in found
            for item, price in before["cents"].items()
            if all(sign * price >= sign * other for other in before["cents"].values())
            for receipt in receipts
            if receipt["shop"] == before["voucher"] and item in receipt["cents"]
        ]
    return [r["cents"][state["item"]] for r in found] == [Decimal(answer) * 100]


def read_form(state, answer):
    parties = [{**party, "tick": state["ticks"][name]} for name, party in state["parties"].items()]
    found = [
        party for party in parties if [party["Role"], party["Permit"]] == state["role"].split()
    ]
    for _ in range(state["hops"]):
        wanted = [(before["tick"], before["To permit"]) for before in found]
        found = [party for party in parties if (party["Role"], party["Permit"]) in wanted]
    fees = {f"Note {number}": fee for number, fee in enumerate(state["notes"], 1)}
    added = fees if state["structure"] == "with fee" else {}
    return [p[state["field"]] + added.get(p["Fee"], 0) for p in found] == [int(answer)]


def spot_relation(state, answer):
    things = {
        complex(x, y): thing
        for y, shelf in enumerate(state["shelves"])
        for x, thing in enumerate(shelf)
        if thing
    }
    steps = {"above": -1j, "below": 1j, "left of": -1, "right of": 1}
    places = [place for place, thing in things.items() if thing == state["start"]]
    for move in state["moves"]:
        if len(places) != 1:
            return False
        reached = places[0] + steps[move]
        places = [p for p, thing in things.items() if thing == things[reached] and p != reached]
    return things[reached].endswith(f" {answer}")


def spot_attribute(state, answer):
    wanted = (state["kind"], state["pattern"])
    return [o[1] for o in state["objects"] if (o[0], o[2]) == wanted] == [answer]
