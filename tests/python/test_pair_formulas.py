"""Pair potentials from a formula or a table, and parameters that change during a run."""
import tomllib
from pathlib import Path

import numpy as np
import pytest
from numpy import exp

from models import OUTPUT, Fluid, assert_matches, simd_targets, slope
from runs import Run, assert_keeps_its_bits
from support import read

MORSE = ("[pair]\nstyle='formula'\nenergy='depth * (exp(-2*a*(r - r0)) - 2*exp(-a*(r - r0)))'\n"
         "parameters={depth=1,a=5,r0=1.12}\ncutoff=2.5\n")
MELT = """system = { lattice = "fcc", density = 0.8442, cells = [6, 6, 6], temperature = 1.44 }
stage = [{ steps = 60, dt = 0.005 }]
neighbors.block_size = 200
"""


def morse(r, depth=1, a=5):
    return depth * (exp(-2 * a * (r - 1.12)) - 2 * exp(-a * (r - 1.12)))


def formula(energy, cutoff=2.5):
    return f"[pair]\nstyle='formula'\nenergy='{energy}'\ncutoff={cutoff}\n"


def refusal(loup, tables):
    Path("bad.toml").write_text(Fluid(cells=3).deck(tables))
    return loup("check", "bad.toml", status=2).stderr


def test_each_pair_of_types_has_its_own_parameters(loup):
    fluid = Fluid(types=2)
    deck = fluid.deck(MORSE + "coeff=[{types=[2,2],parameters={depth=2,a=4},cutoff=2},"
                      "{types=[1,2],parameters={depth=0.5},cutoff=3}]")
    values = {0: (1, 5, 2.5), 1: (0.5, 5, 3), 2: (2, 4, 2)}
    run = assert_matches(
        loup, deck, fluid.plain_sum(lambda a, b: lambda r: morse(r, *values[a + b][:2]),
                                    lambda a, b: values[a + b][2]), targets=simd_targets(loup))
    assert "a has no mixing rule, so types 1 and 2 take the value for all pairs" in run.log
    shares = read(run.file, "particles/trajectory/energy/value")[0]
    assert shares.mean() == pytest.approx(run.thermo["potential_energy"][0], rel=1e-5)
    (model,) = tomllib.loads(read(run.file, "parameters/models").decode())["model"]
    assert model["pair"][0]["columns"][2:] == ["a", "depth", "r0", "cutoff"]
    assert model["pair"][0]["rows"][1] == [1, 2, 5, 0.5, 1.12, 3]


@pytest.mark.parametrize("text, energy", [
    ("cos(9*r)/r^3 + r^-12", lambda r: np.cos(9 * r) / r**3 + r**-12),
    ("tanh(8*(1.5 - r)) + sqrt(r)*ln(r) - atan(r)", lambda r: np.tanh(8 * (1.5 - r))
     + np.sqrt(r) * np.log(r) - np.arctan(r)),
    ("r^-12 + exp(-((r - 1.52)/0.02)^2)", lambda r: r**-12 + exp(-((r - 1.52) / 0.02)**2)),
    ("r^-12 + abs(r - 1.35)", lambda r: r**-12 + abs(r - 1.35)),
], ids=["waves", "functions", "a narrow bump", "a kink"])
def test_awkward_formulas(loup, text, energy):
    fluid = Fluid(shake=0.05)
    assert_matches(loup, fluid.deck(formula(text)),
                   fluid.plain_sum(lambda a, b: energy, lambda a, b: 2.5),
                   targets=simd_targets(loup))


@pytest.mark.parametrize("distance", [0.8, 0.6, 0.3, 0.01])
def test_a_pair_that_comes_unusually_close(loup, distance):
    fluid = Fluid()
    fluid.position[1] = fluid.position[0] + [0, 0, distance]
    expected = fluid.plain_sum(lambda a, b: lambda r: morse(r, a=3), lambda a, b: 2.5)
    assert_matches(loup, fluid.deck(MORSE.replace("a=5", "a=3")), expected,
                   targets=simd_targets(loup))


def test_the_drift_is_as_low_as_with_lennard_jones(loup):
    def wandering(pair):
        total = Run(loup, MELT + pair + "truncation='force-shift'\n", "stage.1.steps=3000",
                    "stage.1.dt=0.002").thermo["total_energy"][5:]
        return np.ptp(total)
    built_in = wandering("[pair]\ncutoff=2.5\n")
    assert wandering(formula("4*(r^-12 - r^-6)")) < 2 * built_in < 4e-4


@pytest.mark.parametrize("text, message", [
    ("sqrt(2 - r)", "is not finite at r = 2.5"),
    ("ln(r - 0.7) + r", "is not finite at r = 0."),
    ("1/(r - 1.5)", "is not finite at r = 1.5,"),
    ("ternary(r < 1.4, -1, 0)", "cannot be fitted, because it jumps at r = 1.4,"),
    ("sin(1e6*r)", "changes too fast to be fitted at r = 2."),
    ("exp(-k*r)", "there is no variable k"),
])
def test_a_formula_that_cannot_run_is_refused_with_the_distance(loup, text, message):
    error = refusal(loup, formula(text))
    assert "pair.energy" in error and message in error


def test_a_misspelt_parameter_is_refused(loup):
    assert "does not use the parameter dept" in refusal(
        loup, MORSE + "coeff=[{types=[1,1],parameters={dept=2}}]")


def write_table(name, layout, r=np.linspace(0.6, 2.5, 1500), force_factor=1):
    rows = np.c_[np.arange(1, len(r) + 1), r, morse(r), -force_factor * slope(morse, r)]
    if layout == "lammps":
        head = ("# two sections\n\nOTHER\nN 2\n\n1 1 1 1\n2 2 0 1\n\n"
                f"WELL\nN {len(r)} R {r[0]} 2.5\n")
        np.savetxt(name, rows, "%d %.15g %.15g %.15g", header=head, comments="")
    elif layout == "csv":
        np.savetxt(name, rows[:, 1:], delimiter=",", header="\ufeffr,u,f", comments="",
                   newline="\r\n",
                   encoding="utf-8")
    else:
        np.savetxt(name, rows[:, 1:3])
    return f"[pair]\nstyle='table'\nfile='{name}'\n" + "keyword='WELL'\n" * (layout == "lammps")


@pytest.mark.parametrize("layout, floor", [("lammps", 0), ("csv", 0), ("energies", 1e-6)])
def test_tables(loup, layout, floor):
    fluid = Fluid()
    run = assert_matches(loup, fluid.deck(write_table("well", layout)),
                         fluid.plain_sum(lambda a, b: morse, lambda a, b: 2.5),
                         targets=simd_targets(loup), floor=floor)
    assert "slope" not in run.log


def test_a_table_whose_columns_disagree_gets_a_warning(loup):
    run = Run(loup, Fluid(cells=3).deck(write_table("well", "csv", force_factor=1.1)))
    assert "well:2: the force is not minus the slope of the energy" in run.log


def test_the_columns_of_a_spreadsheet(loup):
    table = "[pair]\nstyle='table'\nfile='line'\n"
    Path("line").write_text('"r";"u";"f"\n"0.5";"2";"1"\n"2.5";"0";"1"\n')
    fluid = Fluid()
    assert_matches(loup, fluid.deck(table),
                   fluid.plain_sum(lambda a, b: lambda r: 2.5 - r, lambda a, b: 2.5))
    Path("line").write_text("r,Force\n0.5,1\n2.5,1\n")
    assert "line:1: the columns must be the distance, the energy" in refusal(loup, table)
    Path("line").write_text("0,5;2\n2,5;0\n")
    assert '"0,5" is not a finite number' in refusal(loup, table)


def test_a_pair_inside_the_first_row_is_named(loup):
    table = write_table("well", "csv", np.linspace(0.9, 2.5, 99))
    Path("two.toml").write_text(
        "system = { positions = [[0,0,0],[2,0,0]], velocities = [[9,0,0],[-9,0,0]], "
        "boundary = 'open' }\nstage = [{ steps = 100, dt = 0.002 }]\n" + table)
    error = loup("run", "two.toml", status=1).stderr
    assert "particles 1 and 2 are 0.8" in error and "their table only begins at 0.9" in error
    assert "must lie within their table, from 0.9 to 2.5" in refusal(loup, table + "cutoff=3")


def test_a_changed_table_is_not_resumed(loup):
    Run(loup, MELT + write_table("well", "csv"), "stage.1.steps=5")
    write_table("well", "csv", force_factor=1.001)
    assert "pair.file" in loup("run", "run.toml", "--resume", status=2).stderr


@pytest.mark.parametrize("pair, energy", [
    ("style='soft'\nepsilon='30*progress'\ncutoff=1.3", lambda r,
     p: 30 * p * (1 + np.cos(np.pi * r / 1.3))),
    ("style='harmonic'\nsigma='1 + 0.5*progress'", lambda r,
     p: (1 - r / (1 + p / 2))**2 / 2 * (r < 1 + p / 2)),
    ("style='formula'\nenergy='exp(-(1 + step/10)*r)'\ncutoff=1.3", lambda r, p: exp(-(1 + p) * r)),
])
def test_parameters_follow_their_formulas(loup, pair, energy):
    run = Run(loup,
              "system = { positions = [[0,0,0],[1.2,0,0]], boundary = 'open', pinned = [1, 2] }\n"
              f"stage = [{{ steps = 10, dt = 0.01 }}]\n{OUTPUT}[pair]\n{pair}\n",
              "output.thermo_every=1", "precision=double")
    np.testing.assert_allclose(2 * run.thermo["potential_energy"], energy(1.2, run.steps / 10),
                               atol=1e-10)


@pytest.mark.parametrize("pair", [MORSE, MORSE.replace("a=5", "a='5 + time'")],
                         ids=["fixed", "changing"])
def test_the_same_bits(loup, pair):
    assert_keeps_its_bits(loup, MELT + pair)
