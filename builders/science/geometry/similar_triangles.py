"""A length from similar triangles. Medium and hard problems need an auxiliary parallel line."""

from fractions import Fraction
from itertools import combinations
from random import Random
from typing import Any

from zebra_cot.builders import Explanation, State, Style, register_task, retry
from zebra_cot.builders.science.geometry.base import Construction, GeometryTask, make_state
from zebra_cot.builders.science.geometry.similar_figures import FIGURES, Lengths
from zebra_cot.builders.wording import sentences
from zebra_cot.scoring.answer_types.numbers import as_fraction

KINDS = {"easy": ("nested", "hourglass"), "medium": ("trapezium", "bisector"), "hard": ("cevians",)}
MAX_DENOMINATOR = 12


@register_task
class SimilarTriangles(GeometryTask):
    """Find a length exactly, from triangles that parallels make similar."""

    name = "similar_triangles"
    answer_type = "number"

    def sample(self, rng: Random, difficulty: str, split: str) -> State:
        kind = rng.choice(KINDS[difficulty])
        figure = FIGURES[kind]

        def attempt() -> State | None:
            givens = {name: rng.randint(3, 40) for name in figure.givens}
            length = figure.solve(givens)
            is_distinct = len({length, *givens.values()}) > len(givens)
            if length.denominator > MAX_DENOMINATOR or not is_distinct:
                return None
            if (points := figure.positions(givens, rng)) is None:
                return None
            gaps = [abs(one - other) for one, other in combinations(points.values(), 2)]
            if min(gaps) < 0.14 * max(gaps):
                return None
            return make_state(rng, {"kind": kind, **givens}, points, givens, figure.asked)

        return retry(attempt)

    def invariants(self, state: State) -> Any:
        """The givens that set the scale, and the answer, which stands for the ratios."""
        kind = state["problem"]["kind"]
        return [kind, [state["givens"][name] for name in FIGURES[kind].scaled], self.answer(state)]

    def answer(self, state: State) -> str:
        return str(FIGURES[state["problem"]["kind"]].solve(state["givens"]))

    def accepts(self, state: State, answer: str) -> bool:
        """The question asks for the exact value, so a rounded decimal is wrong."""
        return not answer.endswith("%") and as_fraction(answer) == Fraction(self.answer(state))

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        work, kind = Construction(style, rng=rng, state=state), state["problem"]["kind"]
        figure = FIGURES[kind]
        work.join(*figure.lines)
        work.mark_givens()
        work.letter(sorted(set("".join([*figure.lines, *figure.givens]))))
        SOLUTIONS[kind](work, state["givens"], figure.solve(state["givens"]))
        work.question = sentences(
            work.question,
            "Each number is the length between two neighbouring lettered points.",
            # That label is in a narrow triangle, and could be taken for the length of another side.
            "The one inside the triangle is the length of AF." if kind == "cevians" else "",
            work.pick(f"Find x = {figure.asked}.", f"How long is {figure.asked}, marked x?"),
            "Give a whole number or an exact fraction.",
        )
        return work.explanation()


def _equal_angles(work: Construction, colour: str, *names: str) -> None:
    for name in names:
        work.mark(name, colour=colour)


def _shade(work: Construction, first: str, second: str) -> None:
    with work.this_frame_only():
        work.shade(work.at(first), "orange")
        work.shade(work.at(second), "cyan")


def _auxiliary(work: Construction, path: str, new: str) -> None:
    work.dashes(*work.at(path), colour="blue")
    work.letter(new, "blue")


def _similar(work: Construction, first: str, second: str) -> str:
    return work.pick(
        f"triangles {first} and {second} are similar",
        f"triangle {first} is a scaled copy of triangle {second}",
    )


def _nested(work: Construction, given: Lengths, x: Fraction) -> None:
    work.question = "In triangle ABC, DE is parallel to BC."
    work.parallel("DE", "BC", at=0.75)
    work.think(
        work.pick("Parallels suggest similar triangles.", "I look for equal angles first."),
        "As DE ∥ BC, the corresponding angles at D and B are equal, as are those at E and C.",
    )
    _equal_angles(work, "blue", "ADE", "ABC")
    _equal_angles(work, "green", "AED", "ACB")
    whole = given["AD"] + given["DB"]
    work.think(
        f"With two angles in common, {_similar(work, 'ADE', 'ABC')}. The side that matches AD is "
        f"not DB but the whole of AB = {given['AD']} + {given['DB']} = {whole}."
    )
    _shade(work, "ADE", "ABC")
    a, b, c = work.at("ABC")
    outwards = (b - c) * 0.16
    work.dimension(a + outwards, b + outwards, str(whole), outwards, "blue")
    work.conclude(
        f"Matching sides are in one ratio, BC : DE = AB : AD, so x = {given['DE']} × {whole} / "
        f"{given['AD']} = {x}."
    )


def _hourglass(work: Construction, given: Lengths, x: Fraction) -> None:
    work.question = "AB is parallel to CD, and AD meets BC at E."
    work.parallel("AB", "CD", at=0.75)
    work.think(
        work.pick("Parallels suggest similar triangles.", "I look for equal angles first."),
        "As AB ∥ CD, the alternate angles at A and D are equal, as are those at B and C.",
    )
    _equal_angles(work, "blue", "BAE", "CDE")
    _equal_angles(work, "green", "ABE", "DCE")
    work.think(
        f"With two angles in common, {_similar(work, 'ABE', 'DCE')}. The sides opposite the green "
        "angles, AE and DE, match each other."
    )
    _shade(work, "ABE", "DCE")
    work.line(*work.at("AED"), colour="green", width=4)
    work.conclude(
        f"The green sides give the scale, CD : AB = DE : AE, so x = {given['AB']} × {given['ED']} "
        f"/ {given['AE']} = {x}."
    )


def _trapezium(work: Construction, given: Lengths, x: Fraction) -> None:
    work.question = "AB, EF and DC are parallel, with E on AD and F on BC."
    work.parallel("AB", "EF", "DC", at=0.22)
    top, rest, leg = given["AB"], given["DC"] - given["AB"], given["AE"] + given["ED"]
    work.think(
        work.pick(
            "The figure has no triangle yet, so I make one.",
            "The two trapezia need not be similar, but triangles cut from them will be.",
        ),
        "The parallel to AD through B meets EF at H and DC at G.",
    )
    work.unmark("EF", "DC")
    _auxiliary(work, "BG", "GH")
    work.think(
        f"Now ABHE and EHGD are parallelograms, whose opposite sides are equal: EH = DG = {top}, "
        f"BH = {given['AE']} and HG = {given['ED']}. That leaves GC = {given['DC']} − {top} = "
        f"{rest}."
    )
    found = {"EH": top, "DG": top, "BH": given["AE"], "HG": given["ED"], "GC": rest}
    for name, value in found.items():
        work.mark(name, value, "blue")
    work.think(
        f"Only HF is missing. As HF ∥ GC, {_similar(work, 'BHF', 'BGC')}, with BG = {given['AE']} "
        f"+ {given['ED']} = {leg}. So HF = {rest} × {given['AE']} / {leg} = {x - top}."
    )
    _shade(work, "BHF", "BGC")
    work.mark("HF", x - top, "green")
    work.conclude(f"EF is made of EH and HF, so x = {top} + {x - top} = {x}.")


def _bisector(work: Construction, given: Lengths, x: Fraction) -> None:
    work.question = "In triangle ABC, AD bisects the angle at A, and D lies on BC."
    work.zooms_out = True
    _equal_angles(work, "green", "BAD", "DAC")
    work.think(
        work.pick(
            "Triangles ABD and ACD are not similar, so I build a pair that is.",
            "The bisector gives equal angles but no similar triangles yet.",
        ),
        "The parallel to AD through C meets BA, extended, at E.",
    )
    _auxiliary(work, "AEC", "E")
    work.parallel("DA", "CE", at=0.3, colour="blue")
    work.think(
        "As CE ∥ DA, ∠AEC corresponds to ∠BAD, and ∠ACE is alternate to ∠DAC. All four are equal, "
        f"so triangle ACE is isosceles, with AE = AC = {given['AC']}."
    )
    _equal_angles(work, "green", "AEC", "ACE")
    work.mark("AE", given["AC"], "blue")
    work.think(f"With AE known, the parallels help again: {_similar(work, 'BAD', 'BEC')}.")
    _shade(work, "BAD", "BEC")
    work.conclude(
        "So AD cuts BC and BE in the same ratio, DC : BD = AE : BA, and "
        f"x = {given['BD']} × {given['AC']} / {given['AB']} = {x}."
    )


def _cevians(work: Construction, given: Lengths, x: Fraction) -> None:
    work.question = "In triangle ABC, D lies on BC and E on AC, and AD meets BE at F."
    base = given["BD"] + given["DC"]
    carried = Fraction(given["EC"] * given["BD"], base)
    work.think(
        work.pick(
            "The known ratios lie on different sides, and a parallel can carry one to the other.",
            "No two triangles here need be similar, so I add a parallel that makes two pairs.",
        ),
        "Through D I draw the parallel to BE, which meets AC at G.",
    )
    work.unmark("EC")
    _auxiliary(work, "DG", "G")
    work.parallel("BF", "DG", colour="blue")
    work.think(
        f"As DG ∥ BE, {_similar(work, 'CDG', 'CBE')}, so G divides EC as D divides BC = "
        f"{given['BD']} + {given['DC']} = {base}. Hence EG = {given['EC']} × {given['BD']} / "
        f"{base} = {carried}, and GC = {given['EC']} − {carried} = {given['EC'] - carried}."
    )
    _shade(work, "CDG", "CBE")
    work.mark("EG", carried, "green")
    work.mark("GC", given["EC"] - carried, "green")
    work.think(
        f"EG also belongs to the triangles at A. As FE ∥ DG, {_similar(work, 'AFE', 'ADG')}."
    )
    _shade(work, "AFE", "ADG")
    factor = carried if carried.denominator == 1 else f"({carried})"
    work.conclude(
        "So FE cuts AD and AG in the same ratio, FD : AF = EG : AE, and "
        f"x = {given['AF']} × {factor} / {given['AE']} = {x}."
    )


SOLUTIONS = {
    "nested": _nested,
    "hourglass": _hourglass,
    "trapezium": _trapezium,
    "bisector": _bisector,
    "cevians": _cevians,
}
