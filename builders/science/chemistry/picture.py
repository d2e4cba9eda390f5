"""Skeletal formulas. RDKit draws each once, and every step pastes it over new highlights."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image
from rdkit import Chem
from rdkit.Chem import rdCoordGen, rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from zebra_cot.builders.drawing import COLOURS, Box, Canvas, Colour, Style, mix, readable_on

WHOLE: Box = (8, 44, 504, 504)
HALVES: tuple[Box, Box] = ((30, 44, 506, 272), (30, 278, 506, 506))
BOND_LENGTH = 46
# RDKit lays bonds out 1.5 long. Atoms nearer than this would overlap.
MIN_ATOM_GAP = 0.95


class MoleculePainter:
    """One molecule in one box of a picture."""

    def __init__(
        self, molecule: Chem.Mol, style: Style, box: Box = WHOLE, flip: bool = False
    ) -> None:
        self.molecule, self._style = molecule, style
        left, top, right, bottom = (round(side * style.scale) for side in box)
        drawer = rdMolDraw2D.MolDraw2DCairo(right - left, bottom - top)
        options: Any = drawer.drawOptions()  # RDKit's stubs mistype its fields
        if readable_on(style.theme.paper) == COLOURS["white"]:
            rdMolDraw2D.SetDarkMode(options)
        # One colour, since RDKit's yellow and cyan atoms are unreadable on highlights.
        options.setAtomPalette({-1: tuple(part / 255 for part in style.theme.ink)})
        options.clearBackground = False
        options.fixedBondLength = BOND_LENGTH * style.scale / 1.5
        options.bondLineWidth = 2 * style.scale
        options.baseFontSize = 0.75
        options.minFontSize, options.maxFontSize = round(12 * style.scale), round(22 * style.scale)
        options.rotate = 180 if flip else 0
        drawer.DrawMolecule(_with_coordinates(molecule))
        drawer.FinishDrawing()
        self._structure = Image.open(io.BytesIO(drawer.GetDrawingText())).convert("RGBA")
        self._corner = left, top
        points = map(drawer.GetDrawCoords, range(molecule.GetNumAtoms()))
        self._positions = [((left + p.x) / style.scale, (top + p.y) / style.scale) for p in points]

    def draw(
        self,
        canvas: Canvas,
        marks: Mapping[int, str] | None = None,
        numbers: Mapping[int, int] | None = None,
    ) -> None:
        """`marks` names a colour for some atoms, and `numbers` go on discs over carbons."""
        marks = marks or {}
        for bond in self.molecule.GetBonds() if marks else ():
            a, b = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            if a in marks and marks[a] == marks.get(b):
                canvas.line([self._positions[a], self._positions[b]], self._tint(marks[a]), 15)
        for atom, colour in marks.items():
            canvas.circle(self._positions[atom], 13, self._tint(colour))
        canvas.image.paste(self._structure, self._corner, self._structure)
        for atom, number in (numbers or {}).items():
            canvas.circle(self._positions[atom], 9.5, COLOURS["yellow"])
            canvas.text(self._positions[atom], str(number), 12, COLOURS["black"], bold=True)

    def picture(
        self,
        caption: str = "",
        marks: Mapping[int, str] | None = None,
        numbers: Mapping[int, int] | None = None,
    ) -> Image.Image:
        canvas = Canvas(self._style)
        canvas.caption(caption)
        self.draw(canvas, marks, numbers)
        return canvas.image

    def _tint(self, colour: str) -> Colour:
        return mix(self._style.theme.paper, COLOURS[colour], 0.5)


def _with_coordinates(molecule: Chem.Mol) -> Chem.Mol:
    copy = Chem.Mol(molecule)
    for atom in copy.GetAtoms():
        atom.SetAtomMapNum(0)
    rdDepictor.Compute2DCoords(copy)
    positions = copy.GetConformer().GetPositions()
    gaps = (
        np.linalg.norm(positions[:, None] - positions, axis=2)
        + np.eye(len(positions)) * MIN_ATOM_GAP
    )
    if gaps.min() < MIN_ATOM_GAP:
        # Slower, but better at untangling.
        rdCoordGen.AddCoords(copy)
        rdDepictor.NormalizeDepiction(copy, scaleFactor=1.5)
    return copy
