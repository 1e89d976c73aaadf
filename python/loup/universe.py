"""A run as a Universe of MDAnalysis."""

import copy
from typing import TYPE_CHECKING, Any, Self

import MDAnalysis
import numpy as np
from MDAnalysis.coordinates.base import ReaderBase
from MDAnalysis.lib.mdamath import triclinic_box

if TYPE_CHECKING:
    from .run import Run


class RunReader(ReaderBase):  # type: ignore[misc]
    """Gives MDAnalysis the frames of a Run.

    Its own H5MD reader opens the file by name for each pass. It would then show another run than
    the topology's once the file is overwritten, and it trips over the last frame of a killed run.
    """

    def __init__(self, run: "Run") -> None:
        super().__init__(str(run.path), convert_units=False)
        self._run = copy.copy(run)
        self.n_frames, self.n_atoms = len(run.frames), len(run.topology.ids)
        times = run.frame_times
        self.ts = self._Timestep(self.n_atoms, dt=times[1] - times[0] if len(times) > 1 else 1.0)
        self._read_frame(0)

    def _read_frame(self, index: int) -> Any:
        frame, ts = self._run.frames[index], self.ts
        ts.frame, ts.time, ts.data["step"] = index, frame.time, frame.step
        # MDAnalysis needs a volume, so an axis without a size gets 1, as it does in the file.
        ts.dimensions = triclinic_box(*(frame.cell + np.diag(frame.box == 0)))
        for name in "positions", "velocities", "forces":
            if (values := getattr(frame, name)) is not None:
                setattr(ts, name, values)
        return ts

    def _read_next_timestep(self, ts: Any = None) -> Any:
        if self.ts.frame + 1 >= self.n_frames:
            raise EOFError
        return self._read_frame(self.ts.frame + 1)

    def _reopen(self) -> None:
        self.ts.frame = -1

    def copy(self) -> Self:
        """An independent reader at the same frame."""
        other = type(self)(self._run)
        if self.transformations:
            other.add_transformations(*self.transformations)
        other.ts = self.ts.copy()
        for name, auxiliary in self._auxs.items():
            other.add_auxiliary(name, auxiliary.copy())
        return other


def make_universe(run: "Run") -> MDAnalysis.Universe:
    """Each molecule is a residue. Types go by their names, or else by their numbers."""
    topology = run.topology
    count = len(topology.ids)
    molecules = np.ones(count, int) if topology.molecules is None else topology.molecules
    resids, residues = np.unique(molecules, return_inverse=True)
    universe = MDAnalysis.Universe.empty(count, len(resids), atom_resindex=residues,
                                         residue_segindex=np.zeros(len(resids), int))
    names = np.array([name or str(number) for number, name in enumerate(topology.type_names, 1)],
                     object)[topology.types - 1]
    attributes = {"ids": topology.ids, "types": names, "names": names, "masses": topology.masses,
                  "resids": resids, "resnums": resids, "segids": np.array(["SYSTEM"], object)}
    if topology.molecules is not None:
        attributes["molnums"] = resids
    if topology.diameters is not None:
        attributes["radii"] = topology.diameters / 2
    for name, values in attributes.items():
        universe.add_TopologyAttr(name, values.copy())
    for name in "bonds", "angles", "dihedrals":
        terms = np.searchsorted(topology.ids, getattr(topology, name))
        universe.add_TopologyAttr(name, list(map(tuple, terms.tolist())))
    universe.trajectory = RunReader(run)
    return universe
