from random import Random

import pytest

from zebra_cot import score
from zebra_cot.builders import Style
from zebra_cot.builders.registry import tasks_of
from zebra_cot.scoring.verdict import question_unit


@pytest.mark.parametrize(
    ("answer", "unit", "right", "wrong"),
    [
        (
            "25.40",
            "cm",
            [
                "25.40",
                "25.4 cm",
                "0.254 m",
                "254mm",
                "10 inches",
                "0.25 m (25.40 cm)",
                "25.4 in all",
            ],
            ["25.40 m", "25.4 mm", "25.4 kg", "25.4 cm²", "25.4 metres", "$25.4\\,\\mathrm{m}$"],
        ),
        (
            "5.00",
            "m/s",
            ["18 km/h", "5 metres per second", "5 m·s⁻¹", "5 ms⁻¹"],
            ["5 km/h", "5 m/s²", "5 m"],
        ),
        ("2.5", "m/s²", ["2.5 m/s^2", "2.5 N/kg", "\\boxed{2.5\\ \\text{m/s}^2}"], ["2.5 m/s"]),
        ("0.25", "amperes", ["250 mA", "0.25 A", "2.5 × 10^5 \\mu A"], ["0.25 mA", "0.25 V"]),
        (
            "15",
            "gigabits a second",
            ["15 Gbit/s", "15 Gbps", "15 gigabits"],
            ["15 Mbps", "15 Mbit"],
        ),
        ("90", "minutes", ["1 hour 30 minutes", "1 h and 30 min"], ["1 hour 90 kg"]),
        ("30", "minutes", ["0.5 h"], ["1 hour 30 minutes"]),
        (
            "25",
            "cm",
            ["\\boxed{0.25} m", "\\boxed{25} A fine result."],
            ["$\\boxed{25}\\text{ m}$"],
        ),
        ("90", "degrees", ["90°", "90^\\circ"], ["90 radians"]),
        ("20", "°C", ["20 degrees", "20 °C", "20 degrees Celsius"], ["20 °F", "20 K"]),
        ("3", "square metres", ["30000 cm^2", "3 m²"], ["3 sq ft"]),
        ("141.42", "cm", ["\\sqrt{2} m", "100\\sqrt{2} cm"], ["100\\sqrt{2} m"]),
        ("12 cm", None, ["12", "120 mm"], ["12 m"]),
    ],
)
def test_another_unit_is_converted_or_wrong(answer, unit, right, wrong):
    row = {"answer": answer, "answer_type": "number", "unit": unit}
    accepted = [reply for reply in right + wrong if score(f"Final Answer: {reply}", row).correct]
    assert accepted == right


@pytest.mark.parametrize(
    ("question", "unit"),
    [
        ("A lens is 3 m away. What is the height, in centimetres? Round it.", "centimetres"),
        ("How many degrees is the angle?", "degrees"),
        ("Find the mass. (Unit: g)", "g"),
        ("Give your answer in km/h.", "km/h"),
        ("Find the area of the shape, whose sides are in cm.", None),
        ("Find the area of the figure (lengths in cm).", None),
        ("If the sides, in cm, are 3 and 4, what is the area?", None),
        ("What is the speed, if time in seconds is on the x axis?", None),
        ("In metres, how far does it go?", "metres"),
        ("How many calories are in the snack?", None),
        ("How far does it go in 5 minutes?", None),
        ("What is the angle in A?", None),
        ("What is the number in second place?", None),
        ("How many miles does it go each hour?", None),
        ("Give the length in cm, and the time in seconds.", None),
    ],
)
def test_the_unit_is_read_from_the_question(question, unit):
    content = [{"type": "image"}, {"type": "text", "text": question}]
    row = {"answer_type": "number", "messages": [{"role": "user", "content": content}]}
    assert question_unit(row) == unit


def test_every_physics_question_asks_for_a_unit_that_is_understood():
    for task in tasks_of("physics"):
        for seed in range(6):
            rng = Random(seed)
            state = task.sample(rng, task.parameters(seed % 3), "train")
            told = task.explain(state, rng, Style.pick(rng, 256))
            question = " ".join(part for part in told.question if isinstance(part, str))
            assert question_unit({"answer_type": "number"}, question), question
