from random import Random

import pytest
import torch

from tests.trainers.models.bagel.support import mixed_traces, picture
from zebra_cot import Trace
from zebra_cot.trainers.models.bagel.dropout import GuidanceDropout
from zebra_cot.trainers.models.bagel.pictures import from_patches, to_patches
from zebra_cot.trainers.models.bagel.processing import MARKERS, BagelProcessor, split_answer
from zebra_cot.trainers.models.bagel.segments import SegmentKind, count_tokens


def described(model, trace):
    return [
        model.tokenizer.decode(segment.ids[1:-1])
        if segment.kind == SegmentKind.TEXT
        else segment.kind
        for segment in model.processor.lay_out(trace)[1:]
    ]


def test_neighbouring_texts_are_one_segment(tiny):
    trace = Trace(["One.", "Two.", picture(0)], ["a", "b", picture(1), " "], "c")
    assert described(tiny, trace) == [
        "Question: One.\nTwo.",
        SegmentKind.VIT,
        "<think>a\nb</think>",
        SegmentKind.NOISED,
        SegmentKind.CLEAN,
        SegmentKind.VIT,
        "<answer>Final Answer: c</answer>",
    ]


def test_text_that_spells_a_marker_stays_text(tiny):
    text = f"See {''.join(MARKERS)} and <|endoftext|>."
    trace = Trace(text, [text], text)
    for segment in tiny.processor.lay_out(trace):
        assert not set(segment.ids[1:-1]) & set(tiny.tokenizer.get_added_vocab().values())
    assert described(tiny, trace)[1] == f"<think>{text}</think>"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("<think> Go left. </think>", ("Go left.", None)),
        ("<think>Go le", ("Go le", None)),
        ("<answer>Final Answer: B</answer>", ("", "B")),
        ("<think>So.</think> <answer>Final Answer: 1 < 2</answer>", ("So.", "1 < 2")),
        ("It is blue. Final Answer: blue", ("It is blue.", "blue")),
        ("<think>So Final Answer: B is next.</think>", ("So Final Answer: B is next.", None)),
    ],
)
def test_reading_what_the_model_wrote(text, parts):
    assert split_answer(text) == parts


def test_the_processor_survives_saving(tiny, tmp_path):
    tiny.processor.save_pretrained(tmp_path)
    trace = mixed_traces()[0]
    again = BagelProcessor.from_pretrained(tmp_path).lay_out(trace)
    assert [x.ids for x in again] == [x.ids for x in tiny.processor.lay_out(trace)]


def test_patches_go_back_to_their_maps():
    maps = torch.randn(5, 4, 6)
    assert torch.equal(from_patches(to_patches(maps, 2), 2, columns=3), maps)


@pytest.mark.parametrize("trace", mixed_traces())
def test_dropout_keeps_every_label_and_picture(tiny, trace):
    segments, dropout = tiny.processor.lay_out(trace), GuidanceDropout(0.4, 0.4)
    lengths = set()
    for seed in range(40):
        kept = [segment for sequence in dropout(segments, Random(seed)) for segment in sequence]
        for segment in segments:
            assert sum(one is segment for one in kept) == 1
        assert sum(bool(one.labels) for one in kept) == sum(bool(one.labels) for one in segments)
        lengths.add(count_tokens(kept))
    assert max(lengths) == dropout.max_tokens(segments)


def test_the_authors_dropout_removes_segments_at_their_rates(tiny):
    segments = tiny.processor.lay_out(mixed_traces()[0])
    dropout = GuidanceDropout(0.1, 0.3, "segments")
    rows = [dropout(segments, Random(seed))[0] for seed in range(500)]
    for kind, rate in {
        SegmentKind.TEXT: 0.1,
        SegmentKind.VIT: 0.3,
        SegmentKind.CLEAN: 0.3,
        SegmentKind.NOISED: 0,
    }.items():
        dropped = [not len(segment) for row in rows for segment in row if segment.kind == kind]
        assert sum(dropped) / len(dropped) == pytest.approx(rate, abs=0.04)
