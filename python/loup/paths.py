"""Checks what a user gives as a path."""

import os
from pathlib import Path

from .errors import InputError

PathLike = str | os.PathLike[str]


def to_path(path: PathLike) -> Path:
    """Raises InputError unless `path` can name a file."""
    try:
        name = os.fsdecode(path)
        if name and b"\0" not in os.fsencode(name):
            return Path(name)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{path!r:.80} is not the name of a file")
