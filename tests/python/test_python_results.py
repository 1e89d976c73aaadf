"""loup.open, against h5py, the program's own reports and exports, and a sweep's table."""

import csv
import io
import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ase.io
import h5py
import MDAnalysis
import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

import loup as package
from support import PROGRAM, ROOT, read, start, wait_until, write_deck

pytest.importorskip("loup._core", reason="the Python module is not built")

SAMPLES = ROOT / "tests/samples"
TRAJECTORY = "particles/trajectory/"
CHAINS = """
precision = "double"
pair = { cutoff = 1.12 }
bonds = { k = 100, length = 1, pair_forces = false }
angles = { k = 20, theta0 = 110 }
dihedrals = { style = "opls", k1 = 0.1 }
analysis = [{ style = "rdf", every = 20, bins = 12 }, { style = "msd", every = 10 }]
[system]
chains = { count = 8, blocks = [[1, 3], [2, 1]], density = 0.3, angles = true, dihedrals = true }
diameters = { distribution = "uniform", low = 0.8, high = 1 }
masses = [1, 2.5]
type_names = ["tail", "head"]
temperature = 1
[[stage]]
name = "relax"
steps = 20
minimize = {}
[[stage]]
name = "warm"
steps = 400
dt = 0.002
thermostat = { style = "langevin", temperature = 1.0, tau = 0.5 }
[[stage]]
name = "shear"
steps = 380
dt = 0.002
shear = { rate = 0.4 }
[output]
thermo_every = 2
frames_every = 100
frame_precision = "double"
frame_fields = ["velocity", "force", "energy", "stress"]
"""
SCRIPT = """
variable T index 1.0
lattice fcc 0.8
region box block 0 3 0 3 0 3
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create $T 1
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
compute msd all msd
thermo_style custom step temp c_msd[4]
thermo 5
fix 1 all nve
dump 1 all h5md 20 out.h5md position
run 40
"""


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    """A file with every field, every bonded term, and a box that ends up tilted."""
    folder = tmp_path_factory.mktemp("chains")
    (folder / "run.toml").write_text(CHAINS)
    subprocess.run([PROGRAM, "run", "run.toml", "--threads=1"], cwd=folder, check=True)
    return folder / "run.h5md"


def numbers(entry):
    return [np.nan if entry[key] is None else entry[key] for key in ("value", "error")]


def assert_same_values(values, reported):
    assert list(values) == list(reported)
    for name, entry in reported.items():
        assert_equal([*values[name][:3]], [*numbers(entry), entry["settled"]])


def assert_as_in_the_file(loup, path):
    report = json.loads(loup("info", path, "--json").stdout)
    with package.open(path) as run, h5py.File(path) as file:
        assert (run.finished, run.units) == (report["finished"], report["units"])
        assert set(run.thermo) == {"step", "time", *file["thermo"]}
        assert (run.thermo.rows, len(run.frames)) == (report["thermo_rows"], report["frames"])
        for name, series in file["thermo"].items():
            for ours, theirs in (name, "value"), ("step", "step"), ("time", "time"):
                assert_array_equal(run.thermo[ours], series[theirs][:run.thermo.rows])

        assert len(run.stages) == len(report["stages"]) > 0
        for stage, entry in zip(run.stages, report["stages"]):
            for key in "number", "name", "first_step", "last_step", "rows", "ensemble", "converged":
                assert getattr(stage, key) == entry[key]
            assert list(stage.cautions) == entry["warnings"]
            assert list(stage.drifting) == [k for k, v in entry["averages"].items() if v["drifts"]]
            assert_same_values(stage.averages, entry["averages"])
            assert_same_values(stage.derived, entry["derived"])

        assert set(run.analyses) == set(file.get("analysis", []))
        for name, analysis in run.analyses.items():
            group = file["analysis"][name]
            assert len(analysis.table) == max(0, 2 * len(group.attrs.get("columns", [])) - 1)
            assert analysis.samples == group["samples"][()]
            for column in analysis.table:
                assert_array_equal(analysis[column], group[column])
            for key, value in analysis.values.items():
                assert_equal(value[:3],
                             [group[key + end][()] for end in ("", "_error", "_settled")])

        group = file[TRAJECTORY]
        for index, frame in enumerate(run.frames):
            assert frame.step == run.frame_steps[index] == group["position/step"][index]
            assert frame.time == run.frame_times[index] == group["position/time"][index]
            for ours, theirs in {"positions": "position", "images": "image", "types": "species",
                                 "velocities": "velocity", "forces": "force", "energies": "energy",
                                 "stresses": "stress", "box": "box/lengths",
                                 "origin": "box/origin"}.items():
                assert_equal(getattr(frame, ours),
                             group[theirs]["value"][index] if theirs in group else None)
        assert_array_equal(frame.cell + np.diag(frame.box == 0), group["box/edges/value"][index])
        assert_array_equal(frame.tilt, report["tilt"])
        assert_array_equal(frame.ids, group["id"])
        assert_array_equal(frame.masses, group["mass"])


def test_a_run_gives_what_h5py_and_loup_info_do(loup, chains):
    assert_as_in_the_file(loup, chains)
    run = package.open(chains)
    log = loup("info", chains, "--csv=averages").stderr.splitlines()
    assert len(log) == len(run.cautions) > 0
    assert all(line.endswith(caution) for line, caution in zip(log, run.cautions))
    assert run.parameters["units"] == "lj" and run.stages["warm"].derived


@pytest.mark.parametrize("sample", ["format-1", "format-1-baths", "format-1-sheared", "format-2",
                                    "format-3", "minimize-1"])
def test_files_of_earlier_releases_open(loup, sample):
    path = SAMPLES / sample / "run.h5md"
    assert_as_in_the_file(loup, path)
    assert len(package.open(path).universe().trajectory) == len(package.open(path).frames)


def test_the_file_of_a_script_opens(loup):
    Path("in.lj").write_text(SCRIPT)
    loup("-in", "in.lj")
    assert_as_in_the_file(loup, "out.h5md")
    assert package.open("out.h5md").thermo["c_msd_4"][-1] > 0


def test_tables_convert_to_pandas(loup, chains):
    run = package.open(chains)
    printed = pandas.read_csv(io.StringIO(loup("thermo", chains).stdout))
    thermo = run.thermo.to_pandas()
    assert_allclose(thermo[printed.columns], printed, rtol=1e-9)
    thermo.loc[0, "step"] = 7
    assert run.thermo["step"][0] == 0

    stages = run.stages.to_pandas()
    rows = pandas.read_csv(io.StringIO(loup("info", chains, "--csv=averages").stdout))
    for row in rows.itertuples():
        assert_allclose(stages.loc[row.stage, [row.name, row.name + "_error"]].astype(float),
                        [row.value, row.error], rtol=1e-9)
    assert list(stages["name"]) == ["relax", "warm", "shear"]
    assert_allclose(run.stages[1].to_pandas()["value"], rows[rows.stage == 2]["value"], rtol=1e-9)
    assert list(run.analyses["rdf"].to_pandas())[:3] == ["r", "g", "g_error"]


def test_frames_are_a_sequence(chains):
    frames = package.open(chains).frames
    steps = list(read(chains, TRAJECTORY + "position/step"))
    assert [frame.step for frame in frames[::-2][1:]] == steps[::-2][1:]
    assert frames[-2].step == frames[np.int64(len(steps) - 2)].step == steps[-2]
    for index in len(steps), -len(steps) - 1, 10**30:
        with pytest.raises(IndexError, match=f"there are {len(steps)}"):
            frames[index]
    for index in 1.0, "last", None, slice(0, 1, 0), slice("a"):
        with pytest.raises(package.InputError, match="whole number or a slice"):
            frames[index]


def test_what_is_read_cannot_be_changed_and_outlives_the_run(chains):
    with package.open(chains) as run:
        frames, frame, thermo, universe = run.frames, run.frames[-1], run.thermo, run.universe()
    for array in frame.positions, frame.box, frame.types, frame.masses, thermo["pressure"]:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    for use in lambda: run.thermo, lambda: run.stages, lambda: frames[0], run.universe:
        with pytest.raises(package.InputError, match="has been closed"):
            use()
    run.close()
    assert_array_equal(frame.positions, read(chains, TRAJECTORY + "position/value")[-1])
    assert universe.trajectory[-1].data["step"] == frame.step


def test_closing_gives_the_file_back(chains):
    before = len(os.listdir("/proc/self/fd"))
    run = package.open(chains)
    frame = run.frames[0]
    assert len(os.listdir("/proc/self/fd")) == before + 1
    run.close()
    assert len(os.listdir("/proc/self/fd")) == before and frame.step == 0


def test_a_wrong_name_is_answered_with_the_right_ones(chains):
    run = package.open(chains)
    for holder, known in ((run.thermo, "pressure"), (run.stages, "warm"), (run.stages[1], "volume"),
                          (run.analyses, "msd"), (run.analyses["rdf"], "g_error")):
        with pytest.raises(KeyError, match=f"'heat'; there are .*{known}"):
            holder["heat"]


@pytest.mark.parametrize("path, message", [
    ("none.h5md", "there is no file none.h5md"), ("pipe", "there is no file pipe"),
    ("x" * 5000, "there is no file"), (SAMPLES / "format-1/run.toml", "signature not found"),
    ("empty.h5md", "empty.h5md: "), ("cut.h5md", "truncated"),
    ("other.h5md", "not an output file of loup"), ("crash/run.h5md", "--resume"),
    (".", "has no averages.csv"), ("table", "not the table of a sweep"),
    *((path, "is not the name of a file") for path in (None, 3, "", "a\0b", "\ud800", ["a"]))],
    ids=lambda value: ascii(value)[-20:])
def test_bad_input_raises(loup, chains, path, message):
    os.mkfifo("pipe")
    Path("empty.h5md").touch()
    Path("cut.h5md").write_bytes(chains.read_bytes()[:30_000])
    h5py.File("other.h5md", "w").close()
    shutil.copytree(SAMPLES / "journal-1", "crash")
    os.mkdir("table")
    Path("table/averages.csv").write_text("a,b\n1,2\n")
    with pytest.raises(package.InputError, match=message):
        package.open(path)


def test_a_name_need_not_be_utf8(loup, chains):
    shutil.copy(chains, name := os.fsdecode(b"caf\xe9.h5md"))
    assert package.open(name).frames[-1].step == 800


def test_a_file_that_grows_shows_anew_to_each_run(loup):
    loup("run", write_deck(100, 3, "thermo_every = 10\nframes_every = 10"))
    first = package.open("run.h5md")
    universe = first.universe()
    with h5py.File("run.h5md") as file:
        second = package.open("run.h5md")
        loup("run", write_deck(1000, 3, "thermo_every = 10\nframes_every = 10"), "--resume")
        third = package.open("run.h5md")
        assert file["thermo/pressure/step"][3] == 30
    assert [run.frames[-1].step for run in (first, second, third)] == [100, 100, 1000]
    assert [len(one.trajectory) for one in (universe, third.universe())] == [11, 101]
    assert_array_equal(first.frames[-1].positions, third.frames[10].positions)
    assert_as_in_the_file(loup, "run.h5md")


def test_a_run_keeps_its_file_when_that_is_overwritten(loup):
    loup("run", write_deck(100, 3, "frames_every = 10"))
    old, expected = package.open("run.h5md"), read("run.h5md", TRAJECTORY + "position/value")
    loup("run", write_deck(50, 4), "--overwrite")
    assert_as_in_the_file(loup, "run.h5md")
    assert_array_equal([frame.positions for frame in old.frames], expected)
    assert_array_equal([ts.positions.copy() for ts in old.universe().trajectory], expected)


def test_a_running_and_then_killed_job_is_read(loup):
    with start("run", write_deck(10**9, 3, "thermo_every = 10\nframes_every = 100"),
               "--threads=1") as process:
        try:
            wait_until(Path("run.h5md").exists)
            early = package.open("run.h5md")
            wait_until(lambda: len(package.open("run.h5md").frames) > len(early.frames) + 70)
        finally:
            process.kill()
    late = package.open("run.h5md")
    assert not late.finished and not early.finished
    for index, frame in enumerate(early.frames):
        assert_array_equal(frame.positions, late.frames[index].positions)
    assert_array_equal(late.frames[-1].positions,
                       read("run.h5md", TRAJECTORY + "position/value")[len(late.frames) - 1])


def test_threads_share_a_run_beside_h5py_and_may_close_it(chains):
    run = package.open(chains)
    expected = read(chains, TRAJECTORY + "position/value")

    def work(seed):
        index = np.random.default_rng(seed).integers(len(expected))
        if seed % 4 == 0:
            with h5py.File(chains) as file:
                file["parameters"].visititems(lambda name, item: None)
        elif seed == 201:
            run.close()
        try:
            source = package.open(chains) if seed % 8 == 1 else run
            assert_array_equal(source.frames[index].positions, expected[index])
        except package.InputError as error:
            assert "has been closed" in str(error)
            return False
        return True

    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(work, range(240)))
    assert all(done[:150]) and not all(done)


def run_python(program, path):
    subprocess.run([sys.executable, "-B", "-c", program, path], check=True, timeout=60,
                   env={**os.environ, "PYTHONPATH": str(Path(package.__file__).parents[1])})


def test_a_run_may_be_dropped_inside_h5py_while_another_thread_reads(chains):
    """The garbage collector can do that. h5py then has the lock that the reader waits for."""
    run_python("""import sys, threading, time, h5py, loup
runs = [loup.open(sys.argv[1]) for _ in range(20)]
frames = loup.open(sys.argv[1]).frames
def read():
    while runs:
        frames[0]
def drop(name, item):
    time.sleep(0.002)
    del runs[-1:]
reader = threading.Thread(target=read)
reader.start()
with h5py.File(sys.argv[1]) as file:
    file.visititems(drop)
reader.join()""", chains)


def test_opening_needs_only_numpy(chains):
    run_python("""import sys, loup
run = loup.open(sys.argv[1])
run.thermo, run.stages, run.analyses, run.frames[0].unwrapped_positions
assert not {"h5py", "pandas", "ase", "MDAnalysis", "matplotlib"} & set(sys.modules)""", chains)


def test_python_may_end_while_a_daemon_thread_reads(chains):
    run_python("""import sys, threading, time, loup
frames = loup.open(sys.argv[1]).frames
def read():
    while True:
        frames[0]
threading.Thread(target=read, daemon=True).start()
time.sleep(0.05)""", chains)


def test_the_plots_take_an_opened_run(chains):
    with package.open(chains) as run:
        assert package.plot.snapshot(run, 1).axes[0].get_title() == "run at step 100"


def test_a_universe_has_the_topology_of_the_exported_data_file(loup, chains):
    universe = package.open(chains).universe()
    loup("export", chains, "last.data")
    data = MDAnalysis.Universe("last.data", atom_style="id resid type x y z")
    for name in "ids", "masses", "resids":
        assert_array_equal(getattr(universe.atoms, name), getattr(data.atoms, name))
    assert_array_equal(universe.select_atoms("type head").ids, data.select_atoms("type 2").ids)
    for name, count in ("bonds", 24), ("angles", 16), ("dihedrals", 8):
        assert len(getattr(universe, name)) == count
        assert_array_equal(getattr(universe, name).indices, getattr(data, name).indices)
    assert len(universe.atoms.fragments) == len(universe.residues) == 8
    assert_array_equal(2 * universe.atoms.radii, read(chains, TRAJECTORY + "diameter"))


def test_a_universe_has_the_frames_of_the_h5md_reader(chains):
    ours = package.open(chains).universe()
    theirs = MDAnalysis.Universe(str(chains), n_atoms=32, convert_units=False)
    for universe in ours, ours.copy(), pickle.loads(pickle.dumps(ours)):
        assert sum(1 for _ in universe.trajectory) == len(theirs.trajectory)
        for ts, expected in zip(universe.trajectory, theirs.trajectory):
            for name in "frame", "time", "dimensions", "positions", "velocities", "forces":
                assert_array_equal(getattr(ts, name), getattr(expected, name))
    theirs.trajectory.close()
    ours.transfer_to_memory(step=2)
    assert_allclose(ours.trajectory[1].positions, package.open(chains).frames[2].positions, 1e-6)


def test_a_frame_in_ase_is_the_exported_one(loup, chains):
    frame = package.open(chains).frames[-1]
    atoms = frame.to_ase()
    loup("export", chains, "run.extxyz")
    exported = ase.io.read("run.extxyz")
    assert frame.tilt[0] > 0.5 and frame.images.any()
    assert atoms.get_chemical_symbols() == exported.get_chemical_symbols()
    for name in "positions", "masses", "id", "type", "typelabel", "image", "radius":
        assert_array_equal(atoms.arrays[name], exported.arrays[name])
    assert_array_equal(atoms.cell, exported.cell)
    assert_array_equal(atoms.pbc, exported.pbc)
    assert_array_equal(atoms.get_forces(), exported.get_forces())
    assert_allclose(atoms.get_velocities(), exported.arrays["velo"], rtol=1e-15)
    atoms.positions += 1
    loup("export", chains, "unwrapped.extxyz", "--unwrapped")
    unwrapped = ase.io.read("unwrapped.extxyz").positions
    assert_allclose(frame.unwrapped_positions, unwrapped, atol=1e-13)


@pytest.mark.parametrize("units, epsilon, name, symbol", [
    ("real", 0.238, "Ar", "Ar"), ("metal", 0.238 * 0.0433641, "argon", "X")])
def test_ase_gets_its_own_units_and_loup_reads_them_back(loup, units, epsilon, name, symbol):
    deck = f"""units = "{units}"
        precision = "double"
        pair = {{ epsilon = {epsilon}, sigma = 3.4, cutoff = 5 }}
        stage = [{{ steps = 0 }}]
        output = {{ frame_precision = "double", frame_fields = ["velocity", "energy"] }}
        [system]
        """
    Path("run.toml").write_text(deck + f"""box = [20, 20, 20]
        positions = [[1, 1, 1], [{1 + 3.4 * 2**(1 / 6)}, 1, 1]]
        masses = [39.948]
        type_names = ["{name}"]
        temperature = 90""")
    loup("run", "run.toml")
    frame = package.open("run.h5md").frames[0]
    atoms = frame.to_ase()
    assert atoms.get_chemical_symbols() == [symbol] * 2
    # Of six degrees of freedom, loup leaves out the three of the centre of mass.
    assert atoms.get_temperature() == pytest.approx(90 / 2, rel=1e-5)
    assert atoms.get_potential_energies().sum() == pytest.approx(-0.238 * 0.0433641, rel=1e-5)

    ase.io.write("start.extxyz", atoms.copy())
    Path("again.toml").write_text(deck + 'file = "start.extxyz"')
    loup("run", "again.toml")
    assert_allclose(package.open("again.h5md").frames[0].velocities, frame.velocities, rtol=1e-6)


def test_a_flat_system_converts(loup):
    Path("run.toml").write_text("stage = [{ steps = 0 }]\n"
                                "system = { box = [10, 8], positions = [[1, 2], [3, 4]] }")
    loup("run", "run.toml")
    run = package.open("run.h5md")
    atoms, universe = run.frames[0].to_ase(), run.universe()
    assert run.frames[0].dimension == 2 and list(atoms.pbc) == [True, True, False]
    assert_array_equal(atoms.cell.lengths(), [10, 8, 0])
    assert_array_equal(universe.dimensions, [10, 8, 1, 90, 90, 90])
    assert list(universe.atoms.types) == ["1", "1"] and len(universe.bonds) == 0


def assert_as_printed(sweep, printed):
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert list(sweep.table) == list(sweep.to_pandas()) == list(rows[0])
    for name, column in sweep.table.items():
        cells = [row[name] for row in rows]
        if name != "file":
            assert_equal(list(column), cells if column.dtype.kind == "U" else
                         [float(cell or "nan") for cell in cells])


def test_a_sweep_of_a_deck_opens_after_it_has_moved(loup):
    arguments = ["sweep", write_deck(200, 3, "thermo_every = 5"), "--seeds=1,2",
                 "--vary=system.temperature=0.5,2", "--vary=system.cells=[3,3,4]"]
    loup(*arguments, "--point=1", "--point=2", "--point=3")
    with pytest.raises(package.InputError, match="with --table"):
        package.open("run-sweep")
    printed = loup(*arguments, "--table").stdout
    os.rename("run-sweep", "moved")
    sweep = package.open("moved")
    assert_as_printed(sweep, printed)
    assert sweep.varied == ["system.temperature", "system.cells", "seed"]
    assert list(sweep.summary["seeds"]) == [2, 1] and not sweep.curves and not sweep.critical_points
    assert sweep.summary["pressure"][0] == pytest.approx(sweep.table["pressure"][:2].mean())
    assert [sweep.table[key].dtype.kind for key in sweep.varied] == ["f", "U", "i"]
    assert sweep.cautions[-1] == "point 4: not run" and len(sweep.runs) == 4
    for row, run in enumerate(sweep.runs[:3]):
        assert run.path == Path.cwd() / f"moved/point-{row + 1}.h5md"
        assert sweep.table["file"][row] == str(run.path)
        assert run.stages[-1]["pressure"].value == sweep.table["pressure"][row]
        assert run.stages.to_pandas()["unsettled"][2] == sweep.table["unsettled"][row]
    with pytest.raises(package.InputError, match="there is no file .*point-4.h5md"):
        sweep.runs[-1]


def test_a_sweep_has_its_combined_curves(loup):
    write_deck(cells=3, top="variables.g = 1", output='[[analysis]]\nstyle = "rdf"\nevery = 10')
    loup("sweep", "run.toml", "--set=system.temperature=g", "--vary=g=0.5,-1+3", "--seeds=1,2")
    sweep = package.open("run-sweep")
    curves = sweep.curves["rdf"]
    assert_allclose(curves["g"][curves["g_varied"] == "-1+3"],
                    np.mean([run.analyses["rdf"]["g"] for run in sweep.runs[2:]], axis=0))


def test_a_sweep_of_a_script_opens(loup):
    Path("in.lj").write_text(SCRIPT)
    printed = loup("sweep", "in.lj", "--vary=T=0.5,2").stdout
    sweep = package.open("in.lj-sweep")
    assert_as_printed(sweep, printed)
    assert_allclose([run.thermo["temperature"][0] for run in sweep.runs], [0.5, 2], rtol=1e-6)
    os.rename("in.lj-sweep/point-1/out.h5md", "in.lj-sweep/point-2/other.h5md")
    for row, message in enumerate(["has no H5MD file", "several .*: other.h5md, out.h5md"]):
        with pytest.raises(package.InputError, match=message):
            sweep.runs[row]


def test_a_varied_key_does_not_hide_a_result_of_its_name(loup):
    Path("in.lj").write_text(SCRIPT.replace("variable T", "variable Temp").replace("$T", "${Temp}"))
    loup("sweep", "in.lj", "--vary=Temp=1,2")
    sweep = package.open("in.lj-sweep")
    assert sweep.varied == ["Temp_varied"] and list(sweep.table["Temp_varied"]) == [1, 2]
    assert (sweep.table["Temp"] < [0.9, 1.8]).all()
