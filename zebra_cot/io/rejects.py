"""Rejects: unusable records, which are counted and listed while the rest are still read."""

from dataclasses import dataclass

from zebra_cot.errors import InputError


@dataclass(frozen=True)
class Reject:
    """`reason` is a short fixed phrase that rejects are counted by. Specifics go in `detail`."""

    where: str
    reason: str
    detail: str = ""


class UnusableError(InputError):
    """One record cannot be used. Callers turn it into a Reject and go on to the next."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason

    def at(self, where: str) -> Reject:
        return Reject(where, self.reason, self.detail)
