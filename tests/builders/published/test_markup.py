import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders.published.support import marker
from zebra_cot.builders.published.markup import ImageMarker, has_marker, parse, write
from zebra_cot.io.rejects import UnusableError

M, PICTURE = marker("x"), ImageMarker("x")


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        (f"THOUGHT 0: a\n{M}\nTHOUGHT N: b", ["a", PICTURE, "b"]),
        (f"THOUGHT 1: a\n{M}\n\nTHOUGHT 2: b\n{M}", ["a", PICTURE, "b", PICTURE]),
        ("THOUGHT 0:\na\n\nTHOUGHT 1:\r\nb THOUGHT 2:c", ["a", "b", "c"]),
        ("THOUGHT 0: `x`  \n\u2003$y$ **“z”**", ["`x`  \n\u2003$y$ **“z”**"]),
        (f"THOUGHT 0: in {M} out: {M}{M} done", ["in", PICTURE, "out:", PICTURE, PICTURE, "done"]),
        ("**THOUGHT 1:** a\n**Thought 2**: b\n## THOUGHT 3: c", ["a", "b", "c"]),
        ("THOUGHT 0:**Bold** start", ["**Bold** start"]),
        ("THOUGHT 0: \nTHOUGHT 1: a thought 2: stays", ["a thought 2: stays"]),
        (f"In the scene, {M}, count them.", ["In the scene,", PICTURE, "count them."]),
        (f"See the board ({M}). Who wins?", ["See the board", PICTURE, "Who wins?"]),
        (f"What is in {M}?", ["What is in?", PICTURE]),
        (f"{M}\n.5 is the rate", [PICTURE, ".5 is the rate"]),
        ("<image_start> [x] <image_end><image_start>x<image_end>", [PICTURE, PICTURE]),
        ("REASONING TRACE:\nTHOUGHT 0: a", ["a"]),
        ("Final Answer: B", ["B"]),
    ],
)
def test_parse(text, pieces):
    assert parse(text) == pieces


@pytest.mark.parametrize("text", ["a <image_start>[x] b", "[x]<image_end>", marker("")])
def test_half_a_marker_is_refused(text):
    with pytest.raises(UnusableError, match="malformed"):
        parse(text)


@given(st.lists(st.just(PICTURE) | st.from_regex(r"[a-z]([a-z ,.\n]*[a-z.])?", fullmatch=True)))
def test_written_steps_parse_back(pieces):
    assert parse(write(pieces, labelled=True)) == pieces


@given(st.lists(st.sampled_from([M, "THOUGHT 7:", "THOUGHT N:", " ", "\n", ",", "(", ")", "a "])))
def test_no_label_marker_or_blank_survives(words):
    pieces = parse("".join(words))
    texts = [piece for piece in pieces if isinstance(piece, str)]
    assert pieces.count(PICTURE) == words.count(M)
    assert "".join(texts).count("a") == words.count("a ")
    assert all(text.strip() and "THOUGHT" not in text and "<" not in text for text in texts)


SCRAPS = [M, "<image_start>", "<image_end>", "THOUGHT", "Thought 2", "QUESTION:", *'[]()*#:?`"\n ']


@given(st.lists(st.sampled_from(SCRAPS) | st.text(max_size=3)).map("".join))
def test_any_text_is_parsed_or_refused(text):
    try:
        pieces = parse(text)
    except UnusableError:
        assert has_marker(text.replace(M, " "))
    else:
        texts = [piece for piece in pieces if isinstance(piece, str)]
        assert len(pieces) - len(texts) == text.count("<image_start>")
        assert all(piece and piece == piece.strip() and not has_marker(piece) for piece in texts)


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u2009", "\u3000", "\t", "  ", "\u200b"])
def test_a_label_may_hold_any_space(space):
    text = "QUESTION_: THOUGHT_0: One.\nThought_1_: Two. THOUGHT_N_+_1: Three."
    spaced = text.replace("_", space)
    assert parse(spaced) == ["One.", "Two.", "Three."]
