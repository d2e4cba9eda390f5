import json

from PIL import Image

from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.io.images import decode_image, encode_png
from zebra_cot.rows import make_row


def picture(number, step):
    """Its colour tells the row and the step. Step 0 is the question."""
    return encode_png(Image.new("RGB", (8, 8), (number % 256, step, 0)))


def label(piece):
    """Text as it is, and a picture as its row and step."""
    return piece if isinstance(piece, str) else decode_image(piece).getpixel((0, 0))[:2]


def toy_row(number, config="toy", task="count", pictures=3, **fields):
    steps = [p for n in range(1, pictures + 1) for p in (f"Step {n}.", picture(number, n))]
    name = f"{config}-{task}-{number}"
    defaults = {
        "question": [picture(number, 0), f"What is {number}?"],
        "steps": [*steps, "Closing thought."],
        "answer": str(number),
        "answer_type": "integer",
        "group": name,
    }
    return make_row(
        id=name,
        config=config,
        task=task,
        source="test",
        license="",
        **defaults | fields,
    )


def write_dataset(folder, **splits):
    with FolderUpdate(folder, "imported", {}) as update:
        for split, rows in splits.items():
            for row in rows:
                update.add(row, split)
    return folder


def ten_rows(folder):
    """Ten rows whose answer is their number. The last two have one reasoning image, not three."""
    rows = [toy_row(number, pictures=3 if number < 8 else 1) for number in range(10)]
    train = [toy_row(number, answer="4") for number in range(100, 103)]
    return write_dataset(folder, test=rows, train=train)


def asked_number(prompt):
    return int(prompt.question[-1].removeprefix("What is ").rstrip("?"))


def read_samples(run):
    return [json.loads(line) for line in (run / "samples.jsonl").read_text().splitlines()]


def column(results, key):
    return [total[key] for total in results["conditions"].values()]


def scripted(prompt):
    """Right on 2 rows of 10, on 3 more for each picture given, and on 1 more for each thought."""
    number = asked_number(prompt)
    if number < 2 + 3 * len(prompt.images) + len(prompt.thoughts):
        return f"Final Answer: {number}"
    return "No idea." if number == 9 else "Final Answer: -1"
