"""The folder of a sweep."""

import csv
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from .errors import InputError
from .lazy import LazySequence
from .paths import PathLike, to_path
from .run import Run
from .tables import Array, Table

if TYPE_CHECKING:
    import pandas

_TABLE = "averages.csv"
_LAST_COLUMNS = ["unsettled", "warnings"]


def _varied_values(cells: Sequence[str]) -> Array:
    """Whole numbers or reals if all cells are, and otherwise texts."""
    for kind in int, float:
        try:
            return np.array([kind(cell) for cell in cells], kind)
        except (ValueError, OverflowError):
            continue
    return np.array([cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
                     for cell in cells])


def _in_folder(folder: Path, file: Path) -> Path:
    """The sweep wrote paths from where it was started, and its folder may have moved since."""
    return folder / file.name if file.suffix == ".h5md" else folder / file.parent.name / file.name


def _read_table(path: Path) -> tuple[Table, list[str]]:
    """The table, and the names of its columns that hold what was varied."""
    with path.open(newline="", encoding="utf-8", errors="replace") as file:
        header, *rows = csv.reader(file)
    if header[:1] != ["point"] or "file" not in header or header[-2:] != _LAST_COLUMNS:
        raise ValueError("it is not the table of a sweep")
    if not rows or any(len(row) != len(header) for row in rows):
        raise ValueError("it has been cut short or changed")
    cells = list(zip(*rows))
    files = len(header) - 1 - header[::-1].index("file")
    # A deck's own variable may be called like a result, as `temperature` often is.
    varied = [f"{key}_varied" if header.count(key) > 1 else key for key in header[1:files]]
    columns = {"point": np.array([int(cell) for cell in cells[0]])}
    columns.update(zip(varied, map(_varied_values, cells[1:files])))
    columns["file"] = np.array([str(_in_folder(path.parent, Path(cell))) for cell in cells[files]])
    for name, column in zip(header[files + 1:-2], cells[files + 1:-2]):
        columns[name] = np.array([float(cell or "nan") for cell in column])
    columns.update(zip(_LAST_COLUMNS, map(np.array, cells[-2:])))
    return Table(columns), varied


def _open_point(listed: Path) -> Run:
    """For a script, the table lists the log in the point's folder."""
    if listed.suffix == ".h5md":
        return Run(listed)
    if not os.path.isdir(path := listed.parent):
        raise InputError(f"there is no folder {path}")
    files = sorted(file for file in path.rglob("*") if file.suffix in (".h5md", ".h5"))
    if not files:
        raise InputError(f"{path} has no H5MD file; give the script a `dump h5md`")
    if len(files) > 1:
        raise InputError(f"{path} has several H5MD files, so open one with loup.open: "
                         + ", ".join(str(file.relative_to(path)) for file in files))
    return Run(files[0])


class Sweep:
    """The folder of a sweep of a deck or a script. It keeps no file open."""

    path: Path
    """Of the folder."""
    table: Table
    """A row for each point, with the columns of averages.csv. An empty cell is NaN."""
    varied: list[str]
    """The names of the columns that hold what was varied."""

    def __init__(self, path: PathLike) -> None:
        self.path = to_path(path).absolute()
        if not os.path.isfile(self.path / _TABLE):
            raise InputError(f"{to_path(path)} has no {_TABLE}. If it is the folder of a job array "
                             "or a running sweep, repeat its `loup sweep` with --table")
        try:
            self.table, self.varied = _read_table(self.path / _TABLE)
        except (OSError, ValueError, csv.Error) as error:
            raise InputError(f"{self.path / _TABLE}: {error}") from error

    @property
    def runs(self) -> LazySequence[Run]:
        """The run of each row, opened when it is asked for. `runs[0]` is that of point 1."""
        files = self.table["file"]
        return LazySequence("run", lambda row: _open_point(Path(files[row])), range(len(files)))

    @property
    def cautions(self) -> list[str]:
        """The warnings of all points, each with its number."""
        return [f"point {point}: {warning}"
                for point, cell in zip(self.table["point"], self.table["warnings"])
                for warning in cell.split(" | ") if warning]

    def to_pandas(self) -> "pandas.DataFrame":
        """The table as a DataFrame."""
        return self.table.to_pandas()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Has nothing to close, but lets `with loup.open(path)` serve for any path."""

    def __repr__(self) -> str:
        return f"<Sweep {self.path} over {', '.join(self.varied)}: points {self.table.rows}>"
