"""The LaTeX in a text as MathML, which browsers draw offline and without a script."""

import re
from collections.abc import Iterator

from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

# The converter recurses, and overflows its stack on some 10,000 open braces.
MAX_FORMULA_CHARACTERS = 2000

_CONVERTER = LatexToMathML(
    macros={"mbox": r"\text{#1}"}, allow_unreliable_rendering=True, fancy_error=False
)


def _braces(depth: int) -> str:
    return r"\{(?:[^{}\\]|\\." + (f"|{_braces(depth - 1)}" if depth > 1 else "") + r")*+\}"


# A formula stops at the next opening delimiter of its kind, so unclosed ones take linear time.
_SPAN = re.compile(
    rf"""
      (?P<code> ```.*?``` | `[^`\n]+` )
    | (?P<escaped> \\[\\$] )
    | \$\$\$ (?P<codeforces> (?:[^$\\]|\\.)++ ) \$\$\$
    | \$\$ (?P<dollars> (?:[^$\\]|\\.)++ ) \$\$
    | \$ (?P<dollar> (?:[^$\\`]|\\.)++ ) \$
    | \\\( (?P<parentheses> (?:[^\\]|\\[^()])++ ) \\\)
    | \\\[ (?P<brackets> (?:[^\\]|\\[^\[\]])++ ) \\\]
    | (?P<boxed> \\boxed{_braces(8)} )
    | (?P<environment> \\begin\{{(?P<name>\w+\*?)\}}
        .{{1,{MAX_FORMULA_CHARACTERS}}}? \\end\{{(?P=name)\}} )
    """,
    re.VERBOSE | re.DOTALL,
)
_AMOUNT = r"-?\.?\d"
_BLOCKS = ("dollars", "brackets", "environment")
_COMMAND = re.compile(r"\\(?:text\w*|mbox|mathrm|operatorname)\s*\{[^{}]*\}|\\[a-zA-Z]+")
_DEFINITION = re.compile(r"\\(?:[egx]?def|let|\w*command|Declare\w+)(?![a-zA-Z])")
# The converter escapes all text, but makes links and ids for \eqref and \label.
_LINK = re.compile(r"<a\b|<[^>]* (?:href|id)=")


def typeset(text: str) -> Markup:
    """`text` as HTML. All but its formulas is escaped, and so is one that cannot be drawn."""
    if _is_bare_formula(text) and (whole := _mathml(text, is_block=False)):
        return whole
    return Markup().join(_pieces(text))


def _pieces(text: str) -> Iterator[str]:
    shown = searched = 0
    while span := _SPAN.search(text, searched):
        if span.lastgroup in ("dollar", "dollars") and _is_money(span):
            searched = span.start() + 1  # its second sign may yet open a formula
            continue
        yield text[shown : span.start()]
        yield _render(span)
        shown = searched = span.end()
    yield text[shown:]


def _render(span: re.Match[str]) -> Markup:
    kind = str(span.lastgroup)
    if kind == "code":
        return Markup("<code>{}</code>").format(span[0])
    if kind == "escaped":
        return escape(span[0].replace(r"\$", "$"))
    return _mathml(span[kind], is_block=kind in _BLOCKS) or escape(span[0])


def _mathml(latex: str, is_block: bool) -> Markup | None:
    if len(latex) > MAX_FORMULA_CHARACTERS or _DEFINITION.search(latex):
        return None
    # In a trace % means per cent. As TeX's comment sign it would hide the rest of the line.
    latex = re.sub(r"\\.|%", lambda found: r"\%" if found[0] == "%" else found[0], latex)
    try:
        mathml = _CONVERTER.convert_with_local_state(latex, displaystyle=is_block)
    except (LatexError, UnicodeError):
        return None
    return None if _LINK.search(mathml) else Markup(mathml)


def _is_money(span: re.Match[str]) -> bool:
    """Whether two dollar signs belong to prices, as in "$4 or $5", "4$, 5$" and "($) to ($)"."""
    body = span[str(span.lastgroup)]
    if _is_prose(body):
        return True
    if span.lastgroup == "dollars":
        return False
    before = span.string[max(0, span.start() - 2) : span.start()]
    opens_a_price = re.match(_AMOUNT, body.lstrip()) is not None
    if opens_a_price and re.match(_AMOUNT, span.string[span.end() : span.end() + 3]):
        return True
    if re.search(r"[\\^]", body):
        return False
    closes_a_price = re.search(r"\d$", before) or (re.fullmatch(r"\d ", before) and body[0] == " ")
    awaits_a_price = opens_a_price and re.search(r"(?:[\s(+=–-]|\b(?:US|AU|CA|NZ|HK))$", body)
    is_fragment = re.search(r"\A[\"'),]|\A\s*\Z|\n|/\Z", body)
    return bool(closes_a_price or awaits_a_price or is_fragment)


def _is_prose(body: str) -> bool:
    """Whether it has consecutive words, whose spaces math mode would drop."""
    plain, commands = _COMMAND.subn("#", body)
    if commands:
        return re.search(r"\b[A-Za-z][a-z]{2,} [a-z]{2,}", plain) is not None
    return re.search(r"[\w,.;:)] +[A-Za-z][a-z]|\A +[a-z]{2,} ", plain) is not None


def _is_bare_formula(text: str) -> bool:
    r"""Answers such as \frac{1}{2} come without delimiters."""
    if not _COMMAND.search(text[:MAX_FORMULA_CHARACTERS]) or re.search(r"[$`\n]|\\[(\[]", text):
        return False
    return not re.search(r"[A-Za-z][a-z]", _COMMAND.sub("#", text))
