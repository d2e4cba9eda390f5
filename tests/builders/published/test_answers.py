import pytest

from zebra_cot.builders.published.answers import infer_answer

MOVES = "Which move is best?\n\nA: Nf3\nB: Qh7#\nC: O-O\nD: e4"


@pytest.mark.parametrize(
    ("config", "question", "wording", "bare", "answer_type"),
    [
        ("visual_jigsaw", "Which fits?", "B", "B", "choice"),
        ("tetris", "Which fits?", "The correct answer is D.", "D", "choice"),
        ("tetris", "Which fits?", "Option (C)", "C", "choice"),
        ("chess", MOVES, "B", "B", "choice"),
        ("chess", MOVES, "B: Qh7#", "B", "choice"),
        ("chess", MOVES, "The best move is O-O.", "C", "choice"),
        ("unsorted", MOVES, "D", "D", "choice"),
        ("rpm", "Which completes it?", "5", "5", "choice"),
        ("multi_hop_counting", "How many?", "0", "0", "integer"),
        ("maze", "Count, with 8 directions.", "There are 8 hole components.", "8", "integer"),
        ("maze", "How far?", "It takes 12 steps to reach the red square.", "12", "integer"),
        ("graph_algorithms", "Weight?", "The tree has a total weight of 23.", "23", "integer"),
        ("graph_algorithms", "Is it connected?", "No, the graph is not connected.", "no", "text"),
        ("geometry", "Find x.", "3/4", "3/4", "number"),
        ("geometry", "Find x.", r"$\boxed{45^\circ}$", "45", "integer"),
        ("geometry", "Find x.", "12.5 square units", "12.5", "number"),
        ("geometry", "Find x.", r"\boxed{2\sqrt{3}}", r"2\sqrt{3}", "expression"),
        ("visual_search", "When?", "December 20, 1971", "December 20, 1971", "text"),
        ("visual_search", "When?", "12/02", "12/02", "text"),
        ("visual_search", "Which code?", "007", "007", "text"),
        ("visual_search", "Which letter?", "B", "B", "text"),
        ("visual_search", "How much?", "8%", "8%", "number"),
        ("visual_search", "How much?", "$0.9M", "$0.9M", "text"),
        ("visual_search", "What tree?", "palm tree", "palm tree", "text"),
        ("visual_search", "What does it say?", "No, thanks", "No, thanks", "text"),
        ("arc_agi", "?", "Test Input 1 Output:\n[[1, 0], [0, 1]]", "[[1, 0], [0, 1]]", "grid"),
        ("ciphers", "Encode it.", "Encoded: ZQXJ", "ZQXJ", "text"),
        ("ciphers", "Encode it.", "Coordinates: [(4, 5), (4, 1)]", "[(4, 5), (4, 1)]", "list"),
    ],
)
def test_safe_wordings_give_a_bare_answer(config, question, wording, bare, answer_type):
    answer = infer_answer(config, question, wording)
    assert (answer.bare, answer.type) == (bare, answer_type)
    assert answer.accepts(wording)
    assert answer.accepts(bare)
    assert not answer.accepts("987")


@pytest.mark.parametrize(
    ("config", "question", "wording"),
    [
        ("checkers", "How does White play the next 5 moves?", "White plays optimally for 5 moves."),
        ("connect_four", "How does Red win?", "Red wins in 3 moves."),
        ("physics", "Find a and T.", "$a = 2.5$ m/s² and $T = 44$ N."),
        ("physics", "Find v.", "3 m/s"),
        ("chemistry", "Predict it.", "The product is ethanol, with the SMILES string: CCO."),
        ("robot_planning", "Describe it.", "[left]grab 2 bowls."),
        ("chess", MOVES, "B: e4"),
        ("chess", MOVES, "A or B"),
        ("chess", MOVES, "E"),
        ("rpm", "Which completes it?", "9"),
        ("tetris", "Which fits?", "12"),
        ("tetris", "Which fits?", "A piece is missing."),
        ("maze", "How many?", "There are 3 regions and 2 holes."),
        ("maze", "How many?", "There are 3 regions of size four."),
        ("maze", "How far?", "It takes 12 steps at least."),
        ("maze", "Which way?", "It takes 3 steps left."),
        ("maze", "Where?", "The farthest cell is (3, 4)."),
        ("graph_algorithms", "Order?", "The order is 3 1 2."),
        ("graph_algorithms", "Which edges?", "[[0, 1], [1, 2]]"),
        ("graph_algorithms", "Is there a path? If so, give it.", "Yes, by way of 2."),
        ("arc_agi", "?", "Test Input 1 Output:\n[[1]]\nTest Input 2 Output:\n[[2]]"),
        ("visual_search", "What colour?", "The bicycle is red."),
        ("geometry", "Find x and y.", "$3$ and $4$"),
        ("geometry", "Find the range.", "3-4 5"),
    ],
)
def test_doubtful_wordings_stay_open(config, question, wording):
    answer = infer_answer(config, question, wording)
    assert (answer.bare, answer.type, answer.choices) == (wording, "open", ())


def test_choices_are_the_listed_texts_or_the_pictures_labels():
    assert infer_answer("chess", MOVES, "B").choices == ("Nf3", "Qh7#", "O-O", "e4")
    assert infer_answer("visual_jigsaw", "Which?", "B").choices == tuple("ABCD")
    assert infer_answer("rpm", "Which?", "5").choices == tuple("12345678")
