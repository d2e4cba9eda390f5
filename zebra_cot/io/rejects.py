"""One unusable record of an input, which is counted with its reason while the rest go on."""

from dataclasses import dataclass

from zebra_cot.errors import InputError


@dataclass(frozen=True)
class Reject:
    """`reason` is a short fixed phrase, so that it can be counted. Particulars go in `detail`."""

    where: str
    reason: str
    detail: str = ""


class UnusableError(InputError):
    """One piece of input cannot make a row. The rest go on."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason

    def at(self, where: str) -> Reject:
        return Reject(where, self.reason, self.detail)
