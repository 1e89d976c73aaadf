"""Turns the tables of a sweep into the series of a figure."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import sweep_files
from ..errors import InputError
from ..tables import Array, Table
from .palette import is_geometric
from .panels import Panel, with_unit
from .request import PHASE_DIAGRAM, Request, suggest
from .run import unit_of

MOST_PANELS = 12
Values = tuple[tuple[str, Any], ...]  # of varied keys


class Series(NamedTuple):
    panel: Panel
    values: Values
    legend: str  # what sets it apart from the others of its panel that have the same values
    x: Array
    y: Array
    error: Array
    x_error: Array | None = None


class Description(NamedTuple):
    label: str
    units: str
    legend: str
    scale: str

    @property
    def axis_label(self) -> str:
        return with_unit(self.label, self.units)


def rows_by_values(table: Table, keys: Sequence[str]) -> dict[Values, list[int]]:
    """The rows of each combination of these keys' values."""
    columns = [table[key].tolist() for key in keys]
    found: dict[Values, list[int]] = {}
    for row in range(table.rows):
        found.setdefault(tuple(zip(keys, (column[row] for column in columns))), []).append(row)
    return found


def changing_keys(table: Table, keys: Sequence[str]) -> list[str]:
    return [key for key in keys if len(set(table[key])) > 1]


def separating_keys(table: Table, keys: Sequence[str], along: str) -> list[str]:
    """The keys that give curves of their own, and do not merely go with the key `along`."""
    def separates(key: str) -> bool:
        return len(rows_by_values(table, [along, key])) > len(set(table[along])) or all(
            len(rows) > 2 for rows in rows_by_values(table, [key]).values())

    return [key for key in changing_keys(table, keys) if key != along and separates(key)]


def shared_label(labels: Sequence[str]) -> str:
    """As "density" for the liquid density and the vapour density."""
    distinct = list(dict.fromkeys(labels))
    ends = {label.rpartition(" ")[2] for label in distinct}
    return ends.pop() if len(distinct) > 1 and len(ends) == 1 else ", ".join(distinct)


class Results:
    """What a sweep has saved in its folder, with the seeds combined."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.descriptions = sweep_files.read_descriptions(folder)
        self.table, self.keys = sweep_files.read_summary(folder)
        self.value_names = [name for name in self.descriptions["values"] if name in self.table]
        self.columns: Mapping[str, Mapping[str, Any]] = {
            name: found["columns"] for name, found in self.descriptions["curves"].items()}
        if not self.value_names:
            raise InputError(f"no run of {folder} has finished")

    def unit(self, name: str) -> str:
        units = self.descriptions["units"]  # a script's log does not tell them
        return unit_of(name, units, self.descriptions["dimension"]) if units else ""

    def describe(self, name: str) -> Description:
        """Thermo values do not describe themselves, so their names must do."""
        found = Description(**self.descriptions["values"][name])
        if found.label or not self.descriptions["units"]:
            return found._replace(label=found.label or name)
        return found._replace(label=name.replace("_", " "), units=self.unit(name))

    def series(self, request: Request) -> tuple[list[Series], bool]:
        """The series, and whether they are whole curves rather than single values."""
        values: list[str] = []
        columns: list[tuple[str, str]] = []
        for name in request.names:
            own_values, own_columns = self._find(name)
            values += own_values
            columns += own_columns
        if values and columns:
            raise InputError(f"{values[0]} is a single value and {'.'.join(columns[0])} a curve, "
                             "so they need a figure each")
        if columns and (request.x or request.fit):
            raise InputError(f"x and fit are for single values, and {request.names[0]} is a curve")
        if columns:
            return list(self._curves(list(dict.fromkeys(columns)))), True
        return list(self._values(list(dict.fromkeys(values)), request.x)), False

    def _find(self, name: str) -> tuple[list[str], list[tuple[str, str]]]:
        """The single values or the columns that a name stands for."""
        columns = {f"{analysis}.{column}": (analysis, column)
                   for analysis, described in self.columns.items() for column in [*described][1:]}
        if name in self.value_names:
            return [name], []
        if name in self.columns:
            return [], [found for found in columns.values() if found[0] == name]
        values = [value for value in self.value_names
                  if fnmatchcase(value, name) or value.rpartition(".")[0] == name]
        matches = [found for full, found in columns.items() if fnmatchcase(full, name)]
        if not values and not matches:
            raise InputError(f"{self.folder} has no {name}; " + suggest(
                name, [*self.columns, *self.value_names, *columns, PHASE_DIAGRAM]))
        return values, [] if values else matches

    def _abscissa(self, wanted: str | None) -> tuple[str, Description, Array, Array | None]:
        """The key that a curve runs along, and the description, values and errors of x."""
        if not self.keys:
            raise InputError(f"{self.folder} varies only the seed, so there is nothing to draw a "
                             "value against")
        along = (changing_keys(self.table, self.keys) or self.keys)[0]
        name = wanted.removeprefix("1/") if wanted else along
        name = next((key for key in self.keys if key == f"variables.{name}"), name)
        if name in self.keys:
            along, x, error = name, self.table[name], None
            scale = "log" if is_geometric(x.tolist()) else "linear"
            described = Description(name.removesuffix("_varied").removeprefix("variables."), "", "",
                                    scale)
        elif name in self.value_names:
            x, error, described = self.table[name], self.table[f"{name}_error"], self.describe(name)
        else:
            raise InputError(f"x: {self.folder} has no {name}; "
                             + suggest(name, [*self.keys, *self.value_names]))
        if not wanted or not wanted.startswith("1/"):
            return along, described, x, error
        if x.dtype.kind == "U" or (x == 0).any():
            raise InputError(f"x: {wanted} needs numbers other than 0")
        inverse = Description(f"1/{described.label}", described.units and f"1/({described.units})",
                              "", "linear")
        return along, inverse, 1 / x, None if error is None else error / x**2

    def _values(self, names: Sequence[str], wanted_x: str | None) -> Iterator[Series]:
        """Values share a panel if they have the same units, or without units the same label."""
        along, abscissa, x, x_error = self._abscissa(wanted_x)
        curves = rows_by_values(self.table, separating_keys(self.table, self.keys, along))
        panels: dict[str, dict[str, Description]] = {}
        for name in names:
            one = self.describe(name)
            panels.setdefault(one.units or one.label, {})[name] = one
        for members in panels.values():
            labels = [one.label for one in members.values()]
            first = next(iter(members.values()))
            panel = Panel("", abscissa.axis_label, with_unit(shared_label(labels), first.units),
                          abscissa.scale, first.scale)
            legends = [", ".join(filter(None, [one.label * (len(set(labels)) > 1), one.legend]))
                       or "all" for one in members.values()]
            if len(set(legends)) < len(legends):
                legends = list(members)
            for name, legend in zip(members, legends if len(members) > 1 else [""]):
                for values, rows in curves.items():
                    if x.dtype.kind != "U":
                        rows = sorted(rows, key=lambda row: float(x[row]))
                    yield Series(panel, values, legend, x[rows], self.table[name][rows],
                                 self.table[f"{name}_error"][rows],
                                 None if x_error is None else x_error[rows])

    def _curves(self, columns: Sequence[tuple[str, str]]) -> Iterator[Series]:
        """Colours are needed for the points, so each column gets a panel while there is room."""
        are_apart = len(columns) <= (MOST_PANELS if self.table.rows > 1 else 1)
        analyses = list(dict.fromkeys(analysis for analysis, _ in columns))
        for analysis in analyses:
            table, keys = sweep_files.read_curves(self.folder, analysis)
            curves = rows_by_values(table, changing_keys(table, keys))
            described = {name: Description(**one) for name, one in self.columns[analysis].items()}
            x_name, x = next(iter(described.items()))
            names = [name for owner, name in columns if owner == analysis]
            for name in names:
                y = described[name]
                has_siblings = sum(other.label == y.label for other in described.values()) > 1
                legend = (y.legend or "all") if has_siblings else ""
                has_other_labels = any(described[other].label != y.label for other in names)
                own_title = f"{y.label}, {legend}" if legend and has_other_labels else legend
                title = ": ".join(filter(None, [analysis * (len(analyses) > 1),
                                                own_title * are_apart]))
                panel = Panel(title, x.axis_label, y.axis_label, x.scale, y.scale)
                for values, rows in curves.items():
                    named = tuple((key.removesuffix("_varied"), value) for key, value in values)
                    yield Series(panel, named, "" if are_apart else legend, table[x_name][rows],
                                 table[name][rows], table[f"{name}_error"][rows])


def fit_power_law(series: Series) -> tuple[float, float, float] | None:
    """The prefactor, the exponent and its error; None without two positive points."""
    if series.x.dtype.kind == "U":
        return None
    kept = (series.x > 0) & (series.y > 0)
    x, y = np.log(series.x[kept]), np.log(series.y[kept])
    if len(set(x)) < 2:
        return None
    errors = series.error[kept] / series.y[kept]
    are_known = bool((errors > 0).all())
    weights = 1 / errors if are_known else np.ones(len(x))
    (exponent, offset), covariance = np.polyfit(x, y, 1, w=weights, cov="unscaled")
    # The error grows if the points scatter about the line by more than their own errors.
    scatter = (np.sum((weights * (y - offset - exponent * x))**2) / (len(x) - 2) if len(x) > 2
               else np.nan)
    return np.exp(offset), exponent, np.sqrt(covariance[0, 0] * (np.fmax(scatter, 1) if are_known
                                                                 else scatter))
