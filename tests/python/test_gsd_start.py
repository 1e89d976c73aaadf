"""GSD files from the gsd package as start files."""
import struct
from pathlib import Path

import gsd.fl
import gsd.hoomd
import numpy as np
import pytest

from support import read, write_deck

POSITIONS = [[-1, 0.5, 0], [0.25, 0.5, 0], [2, -3, 0]]


def snapshot(**changes):
    """Three particles. A change is named as in particles_mass."""
    frame = gsd.hoomd.Snapshot() if hasattr(gsd.hoomd, "Snapshot") else gsd.hoomd.Frame()
    values = {"configuration_box": [8, 9, 10, 0, 0, 0], "particles_N": 3,
              "particles_position": POSITIONS, **changes}
    for name, value in values.items():
        group, key = name.split("_", 1)
        setattr(getattr(frame, group), key, value)
    return frame


def write_gsd(*frames):
    with gsd.hoomd.open("start.gsd", "wb" if hasattr(gsd.hoomd, "Snapshot") else "w") as file:
        file.extend(frames)


def start(loup, *overrides, status=0):
    Path("again.toml").write_text('system.file = "start.gsd"\nstage = [{steps = 0}]\n'
                                  'output.frame_fields = ["velocity"]\n')
    return loup("run", "again.toml", "--overwrite", "--threads=1",
                *(f"--set={text}" for text in overrides), status=status)


def found(name):
    return read("again.h5md", f"particles/trajectory/{name}/value")[0].tolist()


def test_particles_types_and_bonds(loup):
    write_gsd(snapshot(particles_types=["Kr", "unused", "Ar"], particles_typeid=[2, 0, 2],
                       particles_mass=[2, 4, 2], particles_image=[[0, 1, -2]] * 3,
                       particles_velocity=[[1, 2, 3]] * 3, bonds_N=2, bonds_types=["a", "b"],
                       bonds_typeid=[1, 0], bonds_group=[[0, 1], [2, 1]]))
    start(loup, "units=metal", "bonds={k=3, length=1}")
    assert found("position") == POSITIONS and found("image") == [[0, 1, -2]] * 3
    assert found("box/lengths") == [8, 9, 10] and found("box/origin") == [-4, -4.5, -5]
    assert found("velocity") == [[1, 2, 3]] * 3 and found("species") == [3, 1, 3]
    assert list(read("again.h5md", "parameters/type_names")) == [b"Kr", b"unused", b"Ar"]
    assert list(read("again.h5md", "particles/trajectory/mass")) == [2, 4, 2]
    assert read("again.h5md", "connectivity/bonds").tolist() == [[1, 2], [3, 2]]
    assert list(read("again.h5md", "parameters/bond_types")) == [2, 1]


def test_later_frames_fall_back_on_the_first_or_on_defaults(loup):
    moved = (np.array(POSITIONS) + 0.5).tolist()
    write_gsd(snapshot(particles_mass=[2] * 3, particles_velocity=[[1, 0, 0]] * 3),
              *[snapshot(particles_position=moved, configuration_step=k) for k in range(1, 100)],
              snapshot(particles_N=2, particles_position=POSITIONS[:2]))
    for frame, positions, mass, speed in ((0, POSITIONS, 2, 1), (-2, moved, 2, 1),
                                          (100, POSITIONS[:2], 1, 0)):
        start(loup, f"system.frame={frame}")
        assert found("position") == positions and found("velocity")[0] == [speed, 0, 0]
        assert read("again.h5md", "particles/trajectory/mass")[0] == mass
    assert "has no mass" in start(loup, "units=real", status=2).stderr
    assert "no frame 101" in start(loup, "system.frame=101", status=2).stderr


@pytest.mark.parametrize("height", [0, 1])
def test_two_dimensions(loup, height):
    write_gsd(snapshot(configuration_box=[8, 9, height, 0, 0, 0], configuration_dimensions=2))
    start(loup, "pair.cutoff=2.5")
    assert found("box/lengths") == [8, 9, 0]
    assert read("again.h5md", "observables/potential_energy/value")[0] == pytest.approx(
        4 * (1.25 ** -12 - 1.25 ** -6) / 3, rel=1e-5)


@pytest.mark.parametrize("changes, message", [
    ({"particles_charge": [0, 1, -1]}, "charges"),
    ({"particles_body": [0, 0, -1]}, "bodies"),
    ({"particles_moment_inertia": [[1, 1, 1]] * 3}, "moments of inertia"),
    ({"particles_mass": [1, 2, 1]}, "differ in mass"),
    ({"particles_mass": [0, 0, 0]}, "mass holds 0"),
    ({"particles_typeid": [0, 1, 0]}, "typeid holds 1"),
    ({"particles_velocity": [[np.nan, 0, 0]] * 3}, "holds nan"),
    ({"impropers_N": 1, "impropers_group": [[0, 1, 2, 0]]}, "1 impropers"),
    ({"constraints_N": 1, "constraints_group": [[0, 1]]}, "1 constraints"),
    ({"bonds_N": 1, "bonds_group": [[0, 3]]}, "joins the particles 0 and 3"),
    ({"particles_N": 4_000_000_000, "particles_position": None}, "no positions")])
def test_what_cannot_be_honoured_is_refused(loup, changes, message):
    write_gsd(snapshot(**changes))
    assert message in start(loup, status=2).stderr


def test_diameters_get_a_warning(loup):
    write_gsd(snapshot(particles_diameter=[1, 1.2, 1]))
    assert "differ in diameter" in start(loup).stderr


def test_version_1_and_doubles(loup):
    with gsd.fl.open("start.gsd", "wb" if hasattr(gsd.hoomd, "Snapshot") else "w", "test", "hoomd",
                     [1, 4]) as file:
        file.write_chunk("configuration/box", np.array([8.0, 9, 10, 0, 0, 0]))
        file.write_chunk("particles/N", np.array([3], np.uint32))
        file.write_chunk("particles/position", np.array(POSITIONS, float))
        file.end_frame()
    # Version 1 pads each name to 64 bytes. The package still reads such files, but writes none.
    data = bytearray(Path("start.gsd").read_bytes())
    at, segments = struct.unpack_from("<QQ", data, 24)
    names = [name for name in data[at:at + 64 * segments].split(b"\0") if name]
    data[at:at + 64 * len(names)] = b"".join(name.ljust(64, b"\0") for name in names)
    struct.pack_into("<I", data, 44, 1 << 16)
    Path("start.gsd").write_bytes(data)
    start(loup)
    assert found("position") == POSITIONS


def test_a_damaged_file_gets_an_error(loup):
    write_gsd(snapshot())
    whole = Path("start.gsd").read_bytes()
    index = struct.unpack_from("<Q", whole, 8)[0]
    damaged = [whole[:size] for size in (8, 255, 1000, len(whole) - 1)]
    # These are the header's places and sizes, and the first entry's frame, rows, place and columns.
    for at in 8, 16, 24, 32, 40, index, index + 8, index + 16, index + 24:
        damaged.append(whole[:at] + b"\x7f" * 8 + whole[at + 8:])
    for data in damaged:
        Path("start.gsd").write_bytes(data)
        assert "start.gsd: " in start(loup, status=2).stderr


def test_an_export_starts_the_same_state(loup):
    loup("run", write_deck(output='frame_fields = ["velocity"]'), "--threads=1")
    loup("export", "run.h5md", "start.gsd")
    start(loup, "pair.cutoff=2.5")
    for name in "potential_energy", "kinetic_energy":
        assert read("again.h5md", f"observables/{name}/value")[0] == pytest.approx(
            read("run.h5md", f"observables/{name}/value")[-1], rel=1e-5)
    assert found("box/origin") == pytest.approx([0, 0, 0], abs=1e-6)
