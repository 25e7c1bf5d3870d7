"""Every numbered statement of the paper's theory, as printed and as corrected."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
