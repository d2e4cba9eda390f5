from dataclasses import replace

import pytest
from PIL import Image

from tests.builders.refine.banks import figure, item, write_bank
from zebra_cot.builders.refine.structure.question_bank import QuestionBank
from zebra_cot.errors import InputError
from zebra_cot.io.images import decode_image


def read(path):
    return list(QuestionBank(path, "physics"))


def read_one(folder, **changes):
    (found,) = read(write_bank(folder, [item(**changes)]))
    return found


def test_an_item_has_its_pictures_and_a_typed_answer(tmp_path):
    found = read_one(tmp_path, difficulty="Hard.")
    assert found.question == [figure(tmp_path, "ramp"), item()["question"]]
    assert found.solution[1:] == [figure(tmp_path, "forces"), figure(tmp_path, "parts")]
    assert (found.answer.bare, found.answer.type, found.level) == ("4.9", "number", "hard")


@pytest.mark.parametrize("separator", ",;\t")
def test_csv_reads_as_jsonl_does(tmp_path, separator):
    entry = item(question='Two lines,\nand a "quote"; what then?')
    (expected,) = read(write_bank(tmp_path, [entry]))
    renamed = {f" {key.replace('_', ' ').title()}": value for key, value in entry.items()}
    path = write_bank(tmp_path, [renamed], "bank.csv", separator)
    path.write_bytes(b"\xef\xbb\xbfMechanics, week 3\r\n\r\n" + path.read_bytes())
    assert read(path) == [replace(expected, where="bank.csv:4")]


@pytest.mark.parametrize(
    "columns",
    [
        {"solution_images": ["figures/forces.png", "figures\\parts.png"]},
        {"solution_images": "['figures/forces.png', 'figures/parts.png']"},
        {"solution_images": ["figures/forces.png", None, "figures/parts.png"]},
        {"solution_images": "figures/forces.png, figures/parts.png"},
        {"solution_images": "figures/forces.png figures/parts.png"},
        {"reasoning_image_2": "figures/parts.png", "reasoning_image_1": "figures/forces.png"},
        {"solution": "See ![forces](figures/forces.png) \\includegraphics{figures/parts.png} 4.9"},
        {"solution": 'See <img src="figures/forces.png"> ![](figures/ramp.png) for 4.9',
         "solution_images": ["figures/parts.png", "figures/forces.png"]},
    ],
)  # fmt: skip
def test_pictures_are_found_however_they_are_listed(tmp_path, columns):
    found = read_one(tmp_path, **{"solution_images": None, **columns})
    pictures = [piece for piece in found.solution if isinstance(piece, bytes)]
    assert pictures == [figure(tmp_path, "forces"), figure(tmp_path, "parts")]


def test_a_transparent_figure_gets_a_white_background(tmp_path):
    Image.new("RGBA", (8, 8), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    stored = decode_image(read_one(tmp_path, images="clear.png").question[0])
    assert stored.getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("written", "solution", "wording"),
    [
        ("4,9", "a = 4.9", "4.9"),
        ("4.9E+00", "a = 4.9", "4.9"),
        ("４．９", "a = 4.9", "4.9"),
        ("4.90", "a = 4.9", "4.90"),
        ("1,250.5", "F = 1250.5", "1250.5"),
        ("1\u00a0250,5", "F = 1250.5", "1250.5"),
        ("−1,250", "F = -1250", "-1250"),
        ("1,250", "F = 1.25", "1.25"),
        (12.0, "n = 12", "12"),
        (0, "Nothing moves.", "0"),
        ("1.500 kg", "m = 1500 g", "1.500 kg"),
        ("10²", "n = 100", "10²"),
        ("0110", "The bits are 0, 1, 1 and 0.", "0110"),
        (None, "So \\boxed{\\frac{1}{2}}.", "\\frac{1}{2}"),
    ],
)
def test_a_number_survives_a_spreadsheet(tmp_path, written, solution, wording):
    assert read_one(tmp_path, answer=written, solution=solution).wording == wording


@pytest.mark.parametrize(
    "columns",
    [
        {"choices": ["up", "down, fast"], "answer": "b"},
        {"choices": ["up", "down, fast", None], "answer": "B"},
        {"choices": "A. up | B. down, fast", "answer": "(B)"},
        {"choices": "A. up\n\nB. down, fast", "answer": "B"},
        {"options": {"B": "down, fast", "A": "up"}, "answer": "Down, fast"},
        {"A": "up", "Option B": "down, fast", "C": "", "answer": "B) down, fast"},
    ],
)
def test_options_are_listed_in_the_question(tmp_path, columns):
    found = read_one(tmp_path, **columns)
    assert (found.answer.bare, found.answer.choices) == ("B", ("up", "down, fast"))
    assert found.question[-1] == "A: up\nB: down, fast"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"images": "../outside.png"}, "path leaves its folder"),
        ({"solution": "See ![](%2e%2e/outside.png)"}, "path leaves its folder"),
        ({"images": "link.png"}, "path leaves its folder"),
        ({"images": "figures/none.png"}, "missing file"),
        ({"images": "bank.jsonl"}, "not an image"),
        ({"images": "https://example.invalid/a.png"}, "picture is not a file"),
        ({"question": "See ![](a (1).png)"}, "picture in the text cannot be read"),
        ({"photo": "figures/ramp.png"}, "an unknown column names a picture"),
        ({"solution_images": "figures/ramp.png"}, "solution has no picture"),
        ({"problem": "Another?"}, "two keys mean the same"),
        ({"answer": "#DIV/0!"}, "has no answer"),
        ({"answer": "1,250"}, "answer's decimal mark is ambiguous"),
        ({"answer": "12.000", "solution": "n = 12000"}, "answer's decimal mark is ambiguous"),
        ({"choices": ["1", "2", "4"], "answer": 1}, "answer does not name one of the choices"),
        ({"choices": "up, down", "answer": "A"}, "choices cannot be told apart"),
        ({"choices": ["up", None, "down"], "answer": "B"}, "choices cannot be told apart"),
        ({"choices": "up||down", "answer": "B"}, "choices cannot be told apart"),
        ({"choices": "P(A|B); P(B|A)", "answer": "B"}, "choices cannot be told apart"),
        ({"choices": "$|x|$ | $2$", "answer": "B"}, "choices cannot be told apart"),
        ({"choices": "['up' 'down'\n 'left']", "answer": "B"}, "list has no commas"),
        ({"solution": "\frac{1}{2}"}, "text has lost a backslash"),
        ({"question": "30\ufffd"}, "text is not UTF-8"),
        ({"answer": "(4.9)"}, "answer's sign is ambiguous"),
        ({"answer": "2-", "solution": "It is 5-2 or -25."}, "answer's sign is ambiguous"),
        ({"split": "exam"}, "split is unknown"),
    ],
)
def test_a_doubtful_item_is_rejected_and_the_next_is_read(tmp_path, changes, reason):
    Image.new("RGB", (8, 8)).save(tmp_path / "outside.png")
    path = write_bank(tmp_path / "bank", [item(**changes), item(question="Next?")])
    (path.parent / "link.png").symlink_to(tmp_path / "outside.png")
    rejected, following = read(path)
    assert (rejected.where, rejected.reason) == ("bank.jsonl:1", reason)
    assert following.question[1] == "Next?"


@pytest.mark.parametrize("choices", ["$|x|$\n$2$", '["$|x|$", "$2$"]', ["$|x|$", "$2$"]])
def test_an_option_may_hold_a_bar(tmp_path, choices):
    assert read_one(tmp_path, choices=choices, answer="B").answer.choices == ("$|x|$", "$2$")


def test_a_csv_column_of_pictures_is_never_passed_over(tmp_path):
    (found,) = read(write_bank(tmp_path, [item(photo="figures/ramp.png")], "bank.csv"))
    assert "'photo'" in found.detail


def test_questions_on_one_figure_share_its_most_held_out_split(tmp_path):
    items = [item(split="train"), item(question="Its speed?"), item(question="Time?", split="Test")]
    *kept, repeat = read(write_bank(tmp_path, [*items, item()]))
    assert [found.split for found in kept] == ["test"] * 3
    assert [found.is_moved for found in kept] == [True, False, False]
    assert (repeat.reason, repeat.detail) == ("repeats an earlier question", "bank.jsonl:1")


@pytest.mark.parametrize(
    ("name", "cells"),
    [("Test set.csv", {}), ("Testing/bank.csv", {}), ("bank.csv", {"Data split": "held-out"})],
)
def test_a_stated_split_is_kept_and_marks_the_group(tmp_path, name, cells):
    path = tmp_path / name
    (found,) = read(write_bank(path.parent, [item(**cells)], path.name))
    assert (found.split, found.group[:7]) == ("test", "stated:")


@pytest.mark.parametrize(
    ("written", "solution", "answer"),
    [
        ("(0.25)", "So x = -0.25.", "-0.25"),
        ("0.25-", "So x = −0.250.", "-0.250"),
        ("(0,25)", "So x = -0.25.", "-0.25"),
        ("(1,250.00)", "The loss is -1,250.", "-1250"),
        ("(1,2)", "At (1, 2) the slope is -1.2.", "(1,2)"),
    ],
)
def test_an_accounting_negative_is_read_as_the_solution_has_it(tmp_path, written, solution, answer):
    assert read_one(tmp_path, answer=written, solution=solution).wording == answer


def test_only_a_whole_file_name_states_a_split(tmp_path):
    items = [item(group=number, question=f"Case {number}?") for number in range(5)]
    assert {found.split for found in read(write_bank(tmp_path, items, "test.csv"))} == {"test"}
    assert "train" in {found.split for found in read(write_bank(tmp_path, items, "test bank.csv"))}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("bank.xlsx", "", "save the question bank as"),
        ("bank.json", '[{"question": "?"}, {"que', "cut off or broken at bank.json item 2"),
        ("bank.csv", "question,solution,answer\na,b,1\nc,d", "cut off or broken at bank.csv:3"),
        ("bank.csv", 'question,solution\na,b\nc,"d', "quote on line 3"),
        ("test.csv", "question,solution,split\na,b,train\n", "test by the name 'test.csv' and"),
        ("bank.csv", "question,solution\n", "holds no questions"),
        ("bank.csv", "question,answer\n?,1\n", "names question and solution"),
        ("bank.csv", 'question,solution\na,b\n"c,d\ne,f\n', "quote on line 3"),
    ],
)
def test_a_file_of_no_use_is_refused_on_opening(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        QuestionBank(tmp_path / name, "physics")
