"""`zebra-cot generate`: ask a model one question, and stream its reasoning."""

import re
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zebra_cot.cli.options import parse_options
from zebra_cot.errors import InputError, check_known

if TYPE_CHECKING:
    from zebra_cot.trace import Part

IMAGE_MARKER = "<image>"
# Replaced on output, so that a model's text cannot send escape sequences to the terminal.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def generate(
    model: Annotated[str, typer.Argument(help="A checkpoint's folder or Hub id.")],
    question: Annotated[
        str, typer.Option(help=f"Pictures go at each {IMAGE_MARKER}, or else at the end.")
    ],
    image: Annotated[list[Path] | None, typer.Option(help="The question's pictures.")] = None,
    out: Annotated[
        Path, typer.Option(help="The HTML page to write. Drawings are saved beside it.")
    ] = Path("trace.html"),
    max_new_tokens: Annotated[int, typer.Option(help="Limit on text tokens.")] = 2048,
    max_images: Annotated[int, typer.Option(help="Limit on drawings.")] = 16,
    temperature: Annotated[
        float | None, typer.Option(help="0 is greedy. Default: the model's own.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Default: a random one.")] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(help="A decoding option as NAME=VALUE, such as denoising_steps=25."),
    ] = None,
    dtype: Annotated[
        str | None, typer.Option(help="Default: bfloat16 on a GPU, float32 on a CPU.")
    ] = None,
) -> None:
    """Answer a question, printing each thought as it comes, and write the trace as a page."""
    from zebra_cot.display import render_html
    from zebra_cot.io.atomic import atomic_path, write_text
    from zebra_cot.trace import ANSWER_PREFIX, Trace
    from zebra_cot.trainers import Finish, load_model
    from zebra_cot.trainers.models.protocol import DecodingOptions

    parts = _question_parts(question, image or [])
    own_options = parse_options("--option", option)
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out names the page to write, such as {out / 'trace.html'}.")
    reasoner = load_model(model, dtype=dtype)
    shared = {field.name for field in fields(DecodingOptions)}
    own = [field.name for field in fields(reasoner.decoding_class) if field.name not in shared]
    for name in own_options:
        check_known("option", name, own)
    limits = {"max_new_tokens": max_new_tokens, "max_images": max_images}
    options = {**limits, "temperature": temperature, "seed": seed, **own_options}

    steps: list[Part] = []
    answer, notes = None, []
    for item in reasoner.stream(parts, **options):
        if isinstance(item, Finish):
            answer = item.answer
            if item.image_refused:
                notes.append(f"The model wanted to draw more than --max-images {max_images}.")
            if item.stop_reason == "max_new_tokens":
                notes.append(f"The model was stopped at --max-new-tokens {max_new_tokens}.")
            elif answer is None:
                notes.append("The model ended without an answer.")
            continue
        steps.append(item)
        if isinstance(item, str):
            _show(item)
            continue
        path = out.with_name(f"{out.stem}-{len(Trace(parts, steps).images)}.png")
        with atomic_path(path) as scratch:
            item.save(scratch, "PNG")
        _show(f"[picture, {item.width}x{item.height}: {path}]")
    if answer is not None:
        _show(f"{ANSWER_PREFIX} {answer}")
    trace = Trace(parts, steps, answer)
    page = render_html("zebra_cot", "generated.html.jinja", model=model, trace=trace, notes=notes)
    write_text(out, page)
    typer.echo("\n".join([*notes, f"Wrote {out}"]), err=True)


def _question_parts(question: str, paths: Sequence[Path]) -> "list[Part]":
    from zebra_cot.io.images import as_image

    texts = question.split(IMAGE_MARKER)
    if len(texts) not in (1, len(paths) + 1):
        raise InputError(
            f"The question has {len(texts) - 1} {IMAGE_MARKER} for {len(paths)} --image. "
            "Give one for each picture, or none."
        )
    parts: list[Part] = [texts[0].strip()]
    for path, text in zip(paths, texts[1:] or [""] * len(paths), strict=True):
        try:
            parts += [as_image(path), text.strip()]
        except InputError as error:
            raise InputError(f"Cannot read {path}: {error}") from error
    return [part for part in parts if part != ""]


def _show(text: str) -> None:
    typer.echo(CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text))
