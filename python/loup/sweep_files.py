"""Reads the tables in a sweep's folder. Plots use this too, so it does not need the engine."""

import csv
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .errors import InputError
from .tables import Array, Table

_NEWEST_FORMAT = 1
_TEXT_COLUMNS = "file", "analysis", "unsettled", "warnings"


def _unguarded(cell: str) -> str:
    """The sweep puts a ' before a text that a spreadsheet would take for a formula."""
    return cell[1:] if cell[:2] in ("'=", "'+", "'-", "'@") else cell


def _varied_values(cells: Sequence[str]) -> Array:
    """Whole numbers or reals if all cells are, and otherwise texts."""
    for kind in int, float:
        try:
            return np.array([kind(cell) for cell in cells], kind)
        except (ValueError, OverflowError):
            continue
    return np.array([cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
                     for cell in cells])


@contextmanager
def _reading(folder: Path, name: str) -> Iterator[Path]:
    if not os.path.isdir(folder):
        raise InputError(f"there is no folder {folder}")
    if not os.path.isfile(folder / name):
        raise InputError(f"{folder} has no {name}. If it is the folder of a job array, of a "
                         "running sweep or of an earlier release, give it to `loup sweep` "
                         "with --table")
    try:
        yield folder / name
    except (OSError, ValueError, LookupError, TypeError, csv.Error) as error:
        raise InputError(f"{folder / name}: {error}") from error


def _read_table(folder: Path, name: str, after_keys: str) -> tuple[Table, list[str]]:
    """The table, and the names of its columns before `after_keys`, which hold what was varied."""
    with _reading(folder, name) as path:
        with path.open(newline="", encoding="utf-8", errors="replace") as file:
            header, *rows = ([_unguarded(cell) for cell in row] for row in csv.reader(file))
        if after_keys not in header:
            raise ValueError("it is not the table of a sweep")
        if not rows or any(len(row) != len(header) for row in rows):
            raise ValueError("it has been cut short or changed")
        count = len(header) - 1 - header[::-1].index(after_keys)
        # A deck's own variable may be called like a result, as `temperature` often is.
        keys = [f"{key}_varied" if key in header[place + 1:] else key
                for place, key in enumerate(header[:count])]
        cells = list(zip(*rows))
        columns = dict(zip(keys, map(_varied_values, cells)))
        for heading, column in zip(header[count:], cells[count:]):
            columns[heading] = np.array(
                column if heading in _TEXT_COLUMNS else
                [int(cell) if heading == "seeds" else float(cell or "nan") for cell in column])
        return Table(columns), keys


def read_averages(folder: Path) -> tuple[Table, list[str]]:
    """A row for each run, and the names of the varied columns."""
    table, keys = _read_table(folder, "averages.csv", "file")
    if keys[:1] != ["point"] or list(table)[-2:] != ["unsettled", "warnings"]:
        raise InputError(f"{folder / 'averages.csv'}: it is not the table of a sweep")
    return table, keys[1:]


def read_summary(folder: Path) -> tuple[Table, list[str]]:
    """A row for each set of values, and the names of the varied columns."""
    return _read_table(folder, "summary.csv", "seeds")


def read_curves(folder: Path, analysis: str) -> tuple[Table, list[str]]:
    """A row for each set of values and each x, and the names of the varied columns."""
    return _read_table(folder, f"curves/{analysis}.csv", "seeds")


def read_critical_points(folder: Path) -> tuple[Table, list[str]]:
    """A row for each phase diagram, and the names of the columns that tell them apart."""
    return _read_table(folder, "critical-point.csv", "analysis")


def read_descriptions(folder: Path) -> dict[str, Any]:
    """The labels, units and scales of the tables' columns."""
    with _reading(folder, "summary.json") as path:
        found = dict(json.loads(path.read_bytes()))
        if found["format"] > _NEWEST_FORMAT:
            raise ValueError("it is from a newer loup")
        return found
