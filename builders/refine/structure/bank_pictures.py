"""The pictures of one bank item, named in its text or in columns of their own."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from zebra_cot.builders.published.readers.base import image_bytes
from zebra_cot.builders.refine.structure.bank_cells import MAX_PICTURES, PICTURE_SUFFIX, split_list
from zebra_cot.clients.prompts import EncodedPart, texts
from zebra_cot.errors import InputError
from zebra_cot.io.images import decode_image, encode_png, to_rgb
from zebra_cot.io.rejects import UnusableError

_INLINE = re.compile(
    r"""!\[[^\]\n]{0,500}\]\( ?<?([^()<>"\n]{1,500}?)>?(?: "[^"\n]{0,500}")? ?\)"""
    r"""|<img\b[^<>]{0,500}?\ssrc=["']([^"'<>]{1,500})["'][^<>]{0,500}>"""
    r"""|\\includegraphics(?:\[[^\]]{0,200}\])?\{([^{}]{1,500})\}""",
    re.I,
)
ANY_PICTURE = re.compile(r"!\[[^\]\n]{0,500}\]\(|<img\b|\\includegraphics", re.I)
# What tables hold where there is no picture.
_NOTHING = ("-", "n/a", "na", "nan", "none", "null")


class Pictures:
    """Paths start at the bank's folder, `root`, and may not leave it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._read: dict[str, bytes] = {}

    def read(self, text: str, cells: Sequence[str]) -> tuple[list[EncodedPart], list[bytes]]:
        """The text with its own pictures in place, then those that only `cells` name."""
        pieces: list[EncodedPart] = []
        start = 0
        for match in _INLINE.finditer(text):
            written = next(filter(None, match.groups())).strip()
            pieces += [text[start : match.start()].strip(), self._picture(unquote(written))]
            start = match.end()
        pieces.append(text[start:].strip())
        if odd := ANY_PICTURE.search(words_of(pieces)):
            raise UnusableError("picture in the text cannot be read", f"mend the {odd[0]!r:.60}")
        inline = [
            piece
            for place, piece in enumerate(pieces)
            if piece and (isinstance(piece, str) or piece not in pieces[:place])
        ]
        listed = [self._picture(name) for cell in cells for name in _paths(cell) if name]
        return inline, [data for data in dict.fromkeys(listed) if data not in inline]

    def _picture(self, written: str) -> bytes:
        if written not in self._read:
            if len(self._read) == MAX_PICTURES:
                raise UnusableError(f"has over {MAX_PICTURES} pictures")
            self._read[written] = self._load(written)
        return self._read[written]

    def _load(self, written: str) -> bytes:
        if re.match(r"https?://|data:", written, re.I):
            raise UnusableError("picture is not a file", f"save {written!r:.80} beside the bank")
        try:
            data = image_bytes(written, self._root)
        except UnusableError as error:
            raise UnusableError(error.reason, f"{written:.200}, from the bank's folder") from error
        try:
            image = decode_image(data)
        except InputError as error:
            raise UnusableError("image cannot be decoded", f"{written:.200}: {error}") from error
        # Figures are often black on nothing, which a trainer's RGB would make black on black.
        as_it_is = image.format in ("PNG", "JPEG") and image.mode in ("RGB", "L")
        return data if as_it_is and not image.has_transparency_data else encode_png(to_rgb(image))


def words_of(pieces: Sequence[EncodedPart]) -> str:
    return "\n".join(texts(pieces))


def _paths(cell: str) -> list[str]:
    if cell.lower() in _NOTHING:
        return []
    if cell.startswith("["):
        return split_list(cell, "\n")
    # A file's name may hold commas and spaces, so only its suffix ends it.
    ended = re.sub(rf"({PICTURE_SUFFIX})[\s,;|]+", r"\1\n", cell, flags=re.I)
    return split_list(ended, "\n")
