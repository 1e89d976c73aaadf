"""The averages over the stages of a run."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, overload

from .errors import InputError
from .tables import Value, Values, unknown_name

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class Stage:
    """What `loup info` says of one stage. `stage["pressure"]` gives an average or a derived value.

    For a minimisation, the values are those of its end.
    """

    number: int
    """From 1."""
    name: str
    ensemble: str
    """One of nve, nvt, npt, minimum and other."""
    first_step: int
    last_step: int
    """Where it ends, also if the run has not come that far."""
    rows: int
    """How many thermo rows it has written. Without any, it has no values."""
    converged: bool | None
    """Of a minimisation, if the file can tell."""
    averages: Values
    derived: Values
    """From fluctuations, such as the heat capacity."""
    drifting: tuple[str, ...]
    """The names of the averages that are still drifting."""
    cautions: tuple[str, ...]

    @classmethod
    def from_core(cls, number: int, found: Mapping[str, Any]) -> Self:
        """Makes one from what the engine gives."""
        members = dict(found)
        for name in "averages", "derived":
            members[name] = Values.from_core(found[name])
        return cls(number, **members)

    @property
    def values(self) -> Values:
        """The averages and the derived values."""
        return Values(self.averages | self.derived)

    def __getitem__(self, name: str) -> Value:
        return self.values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    def __repr__(self) -> str:
        title = f"{self.number} ({self.name})" if self.name else self.number
        cautions = "".join(f"; {caution}" for caution in self.cautions)
        return f"<Stage {title}, steps {self.first_step} to {self.last_step}{cautions}>"

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each value, with its error, whether that is settled, and its units."""
        return self.values.to_pandas()


class Stages(Sequence[Stage]):
    """The stages in order. `stages[-1]` is the last, and `stages["measure"]` has that name."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        self._stages = tuple(stages)

    def __len__(self) -> int:
        return len(self._stages)

    @overload
    def __getitem__(self, key: int | str) -> Stage: ...

    @overload
    def __getitem__(self, key: slice) -> "Stages": ...

    def __getitem__(self, key: int | str | slice) -> "Stage | Stages":
        if isinstance(key, slice):
            return Stages(self._stages[key])
        if not isinstance(key, str):
            return self._stages[key]
        named = [stage for stage in self if stage.name == key]
        if not named:
            raise unknown_name("named stage", key, (stage.name for stage in self if stage.name))
        if len(named) > 1:
            raise InputError(f"{len(named)} stages have the name {key!r}; choose one by its index")
        return named[0]

    def __repr__(self) -> str:
        return repr(list(self))

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each stage, by number. The values have the columns of a sweep's table."""
        import pandas
        rows: list[dict[str, object]] = []
        for stage in self:
            rows.append({key: getattr(stage, key)
                         for key in ("name", "ensemble", "first_step", "last_step", "rows")})
            for name, value in stage.values.items():
                rows[-1] |= {name: value.value, f"{name}_error": value.error}
        table = pandas.DataFrame(rows, pandas.Index([stage.number for stage in self], name="stage"))
        return table.assign(
            unsettled=[" ".join(name for name, value in stage.values.items()
                                if not value.settled and math.isfinite(value.error))
                       for stage in self],
            warnings=[" | ".join(stage.cautions) for stage in self])
