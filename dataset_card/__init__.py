"""Sharing a dataset folder: its card, validation, upload to the Hub, and static site."""

from zebra_cot.dataset_card.card import is_our_card, write_card
from zebra_cot.hub.cards import CARD_NAME

__all__ = ["CARD_NAME", "is_our_card", "write_card"]
