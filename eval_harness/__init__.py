"""Measure whether the first thoughts and pictures of a trace help a model to finish it."""

from pathlib import Path

import lazy_loader

# The argument for `evaluate.load`.
METRIC_PATH = str(Path(__file__).with_name("metric.py"))

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
