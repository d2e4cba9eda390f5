"""The words that fill the built-in charts and documents. All are short, to fit a card."""

from collections.abc import Sequence
from random import Random


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


MONTHS = _words(
    "January February March April May June July August September October November December"
)
TOWNS = _words(
    "Accra Bergen Bern Cairo Cork Dakar Delhi Genoa Ghent Graz Hanoi Izmir Kobe Kyoto Lagos Leeds "
    "Lille Lima Lyon Oslo Perth Porto Pune Quito Riga Seoul Split Tunis Turin York"
)
PARTS = _words(
    "axle belt bolt bush cable cam chain clamp clip coil fan filter fuse gear hinge hose lever "
    "nut pin pipe plug pump relay rivet seal shaft spring valve"
)
PLANTS = _words(
    "alder aster basil beech birch cedar clover daisy elm fern hazel holly iris ivy larch lily "
    "lotus maple mint oak olive pine poppy rose sage thyme tulip willow"
)
GROCERIES = _words(
    "bread butter cheese cocoa coffee cream eggs flour honey jam juice milk oil pasta rice salt "
    "soup sugar tea tofu"
)
ROLES = _words(
    "Agent Broker Buyer Carrier Courier Dealer Haulier Insurer Loader Maker Owner Packer Receiver "
    "Seller Sender Shipper"
)
# More names than the largest page has cards.
VILLAGES = tuple(
    stem + ending
    for stem in _words("Ash Bar Cal Dun El Fen Gil Hal Kel Lin Mar Nor Ox Red Sel Wes")
    for ending in _words("by cot dale don field ford ham ley ton wick")
)


def names(rng: Random, words: Sequence[str], count: int) -> list[str]:
    """Different names from `words`, and from `VILLAGES` when those run out."""
    return rng.sample([*words, *rng.sample(VILLAGES, max(0, count - len(words)))], count)
