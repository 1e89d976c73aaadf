import os
import subprocess
import time
from pathlib import Path

import h5py
import MDAnalysis
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("LOUP", str(ROOT / "build/loup"))


def write_deck(steps=100, cells=4, output="", system="", name="run.toml", top=""):
    """A small melt in two stages, the first of 30 steps."""
    Path(name).write_text(f"""{top}
[system]
lattice = "fcc"
density = 0.8442
cells = [{cells}, {cells}, {cells}]
temperature = 1.44
{system}
[pair]
cutoff = 2.5
[[stage]]
name = "first"
steps = 30
dt = 0.002
[[stage]]
name = "second"
steps = {steps - 30}
dt = 0.005
[output]
{output}
""")
    return name


def datasets(path):
    """Every dataset of the trajectory, the observables, thermo and the analyses, as bytes."""
    found = {}

    def collect(group):
        for item in group.values():
            if isinstance(item, h5py.Group):
                collect(item)
            else:
                found[item.name] = (item.shape, item[()].tobytes())

    with h5py.File(path) as file:
        for name in "particles", "observables", "thermo", "analysis":
            collect(file.get(name, {}))
    return found


def assert_same_run(path, other):
    first, second = datasets(path), datasets(other)
    assert len(first) > 90 and first.keys() == second.keys()
    assert [name for name in first if first[name] != second[name]] == []


def read(path, name):
    with h5py.File(path) as file:
        return file[name][()]


def frame_steps(path):
    return list(read(path, "particles/trajectory/position/step"))


def assert_readable(path, whole):
    """The file opens in h5py and MDAnalysis and holds the first frames of `whole`."""
    name = "particles/trajectory/position/value"
    positions, expected = read(path, name), read(whole, name)
    assert len(positions) > 0
    np.testing.assert_array_equal(positions, expected[:len(positions)])
    universe = MDAnalysis.Universe(str(path), n_atoms=positions.shape[1], convert_units=False)
    np.testing.assert_array_equal(universe.trajectory[-1].positions, positions[-1])
    universe.trajectory.close()
    return len(positions)


def start(*arguments):
    return subprocess.Popen([PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, text=True)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)
