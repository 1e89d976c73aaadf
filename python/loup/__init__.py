"""Molecular dynamics for liquids, glasses, colloids and polymers.

    sim = loup.Simulation("melt.toml")    # a live simulation, from a deck
    sim.run(1000, dt=0.005)
    run = loup.open("melt.h5md")          # the results of a run
"""

import importlib
from typing import TYPE_CHECKING

from .errors import Error, InputError, RunError

# These are loaded on first use, so that the plots work where the engine's module is not built.
_HOMES = {"Simulation": "simulation", "Script": "script", "open": "results", "Run": "run",
          "Sweep": "sweep"}
__all__ = ["Error", "InputError", "Run", "RunError", "Script", "Simulation", "Sweep", "open",
           "plot"]

if TYPE_CHECKING:
    from . import plot
    from .results import open
    from .run import Run
    from .script import Script
    from .simulation import Simulation
    from .sweep import Sweep
else:
    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("._core", __name__).version()
        if name == "plot":
            return importlib.import_module(".plot", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module 'loup' has no attribute '{name}'")
        return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
