"""Canonical forms of the scientific tasks."""

from zebra_cot.builders.audit.canonical.forms import Form

FORMS: dict[str, Form] = {}
