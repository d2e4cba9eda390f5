import json
import re

import pytest

from tests.builders.science import solutions
from tests.builders.science.physics import checkers
from tests.builders.science.solutions import NUMBER, drawn, labels, sums, traces, value
from zebra_cot import score
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of

TASKS = {task.name: task for task in tasks_of("physics")}
NOT_DRAWN = ("g", "asked", "horizontal")
SIGNED = r"(−?\d+(?:\.\d+)?)"


def numbers_in(given):
    if isinstance(given, dict):
        given = [part for key, part in given.items() if key not in NOT_DRAWN]
    if isinstance(given, list):
        return [number for part in given for number in numbers_in(part)]
    return [] if isinstance(given, str) or not given else [abs(given)]


def values_in(pattern, words):
    return [value(number) for number in re.findall(pattern, " ".join(words))]


@pytest.mark.parametrize("name", TASKS)
def test_every_sum_holds_to_its_last_digit_from_the_printed_values(name):
    for trace in traces(TASKS[name]):
        found = list(sums(trace.thoughts))
        assert found
        for left, sign, right in found:
            # Trailing zeros are left off, and no result has fewer than two decimals.
            slack = 0.5 / 10 ** max(2, len(right.partition(".")[2])) if sign == "≈" else 0
            assert abs(value(left) - value(right)) <= slack + 1e-8, (left, sign, right)


@pytest.mark.parametrize("name", TASKS)
def test_the_trace_ends_on_the_answer(name):
    for trace in traces(TASKS[name]):
        assert re.findall(SIGNED, trace.thoughts[-1])[-1].replace("−", "-") == trace.answer


@pytest.mark.parametrize("name", TASKS)
def test_there_are_many_structures(name):
    assert len(solutions.structures(TASKS[name])) >= 20


@pytest.mark.parametrize(
    ("name", "holds", "gives_way"),
    [("incline", "so it stays", "slides back"), ("atwood_machine", "nothing moves", "too little")],
)
def test_static_friction_sometimes_holds(name, holds, gives_way):
    endings = " ".join(trace.thoughts[-1] for trace in traces(TASKS[name]))
    assert min(endings.count(holds), endings.count(gives_way)) >= 2


def test_hard_problems_have_concave_lenses_and_virtual_objects():
    hard = " ".join(state["structure"] for state in solutions.problems(TASKS["thin_lens"], 20, [2]))
    assert min(hard.count("concave"), hard.count("behind")) >= 3


@pytest.mark.parametrize("name", TASKS)
def test_the_question_gives_unit_gravity_and_rounding_but_no_measurement(name):
    for trace in traces(TASKS[name]):
        assert re.search(r"in (m/s|newtons|amperes|centimetres|metres|seconds)", trace.question)
        assert trace.question.endswith("Round to two decimal places.")
        unnamed = re.sub(r"(ramp|block) \d+((,| and) \d+)*", "", trace.question)
        assert list(map(float, NUMBER.findall(unnamed))) == numbers_in(trace.state.get("g"))


@pytest.mark.parametrize("name", TASKS)
def test_the_picture_holds_exactly_the_givens(name):
    for state, pictures, _ in drawn(TASKS[name]):
        givens = [
            it for it in labels(pictures[0]) if not re.fullmatch(r"[A-Z][a-z]+ \d+|\d+: .*", it)
        ]
        shown = set(map(float, NUMBER.findall(" ".join(givens))))
        # A block that hangs, and a wall along x, have an angle of 90 that is shown by the sketch.
        assert shown - {90} == set(numbers_in(state)) - {90}


@pytest.mark.parametrize("name", TASKS)
def test_labels_are_clear_and_stay_and_are_in_the_words(name):
    assert not solutions.crowded_labels(TASKS[name])
    assert not solutions.numbers_left_out_of_words(TASKS[name])
    # A merged resistor replaces its parts.
    assert name == "resistor_network" or not solutions.lost_givens(TASKS[name])


def test_the_boxes_in_the_words_merge_a_network_to_its_current():
    for trace in traces(TASKS["resistor_network"]):
        left = [float(ohms) for ohms in re.findall(r"\d+", str(trace.state["network"]))]
        for words in trace.words:
            pair = values_in(f"{SIGNED} Ω", [words])[-2:]
            if flowing := values_in(f"{SIGNED} A", [words]):
                (red,) = values_in(f"red {SIGNED}", [words])
                current = flowing[0] * (sum(pair) - red) / sum(pair)
                continue
            for ohms in pair:
                left.remove(nearest := min(left, key=lambda it, ohms=ohms: abs(it - ohms)))
                assert nearest == pytest.approx(ohms, rel=2e-3)
            left.append(sum(pair) if "after the other" in words else 1 / sum(1 / it for it in pair))
            current = trace.state["volts"] / left[-1]
        assert len(left) == 1
        assert current == pytest.approx(float(trace.answer), abs=0.006)


def test_the_bars_in_the_words_give_a_trains_acceleration():
    for trace in traces(TASKS["atwood_machine"]):
        bars = re.findall(r"((?:[\d.]+ N(?: \+ )?)+) (forwards|backwards|of)", trace.words[-1])
        total = dict.fromkeys(("backwards", "of"), 0) | {
            b: value(a.replace(" N", "")) for a, b in bars
        }
        net = max(0, abs(total["forwards"] - total["backwards"]) - total["of"])
        exact = TASKS["atwood_machine"].solve(trace.state | {"asked": "acceleration"})
        assert net / sum(trace.state["masses"]) == pytest.approx(exact, abs=0.005)


def test_the_flights_in_the_words_add_up_to_the_time():
    for trace in traces(TASKS["projectile"]):
        g, time = trace.state["g"], 0
        flights = re.findall(rf"u = {SIGNED} m/s (up|down),.*d = {SIGNED}", "\n".join(trace.words))
        for speed, way, drop in flights:
            up = value(speed) * (1 if way == "up" else -1)
            time += (up + (up**2 + 2 * g * value(drop)) ** 0.5) / g
        exact = TASKS["projectile"].solve(trace.state | {"asked": "time"})
        assert time == pytest.approx(exact, rel=2e-3)


def test_the_rays_in_the_words_tell_a_real_image_from_a_virtual_one():
    for trace in traces(TASKS["thin_lens"]):
        distances = values_in(f"u = {SIGNED}", trace.words)
        for words, u, focal in zip(
            trace.words, distances, trace.state["focal_lengths"], strict=True
        ):
            v = 1 / (1 / focal - 1 / u)
            assert ("meet beyond" in words) == (v > 0)
        exact = TASKS["thin_lens"].solve(trace.state | {"asked": "distance"})
        assert v == pytest.approx(exact, rel=5e-3)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("incline", {"ramps": 20, "pushes": False}),
        ("atwood_machine", {"blocks": 20, "friction": False}),
        ("collision", {"collisions": 20, "ice_percent": 100}),
        ("pendulum", {"events": 20, "pegs": False}),
        ("projectile", {"bounces": 20, "hillsides": False}),
        ("resistor_network", {"resistors": 3, "inner": True}),
        ("thin_lens", {"lenses": 20, "virtual": False}),
    ],
)
def test_parameters_can_be_set(name, values):
    state = sample_problem(TASKS[name], 2, "train", 0, 0, values)
    assert getattr(checkers, name)(state, TASKS[name].answer(state))


@pytest.mark.parametrize(
    ("reply", "correct"),
    [
        ("Final Answer: −3.27 m/s²", True),
        (r"So $a \approx \boxed{-3.268\ \text{m/s}^2}$", True),
        ("Final Answer: a = -3.27 m/s^2", True),
        ("Final Answer: 3.27 m/s²", False),
        ("Final Answer: -3.28", False),
        ("Final Answer: -3.3", False),
    ],
)
def test_replies_are_graded_as_models_write_them(reply, correct, monkeypatch):
    assert score(reply, row_solved_as(-3.27, monkeypatch)).correct is correct


@pytest.mark.parametrize(
    ("exact", "right", "wrong"),
    [
        (12.34, ["12.34", "12.33", "12.35", "12.3412", "617/50"], ["12.3", "12.36", "12.34%"]),
        (32.6976, ["32.70", "32.7", "32.68"], ["32.67", "33", "1e999"]),
        (69.6921, ["69.69", "69.70"], ["69.7", "69.75"]),
        (0.5228, ["0.52", "0.523"], ["0.53", "0.5"]),
    ],
)
def test_the_stated_rounding_counts(exact, right, wrong, monkeypatch):
    row = row_solved_as(exact, monkeypatch)
    assert [it for it in right + wrong if score(f"Final Answer: {it}", row).correct] == right


@pytest.mark.parametrize("name", TASKS)
def test_one_decimal_is_right_only_where_the_second_is_zero(name):
    for state, answer in ((trace.state, trace.answer) for trace in traces(TASKS[name])):
        row = {"task": name, "state": json.dumps(state), "answer": answer, "answer_type": "number"}
        assert score(f"Final Answer: {float(answer):.1f}", row).correct is answer.endswith("0")


def row_solved_as(exact, monkeypatch):
    monkeypatch.setattr(type(TASKS["incline"]), "solve", lambda self, state: exact)
    return {"task": "incline", "state": "{}", "answer": f"{exact:.2f}", "answer_type": "number"}
