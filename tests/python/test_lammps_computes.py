"""The keywords, defaults and shapes of the computes and the averaging fixes of scripts."""

from pathlib import Path

import numpy as np
import pytest

from lammps_support import OPENING, PAIRS, assert_agree, needs_lammps, run_in, write_start

pytestmark = pytest.mark.usefixtures("loup")

START = OPENING.format(before="atom_style bond") + PAIRS + (
    "bond_style harmonic;bond_coeff * 50 1.1;special_bonds lj 0 1 1;fix 1 all nve;thermo 5;"
    "region slab block INF INF 0 2 INF INF units box;thermo_style custom step;")
# 64 atoms at rest, in four layers along each axis.
CUBE = ("lattice sc 1 origin 0.5 0.5 0.5;region box block 0 4 0 4 0 4;create_box 1 box;"
        "create_atoms 1 box;mass 1 1;variable step equal step;")
STRETCH = "change_box all x scale 2 remap;"


def lines(script):
    return script.replace(";", "\n") + "\n"


def printed(script, *formulas):
    """The values of the formulas at the end of a script."""
    log = run_in("loup", lines(script + ';print "found ' + " ".join(
        f"$({formula})" for formula in formulas) + '"'))
    return [float(word) for word in log.split("\nfound ")[1].splitlines()[0].split()]


AGREEING = {
    "terms": "compute a all pe bond angle dihedral improper;compute b all pe kspace;"
             "compute c all pe/atom angle;compute d all pe/atom fix pair;"
             "compute p all pressure NULL pair angle kspace;compute q all pressure NULL improper;"
             "compute s all stress/atom NULL bond dihedral;compute r all reduce sum c_c c_d c_s[1];"
             "compute_modify a extra/dof 0;thermo_style custom c_a c_b c_p c_q c_r[*];run 0",
    "replace": "variable i atom id;compute a light reduce max v_i x vx replace 1 3 replace 2 3;"
               "compute b all reduce/region slab min v_i vx replace 1 2;"
               "thermo_style custom c_a[*] c_b[*];run 5",
    "rdf cutoff 0": "compute r all rdf 7 cutoff 0.0;"
                    "fix a all ave/time 1 1 1 c_r[*] mode vector file out.a;run 0",
    "averaged vectors": "compute r all rdf 3;fix a all ave/time 1 1 5 c_r[2] mode vector;"
                        "compute t all temp;fix b all ave/time 1 1 5 c_t mode vector;"
                        "fix c all ave/time 1 1 5 c_t c_t mode vector;"
                        "thermo_style custom f_a[*] f_b[*] f_c[2][2];run 5",
    "start": "variable s equal step;fix a all ave/time 1 1 5 v_s start 5 file out.a;"
             "fix b all ave/time 1 1 5 v_s start 6 file out.b;run 10",
    "bias of a group": "compute z all chunk/atom type;compute a light temp/com;"
                       "compute b light temp/partial 1 0 0;compute c light temp/region slab;"
                       + "".join(f"fix {c} all ave/chunk 1 1 5 z temp bias {c} file out.{c};"
                                 for c in "abc") + "run 5",
    "compress": "compute a all chunk/atom molecule region slab nchunk once ids once compress yes;"
                "compute b light chunk/atom bin/1d x lower 0.3 compress yes;"
                "compute c all chunk/atom bin/1d x lower 0.28 compress yes nchunk once;"
                + "".join(f"fix {c} all ave/chunk 5 2 10 {c} vx density/number file out.{c};"
                          for c in "abc") + "run 20",
    "ids": "compute a all chunk/atom bin/1d x lower 0.56 ids nfreq;"
           "compute b all chunk/atom bin/1d x lower 0.56 ids once;run 10;"
           "fix a all ave/chunk 2 5 10 a vx file out.a;fix b all ave/chunk 2 5 10 b vx file out.b;"
           "run 20",
    "chunks that stay": "compute a all chunk/atom bin/1d x lower 1;compute b all chunk/atom "
                        "molecule;run 1;set atom 1 mol 50;change_box all x scale 1.5 remap;"
                        "fix a all ave/chunk 1 1 5 a vx file out.a;"
                        "fix b all ave/chunk 1 1 5 b vx file out.b;run 4",
    "chunks after unfix": "compute a all chunk/atom bin/1d x lower 1 nchunk every;"
                          "fix a all ave/chunk 1 1 2 a vx ave running;run 3;unfix a;"
                          "change_box all x scale 1.5 remap;"
                          "fix a all ave/chunk 1 1 5 a vx file out.a;run 2",
    "row beyond the chunks": "compute a all chunk/atom type;fix a all ave/chunk 1 2 5 a vx;"
                             "thermo_style custom f_a[7][1] f_a[1][2];run 5",
}


@needs_lammps
@pytest.mark.parametrize("name", AGREEING)
def test_as_in_lammps(name):
    write_start(style="bond")
    assert_agree(lines(START + AGREEING[name]))


def test_chunks_are_a_count_or_a_value_for_each_atom_by_their_context():
    """LAMMPS 2025 gives these values."""
    script = CUBE + (
        "compute c all chunk/atom bin/1d x lower 1;variable first atom c_c==1;"
        "variable count equal c_c;variable both atom v_count*c_c;"
        "compute sum all reduce sum v_first v_both c_c;fix mean all ave/time 1 1 1 c_c;"
        "thermo_style custom c_sum[*] c_c;run 0;group first variable first")
    assert printed(script, "c_sum[1]", "c_sum[2]", "c_sum[3]", "c_c", "f_mean",
                   "count(first)") == [16, 640, 160, 4, 4, 16]


def test_bins_that_outlast_a_change_of_the_box_get_a_warning():
    for keyword, bins, warnings in ("", 4, 1), ("nchunk once", 4, 0), ("nchunk every", 8, 0):
        script = CUBE + f"compute c all chunk/atom bin/1d x lower 1 {keyword};run 0;{STRETCH}run 1"
        assert printed(script, "c_c") == [bins]
        assert Path("loup/log.lammps").read_text().count("keeps its bins") == warnings


def test_reduce_by_size():
    script = CUBE + ("variable u atom x-2.25;compute a all reduce minabs v_u;"
                     "compute b all reduce maxabs v_u y inputs peratom")
    assert printed(script, "c_a", "c_b[1]", "c_b[2]") == [0.25, 1.75, 3.5]


def test_fix_vector_keeps_its_last_rows():
    """LAMMPS 2025 gives these values."""
    script = CUBE + ("variable square equal step^2;fix a all vector 1 v_step nmax 3;"
                     "fix b all vector 2 v_step v_square nmax 2;run 7")
    assert printed(script, "f_a[1]", "sum(f_a)", "f_b[1][2]", "f_b[2][1]") == [5, 18, 16, 6]


def test_the_first_value_is_correlated_with_all():
    """LAMMPS 2025 writes these lines."""
    run_in("loup", lines(CUBE + "variable s equal step+1;variable t equal step^2;"
                         "fix a all ave/correlate 2 3 6 v_s v_t type first file out;run 6"))
    written = Path("loup/out").read_text().splitlines()
    assert written[2] == "# Index TimeDelta Ncount v_s*v_s v_s*v_t"
    assert written[-3:] == ["1 0 4 21 86", "2 2 3 17.6667 77.3333", "3 4 2 13 62"]


@pytest.mark.parametrize("form, row", [
    ('" %.1f"', "  1 64 1.0 1.0"), (",%.1f", "  1 64,1.0,1.0"), ("%5.1f", "  1 64  1.0  1.0"),
    ("%.1f", "  1 64 1.0 1.0")])
def test_the_format_of_a_profile(form, row):
    """As in LAMMPS 2025, but for the last, where its numbers run together."""
    run_in("loup", lines(CUBE + "compute c all chunk/atom type;fix a all ave/chunk 1 1 1 c mass "
                         f"density/number format {form} file out;run 0"))
    assert Path("loup/out").read_text().splitlines()[-1] == row


def test_a_compressed_shell_keeps_its_volume():
    script = CUBE + ("compute c all chunk/atom bin/sphere 2 2 2 0 1 4 compress yes discard yes;"
                     "fix a all ave/chunk 1 1 1 c density/number;run 0")
    assert printed(script, "c_c", "f_a[1][1]", "f_a[1][4]") == pytest.approx(
        [1, 4, 8 / (4 * np.pi / 3 * (1 - 0.75 ** 3))])


@pytest.mark.parametrize("script, status, message", [
    ("compute a all reduce sum x y replace 1 2", 2, "replace needs the mode min or max"),
    ("compute a all reduce max x y replace 1 3", 2, "from 1 to 2"),
    ("compute_modify thermo_temp extra/dof 193;run 0", 2, "more than the atoms' degrees"),
    ("fix a all ave/time 1 1 100 v_typo start 200;run 200", 2, "reads v_typo"),
    ("compute c all chunk/atom type;fix a all ave/chunk 1 2 100 c c_typo;run 100", 2,
     "reads c_typo"),
    ("compute c all chunk/atom bin/1d x lower 1;fix a all ave/chunk 1 5 5 c vx;run 3;uncompute c;"
     "compute c all chunk/atom bin/1d x lower 2;run 7", 1, "defined anew with other chunks")])
def test_mistakes(loup, script, status, message):
    assert message in loup(input=lines(CUBE + script), status=status).stderr
