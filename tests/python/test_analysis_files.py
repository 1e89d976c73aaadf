"""Analyses in the life of a run: stages, threads, restarts, saved frames and tables."""
import csv
import io
import json
import os
import time
from pathlib import Path

import ase.io
import h5py
import MDAnalysis
import numpy as np
import pytest

from support import (assert_readable, assert_same_run, datasets, frame_steps, read, start,
                     wait_until, write_deck)

ON_FRAMES = ["rdf", "structure-factor", "steinhardt", "msd", "vacf", "scattering", "profile"]
ALL = ON_FRAMES + ["viscosity", "conductivity", "surface-tension", "per-particle"]
FRAMES = 'frames_every = 10\nframe_precision = "double"\nframe_fields = ["velocity"]\n'


def tables(styles, keys="every = 10"):
    return "".join(f'[[analysis]]\nstyle = "{style}"\n{keys}\n' for style in styles)


def analyses(loup, *arguments):
    return json.loads(loup(*arguments, "--json").stdout)["analyses"]


def rows(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def test_threads_change_no_bit_and_analyses_no_trajectory(loup):
    write_deck(70, cells=11, output=tables(ALL))
    loup("run", "run.toml", "--threads", 1)
    loup("run", "run.toml", "--threads", 3, "--oversubscribe", "--set", "output.file=three.h5md")
    assert_same_run("run.h5md", "three.h5md")
    loup("run", write_deck(70, cells=11, name="bare.toml"), "--threads", 1)
    assert datasets("bare.h5md").items() < datasets("run.h5md").items()
    assert sorted(analyses(loup, "info", "run.h5md")) == sorted(ALL)


def test_resumed_killed_and_split_runs_give_the_same_results(loup):
    loup("run", write_deck(1500, output=tables(ALL), name="whole.toml"))
    loup("run", write_deck(335, output=tables(ALL)))
    write_deck(1500, output="checkpoint_every = 45\n" + tables(reversed(ALL)))
    for delay in 0.01, 0.03, 0.05:
        saved = os.stat("run.h5md").st_mtime_ns
        with start("run", "run.toml", "--resume") as process:
            wait_until(lambda: os.stat("run.h5md").st_mtime_ns != saved
                       or process.poll() is not None)
            time.sleep(delay)
            process.kill()
        found = analyses(loup, "info", "run.h5md")
        assert len(found) == len(ALL) and len({one["last_step"] for one in found.values()}) == 1
    loup("run", "run.toml", "--resume")
    assert analyses(loup, "info", "run.h5md") == analyses(loup, "info", "whole.h5md")

    write_deck(335, output=tables(ALL, "every = 10\nstage = ['second', 3]"), name="split.toml")
    loup("run", "split.toml", "--set", "stage.3.steps=1165",
         "--set", "stage.3.dt=0.005")
    assert_same_run("split.h5md", "whole.h5md")


def test_checkpoints_do_not_pile_up_copies(loup):
    write_deck(1030, output=tables(["rdf", "profile", "per-particle"]))
    loup("run", "run.toml", "--set", "output.checkpoint_every=500", "--set", "output.file=few.h5md")
    loup("run", "run.toml", "--set", "output.checkpoint_every=20")
    assert os.path.getsize("run.h5md") < 1.1 * os.path.getsize("few.h5md")
    assert_same_run("run.h5md", "few.h5md")


def test_extending_a_run_with_a_stage_and_an_analysis(loup):
    loup("run", write_deck(output=tables(["rdf"])))
    before = analyses(loup, "info", "run.h5md")["rdf"]
    assert (before["first_step"], before["last_step"], before["samples"]) == (40, 100, 7)
    for output, message in [(tables(["rdf", "msd"]), "analysis.msd.style was not set"),
                            (tables(["rdf"], "every = 5"), "rdf.every was 10 and is now 5"),
                            (tables(["rdf"], "every = 10\nstage = 1"), "rdf.steps was 40"),
                            ("", "analysis.rdf.style was")]:
        assert message in loup("run", write_deck(output=output), "--resume", status=2).stderr

    write_deck(output=tables(["msd", "rdf"]) + "[[stage]]\nsteps = 50\ndt = 0.004")
    assert "stay as rdf.until-100" in loup("run", "run.toml", "--resume").stderr
    longer = "--set", "stage.3.steps=80"
    loup("run", "run.toml", "--resume", *longer)
    loup("run", "run.toml", "--set", "output.file=whole.h5md", *longer)
    assert analyses(loup, "info", "run.h5md") == {**analyses(loup, "info", "whole.h5md"),
                                                  "rdf.until-100": before}


def test_saved_frames_give_the_results_of_the_run(loup):
    loup("run", write_deck(405, output=FRAMES + tables(ALL)))
    original = Path("run.h5md").read_bytes()
    expected = {name: found for name, found in analyses(loup, "info", "run.h5md").items()
                if name in ON_FRAMES}
    done = loup("analyze", "run.h5md", "--json", "--output", "again.h5md")
    assert json.loads(done.stdout)["analyses"] == expected
    assert "viscosity is left out" in done.stderr
    assert analyses(loup, "info", "again.h5md") == expected
    Path("more.toml").write_text('[[group]]\nname = "few"\nids = [[1, 9]]\n'
                                 + tables(["msd"], 'group = "few"'))
    found = analyses(loup, "analyze", "run.h5md", "more.toml", "rdf",
                     "--set", "analysis.rdf.bins=9")
    assert len(found["rdf"]["columns"]["g"]["value"]) == 9 and found["msd"]["samples"] == 37
    assert "is the input" in loup("analyze", "run.h5md", "--output", "run.h5md", "--overwrite",
                                  status=2).stderr
    assert Path("run.h5md").read_bytes() == original


@pytest.mark.parametrize("arguments, message", [
    ("viscosity", "viscosity needs the pressure tensor"),
    ("per-particle", "per-particle needs each particle's energy"),
    ("vacf", "vacf needs velocities"),
    ("vacff", "did you mean vacf?"),
    ("msd --set analysis.msd.stage=[1,2]", "needs one time step"),
    ("msd --set analysis.msd.every=60", "finds only one frame"),
    ("rdf --csv msd", "no such table"),
    ("rdf --set system.density=1", "only analysis and group keys"),
])
def test_what_frames_cannot_give(loup, arguments, message):
    loup("run", write_deck(output="frames_every = 10"))
    assert message in loup("analyze", "run.h5md", *arguments.split(), status=2).stderr


@pytest.mark.parametrize("cycle, origins", [(0, [30]), (200, [200, 400])])
def test_log_spaced_frames(loup, cycle, origins):
    output = f'frames_per_decade = 3\nframes_every = {cycle}\nframe_precision = "double"\n'
    loup("run", write_deck(600, output=output + 'frame_fields = ["velocity"]'))
    lags = [1, 2, 5, 10, 22, 46, 100] + ([200] if cycle else [215, 464, 570])
    steps = frame_steps("run.h5md")
    assert steps[steps.index(origins[0]) + 1:] == [first + lag for first in origins for lag in lags]
    universe = MDAnalysis.Universe("run.h5md", n_atoms=256, convert_units=False)
    assert [frame.data["step"] for frame in universe.trajectory] == steps

    position, image, edges = (read("run.h5md", f"particles/trajectory/{name}/value")
                              for name in ("position", "image", "box/lengths"))
    at = dict(zip(steps, position + image * edges[:, None]))
    expected = [np.mean([((at[first + lag] - at[first]) ** 2).sum(1) for first in origins])
                for lag in lags]
    table = rows(loup("analyze", "run.h5md", "msd", "--csv", "msd"))[1:]
    np.testing.assert_allclose([[float(row["time"]), float(row["msd"])] for row in table],
                               np.c_[np.array(lags) * 0.005, expected], 1e-6)
    assert "evenly spaced" in loup("analyze", "run.h5md", "vacf", status=2).stderr


def test_the_file_describes_itself_and_all_forms_agree(loup):
    done = loup("run", write_deck(430, output=tables(ALL, "")))
    assert "warning" not in done.stderr
    found = analyses(loup, "info", "run.h5md")
    text = loup("info", "--all", "run.h5md").stdout
    values = rows(loup("info", "run.h5md", "--csv", "values"))
    with h5py.File("run.h5md") as file:
        for name, group in file["analysis"].items():
            assert f"analysis {name}, steps" in text and group.attrs["title"]
            table = rows(loup("info", "run.h5md", "--csv", name))
            for column in map(bytes.decode, group.attrs.get("columns", [])):
                as_json = found[name]["columns"][column]
                assert group[column].attrs["label"].decode() == as_json["label"]
                np.testing.assert_array_equal([float(row[column]) for row in table], group[column])
                np.testing.assert_array_equal(np.array(as_json["value"], float), group[column])
            for value in map(bytes.decode, group.attrs.get("values", [])):
                row, = (row for row in values if (row["analysis"], row["name"]) == (name, value))
                np.testing.assert_equal(float(row["error"]), group[value + "_error"][()])
    assert found["msd"]["values"]["diffusion"]["units"] == "σ²/τ"
    pressure, = (row for row in rows(loup("info", "run.h5md", "--csv", "averages"))
                 if (row["stage_name"], row["name"]) == ("second", "pressure"))
    series = read("run.h5md", "thermo/pressure/value")
    assert float(pressure["value"]) == pytest.approx(series[1:].mean())

    resolved = loup("check", "run.toml", "--set", "output.file=again.h5md").stdout
    Path("again.toml").write_text(resolved)
    loup("run", "again.toml")
    assert_same_run("run.h5md", "again.h5md")


def test_frames_with_energy_and_stress_resume_export_and_start_a_run(loup):
    output = 'frames_every = 20\nframe_fields = ["energy", "stress"]\nframe_ids = [[3, 200]]'
    loup("run", write_deck(output=output, name="whole.toml"))
    loup("run", write_deck(60, output=output))
    loup("run", write_deck(output=output), "--resume")
    assert assert_readable("run.h5md", "whole.h5md") == 6
    energy, stress = (read("run.h5md", f"particles/trajectory/{name}/value")
                      for name in ("energy", "stress"))
    np.testing.assert_array_equal(stress, read("whole.h5md", "particles/trajectory/stress/value"))
    np.testing.assert_allclose(energy[0], read("run.h5md", "thermo/potential_energy/value")[0],
                               1e-5)
    for name in "run.extxyz", "run.lammpstrj":
        loup("export", "run.h5md", name)
        loup("check", "run.toml", "--set", f"system={{file='{name}'}}", "--set", "output={}")
    xyz = ase.io.read("run.extxyz").arrays
    dump = ase.io.read("run.lammpstrj", format="lammps-dump-text").arrays
    np.testing.assert_allclose(np.c_[xyz["potential_energy"], xyz["stress_volume"]],
                               np.c_[energy[-1], stress[-1]], 1e-6)
    np.testing.assert_allclose(np.c_[dump["c_pe"], dump["c_sxz"]],
                               np.c_[energy[-1], stress[-1, :, 4]], 1e-6)


def test_a_sweep_gathers_the_values(loup):
    write_deck(output=tables(["surface-tension"]))
    for row in rows(loup("sweep", "run.toml", "--seeds", "1,2")):
        assert float(row["surface-tension.surface_tension"]) == read(
            row["file"], "analysis/surface-tension/surface_tension")


def test_a_stage_that_drifts_is_named(loup):
    Path("run.toml").write_text(
        '[system]\nlattice = "sc"\ndensity = 1\ncells = [8, 8, 8]\ntemperature = 5\n'
        "[output]\nthermo_every = 5\n" + "".join(
            f'[[stage]]\nname = "{name}"\nsteps = 2000\ndt = 0.01\n'
            f'thermostat = {{ style = "langevin", temperature = {target}, tau = {tau} }}\n'
            for name, target, tau in [("cool", 1, 5), ("hold", 1, 0.1), ("heat", [1, 2], 0.1)]))
    log = loup("run", "run.toml").stderr
    assert "stage 1 (cool): temperature, pressure drifted" in log and log.count("drifted") == 1
    stages = json.loads(loup("info", "run.h5md", "--json").stdout)["stages"]
    assert [stage["averages"]["temperature"]["drifts"] for stage in stages] == [True, False, True]
    assert [bool(stage["derived"]) for stage in stages] == [True, True, False]
    for flags in [], ["--all"]:
        text = loup("info", "run.h5md", *flags).stdout
        assert text.count("still drifting: temperature, pressure") == 2


@pytest.mark.parametrize("keys, message", [
    ('style = "rdff"', "did you mean rdf?"),
    ('style = "rdf"\nrange = 700', "analysis.1.range: is many times as long as the box"),
    ('style = "rdf"\nstage = "secnd"', "did you mean second?"),
    ('style = "rdf"\nstage = 1.5', "needs names or numbers"),
    ('style = "rdf"\nevery = 0', "at least 1"),
    ('style = "rdf"\nname = "a/b"', "may hold only letters"),
    ('style = "rdf"\n[[analysis]]\nstyle = "msd"\nname = "rdf"', "another analysis is called rdf"),
    ('style = "msd"\nstage = [1, 2]', "with one dt"),
    ('style = "msd"\npoints = 7', "must be even"),
    ('style = "vacf"\nwindow = [2, 1]', "two rising numbers"),
    ('style = "viscosity"\ngroup = "all"', "unknown key analysis.1.group"),
    ('style = "structure-factor"\nrange = 0.1', "holds no wave"),
    ('style = "steinhardt"\ndegrees = [4, 4]', "needs different numbers"),
])
def test_bad_tables(loup, keys, message):
    assert message in loup("run", write_deck(output="[[analysis]]\n" + keys), status=2).stderr
