from zebra_cot.verifiers.answers import score

LETTERS = ["A", "B", "C", "D"]
MOVES = ["Rad8", "Bxc6", "Bd8", "Nc3"]


def verdict(reply, answer, answer_type, choices=()):
    return score(reply, {"answer": answer, "answer_type": answer_type, "choices": list(choices)})
