"""The particles of a run's file: what all frames share, and one frame."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from .tables import Array, read_only, unless_empty
from .to_ase import cell_vectors, to_ase

if TYPE_CHECKING:
    import ase


@dataclass(frozen=True, eq=False, repr=False)
class Topology:
    """What all frames share, apart from swapped types and diameters. It is in order of id."""

    type_names: tuple[str, ...]
    """Empty for a type that has only its number."""
    type_masses: Array
    ids: Array
    types: Array
    """From 1."""
    molecules: Array | None
    """Molecule ids, with 0 for none."""
    diameters: Array | None
    bonds: Array
    """A row of two ids for each. Angles have three and dihedrals four."""
    angles: Array
    dihedrals: Array

    @classmethod
    def from_core(cls, found: Mapping[str, Any]) -> Self:
        """Makes one from what the engine gives."""
        always = "type_masses", "ids", "types", "bonds", "angles", "dihedrals"
        return cls(type_names=found["type_names"], molecules=unless_empty(found["molecules"]),
                   diameters=unless_empty(found["diameters"]),
                   **{name: read_only(found[name]) for name in always})

    @cached_property
    def masses(self) -> Array:
        """Of each particle."""
        return read_only(self.type_masses[self.types - 1])

    def __repr__(self) -> str:
        return (f"<Topology: particles {len(self.ids)}, types {len(self.type_names)}, "
                f"bonds {len(self.bonds)}>")


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """The particles at one step, in order of id. The arrays are read-only, and outlive the file.

    Velocities, forces, energies and stresses are None unless `output.frame_fields` named them.
    """

    step: int
    time: float
    box: Array
    """The three edges; 0 along an axis without a size."""
    tilt: Array
    """xy, xz and yz."""
    origin: Array
    periodic: Array
    dimension: int
    positions: Array
    """[N, 3], wrapped into the box."""
    images: Array
    """[N, 3]: how often each particle has crossed the box."""
    velocities: Array | None
    forces: Array | None
    energies: Array | None
    """[N]: each particle's share of the potential energy."""
    stresses: Array | None
    """[N, 6]: each particle's stress times its volume, as xx, yy, zz, xy, xz and yz."""
    topology: Topology
    units: str

    @classmethod
    def from_core(cls, found: Mapping[str, Any], topology: Topology, units: str) -> Self:
        """Makes one from what the engine gives."""
        arrays: dict[str, Any] = {name: unless_empty(found[name])
                                  for name in ("velocities", "forces", "energies", "stresses")}
        for name in "box", "tilt", "origin", "periodic", "positions", "images":
            arrays[name] = read_only(found[name])
        swapped: dict[str, Any] = {name: values for name in ("types", "diameters")
                                   if (values := unless_empty(found[name])) is not None}
        topology = replace(topology, **swapped) if swapped else topology
        return cls(step=found["step"], time=found["time"], dimension=found["dimension"],
                   topology=topology, units=units, **arrays)

    @property
    def ids(self) -> Array:
        """From 1, possibly with gaps."""
        return self.topology.ids

    @property
    def types(self) -> Array:
        """From 1."""
        return self.topology.types

    @property
    def masses(self) -> Array:
        """Of each particle."""
        return self.topology.masses

    @property
    def diameters(self) -> Array | None:
        """None if the particles have none."""
        return self.topology.diameters

    @property
    def cell(self) -> Array:
        """[3, 3], with a row for each cell vector."""
        return read_only(cell_vectors(self.box, self.tilt))

    @cached_property
    def unwrapped_positions(self) -> Array:
        """The positions with the box crossings added."""
        return read_only(self.positions + self.images @ self.cell)

    def to_ase(self) -> "ase.Atoms":
        """A copy for ASE, in its units. `loup.to_ase.to_ase` says what it holds."""
        return to_ase(positions=self.positions, types=self.types, masses=self.masses,
                      type_names=self.topology.type_names, box=self.box, tilt=self.tilt,
                      origin=self.origin, periodic=self.periodic, units=self.units, ids=self.ids,
                      images=self.images, velocities=self.velocities, forces=self.forces,
                      energies=self.energies, diameters=self.diameters,
                      info={"step": self.step, "Time": self.time, "dimension": self.dimension})

    def __repr__(self) -> str:
        return f"<Frame at step {self.step}: positions {list(self.positions.shape)}>"
