"""Reasoning traces that interleave text and pictures: build them, train on them, evaluate.

The names in __init__.pyi load on first use, so importing the package never loads torch.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
