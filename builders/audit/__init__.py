"""`zebra-cot audit`: finding duplicates, data leakage and guessable answers in a dataset."""

from zebra_cot.builders.audit.auditing import audit
from zebra_cot.builders.audit.findings import AuditReport, Finding
from zebra_cot.builders.audit.storing import store_audit

__all__ = ["AuditReport", "Finding", "audit", "store_audit"]
