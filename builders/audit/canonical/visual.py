"""Canonical forms of the 2D and 3D visual tasks."""

from zebra_cot.builders.audit.canonical.forms import Form

FORMS: dict[str, Form] = {}
