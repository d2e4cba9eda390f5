"""The messages: unrelated English words, or pseudowords. None contains X, the filler letter."""

from random import Random

_VOCABULARY = """
    ant arm bag bay bee bell bird boat book bow cap cave coal coin cork crab cup dawn deer dock
    door dove drum dusk egg elm farm fern fig fire fish flag fog fork frog gate goat gold gull
    harp hat hawk hill hook horn hut ice ink iron ivy jam jar jug key kite knot lake lamp leaf
    lion map mask mill mint moon moss nest net oak oar owl path pear pine pond rain reed ring
    road roof rope rose rug sail salt sand seal ship silk snow star sun tent tide tin toad vine
    wall wave well wind wolf wool yarn zinc
    acorn amber anvil apple arrow badge barge beach berry blade bread brick brook broom cabin
    camel canal canoe cargo cedar chain chalk chest cliff cloak clock cloud coast comet coral
    crane creek crown daisy delta eagle ember fence ferry field flame flint flute frost glass
    globe glove goose grain grape grove hedge heron honey horse jelly jetty jewel judge juice
    knife lemon linen maple marsh medal melon mouse night north ocean olive onion otter panda
    paper pearl piano pilot plank queen quill quilt raven ridge river robin scarf sheep shell
    shore smoke snail south spade spoon steam stone storm straw sugar swamp sword table thorn
    tiger torch tower trail train tulip wagon whale wheat wheel zebra
    almond anchor autumn badger bamboo banner barrel basket beacon beetle bottle branch bridge
    bronze bucket butter button candle canyon carpet carrot castle cellar cherry circle clover
    coffee copper cotton desert dragon engine falcon fiddle forest garden garlic ginger gravel
    hammer helmet island jacket jaguar jungle kettle kitten ladder lagoon letter lizard magnet
    marble market meadow mirror monkey museum needle orange oyster paddle palace parrot pebble
    pencil pepper pigeon pillow planet pocket puzzle quarry quartz rabbit ribbon rocket saddle
    sailor salmon shadow shield signal silver spider spring stable stream summer summit temple
    ticket timber tunnel turtle valley velvet violin walnut walrus willow window winter wizard
    balloon blanket blossom cabbage captain caravan channel chimney compass cottage crystal
    curtain diamond dolphin feather furnace glacier granite hammock harvest horizon journey
    kitchen lantern leopard library lobster mustard orchard ostrich panther peacock pelican
    penguin pumpkin pyramid rainbow sparrow station thunder trumpet village volcano whistle
"""
WORDS = tuple(_VOCABULARY.upper().split())
KEYWORDS = tuple(word for word in WORDS if len(word) >= 5)
_BY_LENGTH = {n: [word for word in WORDS if len(word) == n] for n in range(3, 8)}

_VOWELS = "AEIOU"
# With more consonants, a random word would occasionally be a slur.
_CONSONANTS = "BDFLMNRSTVWY"
_DOUBLED = "BDFLMNRST"


def english(rng: Random, length: int) -> str:
    """Two or more random words with `length` letters in total, which is at least 6."""
    words: list[str] = []
    while length:
        # What is left must be nothing, or enough for another word.
        fitting = [n for n in _BY_LENGTH if length - n >= 3 or (length == n and words)]
        (size,) = rng.choices(fitting, [len(_BY_LENGTH[n]) for n in fitting])
        words.append(rng.choice(_BY_LENGTH[size]))
        length -= size
    return " ".join(words)


def pseudoword(rng: Random, length: int) -> str:
    """A pronounceable pseudoword, for the deciphering tasks.

    A partly deciphered English message could be completed by guessing.
    """
    letters = ""
    while len(letters) < length:
        # Never double at the end, where the filler would reveal the last letter.
        is_doubled = 0 < len(letters) < length - 3 and rng.random() < 0.2
        letters += rng.choice(_DOUBLED) * 2 if is_doubled else rng.choice(_CONSONANTS)
        letters += "".join(rng.sample(_VOWELS, 2 if rng.random() < 0.2 else 1))
    return letters[:length]
