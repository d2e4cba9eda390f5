"""Independent encipherers. A deciphered message is right if it enciphers to the ciphertext."""

import re
from itertools import cycle

import numpy as np

ALPHABET = "ABCDEFGHIKLMNOPQRSTUVWXYZ"


def bare(text):
    return re.sub("[^A-Z0-9]", "", text)


def scytale(state, message):
    columns = state["columns"]
    while len(message) % columns:
        message += "X" if state["padded"] else " "
    return bare("".join(np.array(list(message)).reshape(-1, columns).T.flat))


def rail_fence(state, message):
    rails = [""] * state["rails"]
    down_and_up = [*range(len(rails)), *range(len(rails) - 2, 0, -1)]
    for letter, rail in zip(message, cycle(down_and_up)):
        rails[rail] += letter
    return "".join(rails)


def square(state):
    letters = bare(state["keyword"]).replace("J", "I") + ALPHABET
    return np.array(sorted(ALPHABET, key=letters.index)).reshape(5, 5)


def polybius(state, message):
    table = square(state) if state["first"] == "row" else square(state).T
    places = (np.argwhere(table == letter)[0] + 1 for letter in message.replace("J", "I"))
    return "".join(f"{first}{second}" for first, second in places)


def playfair(state, message):
    table, rest, result = square(state), list(message.replace("J", "I")), ""
    while rest:
        first = rest.pop(0)
        second = rest.pop(0) if rest and rest[0] != first else "X"
        lines = [line for line in map("".join, [*table, *table.T]) if {first, second} <= set(line)]
        if lines:
            result += "".join((lines[0] * 2)[lines[0].index(x) + 1] for x in (first, second))
        else:
            (a, b), (c, d) = (np.argwhere(table == letter)[0] for letter in (first, second))
            result += table[a, d] + table[c, b]
    return result


def forwards(cipher):
    return lambda state, answer: cipher(state, bare(state["plaintext"])) == bare(answer)


def backwards(cipher):
    def check(state, answer):
        is_plain = not {"X", "J"} & set(answer)
        return is_plain and cipher(state, bare(answer)) == bare(state["ciphertext"])

    return check


scytale_encode, scytale_decode = forwards(scytale), backwards(scytale)
rail_fence_encode, rail_fence_decode = forwards(rail_fence), backwards(rail_fence)
polybius_encode, polybius_decode = forwards(polybius), backwards(polybius)
playfair_encode, playfair_decode = forwards(playfair), backwards(playfair)
