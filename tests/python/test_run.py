import csv
import io
import json
import os
import pty
import subprocess
import tomllib
from pathlib import Path

import h5py
import MDAnalysis
import numpy as np
import pytest

from support import PROGRAM, ROOT, assert_same_run, frame_steps, read, write_deck

TRAJECTORY = "particles/trajectory/"
FULL_FRAMES = 'frame_fields = ["velocity", "force"]\nframe_precision = "double"\n'


def force_sums(positions, edge):
    """Energy, forces and virial tensor by the minimum image."""
    apart = positions[:, None] - positions[None]
    apart -= edge * np.round(apart / edge)
    r2 = (apart ** 2).sum(-1)
    inverse = np.divide(1, r2, out=np.zeros_like(r2), where=(r2 > 0) & (r2 < 2.5 ** 2))
    forces = ((48 * inverse ** 7 - 24 * inverse ** 4)[..., None] * apart)
    return (2 * (inverse ** 6 - inverse ** 3).sum(), forces.sum(1),
            np.einsum("ijk,ijl->kl", apart, forces) / 2)


def test_h5py_reads_values_that_agree_with_each_other(loup):
    loup("run", write_deck(130, top='precision = "double"',
                           output=FULL_FRAMES + "frames_every = 50\nthermo_every = 20"))
    edge = 4 * (4 / 0.8442) ** (1 / 3)
    with h5py.File("run.h5md") as file:
        group = file[TRAJECTORY]
        assert list(file["h5md"].attrs["version"]) == [1, 1]
        assert list(group["position/step"]) == [0, 50, 100, 130]
        np.testing.assert_allclose(group["position/time"], [0, 0.16, 0.41, 0.56])
        assert list(file["thermo/pressure/step"]) == [0, 20, 40, 60, 80, 100, 120, 130]
        assert list(group["id"]) == list(range(1, 257))
        for k in range(4):
            np.testing.assert_allclose(group["box/edges/value"][k], edge * np.eye(3))
            x, v, f = (group[name + "/value"][k] for name in ("position", "velocity", "force"))
            assert x.min() >= 0 and x.max() < edge
            energy, forces, virial = force_sums(x, edge)
            np.testing.assert_allclose(f, forces, atol=1e-10)
            tensor = (v.T @ v + virial) / edge ** 3
            for name, value in dict(
                    potential_energy=energy / 256, kinetic_energy=(v * v).sum() / 512,
                    temperature=(v * v).sum() / 765, pressure=tensor.trace() / 3, volume=edge ** 3,
                    pressure_yy=tensor[1, 1], pressure_xy=tensor[0, 1], pressure_xz=tensor[0, 2],
                    pressure_yz=tensor[1, 2]).items():
                assert file[f"observables/{name}/value"][k] == pytest.approx(value, abs=1e-10)
        unwrapped = group["position/value"][:] + group["image/value"][:] * edge
        assert group["image/value"][:].any() and abs(unwrapped[-1] - unwrapped[0]).max() < 1.5
        assert tomllib.loads(file["parameters/deck"][()].decode())["pair"]["sigma"] == 1


def test_mdanalysis_reads_positions_box_steps_and_observables(loup):
    loup("run", write_deck(100, output="frames_every = 40\nthermo_every = 10"))
    universe = MDAnalysis.Universe("run.h5md", n_atoms=256, convert_units=False)
    edge = 4 * (4 / 0.8442) ** (1 / 3)
    positions = read("run.h5md", TRAJECTORY + "position/value")
    energies = read("run.h5md", "thermo/potential_energy/value")
    assert [frame.data["step"] for frame in universe.trajectory] == [0, 40, 80, 100]
    for frame in universe.trajectory:
        np.testing.assert_array_equal(frame.positions, positions[frame.frame])
        np.testing.assert_allclose(frame.dimensions, [edge] * 3 + [90] * 3, rtol=1e-6)
        assert frame.data["potential_energy"] == energies[frame.data["step"] // 10]
        energy = force_sums(frame.positions.astype(float), edge)[0] / 256
        assert frame.data["potential_energy"] == pytest.approx(energy, abs=1e-4)


@pytest.mark.parametrize("deck", sorted((ROOT / "inputs").glob("*.toml")), ids=lambda p: p.stem)
def test_every_deck_in_inputs_runs(loup, deck):
    stages = len(tomllib.loads(deck.read_text())["stage"])
    log = loup("run", deck, *(f"--set=stage.{k + 1}.steps=40" for k in range(stages))).stderr
    output = deck.stem + ".h5md"
    count = len(read(output, TRAJECTORY + "id"))
    universe = MDAnalysis.Universe(output, n_atoms=count, convert_units=False)
    assert universe.trajectory[-1].data["step"] == 40 * stages
    if "energy drift" in log:  # it is not reported where energy is meant to be lost
        energy = read(output, "thermo/conserved_energy/value")
        assert energy[-1] == pytest.approx(energy[0], rel=0.01, abs=1e-6)


def test_threads_and_output_intervals_change_no_bit(loup):
    write_deck(120, cells=8, output=FULL_FRAMES + "frames_every = 40")
    loup("run", "run.toml", "--threads", 1)
    for threads in 2, 3, 7:
        done = loup("run", "run.toml", "--threads", threads, "--oversubscribe", "--overwrite",
                    "--set", "output.file=other.h5md")
        assert f"{threads} threads" in done.stderr
        assert_same_run("run.h5md", "other.h5md")
    loup("run", "run.toml", "--set", "output.file=dense.h5md", "--set", "output.thermo_every=1",
         "--set", "output.frames_every=7", "--set", "output.checkpoint_every=11")
    for name in TRAJECTORY + "position", TRAJECTORY + "velocity", "thermo/pressure":
        np.testing.assert_array_equal(read("dense.h5md", name + "/value")[-1],
                                      read("run.h5md", name + "/value")[-1])


def test_two_stages_equal_one(loup):
    write_deck(100, output=FULL_FRAMES + "frames_every = 7")
    loup("run", "run.toml", "--set", "stage.first.dt=0.005")
    loup("run", "run.toml", "--set", "stage=[{steps=100, dt=0.005}]", "--set", "output.file=1.h5md")
    assert_same_run("run.h5md", "1.h5md")


def test_a_stage_of_no_steps_measures(loup):
    loup("run", write_deck(), "--set", "stage=[{steps=7, dt=0.005}, {steps=0}, {steps=5, dt=1e-3}]")
    assert list(read("run.h5md", "thermo/pressure/step")) == [0, 7, 12]
    assert frame_steps("run.h5md") == [0, 12]


def test_open_space_is_never_wrapped_and_has_no_pressure(loup):
    Path("free.toml").write_text('system = {positions = [[-5, 0, 7]], velocities = [[-2, 1, 0]], '
                                 'boundary = "open"}\nstage = [{steps = 1e3, dt = 1}]')
    loup("run", "free.toml")
    assert list(read("free.h5md", TRAJECTORY + "position/value")[-1, 0]) == [-2005, 1000, 7]
    for name, value in ("temperature", 0), ("pressure", 0), ("kinetic_energy", 2.5):
        assert read("free.h5md", f"thermo/{name}/value")[-1] == value


@pytest.mark.parametrize("pair", ["", "pair.cutoff = 2.5"])
def test_a_particle_crosses_the_box_100000_times(loup, pair):
    Path("fly.toml").write_text(
        f'{pair}\nsystem = {{positions = [[1, 1, 1]], velocities = [[2, -2, 0]], box = [8, 8, 8]}}'
        '\nstage = [{steps = 400001, dt = 1}]\noutput.thermo_every = 0')
    loup("run", "fly.toml")
    assert list(read("fly.h5md", TRAJECTORY + "image/value")[-1, 0]) == [100000, -100001, 0]
    assert list(read("fly.h5md", TRAJECTORY + "position/value")[-1, 0]) == [3, 7, 1]


def test_a_blow_up_names_its_cause_and_keeps_the_output(loup):
    write_deck(500, output=FULL_FRAMES + "frames_every = 1\nthermo_every = 1")
    message = loup("run", "run.toml", "--set", "stage.second.dt=0.06", status=1).stderr
    steps = frame_steps("run.h5md")
    assert steps == list(range(len(steps))) and len(steps) > 30
    assert f"step {len(steps)}: the system blew up: particles" in message and "dt = 0.06" in message
    for name in TRAJECTORY + "position", TRAJECTORY + "force", "thermo/total_energy":
        assert np.isfinite(read("run.h5md", name + "/value")).all()


def test_frames_of_a_subset_and_compressed_frames(loup):
    write_deck(system="fractions = [0.75, 0.25]", output="frames_every = 5")
    loup("run", "run.toml")
    loup("run", "run.toml", "--set", "output.file=part.h5md", "--set", "output.frame_types=[2]",
         "--set", "output.frame_ids=[[1, 99], [200, 999]]")
    loup("run", "run.toml", "--set", "output.file=small.h5md", "--set", "output.compression=4")
    ids = read("run.h5md", TRAJECTORY + "id")
    chosen = (read("run.h5md", TRAJECTORY + "species/value")[0] == 2) & ((ids < 100) | (ids >= 200))
    assert list(read("part.h5md", TRAJECTORY + "id")) == list(ids[chosen])
    name = TRAJECTORY + "position/value"
    np.testing.assert_array_equal(read("part.h5md", name), read("run.h5md", name)[:, chosen])
    assert_same_run("run.h5md", "small.h5md")
    with h5py.File("small.h5md") as file:
        assert file[name].compression == "gzip"


def test_thermo_info_and_check(loup):
    table = loup("run", write_deck(1030, output="thermo_every = 10")).stdout.splitlines()
    rows = list(csv.DictReader(io.StringIO(loup("thermo", "run.h5md").stdout)))
    pressures = read("run.h5md", "thermo/pressure/value")
    assert [float(row["pressure"]) for row in rows] == list(pressures)
    np.testing.assert_allclose([float(line.split()[-1]) for line in table[1:]], pressures, 1e-7)

    info = loup("info", "--all", "run.h5md").stdout
    second = info.split("stage 2 (second), steps 30 to 1030, 100 rows")[1]
    words = next(line for line in second.splitlines() if " pressure " in line).split()
    assert float(words[1]) == pytest.approx(pressures[4:].mean()) and float(words[3]) > 0

    checked = loup("check", "run.toml", "--set", "output.file=again.h5md").stdout
    assert "# memory:" in checked and "# disk:" in checked and not Path("again.h5md").exists()
    Path("again.toml").write_text(checked)
    loup("run", "again.toml")
    assert_same_run("run.h5md", "again.h5md")


@pytest.mark.parametrize("arguments, message", [
    ("rnu run.toml", "did you mean run?"),
    ("run", "DECK is required"),
    ("run missing.toml", "cannot read the deck missing.toml"),
    ("run run.toml --simd avx3000", "the choices are auto, "),
    ("run run.toml --threads 0", "--threads"),
    ("run run.toml --resume --overwrite", "excludes"),
    ("run run.toml --walltime soon", "--walltime soon: give a time"),
    ("info run.toml", "run.toml"),
    ("thermo missing.h5md", "missing.h5md"),
])
def test_bad_command_lines(loup, arguments, message):
    write_deck()
    assert message in loup(*arguments.split(), status=2).stderr
    assert os.listdir() == ["run.toml"]


def test_existing_output_is_not_touched(loup):
    Path("run.h5md").write_text("precious")
    assert "--overwrite" in loup("run", write_deck(), status=2).stderr
    loup("run", "run.toml", "--resume", status=2)
    loup("run", "run.toml", "--overwrite", "--set", "system.density=30", status=2)
    assert Path("run.h5md").read_text() == "precious"


def test_threads_follow_the_affinity_mask(loup):
    one_core = {min(os.sched_getaffinity(0))}
    done = loup("run", write_deck(cells=6), "--threads", 64,
                preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert "this process has 1 core" in done.stderr and ", 1 thread\n" in done.stderr


def test_a_terminal_gets_a_progress_bar_and_a_log_none(loup):
    write_deck(10 ** 9)
    ours, theirs = pty.openpty()
    with subprocess.Popen([PROGRAM, "run", "run.toml"], stdout=subprocess.DEVNULL,
                          stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b" left" not in shown:
            shown += os.read(ours, 1000)
        process.terminate()
    os.close(ours)
    assert b"\r[-" in shown
    log = loup("run", "run.toml", "--resume", "--walltime", 0.5, status=75).stderr
    assert "\x1b" not in log and all(word in log for word in ("speed", "forces", "list builds"))


def test_bench_reports_and_saves(loup):
    quick = "--seconds", 0.01, "--repeat", 3, "--json", "bench.json"
    done = loup("bench", "--weak", "--particles", 500, "--threads", "1,2",
                "--precision", "mixed,double", *quick)
    saved = json.loads(Path("bench.json").read_text())
    assert saved["cpu"] in done.stdout and saved["mode"] == "weak"
    assert [(r["particles"], r["threads"]) for r in saved["results"]] == [(500, 1), (1008, 2)] * 2
    for result in saved["results"]:
        assert result["median"] == sorted(result["rates"])[1]
        assert sum(result["phases"].values()) == pytest.approx(1, abs=1e-3)
    assert "PROJECTED" in loup("bench", write_deck(cells=8), "--project", *quick).stdout
    assert len(json.loads(Path("bench.json").read_text())["projection"]) == 4
    assert sorted(os.listdir()) == ["bench.json", "run.toml"]
