import sys

import pytest

from zebra_cot import score
from zebra_cot.errors import MissingExtraError
from zebra_cot.scoring.answer_types.molecules import MAX_RINGS, MAX_SMILES_LENGTH, parse_smiles


def verdict(reply, truth="CCOC(=O)CC#N"):
    return score(reply, {"answer": truth, "answer_type": "smiles"}).correct


@pytest.mark.parametrize(
    "reply",
    [
        "N#CCC(=O)OCC",
        "Final Answer: `CCOC(=O)CC#N`.",
        r"\boxed{\text{CCOC(=O)CC\#N}}",
        "I think a C-O bond forms, so the product is CCOC(=O)CC#N.",
        "Answer: ethyl cyanoacetate (SMILES: O=C(OCC)C(C#N))",
        "Answer: **CCOC(=O)CC#N**, not CCOC(=O)CCN",
        "Answer:\n```\nCCOC(=O)CC#N\n```",
        "<answer><smiles>CCOC(=O)CC#N</smiles></answer>",
    ],
)
def test_any_spelling_of_the_molecule_is_right(reply):
    assert verdict(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "COC(=O)CC#N",
        "CCOC(=O)CC#N or CCOC(=O)CCN",
        "CCOC(=O)CC#N.O",
        "CCOC(=O",
        "C(C)(C)(C)(C)C",
        "",
    ],
)
def test_other_molecules_hedges_and_nonsense_are_wrong(reply):
    assert verdict(f"Answer: {reply}") is False


def test_stereochemistry_counts_only_if_the_truth_has_it():
    assert verdict("C[C@H](O)CC", "CCC(C)O")
    assert verdict("CC[C@H](C)O", "C[C@H](O)CC")
    assert not verdict("C[C@@H](O)CC", "C[C@H](O)CC")
    assert not verdict("CCC(C)O", "C[C@H](O)CC")
    assert verdict(r"[O-][N+](=O)/C=C\C", r"C/C=C\[N+](=O)[O-]")


def test_size_is_limited():
    assert parse_smiles("C" * MAX_SMILES_LENGTH)
    assert parse_smiles("C" * (MAX_SMILES_LENGTH + 1)) is None
    assert parse_smiles("C1CC1" * MAX_RINGS)
    assert parse_smiles("C1CC1" * (MAX_RINGS + 1)) is None


def test_a_missing_rdkit_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(MissingExtraError, match="'build' extra"):
        verdict("CCCCCCCCCS", "SCCCCCCCCC")
