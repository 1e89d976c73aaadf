"""The folder of a sweep."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from . import sweep_files
from .errors import InputError
from .lazy import LazySequence
from .paths import PathLike, to_path
from .run import Run
from .tables import Table

if TYPE_CHECKING:
    import pandas


def _in_folder(folder: Path, file: Path) -> Path:
    """The sweep wrote paths from where it was started, and its folder may have moved since."""
    return folder / file.name if file.suffix == ".h5md" else folder / file.parent.name / file.name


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
        table, self.varied = sweep_files.read_averages(to_path(path))
        self.table = Table({**table, "file": [str(_in_folder(self.path, Path(cell)))
                                              for cell in table["file"]]})

    @cached_property
    def summary(self) -> Table:
        """A row for each set of values, with the seeds combined, as in summary.csv."""
        return sweep_files.read_summary(self.path)[0]

    @cached_property
    def curves(self) -> dict[str, Table]:
        """Each analysis's table, with the seeds combined: a row for each set of values and x."""
        return {name: sweep_files.read_curves(self.path, name)[0]
                for name in sweep_files.read_descriptions(self.path)["curves"]}

    @cached_property
    def critical_points(self) -> Table:
        """The rows of critical-point.csv; none unless the sweep is one of slabs."""
        if not sweep_files.read_descriptions(self.path)["phase_diagrams"]:
            return Table({})
        return sweep_files.read_critical_points(self.path)[0]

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
