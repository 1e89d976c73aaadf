"""Opens the results of a run or a sweep."""

import os
from typing import Any

from .paths import PathLike, to_path
from .run import Run
from .sweep import Sweep


def open(path: PathLike) -> Any:
    """Gives a `Run` for an output file, and a `Sweep` for a sweep's folder.

    Raises InputError if it is neither. A type checker cannot tell which of them a path holds, so
    typed code may prefer `loup.Run(path)` and `loup.Sweep(path)`.
    """
    return Sweep(path) if os.path.isdir(to_path(path)) else Run(path)
