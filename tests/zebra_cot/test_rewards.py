import json
import re
from functools import partial
from pathlib import Path

import pytest
from datasets import Dataset, DatasetDict
from PIL import Image

from tests.support import plain_row
from zebra_cot import Trace, ZebraError, score_drawings
from zebra_cot.builders import Recipe
from zebra_cot.builders.drawing import Style
from zebra_cot.builders.games.cells import bits
from zebra_cot.builders.games.connect_four.board import Position
from zebra_cot.builders.games.connect_four.picture import BoardPainter
from zebra_cot.builders.row_generator import RowGenerator
from zebra_cot.registry import READERS, IllegalStepError, RegisteredReader
from zebra_cot.rewards import answer_reward, drawing_reward, format_reward, prompt_only
from zebra_cot.rows import row_features


@pytest.fixture(scope="module")
def rows():
    """Each has four pictures, of a whole route each, which may be drawn in any order."""
    recipe = Recipe(image_size=32, tasks="valid_route", levels=0, parameters={"stride": 8})
    sample = RowGenerator("maze", recipe).rows("train", range(40))
    return [row for row in sample if row["answer"] == "D"][:4]


def dataset(rows):
    return Dataset.from_list(list(rows), row_features())


def columns(row, count):
    """As TRL passes them, with arguments of its own."""
    return {name: [value] * count for name, value in row.items()} | {"trainer_state": None}


def said(content):
    return [{"role": "assistant", "content": content}]


def test_the_answer_reward_reads_text_messages_and_traces():
    from_a_tool = [{"role": "tool", "content": "Final Answer: 4"}]
    completions = ["It is 4.", said("Final Answer: 4"), Trace("Q", (), "4"), "5", "", from_a_tool]
    assert answer_reward(completions, **columns(plain_row("a"), 6)) == [1, 1, 1, 0, 0, 0]
    assert answer_reward(["4"], **columns(plain_row("a", answer_type="open"), 1)) == [None]


def test_a_completion_that_was_cut_off_is_paid_only_for_a_marked_answer():
    completions = [
        "It is 4.",
        "It is 4.",
        "So far it is 4, and",
        "\\boxed{4} and",
        "Final Answer: 4",
    ]
    ids = [[7, 1], [7, 7, 1], [7, 7, 8], [7, 7, 9], [7, 7, 4]]
    given = columns(plain_row("a"), 5)
    assert answer_reward(completions, completion_ids=ids, **given) == [1, 1, 0, 1, 0]
    assert format_reward(completions, completion_ids=ids, **given) == [0] * 5
    assert answer_reward(completions, truncated=[True] * 5, **given) == [0, 0, 0, 1, 0]


@pytest.mark.parametrize(("ids", "paid"), [([[7, 1], [8, 1]], [1, 1]), ([[7, 8], [8, 9]], [0, 0])])
def test_completions_of_one_length_have_finished_if_they_end_alike(ids, paid):
    assert answer_reward(["4", "4"], completion_ids=ids, **columns(plain_row("a"), 2)) == paid


def test_a_trace_says_itself_that_it_was_cut_off():
    from zebra_cot.trainers.models.protocol import Reasoning

    traces = [Reasoning("Q", ["It is 4."], None, why) for why in ("finished", "max_new_tokens")]
    for ids in (None, [[7, 7, 8], [7, 1]]):
        assert answer_reward(traces, completion_ids=ids, **columns(plain_row("a"), 2)) == [1, 0]


def test_the_answer_reward_takes_the_unit_from_the_prompt():
    prompts = [[{"role": "user", "content": "How far is it, in metres?"}]] * 2
    row = {"answer": "4", "answer_type": "integer"}
    assert answer_reward(["4 km", "400 cm"], prompts=prompts, **columns(row, 2)) == [0, 1]


def test_the_format_reward_wants_one_closing_answer_right_or_wrong():
    rewards = {
        "I count.\nFinal Answer: 5\n": 1,
        "It is 4.": 0,
        "Final Answer:": 0,
        "Final Answer: 3 or 4": 0,
        "Final Answer: 3\nFinal Answer: 4": 0,
        "Final Answer: 4\nAnd on it goes.": 0,
    }
    assert format_reward(list(rewards), **columns(plain_row("a"), 6)) == list(rewards.values())


def test_the_format_reward_wants_no_picture_after_the_answer(rows):
    picture = Trace.from_row(rows[0]).images[0]
    orders = [picture, "Final Answer: 4", "\n"], ["Final Answer: 4", picture], [picture], []
    completions = [Trace((), steps) for steps in orders]
    assert format_reward(completions, **columns(plain_row("a"), 4)) == [1, 0, 0, 0]


def test_several_answers_earn_no_more_than_the_last():
    replies = ["Final Answer: 4\nFinal Answer: 5", "Final Answer: 4 or 5", "3, 4, 5"]
    assert answer_reward(replies, **columns(plain_row("a"), 3)) == [0, 0, 0]


@pytest.mark.parametrize("is_cut", [True, False], ids=["prompt only", "whole row"])
def test_the_drawing_reward_pays_for_each_true_step_and_nothing_else(rows, is_cut):
    trace = Trace.from_row(rows[0])
    gold, problem = trace.images, trace.problem_images
    rewards = [
        (gold, 1),
        (gold[:1], 1 / 4),
        (gold[:1] * 4, 1 / 4),
        (gold * 2, 1 / 2),
        (gold[1:], 3 / 4),
        ([*problem, *gold], 4 / 5),
        (problem * 4, 0),
        ([Image.new("RGB", (32, 32), "white")] * 4, 0),
        (Trace.from_row(rows[1]).images, 0),
        ([], 0),
    ]
    messages = [said([{"type": "image", "image": p} for p in drawn]) for drawn, _ in rewards]
    traces = [Trace((), drawn) for drawn, _ in rewards]
    given = columns(prompt_only(dataset(rows))[0] if is_cut else rows[0], len(rewards))
    for completions in (messages, traces):
        assert drawing_reward(completions, **given) == [reward for _, reward in rewards]


def test_each_completion_is_paid_by_its_own_row(rows):
    batch, first = prompt_only(dataset(rows))[[0, 0, 1, 0]], Trace.from_row(rows[0])
    assert drawing_reward([first] * 4, **batch) == [1, 1, 0, 1]


def test_legal_moves_that_lead_nowhere_earn_little():
    row = RowGenerator("connect_four", Recipe(image_size=32, difficulties="hard")).row("train", 0)
    state, due = json.loads(row["state"]), len(Trace.from_row(row).images)
    position, aimless = Position.from_grid(state["grid"], state["to_move"]), []
    painter = partial(BoardPainter, style=Style(32))
    true = [verdict.cells for verdict in score_drawings(Trace.from_row(row).images, row)]
    for drop in bits(position.drops):
        picture = painter(position._replace(own=position.own | drop)).draw("")
        if score_drawings([picture], row)[0].cells not in true:
            aimless.append(picture)
    assert len(aimless) > due / 2
    assert all(verdict.legal for verdict in score_drawings(aimless, row))
    (reward,) = drawing_reward([Trace((), aimless)], **columns(row, 1))
    assert reward < 0.15


def test_a_picture_that_the_reader_refuses_earns_half(rows, monkeypatch):
    class Refusing:
        def read(self, picture):
            raise IllegalStepError("A digit is wrong.")

    monkeypatch.setitem(READERS, "own", RegisteredReader(lambda *_: Refusing(), False))
    row = {**rows[0], "task": "own"}
    assert drawing_reward([Trace.from_row(row)], **columns(row, 1)) == [0.5]


def test_the_drawing_reward_needs_true_pictures_but_no_reader():
    row = plain_row("a", "chemistry")
    assert drawing_reward([Trace.from_row(row), "4"], **columns(row, 2)) == [1, 0]
    assert drawing_reward(["4"], **columns(plain_row("a", steps=["I think."]), 1)) == [None]


def test_missing_or_misshapen_columns_are_named():
    with pytest.raises(ZebraError, match="needs the column 'answer'"):
        answer_reward(["4"])
    with pytest.raises(ZebraError, match="one value for each completion"):
        answer_reward(["4"], answer="4", answer_type="integer")
    with pytest.raises(ZebraError, match="no 'messages' column"):
        prompt_only(Dataset.from_dict({"Question": ["Why?"]}))


@pytest.mark.parametrize("kind", ["split", "splits", "stream"])
def test_the_view_shows_nothing_of_the_solution(rows, kind):
    data = dataset([rows[0], plain_row("imported", original={"trace": "I look closer."})])
    data = data.add_column("notes", ["I look closer."] * 2)
    if kind == "splits":
        view = prompt_only(DatasetDict(train=data))["train"]
    else:
        view = prompt_only(data.to_iterable_dataset() if kind == "stream" else data)
    maze, imported = view
    assert [image.convert("RGB").getpixel((0, 0)) for image in imported["images"]] == [(255, 0, 0)]
    assert maze["images"] == Trace.from_row(rows[0]).problem_images
    assert (maze["solution_images"], maze["pictures_due"]) == (rows[0]["images"][1:], 4)
    assert (maze["level"], imported["level"], "steps" in maze) == (0, None, False)
    assert "I look closer" not in str(imported)
    assert not [thought for thought in Trace.from_row(rows[0]).thoughts if thought in str(maze)]
    assert json.loads(maze["state"]).keys() == {"grid", "routes", "stride"}
    assert [turn["role"] for turn in maze["prompt"]] == ["user"]
    assert "Final Answer:" in maze["prompt"][0]["content"][-1]["text"]


def test_a_models_findings_are_no_part_of_the_problem():
    row = plain_row("a", task="shortest_path", state={"model_labels": [{"finding": "It is 4."}]})
    assert prompt_only(dataset([row]))[0]["state"] is None
    assert drawing_reward([Trace.from_row(row)], **columns(row, 1)) == [1]


@pytest.mark.parametrize("is_stream", [False, True])
def test_rows_of_format_1_get_their_level(rows, is_stream):
    data = dataset(rows).remove_columns(["level", "steps"])
    view = prompt_only(data.to_iterable_dataset() if is_stream else data)
    assert [row["level"] for row in view] == [0] * 4


def test_the_instruction_can_be_left_out(rows):
    assert prompt_only(dataset(rows), instruction="")[0]["prompt"] == rows[0]["messages"][:1]


def tiny_vision_language_model(folder):
    """A random LLaVA that knows only the four letters, so that some of its guesses are right."""
    import tokenizers
    import transformers as hf

    words = ["<pad>", "<end>", "<image>", "<unknown>", *"ABCD"]
    core = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: n for n, word in enumerate(words)}, "<unknown>")
    )
    core.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="<pad>",
        eos_token="<end>",
        unk_token="<unknown>",
        extra_special_tokens={"image_token": "<image>"},
    )
    template = (
        "{% for turn in messages %}{% for part in turn.content %}"
        "{{ '<image>' if part.type == 'image' else part.text }} {% endfor %}{% endfor %}"
    )
    pixels = hf.CLIPImageProcessorPil(size={"shortest_edge": 16}, crop_size=16)
    hf.LlavaProcessor(
        pixels, tokenizer, 8, "default", template, num_additional_image_tokens=1
    ).save_pretrained(folder)
    small = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = hf.LlavaConfig(
        vision_config=hf.CLIPVisionConfig(
            image_size=16, patch_size=8, num_hidden_layers=1, **small
        ),
        text_config=hf.LlamaConfig(vocab_size=len(words), num_hidden_layers=1, **small),
        image_token_index=words.index("<image>"),
        vision_feature_layer=-1,
    )
    hf.set_seed(0)
    model = hf.LlavaForConditionalGeneration(config)
    model.save_pretrained(folder)
    return model


def examples_in_the_docs():
    page = (Path(__file__).parents[2] / "docs" / "drawings.md").read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", page, re.S)


def test_the_grpo_example_in_the_docs_learns_from_the_answer_reward(rows, tmp_path, monkeypatch):
    import trl

    before = tiny_vision_language_model(tmp_path / "model").lm_head.weight
    one_step = partial(
        trl.GRPOConfig,
        max_steps=1,
        learning_rate=0.01,
        max_completion_length=2,
        logging_steps=1,
        per_device_train_batch_size=16,
        save_strategy="no",
        generation_kwargs={"begin_suppress_tokens": [0, 1, 2, 3], "forced_eos_token_id": 1},
    )
    made = []

    def tiny_trainer(model, reward_funcs, stock=trl.GRPOTrainer, **rest):
        made.append(stock(str(tmp_path / "model"), [*reward_funcs, drawing_reward], **rest))
        return made[0]

    monkeypatch.setattr(trl, "GRPOConfig", one_step)
    monkeypatch.setattr(trl, "GRPOTrainer", tiny_trainer)
    monkeypatch.chdir(tmp_path)
    names = {"answer_reward": answer_reward, "format_reward": format_reward}
    exec(examples_in_the_docs()[-1], {**names, "prompts": prompt_only(dataset(rows))})
    [trainer] = made
    logged = trainer.state.log_history[0]
    assert 0 < logged["rewards/answer_reward/mean"] < 1
    assert logged["rewards/drawing_reward/mean"] == 0
    assert logged["grad_norm"] > 0
    assert not trainer.model.lm_head.weight.equal(before)


def test_the_examples_in_the_docs_run(rows, monkeypatch, capsys):
    monkeypatch.setattr("datasets.load_dataset", lambda *_, **__: dataset(rows))
    exec("".join(examples_in_the_docs()[:-1]), {})
    assert capsys.readouterr().out.splitlines() == [
        *("[1.0, 0.0]", "True True", "False It repeats an earlier picture.", "[1.0] [1.0] [1.0]")
    ]
