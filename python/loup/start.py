"""Start states from NumPy, ASE and GSD.

An Atoms or a frame goes through a temporary file. So it meets the same reader as a start file
does, with the same units, checks and messages.
"""

import copy
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

NO_VECTORS = np.empty((0, 3))


def library_of(value: object) -> str:
    """"ase" for an Atoms, "gsd" for a frame, and otherwise empty. It imports neither."""
    for kind in type(value).__mro__:
        name = kind.__module__, kind.__name__
        if name == ("ase.atoms", "Atoms"):
            return "ase"
        if name in (("gsd.hoomd", "Frame"), ("gsd.hoomd", "Snapshot")):
            return "gsd"
    return ""


def write_atoms(atoms: Any, path: Path) -> None:
    """Writes extended XYZ with every digit, where ASE's own writer keeps eight decimals."""
    if atoms.constraints:
        raise InputError("the Atoms has constraints, which loup cannot take over; remove them, "
                         "and use system.pinned or [constraints] in the deck")
    if len(atoms) == 0:
        raise InputError("the Atoms holds no particles")
    columns = {"species": np.array(atoms.get_chemical_symbols()), "pos": atoms.positions,
               "masses": atoms.get_masses()}
    columns |= {name: values for name, values in atoms.arrays.items()
                if name not in ("numbers", "positions") and name.isidentifier()
                and values.dtype.kind in "fiubU"}
    columns = {name: values.reshape(len(atoms), -1) for name, values in columns.items()}
    kinds = {"f": "R", "i": "I", "u": "I", "b": "L", "U": "S"}
    keys = {"Properties": [":".join(f"{name}:{kinds[values.dtype.kind]}:{values.shape[1]}"
                                    for name, values in columns.items())],
            "Lattice": np.ravel(atoms.cell[:]).tolist(),
            "Origin": np.ravel(atoms.get_celldisp()).tolist(),
            "pbc": ["T" if is_periodic else "F" for is_periodic in atoms.pbc]}
    keys |= {name: [atoms.info[name]] for name in ("units", "dimension") if name in atoms.info}
    with path.open("w", encoding="utf-8") as file:
        print(len(atoms), file=file)
        print(*(f'{name}="{" ".join(map(str, words))}"' for name, words in keys.items()), file=file)
        fields = [field.tolist() for values in columns.values() for field in values.T]
        file.writelines(" ".join(map(str, row)) + "\n" for row in zip(*fields))


def write_frame(frame: Any, path: Path) -> None:
    import gsd.hoomd

    mode = "wb" if type(frame).__name__ == "Snapshot" else "w"  # both names changed in GSD 2.8
    try:
        with gsd.hoomd.open(str(path), mode) as file:
            file.append(copy.deepcopy(frame))  # writing converts the arrays of a frame in place
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"the GSD frame is not valid: {error}") from None


def take_vectors(system: dict[str, Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Takes the positions and velocities out of [system] if they are arrays of a usable shape.

    These then need not become text. All else stays, for the deck's reader to judge.
    """
    def columns_of(key: str) -> int:
        values = system.get(key)
        is_usable = (isinstance(values, np.ndarray) and values.ndim == 2 and len(values) > 0
                     and values.dtype.kind in "fiu")
        return int(np.shape(system[key])[1]) if is_usable else 0

    def take(key: str) -> NDArray[np.float64]:
        values = np.asarray(system.pop(key), dtype=np.float64)
        return np.ascontiguousarray(np.pad(values, ((0, 0), (0, 3 - values.shape[1]))))

    columns = columns_of("positions")
    if columns not in (2, 3):
        return NO_VECTORS, NO_VECTORS
    if columns == 2:
        system.setdefault("dimension", 2)
    has_velocities = columns_of("velocities") in (columns, 3)
    return take("positions"), take("velocities") if has_velocities else NO_VECTORS


@contextmanager
def as_table(system: object) -> Iterator[object]:
    """Gives a copy of [system] in which an Atoms or a frame has become a file."""
    if library_of(system):
        system = {"file": system}
    if not isinstance(system, Mapping):
        yield system
        return
    table = dict(system)
    library = library_of(table.get("file"))
    if not library:
        yield table
        return
    with tempfile.TemporaryDirectory(prefix="loup-") as folder:
        path = Path(folder) / ("atoms.xyz" if library == "ase" else "frame.gsd")
        (write_atoms if library == "ase" else write_frame)(table["file"], path)
        try:
            yield table | {"file": path}
        except InputError as error:
            name = "the Atoms" if library == "ase" else "the GSD frame"
            raise InputError(str(error).replace(str(path), name)) from None
