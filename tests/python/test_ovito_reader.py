"""What the file reader hands to OVITO, against the GSD file that loup exports.

Debian and conda-forge lack OVITO's Python module, so a recorder stands in for it. These tests hold
the data to be right, but cannot show that OVITO accepts the calls.
"""

import importlib
import sys
from pathlib import Path
from types import SimpleNamespace

import gsd.hoomd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import ROOT

SAMPLES = ROOT / "tests/samples"


class Recorder(SimpleNamespace):
    """Takes the place of a DataCollection, and of the containers and properties in it."""

    def __init__(self, **members):
        super().__init__(attributes={}, parts={}, **members)

    def add(self, key, **members):
        return self.parts.setdefault(key, Recorder(**members))

    def create_particles(self, *, count):
        return self.add("particles", count=count)

    def create_bonds(self, *, count):
        return self.add("bonds", count=count)

    def create_property(self, name, *, data):
        assert len(data) == self.count
        return self.add(name, data=data)

    def add_type_id(self, number, container, name=""):
        assert any(part is self for part in container.parts.values())
        return self.add(number, name=name)

    def create_cell(self, matrix, pbc):
        return self.add("cell", matrix=matrix, pbc=pbc)

    def __getitem__(self, key):
        return self.parts[key]


@pytest.fixture
def reader(monkeypatch):
    monkeypatch.setitem(sys.modules, "ovito.io", SimpleNamespace(FileReaderInterface=object))
    yield importlib.import_module("loup.ovito_reader").LoupFileReader()
    del sys.modules["loup.ovito_reader"]


def last_frame(reader, path):
    frames = []
    reader.scan(str(path), lambda frame_info, label: frames.append(frame_info))
    reader.parse(data := Recorder(), filename=str(path), frame_info=frames[-1], url="",
                 frame_index=len(frames) - 1, is_new_file=True)
    return data


def test_only_the_files_of_loup_are_detected(reader):
    names = "run.h5md", "run.toml", "run.h5md.checkpoint", "none"
    assert [name for name in names if reader.detect(str(SAMPLES / "format-2" / name))] == [names[0]]


@pytest.mark.parametrize("sample", ["format-2", "format-1-sheared"])
def test_a_frame_has_the_data_of_the_export(loup, reader, sample):
    path = SAMPLES / sample / "run.h5md"
    loup("export", path, "run.gsd")
    with gsd.hoomd.open("run.gsd") as file:
        expected = file[-1]
    data = last_frame(reader, path)
    particles, matrix = data["particles"], data["cell"].matrix
    assert data.attributes["Timestep"] == expected.configuration.step
    assert data["cell"].pbc == (True,) * 3 and not data["cell"].is2D
    x, y, z, xy, xz, yz = expected.configuration.box
    assert_allclose(matrix[:, :3], [[x, xy * y, xz * z], [0, y, yz * z], [0, 0, z]], rtol=1e-6)
    assert_allclose(particles["Position"].data - matrix @ [0.5, 0.5, 0.5, 1],
                    expected.particles.position, atol=1e-5)
    for title, name in ("Periodic Image", "image"), ("Velocity", "velocity"), ("Mass", "mass"):
        assert_allclose(particles[title].data, getattr(expected.particles, name), rtol=1e-6)
    assert_array_equal(particles["Particle Identifier"].data, expected.log["particles/id"])
    types = particles["Particle Type"]
    assert_array_equal(types.data, expected.particles.typeid + 1)
    assert [(types[k].name, types[k].mass) for k in (1, 2)] == [("A", 1), ("B", 2)]
    radii = particles["Radius"].data if "Radius" in particles.parts else \
        [types[k].radius for k in types.data]
    assert_allclose(radii, expected.particles.diameter / 2, rtol=1e-6)
    if expected.bonds.N > 0:
        assert_array_equal(particles["bonds"]["Topology"].data, expected.bonds.group)
        assert_array_equal(particles["bonds"]["Bond Type"].data, expected.bonds.typeid + 1)


def test_a_bond_through_a_tilted_face_has_its_true_length(loup, reader):
    Path("run.toml").write_text("""stage = [{ steps = 0 }]
        bonds = { k = 1 }
        [system]
        box = [10, 10, 10]
        tilt = [4, 0, 0]
        positions = [[13.5, 9.5, 1], [14.5, 10.5, 1]]
        bonds = [[1, 2]]""")
    loup("run", "run.toml")
    data = last_frame(reader, "run.h5md")
    first, second = data["particles"]["Position"].data
    image, = data["particles"]["bonds"]["Periodic Image"].data
    assert list(image) == [1, 1, 0]
    assert_allclose(second - first + data["cell"].matrix[:, :3] @ image, [1, 1, 0], atol=1e-5)
