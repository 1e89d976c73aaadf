"""A LAMMPS script, given piece by piece."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

from . import _core
from .arguments import to_file_name, to_text
from .errors import InputError
from .paths import PathLike
from .tables import read_only
from .view import Reals, View, run_options


def to_words(name: object, value: object) -> list[str]:
    values = value if isinstance(value, (list, tuple)) else [value]
    return [to_text(str(one), f"the variable {name}") for one in values]


class Script(View[_core.Script]):
    """Runs a LAMMPS script as `loup -in` does, and then takes more commands.

        script = Script("in.melt", variables={"T": 0.8})
        script.command("run 100")
        script.evaluate("temp"), script.compute("msd"), script.positions

    `variables` are as for -var. It writes a log only if `log` is a path. `screen` may be False, or
    the path of a file. `precision` is "mixed" or "double".

    A command that fails raises InputError, and Ctrl-C ends a run between two steps. The commands
    after it are dropped in either case, and others can then be given.
    """

    __slots__ = ()

    def __init__(self, path: PathLike | None = None, *,
                 variables: Mapping[str, Any] | None = None, log: PathLike | None = None,
                 screen: bool | PathLike = True, precision: str = "mixed",
                 threads: int | None = None, simd: str = "auto",
                 progress: bool | None = None) -> None:
        if to_text(precision, "precision") not in ("mixed", "double"):
            raise InputError(f'precision must be "mixed" or "double", not "{precision}"')
        if not isinstance(variables, (Mapping, type(None))):
            raise InputError('variables must be a dict, as in {"T": 0.8}')
        words = {to_text(name, "a variable's name"): to_words(name, value)
                 for name, value in (variables or {}).items()}
        self._adopt(_core.Script(
            words, b"none" if log is None else to_file_name(log),
            b"" if screen is True else b"none" if screen is False else to_file_name(screen),
            precision == "double", run_options(threads, simd)), progress)
        if path is not None:
            self.file(path)

    def file(self, path: PathLike) -> None:
        """Runs the commands of a file. It is first scanned for any that loup does not support."""
        name = to_file_name(path)
        self._run(lambda engine: engine.run_file(name))

    def command(self, text: str) -> None:
        """Runs one command, or several lines of them."""
        text = to_text(text, "a command")
        self._run(lambda engine: engine.run_commands(text))

    def _run(self, work: Callable[[_core.Script], None]) -> None:
        if sys.stdout is not None:
            sys.stdout.flush()  # the engine prints past Python's buffer
        try:
            self._use(work)
        finally:
            self._end_bar()

    def _show_progress(self) -> None:
        last_step = self._use(_core.Script.last_step)
        if self._bar is not None and self._bar.last_step != last_step:
            self._end_bar()  # another run has begun
        self._update_bar(last_step)

    def _numbers(self, read: Callable[[_core.Script, str], "_core._Numbers"], name: str,
                 array: bool = False) -> float | Reals:
        name = to_text(name, "a name or a formula")
        scalar, shape, values = self._use(lambda engine: read(engine, name))
        if scalar is not None and not array:
            return scalar
        if not shape:
            raise InputError(f"{name} gives only one number")
        return read_only(values).reshape(shape)

    def evaluate(self, formula: str) -> float | Reals:
        """A formula, such as "temp", "pe / atoms" or "c_msd[4]", or one for each atom: "x * vx"."""
        return self._numbers(_core.Script.evaluate, formula)

    def variable(self, name: str) -> float | Reals | str:
        """A number for the style equal, an array for the style atom, and otherwise its text."""
        name = to_text(name, "a variable's name")
        text = self._use(lambda engine: engine.text_of(name))
        return self.evaluate(f"v_{name}") if text is None else text

    def compute(self, id: str, array: bool = False) -> float | Reals:
        """The scalar of a compute. If it has none, or with `array`, its vector or its array.

        Values for each atom are in order of id. None is divided by the number of atoms.
        """
        return self._numbers(_core.Script.compute, id, array)

    def fix(self, id: str, array: bool = False) -> float | Reals:
        """The values of a fix, as `compute` gives those of a compute."""
        return self._numbers(_core.Script.fix, id, array)
