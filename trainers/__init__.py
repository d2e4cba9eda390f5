"""Train models to draw while they reason, and decode from them."""

import lazy_loader

from zebra_cot.errors import needs_extra

_import_name, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = needs_extra("train")(_import_name)
