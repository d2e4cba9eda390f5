"""A dataset folder as others get it: its card, the check that it is whole, and its upload."""

from zebra_cot.dataset_card.card import is_our_card, write_card
from zebra_cot.hub.cards import CARD_NAME

__all__ = ["CARD_NAME", "is_our_card", "write_card"]
