"""Turns what a user passes into what the engine takes, or raises InputError."""

import json
import operator
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError
from .paths import PathLike, to_path

DEEPEST = 16
MOST_STEPS = 4 * 10**18


def to_text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{what} must be a string, not {type(value).__name__}")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{what} is not valid Unicode: {error.reason}") from None
    return value


def to_file_name(path: PathLike) -> bytes:
    return os.fsencode(to_path(path))


def to_count(value: Any, what: str, least: int = 0, most: int = MOST_STEPS) -> int:
    """As in a deck, a whole number may be written 1e6."""
    if isinstance(value, (float, np.floating)) and float(value).is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)):
        raise InputError(f"{what}: must be a whole number, not {value!r}")
    if not least <= value <= most:
        bound = f"least {least}" if value < least else f"most {most:g}"
        raise InputError(f"{what}: must be a whole number of at {bound}, not {value}")
    return operator.index(value)


def to_numbers(values: ArrayLike, what: str, shape: tuple[int, ...]) -> NDArray[np.float64]:
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "fiu":
        raise InputError(f"{what} must be an array of real numbers, not of {array.dtype}")
    if array.shape != shape:
        raise InputError(f"{what} must have the shape {shape}, not {array.shape}")
    return np.require(array, np.float64, ["C", "A"])


def to_vectors(values: ArrayLike, what: str, rows: tuple[int, ...],
               dimension: int) -> NDArray[np.float64]:
    """An array whose last axis has length 3. In two dimensions, z may be left out."""
    if dimension == 2:
        try:
            flat = to_numbers(values, what, (*rows, 2))
        except InputError:
            pass
        else:
            return np.concatenate([flat, np.zeros((*rows, 1))], axis=-1)
    return to_numbers(values, what, (*rows, 3))


def to_toml(value: Any, place: str, depth: int = 0) -> str:
    """A value as it would stand in a deck. `place` is its key there, for messages."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return repr(float(value))
    if isinstance(value, int):
        if abs(value) >= 2**63:
            raise InputError(f"deck: {place}: is too large for a whole number")
        return str(int(value))
    if isinstance(value, (str, os.PathLike)):
        text = to_text(os.fspath(value), f"deck: {place}")
        # TOML's strings are those of JSON, except that it wants this one character escaped too.
        return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
    if depth > DEEPEST:
        raise InputError(f"deck: {place}: is nested more than {DEEPEST} deep")
    if isinstance(value, Mapping):
        return "{" + ", ".join(to_assignments(value, place + ".", depth + 1)) + "}"
    if isinstance(value, (list, tuple, range)):
        return "[" + ", ".join([to_toml(item, place, depth + 1) for item in value]) + "]"
    raise InputError(f"deck: {place}: must be a number, a string, a list or a dict, not "
                     f"{type(value).__name__}")


def to_assignments(table: Mapping[Any, Any], prefix: str, depth: int = 0) -> list[str]:
    """One "key = value" for each key whose value is not None."""
    assignments = []
    for key, value in table.items():
        if not (isinstance(key, str) and key.isascii() and key.isidentifier()):
            key = to_toml(to_text(key, f"deck: the key {prefix}{key!r}"), prefix)
        if value is not None:
            assignments.append(f"{key} = {to_toml(value, prefix + key, depth)}")
    return assignments


def to_overrides(values: Mapping[str, Any] | None) -> list[str]:
    """The arguments that --set would have."""
    if values is None:
        return []
    if not isinstance(values, Mapping):
        raise InputError('set must be a dict, as in {"system.density": 0.9}')
    return [f"{to_text(key, 'a key of set')}={to_toml(value, key)}"
            for key, value in values.items()]
