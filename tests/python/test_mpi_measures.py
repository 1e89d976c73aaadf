"""Each rank measures and holds only its own particles."""
import re
import shutil
import sys
from pathlib import Path

import pytest

from studies import analysis, stage
from support import PROGRAM, assert_same_run
from test_analysis_files import ALL, tables
from test_glass_observables import GLASS
from test_lammps_resume import NAMES, SCRIPTS, outputs
from test_mpi import DECKS, OUTPUT, finish, launch, needs_mpi, own_folder, run  # noqa: F401
from test_polymer_observables import POLYMER, melt

pytestmark = needs_mpi


def test_every_analysis_has_the_same_bits_and_resumes_on_other_ranks():
    Path("deck.toml").write_text(
        DECKS["melt"] + '\ngroup = [{ name = "some", ids = [[5, 3000]] }]\n' + OUTPUT
        + tables(ALL)
        + tables(["rdf", "msd", "profile"], 'every = 20\ngroup = "some"'))
    run(0, "alone")
    run(3, "ranks", "--set=stage.1.steps=40")
    assert "resuming from step 40" in run(2, "ranks", "--resume", threads=2)[1]
    assert_same_run("alone.h5md", "ranks.h5md")


def test_the_analyses_of_glasses_polymers_and_phases_have_the_same_bits():
    """Chains straddle the slices of the ranks, and each particle has a type and a diameter."""
    chains = melt([400, 330]).replace("masses", 'diameters = { distribution = "uniform", '
                                                "low = 0.9, high = 1 }\nmasses")
    Path("deck.toml").write_text(
        chains.replace("every = 10,", "every = 20, frame_fields = ['type', 'diameter'],", 1)
        + stage(40, 1) + POLYMER + GLASS + analysis("clusters") + analysis("crystallinity")
        + analysis("widom", "every = 20\ndiameter = 1\ninsertions = 5000")
        + analysis("inherent-structure", "every = 20\nmax_steps = 10"))
    run(0, "alone")
    run(3, "ranks", "--set=stage.2.steps=20")
    assert "resuming from step 320" in run(2, "ranks", "--resume", threads=2)[1]
    assert_same_run("alone.h5md", "ranks.h5md")


def written_by_script(folder, ranks, name, monkeypatch):
    shutil.copytree(SCRIPTS, folder)
    with monkeypatch.context() as inside:
        inside.chdir(folder)
        finish(launch(ranks, "-in", name, "--threads=1"))
    return {key: value for key, value in outputs(folder).items() if "log" != key[:3]
            and key != "out.second.log"}


@pytest.mark.parametrize("name", NAMES)
def test_every_fix_and_compute_writes_the_same_bytes(name, monkeypatch):
    alone = written_by_script("alone", 0, name, monkeypatch)
    ranks = written_by_script("ranks", 3, name, monkeypatch)
    assert len(alone) > 7
    assert [key for key in alone | ranks if alone.get(key) != ranks.get(key)] == []


REMEMBERING = """compute 1 all msd
    fix 1 all nve
    fix 2 all langevin 1 1 1 7
    run 20
    """
FIRST_HALF = """lattice fcc 0.8
    region box block 0 12 0 12 0 12
    create_box 1 box
    create_atoms 1 box
    mass 1 1
    pair_style lj/cut 2.5
    pair_coeff 1 1 1 1
    """ + REMEMBERING + "write_restart ${name}.restart\n"
SECOND_HALF = "read_restart ${name}.restart\n" + REMEMBERING + """
    thermo_style custom step c_1[4]
    run 0
    print "$(c_1[4]:%.17g) $(temp:%.17g)" file ${name}.last
    """


def test_a_restart_file_joins_what_each_rank_remembers_of_its_atoms():
    Path("in.first").write_text(FIRST_HALF)
    Path("in.second").write_text(SECOND_HALF)
    for name, writers, readers in ("alone", 0, 0), ("ranks", 3, 2):
        finish(launch(writers, "-in", "in.first", "-var", "name", name, "--threads=1"))
        finish(launch(readers, "-in", "in.second", "-var", "name", name, "--threads=1"))
    for kind in "restart", "last":
        assert Path(f"alone.{kind}").read_bytes() == Path(f"ranks.{kind}").read_bytes()


CHAINS = """system.temperature = 1
    system.chains = { count = 40000, length = 100, density = 0.85, layout = "lattice" }
    pair = { cutoff = 1.1225, truncation = "shift" }
    bonds = { style = "fene", k = 30, length = 1.5, epsilon = 1, pair_forces = false }
    stage = [{ steps = 20, dt = 0.005 }]
    """
CHAINS_SCRIPT = """atom_style bond
    special_bonds fene
    read_data start.data nocoeff
    group short molecule <= 10000
    bond_style fene
    bond_coeff 1 30 1.5 1 1
    pair_style lj/cut 1.1225
    pair_coeff 1 1 1 1
    compute size short gyration
    fix 1 all nve
    fix 2 all langevin 1 1 10 7
    thermo_style custom step temp pe press c_size
    run 20
    write_restart end.restart
    """
REPORT_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, close_fds=False)
sys.stderr.write(f"peak {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}\\n")"""


def largest_peak(ranks, *arguments):
    """The most resident memory that any rank has had, in kB."""
    command = "-c", REPORT_PEAK, PROGRAM, *arguments, "--threads=1"
    _, log = finish(launch(ranks, *command, program=sys.executable))
    peaks = [int(peak) for peak in re.findall(r"peak (\d+)", log)]
    assert len(peaks) == ranks
    return max(peaks)


@pytest.mark.long
@pytest.mark.parametrize("arguments", [("run", "deck.toml", "--overwrite"), ("-in", "in.test")])
def test_the_largest_of_8_ranks_needs_under_a_quarter_of_the_memory(arguments):
    Path("deck.toml").write_text(CHAINS)
    Path("in.test").write_text(CHAINS_SCRIPT)
    if "-in" in arguments:
        run(0, "start", "--set=stage.1.steps=0", "--set=output.also=['start.data']")
    one, eight = largest_peak(1, *arguments), largest_peak(8, *arguments)
    print(f"{eight / 1e3:.0f} MB of {one / 1e3:.0f} MB")
    assert eight < one / 4
