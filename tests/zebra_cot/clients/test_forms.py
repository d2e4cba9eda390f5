from typing import Literal

import pytest
from pydantic import BaseModel

from tests.eval_harness.support import picture
from tests.service import KINDS
from zebra_cot.clients.base import ModelOptions
from zebra_cot.clients.prompts import Form, Prompt
from zebra_cot.clients.services import open_service


class Dot(BaseModel):
    tool: Literal["dot"]
    size: int | None


class Drawing(BaseModel):
    thought: str
    dots: list[Dot]


@pytest.mark.parametrize("kind", KINDS)
def test_an_instruction_and_a_schema_reach_the_service(kind, service):
    service.script = lambda _: "{}"
    model = open_service(kind, "m", ModelOptions(base_url=service.url(kind)))
    prompt = Prompt(("Look.", picture(1, 0)), form=Form("Be brief.", Drawing))
    assert model.reply(prompt, 0).text == "{}"
    model.reply(Prompt(("What is 1?",)), 0)
    formed, plain = service.requests
    assert (formed.instruction, formed.pieces) == ("Be brief.", ["Look.", picture(1, 0)])
    assert list(formed.schema["properties"]) == ["thought", "dots"]
    tool = formed.schema["$defs"]["Dot"]["properties"]["tool"]
    assert tool["enum"] == ["dot"] if kind == "gemini" else tool["const"] == "dot"
    assert "Be brief." not in str(plain.body)


def test_a_reply_is_saved_for_one_instruction_and_one_schema():
    forms = [None, Form("A", Dot), Form("A", Dot), Form("B", Dot), Form("A", Drawing)]
    assert len({Prompt(("Look.",), form=form).digest for form in forms}) == 4
