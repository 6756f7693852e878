"""Move coreference annotation from human transcripts onto ASR transcripts, as valid CorefUD.

The public API is the list of names in `__init__.pyi`. Each is imported when it is first used, so that
`import asrcoref` costs nothing and the core never loads torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("__version__")
