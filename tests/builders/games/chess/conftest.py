import pytest

from tests.builders.games.chess.claims import check_trace


@pytest.fixture(autouse=True)
def no_engine(monkeypatch):
    monkeypatch.setenv("ZEBRA_STOCKFISH", "")


@pytest.fixture
def check_claims():
    """Reads an explanation against the boards that its pictures were drawn from."""

    def check(explanation, edit=lambda thought: thought):
        boards = [explanation.states[0].board.root(), *(x.board for x in explanation.states)]
        words = [edit(state.words()) for state in explanation.states]
        check_trace(boards, words, [edit(thought) for thought in explanation.steps[::2]])

    return check
