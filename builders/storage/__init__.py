"""Writing rows into a dataset folder."""

from zebra_cot.builders.storage.rejects import REJECTS_NAME
from zebra_cot.builders.storage.report import UpdateReport
from zebra_cot.builders.storage.update import FolderUpdate

__all__ = ["REJECTS_NAME", "FolderUpdate", "UpdateReport"]
