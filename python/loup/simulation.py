"""A live simulation."""

import os
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from . import _core, start
from .arguments import (to_assignments, to_count, to_file_name, to_numbers, to_overrides, to_text,
                        to_toml, to_vectors)
from .errors import InputError
from .paths import PathLike, to_path
from .tables import Analyses, Analysis, unknown_name
from .view import Integers, Reals, View, run_options


class Thermo(dict[str, float]):
    """The thermo values of one step. They are a copy, so they cannot be assigned to."""

    def __missing__(self, name: str) -> NoReturn:
        raise unknown_name("thermo value", name, self)

    def __setitem__(self, name: str, value: float) -> NoReturn:
        raise TypeError("thermo values follow from the particles, and cannot be set")

    def __reduce__(self) -> tuple[Any, ...]:
        return Thermo, (dict(self),)


def output_overrides(output: bool | PathLike | None) -> list[str]:
    if output is None or isinstance(output, bool):
        return []
    return [f"output.file={to_toml(to_path(output), 'output.file')}"]


def analysis_keys(style: str, keys: Mapping[str, Any]) -> str:
    return "\n".join(to_assignments({"style": to_text(style, "style"), **keys}, "analysis."))


class Simulation(View[_core.Simulation]):
    """A system of particles that can be run, read, edited and run again.

    `deck` is the path of a deck, or a dict of its tables. It need not have stages. Further keywords
    take the place of the deck's tables or variables, and `set` has keys as for --set:

        Simulation("melt.toml", set={"system.density": 0.9})
        Simulation(system={"positions": array, "box": [9, 9, 9]}, pair={"cutoff": 2.5})
        Simulation(system=atoms, pair={"cutoff": 2.5})    # an ASE Atoms, or a GSD frame

    It writes no file unless `output` is a path, or True for the deck's own. A file that is there
    is replaced only with `overwrite`. `threads` defaults to all cores, and changes no result.
    """

    __slots__ = ("_callbacks", "_target", "_options")

    def __init__(self, deck: PathLike | Mapping[str, Any] | Any = None, *,
                 set: Mapping[str, Any] | None = None, output: bool | PathLike | None = None,
                 overwrite: bool = False, threads: int | None = None, simd: str = "auto",
                 progress: bool | None = None, **tables: Any) -> None:
        if start.library_of(deck):
            deck = {"system": deck}
        if not isinstance(deck, (str, os.PathLike, Mapping, type(None))):
            raise InputError("a deck must be a path, a dict of tables, an ASE Atoms or a GSD "
                             f"frame, not {type(deck).__name__}; give positions as "
                             'system={"positions": ...}')
        path = to_file_name(deck) if isinstance(deck, (str, os.PathLike)) else b""
        own = dict(deck) if isinstance(deck, Mapping) else {}
        if output is None and "output" in own:
            warnings.warn("the deck has an output table, but no file is written without "
                          "output=True; say output=False if that is meant", stacklevel=2)
        with start.as_table(tables.pop("system", own.get("system"))) as system:
            vectors = start.take_vectors(system) if isinstance(system, dict) else None
            if not path:
                own["system"] = system
            elif system is not None:
                tables["system"] = system
            engine = _core.Simulation(
                path, "\n".join(to_assignments(own, "")),
                to_overrides(tables) + to_overrides(set) + output_overrides(output),
                *(vectors or (start.NO_VECTORS, start.NO_VECTORS)),
                run_options(threads, simd, overwrite), bool(output))
        self._begin(engine, threads, simd, progress)

    def _begin(self, engine: _core.Simulation, threads: int | None, simd: str,
               progress: bool | None) -> None:
        self._callbacks: dict[int, Callable[[Simulation], object]] = {}
        self._target = 0  # the step at which the present run ends
        self._options = threads, simd
        self._adopt(engine, progress)

    # Running.

    def run(self, steps: int | None = None, **keys: Any) -> None:
        """Takes so many steps, or without `steps` all that are left of the stages.

        With a stage's keys, such as dt and thermostat, the steps are a new stage, in place of any
        that are left. The same keys again lengthen that stage, unless it has a ramp, has `until` or
        minimises. Without keys, the stages go on as they are, and the last is lengthened if need
        be.

        Ctrl-C, or an exception in a callback, ends it between two steps. `run()` takes the rest.
        """
        def work(engine: _core.Simulation) -> None:
            count = self._plan(engine, steps, keys)
            try:
                engine.run(count)
            finally:
                self._end_bar()

        self._use(work)

    def blocks(self, steps: int | None = None, *, every: int, **keys: Any) -> Iterator[int]:
        """Runs as `run` does, but pauses after `every` steps at a time, and yields the step.

        A ramp spans all the blocks. If the loop is left early, the rest of the steps can be taken
        with `run()`, or dropped by giving another stage.
        """
        every = to_count(every, "every", 1)
        count = self._use(lambda engine: self._plan(engine, steps, keys))
        last_step = self.step + count
        try:
            while (left := last_step - self.step) > 0:
                if self.last_step < last_step:
                    raise InputError("the loop's stage has been replaced by a run inside the loop; "
                                     "run other stages on a copy, or use a loop of run()")
                self._target = last_step
                self._use(lambda engine: engine.run(min(every, left)))
                last_step = min(last_step, self.last_step)  # a stage may have met its `until`
                if self._bar is not None:
                    self._bar.make_room()
                yield self.step
        finally:
            self._end_bar()

    def _plan(self, engine: _core.Simulation, steps: int | None, keys: Mapping[str, Any]) -> int:
        """Sees to it that the stages have the steps, and returns their number."""
        if steps is not None:
            count = to_count(steps, "steps")
            if keys:
                engine.add_stage(count, "\n".join(to_assignments(keys, "stage.")))
            else:
                engine.lengthen(count)
        elif keys:
            raise InputError("deck: stage.steps: is missing; give it as in run(1000, dt=0.005)")
        elif (count := engine.last_step() - engine.step()) == 0:
            raise InputError("the stages have no steps left; give some, as in run(1000, dt=0.005)")
        self._target = engine.step() + count
        return count

    def _show_progress(self) -> None:
        self._update_bar(self._target)

    @property
    def last_step(self) -> int:
        """The step at which the last stage ends."""
        return self._use(_core.Simulation.last_step)

    def observe(self, every: int, function: "Callable[[Simulation], object]") -> int:
        """Calls `function(simulation)` at each later multiple of `every` steps.

        It may read, edit, copy and checkpoint the simulation, but not run or close it. Returns a
        number for `forget`.
        """
        every = to_count(every, "every", 1)
        if not callable(function):
            raise InputError(f"observe() needs a function, not {type(function).__name__}")
        owner = weakref.ref(self)  # the collector could not see a cycle that leads through C++

        def call() -> None:
            if (simulation := owner()) is not None:
                if simulation._bar is not None:
                    simulation._bar.make_room()
                simulation._callbacks[number](simulation)

        with self._lock:  # no other thread may run before the function is in its place
            number = self._use(lambda engine: engine.observe(every, call))
            self._callbacks[number] = function
        return number

    def forget(self, observer: int) -> None:
        """Ends the calls that `observe` has begun."""
        observer = to_count(observer, "the observer")
        if observer not in self._callbacks:
            raise InputError(f"there is no observer {observer}")
        self._use(lambda engine: engine.forget(observer))
        del self._callbacks[observer]

    # Measuring.

    @property
    def thermo(self) -> Thermo:
        """The values of a thermo row at this step, by name. Energies are per particle."""
        return Thermo(self._use(_core.Simulation.thermo))

    def analyze(self, style: str, **keys: Any) -> Analysis:
        """An analysis of this step alone, with the keys of its table: analyze("rdf", bins=50)."""
        text = analysis_keys(style, keys)
        return Analysis.from_core(self._use(lambda engine: engine.analyze(text)))

    def add_analysis(self, style: str, **keys: Any) -> None:
        """Adds an analysis to those of the deck. It takes its samples from now on."""
        text = analysis_keys(style, keys)
        self._use(lambda engine: engine.add_analysis(text))

    @property
    def analyses(self) -> dict[str, Analysis]:
        """The results so far of the deck's analyses, by name, once they have a sample.

        As in a deck, an analysis samples the last stage that suits it, unless it names stages.
        """
        return Analyses.from_core(self._use(_core.Simulation.analyses),
                                  "analysis with a sample so far called")

    # Editing.

    def set_box(self, box: ArrayLike | None = None, *, tilt: ArrayLike | None = None,
                origin: ArrayLike | None = None, scale: bool = False) -> None:
        """Changes the edges, the tilts or the origin. With `scale`, the particles go along."""
        def work(engine: _core.Simulation) -> None:
            edges = self.box if box is None else to_vectors(box, "box", (), self.dimension)
            tilts = self.tilt if tilt is None else to_numbers(tilt, "tilt", (3,))
            low = to_vectors(self.origin if origin is None else origin, "origin", (),
                             self.dimension)
            engine.set_box(edges.tolist(), tilts.tolist(), low.tolist(), bool(scale))

        self._use(work)

    @property
    def box(self) -> Reals:
        """The three edges of the box. Setting them moves no particle; `set_box` can do that."""
        return super().box

    @box.setter
    def box(self, values: ArrayLike) -> None:
        self.set_box(to_vectors(values, "box", (), self.dimension))

    @property
    def tilt(self) -> Reals:
        """The tilts xy, xz and yz of the box, as lengths. Setting them moves no particle."""
        return super().tilt

    @tilt.setter
    def tilt(self, values: ArrayLike) -> None:
        self.set_box(tilt=to_numbers(values, "tilt", (3,)))

    @property
    def types(self) -> Integers:
        """The number of each particle's type, from 1. New ones must be among the deck's."""
        return super().types

    @types.setter
    def types(self, values: ArrayLike) -> None:
        numbers = to_numbers(values, "types", (self.size,))
        if not np.all((numbers == np.round(numbers)) & (np.abs(numbers) < 2**53)):
            raise InputError("types must be whole numbers, from 1")
        self._use(lambda engine: engine.set_types(numbers.astype(np.int64)))

    @property
    def diameters(self) -> Reals | None:
        """Each particle's diameter, or None if the potential uses none."""
        return super().diameters

    @diameters.setter
    def diameters(self, values: ArrayLike) -> None:
        numbers = to_numbers(values, "diameters", (self.size,))
        self._use(lambda engine: engine.set_diameters(numbers))

    # Saving.

    @property
    def output(self) -> Path | None:
        """The file that it writes, if any."""
        path = self._use(_core.Simulation.output)
        return Path(os.fsdecode(path)) if path else None

    def flush(self) -> None:
        """Brings the output up to date, so that `loup.open` finds all stages and analyses."""
        self._use(_core.Simulation.flush)

    def checkpoint(self, path: PathLike) -> None:
        """Saves all that `Simulation.restore` needs to go on with the same bits."""
        name = to_file_name(path)
        self._use(lambda engine: engine.save_checkpoint(name))

    @classmethod
    def restore(cls, path: PathLike, *, seed: int | None = None,
                set: Mapping[str, Any] | None = None, output: bool | PathLike = False,
                overwrite: bool = False, resume: bool = False, threads: int | None = None,
                simd: str = "auto", progress: bool | None = None) -> "Simulation":
        """Goes on from a checkpoint, with its stages and analyses, but without its callbacks.

        Another `seed` gives other noise from here on. `set` may change the keys of [output].
        `output` begins a file at this step. With `resume`, it goes on with the file that it was
        writing, which loses whatever came after the checkpoint.
        """
        name = str(to_path(path))
        try:
            if not Path(name).is_file():
                raise InputError(f"there is no checkpoint {name}")
            saved = Path(name).read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {name}: {error.strerror}") from None
        return cls._from_bytes(saved, name, seed, set, output, overwrite, resume, threads, simd,
                               progress)

    def copy(self, *, seed: int | None = None, set: Mapping[str, Any] | None = None,
             output: PathLike | None = None, overwrite: bool = False,
             threads: int | None = None) -> "Simulation":
        """An independent simulation in the same state. The keywords are as for `restore`."""
        saved = self._use(_core.Simulation.checkpoint)
        own_threads, simd = self._options
        return self._from_bytes(saved, "the simulation", seed, set, output or False, overwrite,
                                False, own_threads if threads is None else threads, simd,
                                self.progress)

    @classmethod
    def _from_bytes(cls, saved: bytes, name: str, seed: int | None, set: Mapping[str, Any] | None,
                    output: bool | PathLike, overwrite: bool, resume: bool, threads: int | None,
                    simd: str, progress: bool | None) -> "Simulation":
        overrides = output_overrides(output)
        if overrides and not resume:
            overrides.append("output.also=[]")  # those files belong to the other output
        overrides += to_overrides(None if seed is None else {"seed": seed}) + to_overrides(set)
        engine = _core.Simulation.restore(saved, os.fsencode(name), overrides,
                                          run_options(threads, simd, overwrite, resume),
                                          bool(output or resume))
        simulation: Simulation = cls.__new__(cls)
        simulation._begin(engine, threads, simd, progress)
        return simulation

    def __reduce__(self) -> tuple[Any, ...]:
        """So pickle, copy.copy and copy.deepcopy all give what `copy` does."""
        return self._from_bytes, (self._use(_core.Simulation.checkpoint), "the pickle", None, None,
                                  False, False, False, *self._options, self.progress)
