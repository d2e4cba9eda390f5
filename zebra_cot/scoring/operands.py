"""Whether a number is part of a formula or a name, and so cannot be the answer itself."""

import re

_CONTEXT = 40
_OPERATOR = (
    r"(?:[+*×÷·^/]|\\(?:times|cdot|div)|\b(?:plus|minus|times|mod|(?:divided|multiplied) by)\b)"
)
# LaTeX that may stand beside a value: relations, units and layout.
_COMMAND = (
    r"\\(?!(?:[lg]eq?|pm|sim|implies|therefore|mu|Omega|circ|degree|text|mathrm|begin|end|hline"
    r"|unit|newline|checkmark|(?:black)?square)\b)"
    r"[a-zA-Z]++"
)
_BEFORE = re.compile(
    rf"""(?:
        [\w)}}\]°%!|]\ ?{_OPERATOR}\ ?[({{\[|]{{0,3}}-?
      | (?:[\d)}}\]°%!π]|\d\ ?[a-z]{{1,8}}|\b[a-z])\ -\ [({{\[]{{0,3}}   # 9 - 5
      | [)}}\]°%!π]-\(?|[A-Za-z]-|\d\ (?:x|by)\ |\d[.:]
      | (?:{_COMMAND}|sqrt|[√∛⌊⌈])\ ?[({{\[]?                            # an argument
      | (?:{_COMMAND}|[\]}}^_])\{{[^{{}}=]*+
      | [\w)]\((?:\d+,\ ?)?|(?<![^\ =(])\|
      | \b(?:sin|cos|tan|log|ln)(?:_\{{?\w+\}}?)?\ ?\(?|_
      | (?:\b(?:root|square|cube|half|third|quarter|power|factorial)|%)\ of\ |\btwice\s
      | \b[Ss]tep\s
    )\Z""",
    re.X,
)
_AFTER = re.compile(
    rf"""
      [°%]?[)}}\]|]{{0,3}}(?:\ ?{_OPERATOR}\ ?[-\d({{\\√π|]|\ ?[+*×÷·^]\ ?[a-z]\b|/[abnrxyz]\b)
    | \ ?[a-zA-Z]{{1,12}}\ ?[+*×÷·]\ ?\d                                 # 5 cm + 3 cm
    | (\ ?[a-zA-Z]{{1,12}})\ -\ [\d.]++\1\b
    | [°%)}}]\ ?-\ ?[\d(\\√π]|\ ?-\ ?(?:[\\√π]|\(-?\d|[b-z]\b)
    | \ (?:-|x|by)\ \d++(?!\ [a-z]{{2}})|[x:]\d|\ [xyz](?=\.?$|\ ?[-+=])
    | \ ?(?:{_COMMAND}|π|pi\b|sqrt|[√⌋⌉]|(?:sin|cos|tan|log|ln)\b)|\)?\((?:-?\d|[a-z]\b|\\)
    | \ (?:squared|cubed|factorial|to\ the\ power)\b|%\ of\ \d
    | (?:st|nd|rd|th|D|[abijknpqrxyz])\b|e[-+]?\d|e\^|\.(?:\d|\\[a-z])
    | !(?=\ ?[^\s\w"']|\d)
    """,
    re.X,
)


def is_operand(sentence: str, start: int, end: int) -> bool:
    before = sentence[max(0, start - _CONTEXT) : start]
    # After a word, as in "it is 6!", the mark is an exclamation, not a factorial.
    is_factorial = sentence.startswith("!", end) and not re.search(r"[a-zA-Z],? \Z", before)
    return is_factorial or bool(_BEFORE.search(before) or _AFTER.match(sentence, end))
