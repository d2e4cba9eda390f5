"""Normalising a reply: look-alike Unicode characters, Markdown, LaTeX and HTML."""

import re
import unicodedata

_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_LOOK_ALIKES = {
    **dict.fromkeys("−–‐‑‒", "-"),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("✅✔✓\ufe0f\ufe0e", ""),
    "—": " - ",
    "⁄": "/",
    "º": "°",
    "。": ". ",
    "、": ", ",
}
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
# Different models use different tags for their thinking and their answer.
_TAGS = {
    "<think>": r"◁think▷|\[THINK\]|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel>thought"
    r"|<\|channel\|>analysis|<unused94>"
    r"|<(?:\w{1,12}:think|thinking|thought|reasoning|scratchpad)>",
    "</think>": r"◁/think▷|\[/THINK\]|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>"
    r"|<\|channel\|>final|assistantfinal|<unused95>"
    r"|</(?:\w{1,12}:think|thinking|thought|reasoning|scratchpad)>",
    r"\\boxed{": r"<\|begin_of_box\|>",
    "}": r"<\|end_of_box\|>",
}
_END_TOKENS = re.compile(r"<\|\w{1,30}\|>|</s>|<eos>|<end_of_\w{1,20}>")
_EMPHASIS = re.compile(r"(?<![\w)}*])[*_]{1,3}+(?=\S)|(?<=[^\s*_])[*_]{1,3}+(?![\w({\\])")
_FENCE = re.compile(r"```(?:[a-z]{1,12}(?=\n))?")
_STRUCK_OUT = re.compile(r"~~[^~\s][^~\n]{0,200}+(?<! )~~")
_HTML = re.compile(r"</?(?:b|strong|em|i|u|code|p|span)>")
_WRAPPER = re.compile(
    r"\\(?:text(?:bf|it|rm|tt|sf|normal)?|math(?:bf|rm|it|sf|tt)|mbox|[fh]box|boxed|underline|emph"
    r"|boldsymbol|bm|(?:text)?color\{\w{1,20}\}) ?\{((?:[^{}]|\{[^{}]{0,200}+\}){0,2000}+)\}"
)
_MATH_DELIMITER = re.compile(r"\\?\$|\\[()\[\]]|\\(?:left|right|displaystyle)\b")
_LATEX_SPACE = re.compile(r"(?<!\\)\\[,;: ]|\\q?quad\b|~")
_MAX_WRAPPERS = 4


def normalise(text: str) -> str:
    """Normalise line ends, spaces, minus signs, quotes, full-width forms and tags."""
    for tag, spellings in _TAGS.items():
        text = re.sub(spellings, tag, text, flags=re.I)
    text = _SUPERSCRIPTS.sub(lambda run: f"^{{{unicodedata.normalize('NFKC', run[0])}}}", text)
    text = _NON_ASCII.sub(lambda match: _fold(match[0]), "\n".join(text.splitlines()))
    return re.sub(r"[^\S\n]+", " ", _END_TOKENS.sub("", text))


def without_markdown(text: str) -> str:
    text = _STRUCK_OUT.sub("", _FENCE.sub("", text.replace("\\_", "_")))
    return _EMPHASIS.sub("", _HTML.sub("", text).replace("`", ""))


def tidy(text: str) -> str:
    return without_markdown(normalise(text))


def without_latex(text: str) -> str:
    """The words and numbers that a piece of LaTeX prints."""
    for _ in range(_MAX_WRAPPERS):
        text = _WRAPPER.sub(r"\1", text)
    text = _LATEX_SPACE.sub(" ", without_math_delimiters(text))
    text = re.sub(r"\\(?:(?:long)?[rR]ightarrow|to)\b", "→", text)
    text = re.sub(r"\\([%#{}])", r"\1", text.replace("{,}", ",").replace("\\!", ""))
    return re.sub(" +", " ", text)


def without_math_delimiters(text: str) -> str:
    return _MATH_DELIMITER.sub("", text)


def _fold(character: str) -> str:
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    category = unicodedata.category(character)
    if category in ("Cf", "Cs"):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    folded = unicodedata.normalize("NFKC", character)
    # The space keeps 1½ from becoming 11/2.
    return " " + folded.replace("⁄", "/") if "⁄" in folded else folded
