"""Answer markers in a reply: <answer> tags, boxes, "Final Answer:" and "the answer is"."""

import re
from dataclasses import dataclass

from zebra_cot.scoring.mentions import RETRACTION

MAX_SPAN = 20_000
_MAX_MARKERS = 8

_THINK_TAG = re.compile(r"<(/?)think>", re.I)
_ANSWER_END = re.compile(r"</(?:final_)?answer>", re.I)
_IS = r"(?:is|are|(?:would|should|must|will|seems\ to|appears\ to)\ be)\b"
# LaTeX allows one number or letter without braces, as in \boxed 5.
_BOX = r"\\(?:boxed|fbox)(?:\s{0,3}\{|[ ](?=\d|(?-i:[A-Z])\b))"
_UNBRACED = re.compile(r"\w+(?:\.\d+)?")
_MARKER = re.compile(
    rf"""
      (?P<tag><(?:final_)?answer>)
    | (?P<box>{_BOX})
    | (?P<label>
          \bfinal[ _]answer"?\ ?(?:\([^()\n]{{1,30}}\)\ ?)?(?::|=|-\ |{_IS}\ ?:?|(?=\n))
        | \banswer["']?\ ?:
        | ^[# ]{{0,7}}answer\ ?$
        | ^\#\#\#\#\ (?=-?[\d,.]{{1,30}}$)
        | 答案[是为]?:?
      )
    | (?P<phrase>
          \b(?:answer(?:\ to\ (?:the|this|your)\ \w{{1,20}})?
             |(?:correct|right|best|my|final)\ (?:option|choice|move))
          \ ?(?:{_IS}\ ?:?|:|=)
        | \bI(?:'d|'ll|\ would|\ will)?\ (?:choose|pick|select|go\ with)\b:?
      )
    """,
    re.I | re.M | re.X,
)
_DOUBTED = re.compile(
    r"(?:\bnot|n't|\b(?:one|you|some) m(?:ight|ay)) (?:think|say|believe|mean)(?: that)? "
    r"(?:\w+ ){0,2}$|\b(?:wrong|incorrect|tempting) $",
    re.I,
)
_CONDITION = re.compile(r"\b(?:if|unless|otherwise|had|were|without)\b[^.\n]*$", re.I)
# "Here is how I reached that answer:" and "the answer is unchanged" are not markers.
_WORKING = re.compile(
    r"\b(?:how|why|steps|explanation|reasoning|check|verify|justify)\b[^.:,\n]*"
    r"\b(?:the|that|this|my|our) $",
    re.I,
)
_REMARK = re.compile(
    r" ?(?:unchanged|the same as|identical to|consistent|confirmed|verified|based on"
    r"|(?:as )?(?:shown |given |stated )?above)\b",
    re.I,
)
_EXCLAIMED = re.compile(r"\A(-?[\d,.]{1,30})!(?= [A-Z]|\n|\Z)")
_CONTEXT = 120
_NEXT_BOX = re.compile(r"[ $]{0,4}(,|,? ?or|,? ?and|\\text\{ ?or ?\})[ $]{0,4}\\boxed\{")
_NEXT_QUESTION = re.compile(r"^[# ]{0,7}(?:Question|Q|Problem|User|Human)(?: ?\d{1,3})?:", re.M)
_BRACE = re.compile(r"\\.|[{}]")


@dataclass(frozen=True)
class Marker:
    """`kind` is tag, box, label or phrase. `span` is the text that the marker points at."""

    kind: str
    start: int
    span: str
    # The rest of the line after a box.
    tail: str = ""


def split_thinking(reply: str) -> tuple[str, str]:
    """The text outside think tags, and the text after a think tag that is never closed."""
    outside: list[str] = []
    position, thinking = 0, False
    for tag in _THINK_TAG.finditer(reply):
        # Text before a lone closing tag is thinking too: chat templates supply the opening one.
        if not thinking and not tag[1]:
            outside.append(reply[position : tag.start()])
        position, thinking = tag.end(), not tag[1]
    rest = reply[position:]
    return ("\n".join(outside), rest) if thinking else ("\n".join([*outside, rest]), "")


def without_run_on(text: str) -> str:
    """Cut where a model, after answering, starts a new question of its own."""
    answered = next((m for m in _MARKER.finditer(text) if m.lastgroup != "phrase"), None)
    question = _NEXT_QUESTION.search(text, answered.end()) if answered else None
    return text[: question.start()] if question else text


def without_retracted(text: str) -> str:
    """Drop everything before the last retraction, such as "wait, that's wrong"."""
    return text[max((cue.start() for cue in RETRACTION.finditer(text)), default=0) :]


def find_markers(text: str) -> tuple[Marker | None, list[Marker]]:
    """The last non-empty tag, box or label, and the phrases after it, last first."""
    phrases: list[Marker] = []
    matches = [match for match in _MARKER.finditer(text) if _is_real_marker(text, match)]
    explicit = [match for match in matches if match.lastgroup != "phrase"][-_MAX_MARKERS:]
    last = _last_non_empty(text, explicit)
    for match in reversed(matches):
        if len(phrases) == _MAX_MARKERS or (last and match.start() <= last.start):
            break
        if match.lastgroup == "phrase":
            phrases.append(Marker("phrase", match.start(), _span(text, match)))
    return last, phrases


def last_box(text: str) -> str:
    """The content of the last \\boxed{}, or an empty string."""
    *_, last = None, *re.finditer(_BOX, text)
    return _boxes(text, last.end())[0].strip() if last else ""


def _is_real_marker(text: str, marker: re.Match[str]) -> bool:
    """False in "I don't think the answer is" or "if it were mirrored, the answer would be"."""
    before = text[max(0, marker.start() - _CONTEXT) : marker.start()]
    if marker[0].lower().endswith("answer:") and _WORKING.search(before):
        return False
    if " " not in marker[0]:
        return True
    if marker[0].endswith((" is", " is ")) and _REMARK.match(text, marker.end()):
        return False
    return not (_DOUBTED.search(before) or ("would be" in marker[0] and _CONDITION.search(before)))


def _last_non_empty(text: str, matches: list[re.Match[str]]) -> Marker | None:
    found, end = None, 0
    for match in matches:
        if match.lastgroup != "box":
            span = _span(text, match)
        elif match.start() >= end:
            span, end = _boxes(text, match.end())
        else:
            continue
        if span.strip(" \n.$"):
            tail = text[end : end + _CONTEXT].partition("\n")[0] if match.lastgroup == "box" else ""
            found = Marker(str(match.lastgroup), match.start(), span, tail)
    return found


def _span(text: str, marker: re.Match[str]) -> str:
    span = _ANSWER_END.split(text[marker.end() : marker.end() + MAX_SPAN], maxsplit=1)[0].strip()
    if " is" in marker[0]:
        span = _EXCLAIMED.sub(r"\1.", span)  # it ends a sentence, so it is not a factorial
    is_key = re.search(r"[\"'] ?:", marker[0])
    if is_key and (string := re.match(r"\"([^\"]*+)\"|'([^']*+)'", span)):
        return string[1] or string[2] or ""
    repeated = _MARKER.search(span[:60])
    if repeated and repeated.lastgroup == "phrase" and span[: repeated.start()].lower() == "the ":
        return span[repeated.end() :].strip()
    return span


def _boxes(text: str, start: int) -> tuple[str, int]:
    """A box's content and end. Consecutive boxes are joined by a comma or by "or"."""
    if text[start - 1] != "{" and (value := _UNBRACED.match(text, start)):
        return value[0], value.end()
    content, depth, position = "", 1, start
    for brace in _BRACE.finditer(text, start, start + MAX_SPAN):
        if brace.start() < position:
            continue
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            content += text[position : brace.start()]
            following = _NEXT_BOX.match(text, brace.end())
            if not following:
                # In a box a spaced dash is a minus sign, not a bullet.
                return re.sub("^ ?- ", "-", content), brace.end()
            content += " or " if "or" in following[1] else ", "
            depth, position = 1, following.end()
    return "", start
