"""Several ranks on this machine, which talk through shared memory only."""
import json
import os
import random
import signal
import subprocess
from pathlib import Path

import h5py
import pytest

from support import PROGRAM, ROOT, assert_readable, assert_same_run, wait_until

MPIRUN = os.environ.get("LOUP_MPIRUN")
WITHOUT_MPI = os.environ.get("LOUP_WITHOUT_MPI", PROGRAM)
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}
needs_mpi = pytest.mark.skipif(not MPIRUN, reason="loup was built without -DLOUP_MPI=ON")

OUTPUT = """
    [output]
    thermo_every = 10
    frames_every = 20
    frame_fields = ["velocity", "force", "energy", "stress"]
    frame_precision = "double"
    """
DECKS = {
    "melt": """system = { lattice = "fcc", density = 0.8442, cells = [13, 13, 13], temperature = 3 }
        pair = { cutoff = 2.5 }
        neighbors = { block_size = 300 }
        stage = [{ steps = 100, dt = 0.005 }]""",
    "mixture": """pair = { cutoff = 2.5, tail = true, coeff = [{ types = [1, 2], sigma = 0.8 }] }
        analysis = [{ style = "rdf", every = 20 }, { style = "msd" }, { style = "conductivity" }]
        [system]
        lattice = "fcc"
        density = 0.7
        cells = [11, 11, 11]
        fractions = [0.8, 0.2]
        masses = [1, 2]
        temperature = 2
        [[stage]]
        steps = 100
        dt = 0.004
        thermostat = { style = "nose-hoover", temperature = 2, tau = 0.1 }
        barostat = { pressure = 8, tau = 0.3, coupled = false }""",
    "slab": """pair = { cutoff = 2.5, truncation = "shift" }
        precision = "double"
        group = [{ name = "top", region = { shape = "slab", axis = "z", low = 12 } },
                 { name = "two", ids = [[100, 100], [4200, 4200]] }]
        wall = [{ style = "reflect", axis = "z", low = -0.1 }]
        field = [{ style = "drag", rate = 0.2, group = "top" },
                 { style = "average-force", axes = ["x"], group = "two" }]
        [system]
        lattice = "fcc"
        density = 0.75
        cells = [11, 11, 9]
        boundary = ["periodic", "periodic", "open"]
        temperature = 8
        pinned = [2, 4300]
        [[stage]]
        steps = 100
        dt = 0.004
        thermostat = { style = "langevin", temperature = 8, tau = 1 }""",
    "polymer": """system.temperature = 2
        system.chains = { count = 90, length = 50, density = 0.85, layout = "lattice" }
        pair = { cutoff = 1.1225, truncation = "shift" }
        bonds = { style = "fene", k = 30, length = 1.5, epsilon = 1, pair_forces = false }
        [[stage]]
        steps = 100
        dt = 0.005
        thermostat = { style = "bussi", temperature = 2, tau = 1 }""",
    "walks": """system = { chains = { count = 30, length = 301, density = 0.5 }, temperature = 1 }
        pair = { style = "soft", cutoff = 1.1, epsilon = 5 }
        bonds = { k = 100, pair_forces = false, excluded_bonds = 3 }
        stage = [{ steps = 100, dt = 0.005 }]""",
    "overlaps": """system = { box = [18, 18, 18], fill = [{ count = 4500 }], temperature = 1 }
        pair = { cutoff = 2 }
        stage = [{ steps = 20, dt = 0.01, pair = { style = "soft", epsilon = 30, cutoff = 1.2 } },
                 { steps = 50, minimize = true },
                 { steps = 20, minimize = { pressure = 1, coupled = false } },
                 { steps = 30, dt = 0.004, integrator = "stormer" }]""",
    "molecules": """system.temperature = 1
        system.chains = { count = 90, length = 50, density = 0.5, angles = true, \
            dihedrals = true, rings = true }
        pair = { style = "gaussian", cutoff = 2, epsilon = "1 + 9*progress" }
        bonds = { style = "morse", depth = 40, a = 1.5, length = 1, pair_weights = [0, 0.25, 0.5] }
        angles = { k = 20, theta0 = 110 }
        dihedrals = { style = "opls", k1 = 0.1, k3 = 0.2 }
        stage = [{ steps = 100, dt = 0.002 }]""",
    "colloids": """pair = { style = "inverse-power", n = 12, cutoff = 1.5, \
            nonadditivity = 0.2, tail = true }
        stage = [{ steps = 100, dt = 1e-4, brownian = { temperature = 1, gamma = 1 } }]
        [system]
        lattice = "fcc"
        density = 0.7
        cells = [11, 11, 11]
        diameters = { distribution = "uniform", low = 0.8, high = 1.2 }""",
    "net": """system.cloth = { count = [100, 100], spacing = 1, bend = true }
        system.temperature = 1
        system.pinned = [1]
        bonds = { k = 100 }
        field = [{ style = "uniform", acceleration = [0, -1, 0] }]
        stage = [{ steps = 100, dt = 0.01, integrator = "stormer" }]""",
    "sheared": """system.temperature = 1
        system.tilt = [7, -3, 2]
        system.chains = { count = 90, length = 50, density = 0.5, angles = true }
        pair = { style = "soft", cutoff = 1.5, epsilon = 5 }
        bonds = { k = 100, pair_forces = false }
        angles = { k = 2, theta0 = 110 }
        analysis = [{ style = "viscosity", stage = 1 }, { style = "msd", stage = 1 }]
        [[stage]]
        steps = 100
        dt = 0.005
        shear = { rate = 1.5 }
        thermostat = { style = "langevin", temperature = 1, tau = 0.1 }
        barostat = { pressure = 1, pressure_yz = 0, tau = 2 }
        [[stage]]
        steps = 3
        shear = { strain = 0.01 }
        minimize = { style = "lbfgs", max_steps = 10 }""",
    "tiny": """system = { lattice = "fcc", density = 0.8, cells = [1, 1, 2], temperature = 2 }
        pair = { cutoff = 4 }
        stage = [{ steps = 100, dt = 0.005 }]""",
}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def launch(ranks, *arguments, program=PROGRAM, stdin=subprocess.DEVNULL):
    command = [MPIRUN, "-np", ranks, program] if ranks else [WITHOUT_MPI]
    return subprocess.Popen([*map(str, command), *map(str, arguments)], text=True, stdin=stdin,
                            env={**os.environ, **OPEN_MPI}, stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE)


def finish(process, status=0):
    """Returns what it printed and logged."""
    try:
        printed, log = process.communicate(timeout=200)
    finally:
        process.terminate()
    assert process.returncode == status, log
    return printed, log


def run(ranks, name, *arguments, threads=1, status=0):
    """Runs deck.toml into NAME.h5md. 0 ranks stand for the build without MPI."""
    mode = () if "--resume" in arguments else ("--overwrite",)
    return finish(launch(ranks, "run", "deck.toml", "--threads", threads, "--oversubscribe", *mode,
                         f"--set=output.file={name}.h5md", *arguments), status)


def write(deck):
    Path("deck.toml").write_text(DECKS[deck] + OUTPUT)


def ranks_of(process):
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    return sorted(int(pid) for task in tasks for pid in (task / "children").read_text().split())


def assert_same_bytes(kind):
    assert Path(f"alone.{kind}").read_bytes() == Path(f"ranks.{kind}").read_bytes(), kind


def assert_same_on(deck, layouts):
    write(deck)
    table, _ = run(0, "alone")
    for ranks, threads in layouts:
        printed, log = run(ranks, "ranks", threads=threads)
        assert printed == table and log.count("finished") == 1
        assert ranks == 1 or f"on each of {ranks} ranks" in log
        assert_same_run("alone.h5md", "ranks.h5md")
        assert_same_bytes("h5md.checkpoint")


@needs_mpi
@pytest.mark.parametrize("deck", DECKS)
def test_ranks_change_no_bit(deck):
    assert_same_on(deck, [(2, 2), (3, 1), (8, 1)])


@needs_mpi
@pytest.mark.long
@pytest.mark.parametrize("deck", ["melt", "mixture", "slab", "polymer"])
def test_no_count_of_ranks_and_threads_changes_a_bit(deck):
    assert_same_on(deck, [(ranks, threads) for ranks in (1, 2, 3, 4, 8) for threads in (1, 2)])


@needs_mpi
@pytest.mark.parametrize("deck", ["mixture", "slab", "polymer", "net", "colloids"])
def test_a_checkpoint_of_4_ranks_resumes_on_3_and_on_1(deck):
    write(deck)
    run(0, "alone")
    run(4, "ranks", "--set=stage.1.steps=40")
    assert "resuming from step 40" in run(3, "ranks", "--resume", "--set=stage.1.steps=80")[1]
    assert "resuming from step 80" in run(1, "ranks", "--resume")[1]
    assert_same_run("alone.h5md", "ranks.h5md")


@needs_mpi
@pytest.mark.parametrize("start", ["start.data", "start.lammpstrj", "start.extxyz", "start.h5md"])
def test_ranks_read_their_slices_of_a_file_and_write_other_formats(start):
    write("melt")
    run(0, "start", "--set=stage.1.steps=5",
        "--set=output.also=['start.data','start.lammpstrj','start.extxyz']")
    lines = Path("start.lammpstrj").read_text().splitlines(keepends=True)
    lines[-8788:] = random.Random(1).sample(lines[-8788:], 8788)
    Path("start.lammpstrj").write_text("".join(lines))
    settings = (f"--set=system={{file='{start}'}}", "--set=stage.1.steps=25",
                "--set=output.frame_ids=[[9,4200]]")
    run(0, "alone", *settings, "--set=output.also=['alone.gsd']")
    run(3, "ranks", *settings, "--set=output.also=['ranks.gsd']")
    assert_same_bytes("gsd")
    run(3, "ranks", *settings)
    assert_same_run("alone.h5md", "ranks.h5md")
    assert "nothing to do" in run(0, "ranks", "--resume", *settings)[1]


@needs_mpi
@pytest.mark.parametrize("gap", [1, 3])
def test_ranks_sort_a_shuffled_file_with_types_and_bonds(gap):
    write("polymer")
    run(0, "start", "--set=stage.1.steps=0", "--set=output.also=['start.data']")
    head, _, rest = Path("start.data").read_text().partition("\nAtoms")
    atoms = [line.split() for line in rest.split("\n\n")[1].splitlines()]
    rows = [f"{gap * int(id)} {molecule} {int(id) % 2 + 1} {' '.join(place)}"
            for id, molecule, _, *place in random.Random(2).sample(atoms, len(atoms))]
    bonds = [f"{n} 1 {gap * n} {gap * (n + 1)}" for n in range(1, 4500) if n % 50]

    def write_start():
        Path("start.data").write_text("\n".join([
            "title", "4500 atoms", f"{len(bonds)} bonds", "2 atom types", "1 bond types",
            *(line for line in head.splitlines() if line.endswith("hi")),
            "Atoms # bond", *rows, "Bonds", *bonds]))

    write_start()
    settings = "--set=system={file='start.data',temperature=2}", "--set=stage.1.steps=25"
    run(0, "alone", *settings)
    run(3, "ranks", *settings)
    assert_same_run("alone.h5md", "ranks.h5md")
    rows[4400] = rows[7]
    write_start()
    assert "is repeated from line 17" in run(3, "ranks", *settings, status=2)[1]


@needs_mpi
@pytest.mark.parametrize("deck, setting, status, message", [
    ("melt", "pair.cutof=1", 2, "did you mean cutoff?"),
    ("melt", "constraints.pairs=[[1,2]]", 2, "[constraints] work on one rank only"),
    ("melt", "stage.1.integrator=fixed-point", 2, "fixed-point works on one rank only"),
    ("melt", "stage.1.dt=0.08", 1, "the system blew up"),
    ("net", "wall=[{style='reflect',axis='z',high=98.5}]", 2, "particle 9901 is at z = 99"),
    ("polymer", "move=[{ids=[4500],velocity=[0,150,0]}]", 1, "is overstretched"),
    ("melt", "output.file=/proc/none.h5md", 2, "/proc/none.h5md"),
])
def test_an_error_on_any_rank_ends_all_with_one_message(deck, setting, status, message):
    write(deck)
    _, log = run(3, "ranks", "--set", setting, status=status)
    assert log.count("error: ") == 1 and message in log


@needs_mpi
@pytest.mark.parametrize("sent, status", [(signal.SIGUSR1, 75), (signal.SIGKILL, 137)])
def test_a_signal_to_one_rank_stops_all_and_the_run_resumes(sent, status):
    Path("deck.toml").write_text(DECKS["melt"] + OUTPUT.replace("double", "float"))
    process = launch(3, "run", "deck.toml", "--threads=1", "--set=stage.1.steps=100000",
                     "--set=output.checkpoint_every=30")
    wait_until(Path("deck.h5md.checkpoint").exists)
    os.kill(ranks_of(process)[-1], sent)
    _, log = finish(process, status)
    assert ("because a signal asked it to" in log) == (status == 75)
    with h5py.File("deck.h5md") as file:
        steps = f"--set=stage.1.steps={(file['thermo/temperature/step'][-1] // 20 + 3) * 20}"
    run(0, "alone", steps)
    assert_readable("deck.h5md", "alone.h5md")
    assert "resuming" in run(2, "deck", "--resume", steps)[1]
    assert_same_run("alone.h5md", "deck.h5md")


SCRIPT = """lattice fcc 0.8
region box block 0 11 0 11 0 11
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 2 5
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
variable push atom 0.1*y
compute pe all pe/atom
compute rdf all rdf 20
fix 1 all npt temp 2 2 0.1 iso 3 3 1
fix 2 all addforce v_push 0 0
fix 4 all recenter INIT 1 NULL
fix 3 all ave/time 10 2 20 c_rdf[*] mode vector file ${name}.rdf
dump 1 all custom 20 ${name}.dump id x vy fz c_pe
dump 2 all dcd 20 ${name}.dcd
thermo 10
run 40
write_data ${name}.data
write_restart ${name}.restart
clear
read_restart ${name}.restart
fix 1 all nve
fix 2 all box/relax x 1 y 2
minimize 0 0 5 10
run 20
print "$(pe:%.17g) $(press:%.17g)" file ${name}.last
"""


@needs_mpi
def test_ranks_change_no_byte_of_what_a_script_writes():
    Path("in.test").write_text(SCRIPT)
    finish(launch(0, "-in", "in.test", "-var", "name", "alone"))
    with open("in.test") as script:
        printed, _ = finish(launch(3, "-var", "name", "ranks", "--threads=1", stdin=script))
    assert printed.count("on 3 procs") == Path("log.lammps").read_text().count("Loop time") == 3
    for kind in "rdf", "dump", "dcd", "data", "last":
        assert_same_bytes(kind)


@needs_mpi
def test_bench_reports_communication():
    printed, _ = finish(launch(2, "bench", "--particles=4000", "--threads=1", "--repeat=1",
                               "--seconds=0.01", "--json=bench.json"))
    assert printed.count("communication") == 1
    (result,) = json.loads(Path("bench.json").read_text())["results"]
    assert result["ranks"] == 2 and result["bytes"] > 24 * 200
    assert result["phases"]["communication"] > 0


@needs_mpi
def test_a_build_without_mpi_does_not_run_copies():
    write("tiny")
    _, log = finish(launch(2, "run", "deck.toml", program=WITHOUT_MPI), 2)
    assert log.count("built without MPI, but was started on 2 ranks") == 1
    assert not Path("deck.h5md").exists()


@pytest.mark.parametrize("size, rank", [("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
                                        ("PMI_SIZE", "PMI_RANK")])
def test_a_build_without_mpi_knows_the_launchers(size, rank):
    done = subprocess.run([WITHOUT_MPI, "run", ROOT / "inputs/parabola.toml"], capture_output=True,
                          text=True, env={**os.environ, size: "4", rank: "0"})
    assert done.returncode == 2 and "started on 4 ranks" in done.stderr
