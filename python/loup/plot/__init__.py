"""Plots of runs, sweeps and benchmarks. They need matplotlib, h5py and Pillow, but not the engine.

    loup.plot.summary("cold.h5md", "warm.h5md").savefig("both.pdf")
    loup.plot.sweep("melt-sweep", "pressure").savefig("pressure.pdf")
    loup.plot.animate("rope.h5md", stride=2).save("rope.gif")
"""

import importlib
from typing import TYPE_CHECKING

# These are loaded on first use, so that the command can say which library is missing.
_HOMES = {"Animation": "animation", "animate": "animation", "bench": "scaling", "snapshot": "page",
          "summary": "page", "sweep": "study"}
__all__ = ["Animation", "animate", "bench", "snapshot", "summary", "sweep"]

if TYPE_CHECKING:
    from .animation import Animation, animate
    from .page import snapshot, summary
    from .scaling import bench
    from .study import sweep
else:
    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'loup.plot' has no attribute '{name}'")
        return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
