"""Lets OVITO open loup's H5MD files. It needs OVITO Pro or OVITO's Python module, and h5py.

    pipeline = ovito.io.import_file("melt.h5md", input_format=LoupFileReader)

OVITO Pro has a Python of its own, for which the engine's module may not be built. So this reads
the file as the plots do.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from ovito.io import FileReaderInterface

from .errors import InputError
from .plot.run import Frame, Run, blaming, text

_SERIES = {"image": "Periodic Image", "velocity": "Velocity", "force": "Force",
           "energy": "Potential Energy", "stress": "Stress Tensor"}
_CONSTANTS = {"id": "Particle Identifier", "mass": "Mass", "molecule": "Molecule Identifier"}


def _add_particles(data: Any, run: Run, frame: Frame, index: int) -> Any:
    particles = data.create_particles(count=run.count)
    particles.create_property("Position", data=frame.position)
    for name, title in _SERIES.items():
        if name in run.particles:
            particles.create_property(title, data=run.particles[name]["value"][index])
    for name, title in _CONSTANTS.items():
        if name in run.particles:
            particles.create_property(title, data=run.particles[name][:])
    if "diameter" in run.particles:
        stored = run.particles["diameter"]
        diameters = stored["value"][index] if isinstance(stored, h5py.Group) else stored[:]
        particles.create_property("Radius", data=diameters / 2)
    return particles


def _add_types(particles: Any, run: Run, index: int) -> None:
    types = particles.create_property("Particle Type", data=run.particles["species/value"][index])
    names, masses = (run.file["parameters"][name][:] for name in ("type_names", "type_masses"))
    # OVITO's own radii are for atoms in angstroms, and too large for reduced units.
    sigmas = run.sigmas() if run.units == "lj" else None
    for place, (name, mass) in enumerate(zip(names, masses)):
        kind = types.add_type_id(place + 1, particles, name=text(name))
        kind.mass = float(mass)
        if run.units == "lj":
            kind.radius = 0.5 if sigmas is None else float(sigmas[place]) / 2


def _add_bonds(particles: Any, run: Run, frame: Frame) -> None:
    ends = run.bonds()
    if len(ends) == 0:
        return
    bonds = particles.create_bonds(count=len(ends))
    bonds.create_property("Topology", data=ends)
    span = frame.position[ends[:, 1]] - frame.position[ends[:, 0]]
    bonds.create_property("Periodic Image", data=run.nearest_images(frame, span))
    numbers = run.file["parameters/bond_types"][:]
    types = bonds.create_property("Bond Type", data=numbers)
    for number in np.unique(numbers):
        types.add_type_id(int(number), bonds)


class LoupFileReader(FileReaderInterface):  # type: ignore[misc]
    """Reads the frames of a run, with types, bonds and the cell."""

    @staticmethod
    def detect(filename: str) -> bool:
        """Whether this is an output file of loup."""
        try:
            Run(Path(filename)).close()
        except InputError:
            return False
        return True

    def scan(self, filename: str, register_frame: Callable[..., None]) -> None:
        """Tells OVITO of each frame."""
        with Run(Path(filename)) as run:
            for index in range(run.frames):
                register_frame(frame_info=index, label=f"Step {run.steps[index]}")

    def parse(self, data: Any, filename: str, frame_info: int, **others: Any) -> None:
        """Loads one frame into the DataCollection `data`."""
        with Run(Path(filename)) as run, blaming(run.path):
            frame = run.frame(frame_info)
            particles = _add_particles(data, run, frame, frame_info)
            _add_types(particles, run, frame_info)
            _add_bonds(particles, run, frame)
            cell = data.create_cell(np.column_stack([*frame.cell, frame.origin]),
                                    pbc=tuple(run.periodic.tolist()))
            cell.is2D = run.dimension == 2
            data.attributes["Timestep"] = frame.step
            data.attributes["Time"] = frame.time
