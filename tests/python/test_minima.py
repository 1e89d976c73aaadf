"""What is reported of a minimisation, and the start states that it copes with."""
import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from loup.plot import panels
from loup.plot.run import Run as PlottedRun
from runs import FULL, Run, assert_keeps_its_bits
from support import ROOT

# Four particles end as a tetrahedron, whose six pairs each have the energy -1.
TETRAHEDRON = (ROOT / "tests/samples/minimize-1/run.toml").read_text()
MELT = """
    system = { chains = { count = 20, length = 25, density = 0.85 }, temperature = 1 }
    pair = { cutoff = 1.122462048309373, truncation = "shift" }
    bonds = { style = "fene", k = 30, length = 1.5, pair_forces = true }
    stage = [{ steps = 2000, minimize = true }]
    """


def stages(loup):
    return json.loads(loup("info", "run.h5md", "--json").stdout)["stages"]


@pytest.mark.parametrize("every", [0, 10])
def test_a_minimising_stage_reports_its_minimum(loup, every):
    run = Run(loup, TETRAHEDRON, "stage.1.steps=2005", "stage.2.steps=20", "stage.2.dt=0.005",
              "system.temperature=0.3", f"output.thermo_every={every}")
    assert "a potential energy of -1.5 per particle" in run.log
    minimum, dynamics = stages(loup)
    assert minimum["averages"]["potential_energy"]["value"] == pytest.approx(-1.5, abs=1e-12)
    assert (minimum["converged"], minimum["warnings"], dynamics["converged"]) == (True, [], None)
    assert "residual_force" not in dynamics["averages"]
    text = loup("info", "--all", "run.h5md").stdout
    assert "converged; the values are those at the minimum" in text


def test_the_residual_is_the_largest_force_on_a_free_particle(loup):
    run = Run(loup, TETRAHEDRON, *FULL, "system.pinned=[1,2,3]")
    sizes = np.linalg.norm(run.force[-1], axis=1)
    assert sizes[3] < sizes.max()
    assert run.thermo["residual_force"][-1] == pytest.approx(sizes[3], rel=1e-12)
    assert "stage 1 has not converged" in run.log and stages(loup)[0]["converged"] is False


def test_a_box_that_is_not_at_its_pressure_has_not_converged(loup):
    """The forces in a perfect crystal vanish at any density."""
    Run(loup, """system = { lattice = "fcc", density = 1.2, cells = [2, 2, 2] }
        pair = { cutoff = 2.6 }
        stage = [{ steps = 3, minimize = { pressure = 0 } }]""")
    assert stages(loup)[0]["converged"] is False


def test_a_sweep_and_a_plot_give_the_minimum_or_say_that_there_is_none(loup):
    Path("run.toml").write_text(TETRAHEDRON)
    table = loup("sweep", "run.toml", "--vary", "stage.steps=20,2000").stdout
    short, whole = csv.DictReader(io.StringIO(table))
    assert float(whole["potential_energy"]) == pytest.approx(-1.5, abs=1e-12)
    assert (whole["unsettled"], whole["warnings"]) == ("", "")
    assert short["warnings"].startswith("stage 1: not converged")

    short, whole = ("\n".join(panels.minimum_lines(PlottedRun(Path(row["file"]))))
                    for row in (short, whole))
    assert whole.endswith("potential energy: -1.5 ε") and "not converged" in short


def test_a_minimisation_of_an_earlier_release_goes_on(loup):
    shutil.copytree(ROOT / "tests/samples/minimize-1", ".", dirs_exist_ok=True)
    log = loup("run", "run.toml", "--resume", "--set", "stage.steps=2000").stderr
    assert "resuming from step 20" in log and "minimised in" in log
    stage, = stages(loup)
    assert stage["averages"]["potential_energy"]["value"] == pytest.approx(-1.5, abs=1e-12)
    assert stage["converged"] is None and "pair_energy" not in stage["averages"]


@pytest.mark.parametrize("seed", [1967, 1, 2])
def test_a_random_melt_is_minimised_and_then_runs(loup, seed):
    run = Run(loup, MELT, *FULL, f"seed={seed}", "output.frames_every=2000",
              "stage.2.steps=50", "stage.2.dt=0.005")
    assert "minimised in" in run.log and np.linalg.norm(run.force[1], axis=1).max() <= 1e-3
    r = np.linspace(0.9, 1, 10_001)
    rest = r[np.argmin(-15 * 1.5**2 * np.log(1 - (r / 1.5)**2) + 4 * (r**-12 - r**-6))]
    assert np.median(run.bond_lengths()[1]) == pytest.approx(rest, abs=1e-4)


@pytest.mark.parametrize("minimize", ["{max_move=1}", "{pressure=5,max_strain=0.1}"])
def test_no_step_takes_a_bond_to_its_limit(loup, minimize):
    run = Run(loup, MELT, *FULL, "output.frames_every=1", "stage.steps=40",
              f"stage.minimize={minimize}")
    assert 1.3 < run.bond_lengths().max() < 1.5


def test_minimising_a_melt_keeps_its_bits(loup):
    assert_keeps_its_bits(loup, MELT, "neighbors.block_size=100", steps=200)


def test_a_script_minimises_a_random_melt(loup):
    Run(loup, MELT, "stage.steps=0")
    loup("export", "run.h5md", "melt.data")
    Path("in.melt").write_text("""
        atom_style bond
        bond_style fene
        pair_style lj/cut 1.122462048309373
        special_bonds fene
        read_data melt.data nocoeff
        bond_coeff 1 30 1.5 1 1
        pair_coeff 1 1 1 1
        minimize 0 1e-2 5000 50000
        """)
    assert "force tolerance" in loup("-in", "in.melt", env={"OMP_NUM_THREADS": "1"}).stdout
