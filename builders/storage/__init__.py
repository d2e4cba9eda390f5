"""Writing rows and rejects into a dataset folder."""

from zebra_cot.builders.storage.rejects import REJECTS_NAME
from zebra_cot.builders.storage.report import UpdateReport
from zebra_cot.builders.storage.update import FolderUpdate
from zebra_cot.io.rejects import Reject, UnusableError

__all__ = ["REJECTS_NAME", "FolderUpdate", "Reject", "UnusableError", "UpdateReport"]
