"""Plans: actions in order, each written as a call, such as `move(red cube, bin 1)`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from zebra_cot.scoring.markup import without_latex
from zebra_cot.scoring.mentions import HEDGED, NEGATION, REFUSAL

_CALL = re.compile(
    r"(?<![\w-])(?P<verb>[a-z][a-z_-]{1,30}+(?: (?:up|down|to|on|off|in)\b)?)(?P<space> ?)"
    r"\((?P<arguments>[^()\n]{0,200}+)\)(?P<colon>:?)"
)
_NUMBERING = r"(?:[-*•]|(?:step |move |action )?\(?\d{1,3}(?:[.):]| [-|]))"
_LINK = r"(?:(?:and|then|first|next|finally|lastly|after that),? )"
_LISTED = re.compile(rf" ?{_NUMBERING} ")
_STEP_OPENING = re.compile(rf"[ \[\"'|&]{{0,6}}{_NUMBERING}?[ |]{{0,3}}{_LINK}{{0,2}}")
_BEFORE_STEP = re.compile(rf"(?:[;:→>]|\),?) ?{_NUMBERING}? ?{_LINK}{{0,2}}$")
_REMARK = re.compile(r"#|//|\b(?:because|since|so that|which|note)\b|\. (?:this|that|it|the)\b")
_NEGATED = re.compile(rf"{NEGATION}(?: do| use)? $")
_ALTERNATIVE = re.compile(r"[ ,;.(]{0,4}(?:or|alternatively)\b")
_KEYWORD = re.compile(r"^\w{1,20} ?[=:] ?")
_CONTEXT = 40


class Action(NamedTuple):
    verb: str
    arguments: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.verb}({', '.join(self.arguments)})"


def format_plan(actions: Iterable[Action]) -> str:
    """A plan as a row's `answer` holds it."""
    return "; ".join(map(str, actions))


def parse_plan(answer: str, vocabulary: Mapping[str, int]) -> list[Action] | None:
    """The actions of an answer, for a task's `accepts` to run. Arguments come in lower case.

    `vocabulary` gives each verb's number of arguments. None means that the answer holds no action,
    or one outside the vocabulary. `PickUp`, `pick up` and `pickup` are all the verb `pick_up`.
    """
    verbs = {_without_underscores(verb): verb for verb in vocabulary}
    actions = []
    for call in _CALL.finditer(answer.lower()):
        written, arguments = _action(call)
        verb = verbs.get(_without_underscores(written))
        if verb is None or vocabulary[verb] != len(arguments):
            return None
        actions.append(Action(verb, arguments))
    return actions or None


def same_plan(given: str, truth: str) -> bool:
    return _without_underscores(given) == _without_underscores(truth)


@dataclass
class _Passage:
    """Lines that give one plan. `prose` is true if they are sentences, not a list."""

    actions: list[Action]
    prose: bool
    hedged: bool = False

    def format(self) -> str:
        return HEDGED if self.hedged else format_plan(self.actions)


class PlanParser:
    def parse_marked(self, span: str) -> str | None:
        passages = _passages(span)
        return passages[0].format() if passages else None

    def parse_unmarked(self, reply: str) -> str | None:
        passages = _passages(reply)
        if not passages or REFUSAL.search(reply.strip().rpartition("\n")[2]):
            return None
        lists = [passage for passage in passages if not passage.prose]
        return (lists or passages)[-1].format()


def _passages(text: str) -> list[_Passage]:
    passages: list[_Passage] = []
    continues = alternative = False
    for line in without_latex(text).lower().split("\n"):
        if not line.strip():
            continue
        alternative = bool(passages) and (alternative or bool(_ALTERNATIVE.match(line)))
        calls = _calls(line)
        if not calls:
            # A bulleted or indented remark may stand between two steps.
            continues = continues and (line[0] == " " or bool(_LISTED.match(line)))
            continue
        opening = line[: calls[0].start()]
        is_step = bool(_LISTED.match(line) or _STEP_OPENING.fullmatch(opening))
        if not (alternative or (continues and is_step)):
            passages.append(_Passage([], prose=not is_step and not opening.endswith(": ")))
        passage = passages[-1]
        passage.actions += map(_action, calls)
        passage.hedged |= alternative or any(_ALTERNATIVE.match(line, c.end()) for c in calls[:-1])
        continues, alternative = not passage.prose, False
    return passages


def _calls(line: str) -> list[re.Match[str]]:
    calls: list[re.Match[str]] = []
    for call in _CALL.finditer(line):
        if calls and _REMARK.search(line[calls[-1].end() : call.start()].rpartition(";")[2]):
            break
        before = line[max(0, call.start() - _CONTEXT) : call.start()]
        opens_step = _STEP_OPENING.fullmatch(before) or _BEFORE_STEP.search(before)
        # With a space before it, a bracket is more often an aside: "the plan (4 moves):".
        is_aside = call["space"] and (call["colon"] or not opens_step)
        if not is_aside and not _NEGATED.search(before):
            calls.append(call)
    return calls


def _action(call: re.Match[str]) -> Action:
    arguments = call["arguments"].split(",") if call["arguments"].strip() else []
    return Action(re.sub("[ -]", "_", call["verb"]), tuple(map(_name, arguments)))


def _name(argument: str) -> str:
    """One canonical form for `"Red_Cube"` and `the red cube`, and for `bin1` and `bin #1`."""
    words = re.findall(r"[^\W\d_]+|\d+", _KEYWORD.sub("", argument.strip()))
    return " ".join(words[1:] if words[1:] and words[0] == "the" else words)


def _without_underscores(text: str) -> str:
    return text.replace("_", "")
