"""A mode's instruction and reply schema are in the key of every reply that users have cached."""

import pytest

from zebra_cot.builders.refine import verify
from zebra_cot.builders.refine.reword import mode as reword
from zebra_cot.builders.refine.sketch import agent as sketch
from zebra_cot.builders.refine.structure import mode as structure
from zebra_cot.clients.prompts import ResponseSchema


@pytest.mark.parametrize(
    ("module", "schema", "released"),
    [
        (structure, structure.Retelling, "8095f7798e97ae85b0e9fb51d69971c1"),
        (reword, reword.Rewording, "26df19ad14227eb4e349dcaef0a0cbf2"),
        (verify, verify.Judgement, "0bb3602835c0b1550c87db42d1eeaadf"),
        (sketch, sketch.Step, "c69d3fe496164bfdfa895f306e8ff1f7"),
    ],
)
def test_no_word_or_class_name_has_changed_since_the_release(module, schema, released):
    assert ResponseSchema(module.INSTRUCTION, schema).digest == released
