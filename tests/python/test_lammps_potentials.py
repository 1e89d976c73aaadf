"""Each style of a script, run in both LAMMPS and loup."""
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from lammps_support import (LAMMPS, OPENING, assert_agree, needs_lammps, run_in, tables,
                            write_start)

pytestmark = [needs_lammps, pytest.mark.usefixtures("loup")]

RUN = """
compute pe all pe/atom
compute stress all stress/atom NULL
fix 1 all nve
timestep 0.002
thermo_style custom step temp epair ebond eangle edihed emol etail pe press pxx pyy pxy pxz pyz
thermo_modify format float %.12g
thermo 50
dump 1 all custom 100 out.dump id fx fy fz c_pe c_stress[*]
dump_modify 1 sort id
run 100
"""
# The words of pair_style, and then the coefficients of the pairs 1 1, 2 2 and perhaps 1 2.
PAIRS = {
    "lj96/cut 2.5": ["1 1", "0.7 0.9 2.2"],
    "lj/expand 2.0": ["1 0.8 0.2", "0.7 0.9 -0.1 2.2"],
    "mie/cut 2.5": ["1 1 14.3 6.2", "0.7 0.9 11 5 2.2"],
    "morse 2.5": ["1 5 1.12", "0.7 4 1 2.2", "0.5 6 1.1"],
    "yukawa 2.0 2.5": ["30", "12 2.2"],
    "buck 2.5": ["4e5 0.08 3", "3e5 0.08 2 2.2", "4e5 0.085 3"],
    "gauss 2.5": ["-4 0.8", "2 1.5 2.2"],
    "harmonic/cut": ["4 1.4", "7 1.9"],
    "soft 1.5": ["4", "7 1.9"],
    "cosine/squared 2.5": ["1 1.1 wca", "0.7 1 2.2", "0.5 1.1 2 wca"],
    "wf/cut 2.0": ["1 1 1 1", "0.7 0.9 2 3 2.2", "0.5 1 1 2"],
    "zero 2.5": ["", "2"],
}
BONDED = {
    "bond_style morse": ["20 2 1.1", "30 1.5 1.2"],
    "bond_style hybrid harmonic fene": ["harmonic 50 1.1", "fene 30 1.6 1 1"],
    "angle_style harmonic": ["5 120", "3 100"],
    "angle_style cosine": ["1.5", "-0.5"],
    "angle_style cosine/squared": ["5 120", "3 100"],
    "angle_style cosine/delta": ["5 120", "3 100"],
    "angle_style hybrid cosine harmonic": ["cosine 1.5", "harmonic 3 100"],
    "dihedral_style harmonic": ["1 1 3", "0.5 -1 2"],
    "dihedral_style opls": ["1 -0.5 0.8 0.3", "0.4 0.2 0 0"],
    "dihedral_style multi/harmonic": ["1 -0.5 0.8 0.3 -0.2", "0.4 0.2 0 1 0"],
}
LJ = "pair_style lj/cut 2.5\npair_coeff * * 1 1\n"
SPRINGS = "bond_style harmonic\nbond_coeff * 50 1.1\n"


def lammps_has(style):
    return style in subprocess.run([LAMMPS, "-h"], capture_output=True, text=True).stdout.split()


def pair_lines(words):
    return f"pair_style {words}\n" + "".join(
        f"pair_coeff {types} {values}\n" for types,
        values in zip(["1 1", "2 2", "1 2"], PAIRS[words]))


def bonded_lines(words):
    kind = words.split("_")[0]
    return words + "".join(f"\n{kind}_coeff {k} {values}" for k,
                           values in enumerate(BONDED[words], 1)) + "\n"


def write_molecules():
    """Chains that turn at every site of the shaken lattice, so that no angle is nearly straight."""
    write_start(style="molecular")
    turns = np.cumsum(np.tile(np.eye(3, dtype=int), (3, 1)), axis=0)
    chains = [1 + ((turns + [x, 0, z]) % 6) @ [1, 6, 36] for x in (0, 3) for z in (0, 3)]
    counts, sections = "", ""
    for members, kind in enumerate(["bond", "angle", "dihedral"], 2):
        terms = [chain[k:k + members] for chain in chains for k in range(len(chain) - members + 1)]
        counts += f"{len(terms)} {kind}s\n2 {kind} types\n"
        sections += f"\n{kind.title()}s\n\n" + "".join(
            f"{n} {n % 2 + 1} {' '.join(map(str, term))}\n" for n, term in enumerate(terms, 1))
    text = Path("start.data").read_text().split("\nBonds")[0]
    Path("start.data").write_text(re.sub(r"\d+ bonds\n2 bond types\n", counts, text) + sections)


def script(lines, style="atomic"):
    return OPENING.format(before=f"atom_style {style}") + "comm_modify cutoff 5\n" + lines + RUN


@pytest.mark.parametrize("modify",
                         ["mix geometric tail yes", "mix arithmetic shift yes", "mix sixthpower"])
@pytest.mark.parametrize("words", PAIRS)
def test_pair_styles(words, modify):
    if not lammps_has(words.split()[0]):
        pytest.skip("this LAMMPS is older than the style")
    write_start()
    takes_none = words.startswith("cosine")  # LAMMPS refuses all three for it
    assert_agree(script(pair_lines(words) + ("" if takes_none else f"pair_modify {modify}\n")))


@pytest.mark.parametrize("lines", [
    "hybrid lj/cut 2.5 morse 2.2\npair_coeff 1 1 lj/cut 1 1\npair_coeff * 2 morse 1 5 1.1\n"
    "pair_modify tail yes",
    "hybrid lj/cut 2.5 soft 1.5\npair_coeff 1 1 lj/cut 1 1\npair_coeff 2 2 soft 3\n"
    "pair_coeff 1 2 none",
    "hybrid/overlay lj/cut 2.0 yukawa 2 3\npair_coeff * * lj/cut 1 1\npair_coeff 1 * yukawa 3\n"
    "pair_modify pair yukawa shift yes",
    "hybrid/overlay gauss 2 gauss 3\npair_coeff * * gauss 1 -9 2\npair_coeff * * gauss 2 1 0.5",
])
def test_hybrids(lines):
    write_start()
    assert_agree(script(f"pair_style {lines}\n"))


@pytest.mark.parametrize("lines", [
    "pair_style soft 1.4\npair_coeff * * 0\nvariable a equal ramp(0,30)\n"
    "fix 2 all adapt 1 pair soft a * * v_a",
    "pair_style lj/cut 2.5\npair_coeff 1 1 1 1\npair_coeff 2 2 0.7 0.9\n"
    "variable a equal 1-step/2000\n"
    "fix 2 all adapt 7 pair lj/cut sigma 1 1 v_a pair lj/cut epsilon 2 2 v_a scale yes",
    pair_lines("morse 2.5")
    + "variable a equal ramp(3,5)\nfix 2 all adapt 1 pair morse alpha 1 * v_a reset yes",
])
def test_fix_adapt(lines):
    write_start()
    assert_agree(script(lines + "\n") + "unfix 2\nundump 1\nrun 20\n")


@pytest.mark.parametrize("words", BONDED)
def test_bonded_styles(words):
    if not lammps_has(words.split()[1]):
        pytest.skip("this LAMMPS lacks the style")
    write_molecules()
    assert_agree(script(LJ + SPRINGS + bonded_lines(words), "molecular"))


@pytest.mark.parametrize("weights", ["amber", "lj/coul 0.2 1 0.7"])
def test_fractional_weights(weights):
    write_molecules()
    assert_agree(script(pair_lines("morse 2.5") + SPRINGS + f"special_bonds {weights}\n",
                        "molecular"))


def test_edits_keep_angles_and_dihedrals():
    write_molecules()
    assert_agree(script(LJ + SPRINGS + bonded_lines("angle_style harmonic")
                        + bonded_lines("dihedral_style opls")
                        + "special_bonds fene\nset type 1 angle 2 dihedral 1\ngroup gone id 9 45\n"
                        "delete_atoms group gone bond yes\n", "molecular"))


def assert_tables_agree(text, tolerance):
    theirs, ours = (tables(run_in(name, text))[-1] for name in ("lammps", "loup"))
    for column, values in theirs.items():
        np.testing.assert_allclose(ours[column], values, atol=tolerance, err_msg=column)


@pytest.mark.parametrize("spacing", ["r", "rsq"])
def test_pair_write_and_its_table(spacing):
    write_start()
    assert_tables_agree(script(
        "pair_style morse 2.5\npair_coeff * * 1 5 1.12\n"
        f"pair_write 1 2 3000 {spacing} 0.6 2.4 well.table WELL\n"
        "pair_style table spline 20000\npair_coeff * * well.table WELL\n"
        "pair_coeff 2 2 well.table WELL 2\n"), 1e-6)
    theirs, ours = (np.loadtxt(Path(name, "well.table").read_text().splitlines()[-3000:])
                    for name in ("lammps", "loup"))
    np.testing.assert_allclose(ours, theirs, rtol=1e-11, atol=1e-11)


def test_tables_of_bonds_and_angles():
    write_molecules()
    r, theta = np.linspace(0.5, 2, 301), np.linspace(0, 180, 361)
    for name, x, energy, force in ("bond", r, 40 * (r - 1.1)**2, -80 * (r - 1.1)), (
            "angle", theta, 1e-3 * (theta - 110)**2, -2e-3 * (theta - 110)):
        np.savetxt(name, np.c_[np.arange(1, len(x) + 1), x, energy, force], "%d %.15g %.15g %.15g",
                   header=f"ONE\nN {len(x)} EQ 1\n", comments="")
    assert_tables_agree(script(LJ + "".join(f"{name}_style table spline 5000\n"
                                            f"{name}_coeff * ../{name} ONE\n"
                                            for name in ("bond", "angle")), "molecular"), 1e-6)


def test_fix_brownian_without_noise():
    if not lammps_has("brownian/sphere"):
        pytest.skip("this LAMMPS lacks fix brownian")
    write_start()
    assert_agree(script(LJ).replace("all nve", "all brownian 1 5 gamma_t 20 rng none"))


SPHERES = """atom_style sphere
lattice fcc 0.8
region box block 0 4 0 4 0 4
create_box 1 box
create_atoms 1 box
variable width atom 1+0.15*sin(id)
variable speed atom cos(3*id)
set group all diameter v_width
set group all mass 2 vx v_speed
neigh_modify every 1 delay 0 check no
"""


@pytest.mark.parametrize("pair", [LJ, "pair_style lj/cut/sphere 2.5\npair_coeff * * 1.3\n",
                                  "pair_style lj/cut/sphere 2\npair_coeff * * 1\n"
                                  "pair_modify mix arithmetic\n"])
def test_spheres(pair):
    if not lammps_has(pair.split()[1]):
        pytest.skip("this LAMMPS is older than the style")
    assert_agree(SPHERES + pair + RUN.replace("id fx", "id diameter radius mass fx"))


def test_spheres_of_one_type_need_one_mass(loup):
    error = loup(input=SPHERES + LJ + "set group all density 1\nrun 0\n", status=2).stderr
    assert "the spheres of type 1 differ in mass" in error


@pytest.mark.parametrize("kind", ["data", "restart"])
@pytest.mark.parametrize("model", ["molecules", "spheres"])
def test_files_hold_the_model(kind, model):
    """LAMMPS reads the data file, and loup the restart file."""
    write_molecules()
    opening = OPENING.format(before="atom_style molecular")
    lines = SPHERES + LJ if model == "spheres" else opening + (
        pair_lines("morse 2.5") + "special_bonds amber\n" + "".join(map(bonded_lines, [
            "bond_style morse", "angle_style cosine/squared", "dihedral_style opls"])))
    ours = tables(run_in("loup", lines + RUN
                         + "write_data end.data pair ij\nwrite_restart end.restart\n"))[0]
    styles = "".join(re.findall(r"^(?:\w+_style|special_bonds) .*\n", lines, re.M))
    again = tables(run_in(*(("lammps", styles + "read_data ../loup/end.data\ncomm_modify cutoff 5\n"
                             + RUN)
                            if kind == "data"
                            else ("loup", "read_restart end.restart\n" + RUN))))[0]
    for column in "Temp", "E_pair", "E_bond", "E_angle", "E_dihed", "Press":
        assert again[column][0] == pytest.approx(ours[column][-1], rel=1e-8), column
