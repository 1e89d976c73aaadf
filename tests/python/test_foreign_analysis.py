"""loup analyze on trajectories that no deck wrote."""
import gzip
import io
import json
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import PROGRAM, write_deck
from test_gsd_start import snapshot, write_gsd

EDGE = 10
SPEEDS = np.array([[1.5, 0, 0.5], [-1.5, 0, -0.5], [0, 1, 0], [0, -1, 0]])
PATHS = np.array([[1.0, 2, 3], [4, 5, 6], [7, 8, 9], [2, 1, 5]]) + \
    np.arange(12)[:, None, None] * SPEEDS
MSD_PER_FRAME = (SPEEDS ** 2).sum(axis=1).mean()


def table(loup, file, style, *options):
    text = loup("analyze", file, style, "--csv", style, "--threads=1", *options).stdout
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, converters=lambda word:
                      float(word or "nan"))


def refusal(loup, *arguments):
    return loup("analyze", *arguments, status=2).stderr


def write_dump(columns="xu yu zu", frames=PATHS, steps=range(0, 1200, 100), types=(1, 1, 1, 1),
               height=EDGE):
    """Each frame has its rows in another order, as from a run on several ranks."""
    rows = np.random.default_rng(1)
    Path("a.dump").write_text("".join(
        f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(frame)}\nITEM: BOX BOUNDS pp pp pp\n"
        f"0 {EDGE}\n0 {EDGE}\n0 {height}\nITEM: ATOMS id type q {columns}\n" + "".join(
            f"{p + 1} {types[p]} 0.5 {' '.join(map(str, frame[p]))}\n"
            for p in rows.permutation(len(frame)))
        for step, frame in zip(steps, frames)))
    return "a.dump"


def assert_ballistic(msd, frame_time):
    lags = np.arange(len(PATHS))
    assert msd[:, 0] == pytest.approx(frame_time * lags, rel=1e-6)
    assert msd[:, 1] == pytest.approx(MSD_PER_FRAME * lags ** 2, rel=1e-6)


@pytest.fixture(scope="module")
def melt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("melt")
    deck = write_deck(330, name=folder / "run.toml", output="""frames_every = 10
frame_precision = "double"
frame_fields = ["velocity"]
also = ["run.lammpstrj", "run.extxyz", "run.gsd"]""")
    subprocess.run([PROGRAM, "run", deck, "--threads=1"], cwd=folder, check=True,
                   capture_output=True)
    (folder / "run.gz").write_bytes(gzip.compress((folder / "run.extxyz").read_bytes(), 1))
    with h5py.File(folder / "run.h5md") as own, h5py.File(folder / "run.h5", "w") as other:
        own.copy("particles", other)
    return folder


@pytest.mark.parametrize("extension, options", [
    ("lammpstrj", ["--dt=0.005", "--masses=1"]), ("gz", []), ("gsd", []), ("h5", [])])
def test_results_equal_those_from_the_output_of_the_run(loup, melt, extension, options):
    # A float moves a few pairs and particles to the next bin, but changes correlations little.
    styles = {"msd": [], "vacf": []}
    if extension != "gsd":
        styles |= {"rdf": ["--set=analysis.rdf.range=3"],
                   "profile": ["--set=analysis.profile.bins=5"]}
    for style, settings in styles.items():
        own = table(loup, melt / "run.h5md", style, *settings)
        # The second stage, which is what the run's own file measures, has the frames from 4 on.
        other = table(loup, melt / f"run.{extension}", style, "--first=4", "--units=lj", *options,
                      *settings)
        np.testing.assert_allclose(other, own, rtol=0, atol=1e-5 if extension == "gsd" else 1e-10)


def test_the_pairs_of_one_frame_match_a_count_in_numpy(loup):
    positions = np.random.default_rng(2).uniform(0, EDGE, (200, 3))
    dump = write_dump("x y z", [positions], types=[1] * 200)
    assert "--units" in loup("analyze", dump).stderr
    rdf = table(loup, dump, "rdf", "--set=analysis.rdf.range=4", "--set=analysis.rdf.bins=8")
    apart = positions[:, None] - positions
    apart = np.linalg.norm(apart - EDGE * np.round(apart / EDGE), axis=2)[np.triu_indices(200, 1)]
    counts, edges = np.histogram(apart, 8, (0, 4))
    ideal = 200 * 199 / 2 * np.diff(4 / 3 * np.pi * edges ** 3) / EDGE ** 3
    assert rdf[:, 1] == pytest.approx(counts / ideal, rel=1e-9)


def test_a_dump_needs_its_time_step_and_masses(loup):
    dump = write_dump(types=(1, 1, 3, 3))
    assert "--dt" in refusal(loup, dump, "msd")
    assert "--masses" in refusal(loup, dump, "msd", "--dt=0.01")
    assert "each of its 2 types" in refusal(loup, dump, "msd", "--dt=0.01", "--masses=1")
    assert_ballistic(table(loup, dump, "msd", "--dt=0.02", "--masses", "1,5"), 2)
    assert_ballistic(table(loup, dump, "msd", "--dt=0.01", "--set=analysis.msd.remove_drift=false"),
                     1)


def test_wrapped_positions_are_unwrapped_only_on_request(loup):
    dump = write_dump("x y z", PATHS % EDGE)
    assert "--positions wrapped" in refusal(loup, dump, "msd", "--dt=0.01")
    assert_ballistic(table(loup, dump, "msd", "--dt=0.01", "--positions=wrapped"), 1)
    write_dump("x y z", PATHS[::3] % EDGE)
    assert "too far apart" in loup("analyze", dump, "msd", "--dt=1", "--positions=wrapped").stderr
    write_dump("x y z", PATHS[::4])
    assert table(loup, dump, "msd", "--dt=1", "--positions=unwrapped")[1, 1] == pytest.approx(
        16 * MSD_PER_FRAME)


def test_xyz_without_steps_needs_the_time_between_frames(loup):
    Path("a.xyz").write_text("".join(
        f'4\nLattice="{EDGE} 0 0 0 {EDGE} 0 0 0 {EDGE}"\n'
        + "".join(f"Ar {x} {y} {z}\n" for x, y, z in frame) for frame in PATHS))
    assert "--frame-time" in refusal(loup, "a.xyz", "msd", "--dt=0.01")
    assert_ballistic(table(loup, "a.xyz", "msd", "--frame-time=0.5", "--units=metal"), 0.5)


def test_gsd_with_images_and_velocities_in_the_first_frame_only(loup):
    frames = [snapshot(configuration_box=[EDGE] * 3 + [0] * 3, particles_N=4, angles_N=1,
                       particles_position=positions % EDGE - EDGE / 2) for positions in PATHS]
    frames[0].particles.image, frames[0].particles.velocity = [[1, 0, 0]] * 4, SPEEDS
    write_gsd(*frames)
    done = loup("analyze", "start.gsd", "profile", "--json")
    assert "does not rise" in done.stderr
    assert json.loads(done.stdout)["analyses"]["profile"]["samples"] == len(frames)
    assert "needs velocities" in refusal(loup, "start.gsd", "vacf", "--frame-time=1")
    assert "jumps across" in refusal(loup, "start.gsd", "msd", "--frame-time=1")
    assert_ballistic(table(loup, "start.gsd", "msd", "--frame-time=1", "--positions=wrapped"), 1)
    for index, frame in enumerate(frames):
        frame.configuration.step = 50 * index  # the package leaves out the 0, as a default
    write_gsd(*frames)
    assert_ballistic(table(loup, "start.gsd", "msd", "--dt=0.1", "--positions=wrapped"), 5)


def test_h5md_with_units_and_times_in_floats(loup):
    with h5py.File("a.h5", "w") as file:
        group = file.create_group("particles/all")
        group["box/edges"] = [EDGE / 10] * 3
        group["position/value"], group["position/step"] = PATHS / 10, 50
        group["position/time"] = (7 + 0.003 * np.arange(len(PATHS))).astype(np.float32)
        group["position/value"].attrs["unit"], group["position/time"].attrs["unit"] = "nm", "ns"
    msd = table(loup, "a.h5", "msd")
    assert msd[1, :2] == pytest.approx([3, MSD_PER_FRAME], rel=1e-4)  # as the floats allow
    assert table(loup, "a.h5", "msd", "--units=real")[1, 0] == pytest.approx(3000, rel=1e-4)


def test_frames_that_repeat_change_or_break_off(loup):
    repeated = [0, 1, 2, 2, *range(3, 12)]
    dump = write_dump(frames=PATHS[repeated], steps=repeated)
    assert_ballistic(table(loup, dump, "msd", "--dt=1"), 1)
    Path(dump).write_text(Path(dump).read_text().rsplit("\n", 3)[0] + "\n")
    assert "--last 11" in refusal(loup, dump)
    loup("analyze", dump, "--last=11")
    assert "has 1 frames" in refusal(loup, write_dump(frames=PATHS[:1]), "--first=1")
    assert "other particles" in refusal(loup, write_dump(frames=[PATHS[0], PATHS[1, :3]]))
    assert "evenly spaced" in refusal(loup, write_dump(steps=[0, 1, 2, 4, 8]), "msd", "--dt=1")
    assert "time of frame 2" in refusal(loup, write_dump(steps=[0, 1, 0]), "msd", "--dt=1")


def test_a_flat_dump_must_say_its_dimension(loup):
    dump = write_dump(frames=PATHS * [1, 1, 0], height=1)
    assert "--dimension 2" in refusal(loup, dump)
    assert table(loup, dump, "rdf", "--dimension=2")[-1, 0] > 4


def test_results_are_saved_and_options_are_not_ignored(loup, melt):
    loup("analyze", melt / "run.gsd", "rdf", "--output=saved.h5md")
    assert "--csv rdf" in loup("info", "saved.h5md").stdout
    assert "describes itself" in refusal(loup, melt / "run.h5md", "--dt=1")
    assert "but --units is real" in refusal(loup, melt / "run.extxyz", "--units=real")
