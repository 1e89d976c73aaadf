"""The forms in which results come: single values, tables and analyses."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

if TYPE_CHECKING:
    import pandas

Array = NDArray[Any]
_MOST_NAMES = 8


def read_only(values: ArrayLike) -> Array:
    """A view of `values` that cannot be written to. It also takes the engine's buffers."""
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view


def unless_empty(values: ArrayLike) -> Array | None:
    """The engine gives no numbers at all for what the particles do not have."""
    array = read_only(values)
    return array if len(array) else None


def unknown_name(kind: str, name: object, known: Iterable[str]) -> KeyError:
    """The error for a name that is not among `known`."""
    return KeyError(f"there is no {kind} {name!r}; there are {', '.join(known) or 'none'}")


def _some_of(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:_MOST_NAMES] + ["..."] * (len(listed) > _MOST_NAMES))


class Value(NamedTuple):
    """A number with its error bar. What cannot be determined is NaN."""

    value: float
    error: float
    """One standard error, allowing for correlation."""
    settled: bool
    """False if the error bar may be too small."""
    units: str

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        text = f"{self.value:.8g}" + (f" +- {self.error:.2g}" if self.error > 0 else "")
        return f"{text} {self.units}".rstrip() + ("" if self.settled else " (not settled)")


class Values(dict[str, Value]):
    """A dict of values by name."""

    @classmethod
    def from_core(cls, rows: Iterable[tuple[str, float, float, bool, str]]) -> Self:
        """Makes them from what the engine gives."""
        return cls((row[0], Value(*row[1:])) for row in rows)

    def __missing__(self, name: str) -> Value:
        raise unknown_name("value", name, self)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each name, with the columns value, error, settled and units."""
        import pandas
        return pandas.DataFrame(list(self.values()), pandas.Index(list(self), name="name"),
                                list(Value._fields))


class Table(Mapping[str, Array]):
    """Read-only NumPy arrays of one length, by name. As for a dict, `len` counts the columns."""

    def __init__(self, columns: Mapping[str, ArrayLike]) -> None:
        self._columns = {name: read_only(column) for name, column in columns.items()}
        if len({len(column) for column in self._columns.values()}) > 1:
            raise InputError("the columns of a table must have one length")

    @property
    def rows(self) -> int:
        """The length of each column."""
        return next(map(len, self._columns.values()), 0)

    def __getitem__(self, name: str) -> Array:
        if name not in self._columns:
            raise unknown_name("column", name, self)
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __eq__(self, other: object) -> bool:
        """Whether the names and all entries agree. Here NaN equals NaN."""
        return isinstance(other, Table) and list(self) == list(other) and all(
            np.array_equal(a, b, equal_nan=a.dtype.kind == b.dtype.kind == "f")
            for a, b in zip(self.values(), other.values()))

    def __repr__(self) -> str:
        return f"<Table of {self.rows} rows: {_some_of(self) or 'no columns'}>"

    def to_pandas(self) -> "pandas.DataFrame":
        """A copy as a DataFrame."""
        import pandas
        return pandas.DataFrame(self._columns, copy=True)


@dataclass(frozen=True, repr=False)
class Analysis:
    """What one analysis has found. `analysis["g"]` gives a column of its table, or a value."""

    name: str
    style: str
    caution: str
    """Empty unless there is a reason to doubt the result."""
    samples: int
    first_step: int
    last_step: int
    values: Values
    table: Table
    """The first column is the one that the others depend on. Those each have a `NAME_error`."""
    units: dict[str, str]
    """Of each column."""
    labels: dict[str, str]
    """For the axis of each column."""

    @classmethod
    def from_core(cls, found: Mapping[str, Any]) -> Self:
        """Makes one from what the engine gives."""
        columns, units, labels = {}, {}, {}
        for name, label, unit, values, errors in found["columns"]:
            columns[name], units[name], labels[name] = values, unit, label
            if len(columns) > 1 and np.shape(errors) == np.shape(values):
                columns[f"{name}_error"] = errors
        return cls(found["name"], found["style"], found["caution"], found["samples"],
                   found["first_step"], found["last_step"], Values.from_core(found["values"]),
                   Table(columns), units, labels)

    def __getitem__(self, name: str) -> Any:
        if name in self.table:
            return self.table[name]
        if name in self.values:
            return self.values[name]
        raise unknown_name("column or value", name, self)

    def __iter__(self) -> Iterator[str]:
        return iter([*self.table, *self.values])

    def __repr__(self) -> str:
        caution = f"; caution: {self.caution}" if self.caution else ""
        return f"<Analysis {self.name} of {self.samples} samples: {_some_of(self)}{caution}>"

    def to_pandas(self) -> "pandas.DataFrame":
        """The table as a DataFrame, or the values if the analysis has no table."""
        return (self.table or self.values).to_pandas()


class Analyses(dict[str, Analysis]):
    """A dict of analyses by name."""

    _kind = "analysis"

    @classmethod
    def from_core(cls, found: Iterable[Mapping[str, Any]], kind: str = _kind) -> Self:
        """Makes them from what the engine gives. `kind` is for the error of an unknown name."""
        analyses = cls((one["name"], Analysis.from_core(one)) for one in found)
        analyses._kind = kind
        return analyses

    def __missing__(self, name: str) -> Analysis:
        raise unknown_name(self._kind, name, self)
