"""The authors' published dataset, into our row format and back. See docs/published.md."""

from zebra_cot.builders.published.export_formats.command import ExportReport, export_published
from zebra_cot.builders.published.import_command import ImportReport, import_published

__all__ = ["ExportReport", "ImportReport", "export_published", "import_published"]
