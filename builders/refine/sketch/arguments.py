"""The JSON schemas of the drawing tools. Class names and docstrings are sent to the model.

Limits are stated in descriptions and checked when drawing, not by the schema: Gemini refuses
schemas with many length bounds, and the model should get a broken limit back in plain words.
"""

import re
from collections.abc import Sized
from typing import Literal

from pydantic import BaseModel, Field

from zebra_cot.io.rejects import UnusableError

MAX_NODES, MAX_EDGES = 14, 28
MAX_TREE_NODES = 31
MAX_GRID_SIDE = 16
MAX_NAME, MAX_EDGE_LABEL, MAX_CAPTION = 12, 8, 50
MAX_CAPACITY = 9_999

BAD_ARGUMENTS = "bad tool arguments"
# The font covers Latin, Greek, Cyrillic, punctuation, arrows, mathematics and shapes.
_UNDRAWABLE = re.compile(r"[^ -~\u00a1-\u024f\u0391-\u045f\u2010-\u2027\u2070-\u22ff\u25a0-\u269c]")

Tint = Literal["red", "green", "blue", "yellow", "orange", "purple", "grey"]


class Node(BaseModel):
    name: str = Field(description=f"Unique. Up to {MAX_NAME} characters, best 1 to 3.")
    note: str | None = Field(None, description="A short value under the name, such as a distance.")
    colour: Tint | None = None


class Edge(BaseModel):
    start: str
    end: str
    label: str | None = Field(None, description=f"Up to {MAX_EDGE_LABEL} characters.")
    colour: Tint | None = None


class Graph(BaseModel):
    """Nodes and edges, which may be loops or parallel."""

    caption: str
    directed: bool
    nodes: list[Node] = Field(description=f"At most {MAX_NODES}.")
    edges: list[Edge] = Field(description=f"At most {MAX_EDGES}.")


class Pipe(BaseModel):
    start: str
    end: str
    capacity: int | None = Field(description=f"Up to {MAX_CAPACITY}, or null for no limit.")
    flow: int | None = Field(None, description="Given flows must balance at every inner node.")
    colour: Tint | None = None


class FlowNetwork(BaseModel):
    """The source is drawn on the left and the sink on the right."""

    caption: str
    source: str
    sink: str
    nodes: list[Node] = Field(description=f"At most {MAX_NODES}, with the source and the sink.")
    edges: list[Pipe] = Field(description=f"At most {MAX_EDGES}.")


class TreeNode(Node):
    parent: str | None = Field(description="Null for a root.")
    side: Literal["left", "right"] | None = Field(None, description="Only in a binary tree.")
    edge_label: str | None = Field(None, description="On the edge to the parent.")


class Tree(BaseModel):
    """A rooted tree or a forest. Children are drawn in the order given."""

    caption: str
    nodes: list[TreeNode] = Field(description=f"At most {MAX_TREE_NODES}.")


class Place(BaseModel):
    row: int = Field(description="From 0 at the top, whatever the labels.")
    column: int = Field(description="From 0 on the left, whatever the labels.")


class Mark(Place):
    colour: Tint


class Table(BaseModel):
    """A board, a matrix, a table of values or, with one row, an array."""

    caption: str
    cells: list[list[str]] = Field(
        description=f"Rows of one length, at most {MAX_GRID_SIDE} each way. A cell may be empty."
    )
    row_labels: list[str] | None = Field(None, description="One for each row, or null for none.")
    column_labels: list[str] | None = None
    marks: list[Mark] | None = Field(None, description="Cells to colour.")
    path: list[Place] | None = Field(None, description="Cells to join with arrows, in order.")


def refusal(remedy: str) -> UnusableError:
    return UnusableError(BAD_ARGUMENTS, remedy)


def check_count(what: str, items: Sized, most: int, least: int = 1) -> None:
    if not least <= len(items) <= most:
        raise refusal(f"Give {least} to {most} {what}, not {len(items)}.")


def check_label(what: str, text: str | None, most: int) -> None:
    if text and len(text) > most:
        raise refusal(f"The {what} {text[:60]!a} is over {most} characters. Shorten it.")
    if text and (odd := _UNDRAWABLE.search(text)):
        raise refusal(f"The {what} {text!a} holds {odd[0]!a}, which cannot be drawn.")
