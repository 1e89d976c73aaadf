"""The minimisers that search along lines: conjugate gradients, L-BFGS and steepest descent."""

import re
from pathlib import Path

import numpy as np
import pytest

from runs import FULL, Run, assert_keeps_its_bits
from test_minima import MELT
from test_minimize import CRYSTAL, RANDOM, fcc_constant

STYLES = pytest.mark.parametrize("style", ["cg", "lbfgs"])
GLASS = """lattice sc 1.2;region b block 0 6 0 6 0 6;create_box 2 b;create_atoms 1 box;mass * 1
set group all type/ratio 2 0.2 11;displace_atoms all random 0.08 0.08 0.08 5 units box
pair_style lj/smooth/linear 2.5;pair_coeff 1 1 1 1;pair_coeff 1 2 1.5 0.8 2
pair_coeff 2 2 0.5 0.88 2.2;thermo_style custom step pe fnorm;thermo_modify format float %.15g
thermo 1;"""


def in_style(style, more=""):
    return f"stage.1.minimize={{style='{style}'{more}}}"


def minimize(loup, commands):
    """Returns the criterion, the iterations, the evaluations, and the rows of thermo."""
    Path("in.test").write_text((GLASS + commands).replace(";", "\n") + "\n")
    log = loup("-in", "in.test").stdout
    rows = np.array(re.findall(r"^ *(\d+) +(\S+) +(\S+) *$", log, re.M), float)
    counts = re.search(r"force evaluations = (\d+) (\d+)", log)
    return re.search("criterion = (.*)", log)[1], int(counts[1]), int(counts[2]), rows


@pytest.mark.parametrize("style", ["cg", "lbfgs", "sd"])
@pytest.mark.parametrize("count, energy", [(13, -44.326801), (55, -279.248470)])
def test_clusters_reach_the_published_minimum(loup, style, count, energy):
    run = Run(loup, f"validation/cluster-{count}", *FULL, in_style(style))
    assert count * run.thermo["potential_energy"][-1] == pytest.approx(energy, abs=1e-6)
    assert abs(run.force[-1]).max() < 1e-8


@STYLES
def test_overlaps_go_and_the_velocities_stay(loup, style):
    run = Run(loup, RANDOM, *FULL, in_style(style), "stage.1.steps=3000")
    assert run.thermo["potential_energy"][0] > 1e6 and run.thermo["potential_energy"][-1] < -5
    assert "minimised in" in run.log
    np.testing.assert_array_equal(run.velocity[-1], run.velocity[0])


@STYLES
def test_random_chains_keep_their_bonds(loup, style):
    run = Run(loup, MELT, *FULL, in_style(style), "stage.1.steps=5000", "precision=double")
    assert "minimised in" in run.log and run.thermo["potential_energy"][-1] < 25


@STYLES
def test_a_crystal_relaxes_to_its_lattice_constant(loup, style):
    run = Run(loup, CRYSTAL, *FULL, in_style(style, ",pressure=0,coupled=false"))
    assert run.edges[-1] / [3, 4, 5] == pytest.approx(fcc_constant(), abs=1e-9)


@STYLES
def test_no_step_moves_a_particle_farther_than_allowed(loup, style):
    run = Run(loup, RANDOM, *FULL, in_style(style, ",max_move=0.03"), "stage.1.steps=100",
              "output.frames_every=1", "precision=double")
    assert np.linalg.norm(np.diff(run.unwrapped, axis=0), axis=2).max() == pytest.approx(0.03)


@STYLES
@pytest.mark.parametrize("more", ["", ",pressure=1"])
def test_the_bits_hold_on_threads_and_across_a_restart(loup, style, more):
    assert_keeps_its_bits(loup, RANDOM, in_style(style, more))


def test_an_unknown_style_is_refused(loup):
    with pytest.raises(AssertionError, match="minimize.style.*lbfgs"):
        Run(loup, RANDOM, in_style("bfgs"))


def test_better_directions_take_fewer_evaluations(loup):
    evaluations = []
    for style in "hftn", "cg", "sd":
        reason, _, count, rows = minimize(loup, f"min_style {style};minimize 0 1e-6 100000 1000000")
        assert reason == "force tolerance" and rows[-1, 2] <= 1e-6 < rows[-2, 2]
        assert np.diff(rows[:, 1]).max() < 1e-13  # the energy never rises
        evaluations.append(count)
    assert evaluations[0] < evaluations[1] < evaluations[2] / 3


def test_a_script_stops_by_each_of_the_rules(loup):
    reason, iterations, _, rows = minimize(loup, "minimize 1e-5 0 1000 10000")
    changes = abs(np.diff(rows[:, 1]) / rows[1:, 1])
    assert reason == "energy tolerance" and len(changes) == iterations
    assert changes[-1] < 1e-5 < changes[:-1].min()
    assert minimize(loup, "minimize 0 0 7 1000")[:2] == ("max iterations", 7)
    reason, _, evaluations, _ = minimize(loup, "minimize 0 0 1000 30")
    assert reason == "max force evaluations" and 30 <= evaluations < 43
    reason, iterations, _, rows = minimize(loup, "minimize 0 0 100000 1000000")
    assert reason == "linesearch alpha is zero" and iterations < 5000 and rows[-1, 2] < 1e-10
