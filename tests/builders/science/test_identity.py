"""A problem in disguise keeps its group and its canonical form, and another problem does not."""

import json
from itertools import combinations
from random import Random

import networkx as nx
import pytest
from rdkit import Chem

from tests.builders.science.claims import states, task_named
from tests.builders.science.disguises import VARIANTS, respelled
from zebra_cot.builders.audit.canonical import canonical_digest
from zebra_cot.builders.audit.canonical.isomorphism import graph_code, read_smiles
from zebra_cot.builders.generation import sample_problem
from zebra_cot.builders.registry import tasks_of
from zebra_cot.subdomains import SUBDOMAINS

CONFIGS = [config for config in SUBDOMAINS if SUBDOMAINS[config].category == "science"]
TASKS = {task.name: task for config in CONFIGS for task in tasks_of(config)}


def form(name, state):
    return canonical_digest(name, json.loads(json.dumps(state)))


@pytest.mark.parametrize("name", TASKS)
def test_group_and_form_follow_what_matters_and_nothing_else(name):
    task, (disguise, change) = TASKS[name], VARIANTS[name]
    problems = list(states(task.config, name, 12))
    assert any(disguise(state) != state for state in problems)
    for state in problems:
        assert task.group(disguise(state)) == task.group(state) != task.group(change(state))
        assert form(name, disguise(state)) == form(name, state) != form(name, change(state))


@pytest.mark.parametrize(
    ("config", "name", "other"),
    [
        ("graph_algorithms", "graph_connectivity", "bipartiteness"),
        ("chemistry", "functional_groups", "molecular_formula"),
    ],
)
def test_two_questions_on_one_figure_share_a_group(config, name, other):
    for state in states(config, name, 2):
        assert task_named(config, other).group(state) == TASKS[name].group(state)


@pytest.mark.parametrize(
    ("name", "rows"),
    [("graph_connectivity", 34), ("bipartiteness", 34), ("topological_order", 34), ("isomers", 20)],
)
def test_the_smallest_spaces_fill_a_test_split_of_the_papers_size(name, rows):
    problems = [sample_problem(TASKS[name], 0, "test", 0, index) for index in range(rows)]
    assert len({form(name, state) for state in problems}) >= 0.9 * rows


def test_graph_codes_tell_all_graphs_of_up_to_seven_nodes_apart():
    codes = set()
    for graph in nx.graph_atlas_g():
        names = Random(0).sample(list(graph), len(graph))
        code = graph_code(dict.fromkeys(graph, 0), graph.edges)
        assert code == graph_code(
            dict.fromkeys(graph, 0), [(names[a], names[b]) for a, b in graph.edges]
        )
        codes.add(json.dumps(code))
    assert len(codes) == len(nx.graph_atlas_g())


def test_a_graph_with_more_ties_than_are_followed_up_still_gets_its_code():
    code = graph_code(dict.fromkeys(range(13), 0), combinations(range(13), 2))
    assert [len(links) for links, _ in code] == list(range(13))


@pytest.mark.parametrize(
    "smiles", ["C[C@@H](N)C(=O)O", "F/C=C/c1ccc2[nH]ccc2c1", "C1=CC1[N+](=O)[O-].[Na+].[Br-]"]
)
def test_smiles_are_read_as_rdkit_reads_them(smiles):
    molecule, (atoms, bonds) = Chem.MolFromSmiles(smiles), read_smiles(smiles)
    assert len(atoms) == molecule.GetNumAtoms()
    assert len(bonds) == molecule.GetNumBonds()
    for a, b, order in bonds:
        assert int(molecule.GetBondBetweenAtoms(a, b).GetBondTypeAsDouble()) == order
    flat = respelled(Chem.MolToSmiles(molecule, isomericSmiles=False))
    assert graph_code(*read_smiles(flat)) == graph_code(atoms, bonds)
