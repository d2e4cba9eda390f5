"""Household pick-and-place tasks in rendered rooms, seen in the first person."""
