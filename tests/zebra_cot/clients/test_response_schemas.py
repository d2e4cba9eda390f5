from typing import Literal

import pytest
from pydantic import BaseModel

from tests.eval_harness.support import picture
from tests.service import KINDS
from zebra_cot.clients.base import ModelOptions
from zebra_cot.clients.prompts import Prompt, ResponseSchema
from zebra_cot.clients.providers import open_api_model


class Dot(BaseModel):
    tool: Literal["dot"]
    size: int | None


class Drawing(BaseModel):
    thought: str
    dots: list[Dot]


@pytest.mark.parametrize("kind", KINDS)
def test_an_instruction_and_a_schema_reach_the_service(kind, service):
    service.script = lambda _: "{}"
    model = open_api_model(kind, "m", ModelOptions(base_url=service.url(kind)))
    prompt = Prompt(("Look.", picture(1, 0)), response_schema=ResponseSchema("Be brief.", Drawing))
    assert model.reply(prompt, 0).text == "{}"
    model.reply(Prompt(("What is 1?",)), 0)
    formed, plain = service.requests
    assert (formed.instruction, formed.pieces) == ("Be brief.", ["Look.", picture(1, 0)])
    assert list(formed.schema["properties"]) == ["thought", "dots"]
    tool = formed.schema["$defs"]["Dot"]["properties"]["tool"]
    assert tool["enum"] == ["dot"] if kind == "gemini" else tool["const"] == "dot"
    assert "Be brief." not in str(plain.body)


def test_a_reply_is_saved_for_one_instruction_and_one_schema():
    forms = [
        None,
        ResponseSchema("A", Dot),
        ResponseSchema("A", Dot),
        ResponseSchema("B", Dot),
        ResponseSchema("A", Drawing),
    ]
    assert len({Prompt(("Look.",), response_schema=form).digest for form in forms}) == 4
