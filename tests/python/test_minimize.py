import numpy as np
import pytest

from runs import FULL, Run, assert_keeps_its_bits

RANDOM = """system = { box = [10, 10, 10], fill = [{ count = 850, min_distance = 0.005 }], temperature = 1 }
    pair = { cutoff = 2.5, truncation = "force-shift" }
    stage = [{ steps = 300, minimize = true }]
    """  # noqa: E501


@pytest.mark.parametrize("count, energy", [(13, -44.326801), (55, -279.248470)])
def test_clusters_reach_the_published_minimum(loup, count, energy):
    run = Run(loup, f"validation/cluster-{count}", *FULL)
    assert count * run.thermo["potential_energy"][-1] == pytest.approx(energy, abs=1e-6)
    assert abs(run.force[-1]).max() < 1e-8
    assert "minimised in" in run.log and len(run.steps) < 20


def test_overlaps_are_refused_without_a_minimiser_and_gone_after_one(loup):
    with pytest.raises(AssertionError, match="closer than half their sigma"):
        Run(loup, RANDOM, "stage=[{steps=10,dt=0.005}]")
    run = Run(loup, RANDOM, *FULL, "stage.2.steps=300", "stage.2.dt=0.005",
              "output.frames_every=300")
    assert run.thermo["potential_energy"][0] > 1e6 and run.thermo["potential_energy"][3] < -4
    assert "still above the tolerance" in run.log
    np.testing.assert_array_equal(run.velocity[1], run.velocity[0])
    assert np.ptp(run.thermo["total_energy"][3:]) < 2e-3


@pytest.mark.parametrize("precision, tolerance", [("double", 1e-11), ("mixed", 3e-4)])
def test_the_soft_potential_is_a_cosine(loup, precision, tolerance):
    run = Run(loup, RANDOM, *FULL, f"precision={precision}", "stage=[{steps=50,dt=0.005}]",
              "system.fill.1.fractions=[0.5,0.5]", "system.masses=[1,2]",
              "pair={style='soft',epsilon=10,cutoff=1.2,"
              "coeff=[{types=[1,2],epsilon=4,cutoff=1.6}]}")
    first, second = np.triu_indices(850, 1)
    apart = run.separations(first, second)
    r = np.linalg.norm(apart, axis=1)
    height, cutoff = np.where(run.mass[first] == run.mass[second], [[10], [1.2]], [[4], [1.6]])
    height *= r < cutoff
    push = (height * np.pi / cutoff * np.sin(np.pi * r / cutoff) / r)[:, None] * apart
    forces = np.zeros((850, 3))
    np.add.at(forces, first, push)
    np.add.at(forces, second, -push)
    np.testing.assert_allclose(run.force[-1], forces, 0, tolerance)
    energy = height @ (1 + np.cos(np.pi * r / cutoff)) / 850
    assert run.thermo["potential_energy"][-1] == pytest.approx(energy, abs=tolerance)


def test_a_limit_on_the_move_holds(loup):
    run = Run(loup, RANDOM, *FULL, "stage=[{steps=10,dt=0.005,max_move=0.03}]",
              "output.frames_every=1")
    assert np.linalg.norm(np.diff(run.unwrapped, axis=0), axis=2).max() == pytest.approx(0.03)


def test_minimising_keeps_its_bits(loup):
    assert_keeps_its_bits(loup, RANDOM)


@pytest.mark.parametrize("steps", [20, 60])
def test_a_stage_with_its_own_pair_forces_keeps_its_bits(loup, steps):
    assert_keeps_its_bits(loup, RANDOM, "stage=[{steps=60,minimize=true,"
                          "pair={style='soft',epsilon=50,cutoff=1.2}},{dt=0.001}]",
                          stage=2, steps=steps)


CRYSTAL = """precision = "double"
    system = { lattice = "fcc", density = 1.0, cells = [3, 4, 5], temperature = 1 }
    pair = { cutoff = 2.6 }
    stage = [{ steps = 2000, minimize = { pressure = 0 } }]
    """


def fcc_constant():
    """At no pressure, from the sums over the five shells that stay inside the cutoff."""
    counts, squares = np.array([12, 6, 24, 12, 24]), np.arange(1, 6) / 2
    return (2 * (counts / squares**6).sum() / (counts / squares**3).sum())**(1 / 6)


@pytest.mark.parametrize("settings, tolerance", [
    ([], 1e-9), (["stage.1.minimize.coupled=false"], 1e-9), (["system.density=1.15"], 1e-9),
    (["precision=mixed"], 2e-5)])  # the force tolerance over the stiffness
def test_a_crystal_relaxes_to_its_lattice_constant(loup, settings, tolerance):
    run = Run(loup, CRYSTAL, *FULL, *settings)
    assert "minimised in" in run.log
    assert run.edges[-1] / [3, 4, 5] == pytest.approx(fcc_constant(), abs=tolerance)
    np.testing.assert_array_equal(run.velocity[-1], run.velocity[0])


def test_each_axis_relaxes_to_its_own_pressure_in_small_steps(loup):
    run = Run(loup, CRYSTAL, *FULL, "system.temperature=0", "output.frames_every=1",
              "stage.1.minimize={pressure_x=2,pressure_z=-1,max_strain=2e-4}")
    assert [run.thermo[f"pressure_{k}"][-1] for k in ("xx", "zz")] == pytest.approx([2, -1], 1e-7)
    assert run.edges[-1, 1] == run.edges[0, 1]
    assert abs(np.diff(np.log(run.edges), axis=0)).max() == pytest.approx(2e-4, rel=0.3)


@pytest.mark.parametrize("settings, verb", [
    (["stage.1.minimize.pressure=-50"], "grown"),
    (["stage.1.minimize.pressure=1", "pair.epsilon=0"], "shrunk")])
def test_a_pressure_that_nothing_balances_stops_the_run(loup, settings, verb):
    with pytest.raises(AssertionError, match=f"the box has {verb} by a factor of 10"):
        Run(loup, CRYSTAL, "stage.1.minimize.max_strain=0.02", *settings)


@pytest.mark.parametrize("stage, stages", [
    (1, "{minimize={pressure=3}}"),
    (3, "{steps=17,minimize={pressure=3}},{steps=3,minimize=true},{minimize={pressure_y=1}}"),
    (2, "{steps=20,minimize={pressure=3}},{minimize=true}")])
def test_relaxing_the_box_keeps_its_bits(loup, stage, stages):
    assert_keeps_its_bits(loup, RANDOM, f"stage=[{stages}]", stage=stage)


def test_drag_does_not_shift_the_minimum(loup):
    run = Run(loup, "validation/cluster-13", "system.temperature=1",
              "field=[{style='drag',rate=1}]")
    assert 13 * run.thermo["potential_energy"][-1] == pytest.approx(-44.326801, abs=1e-6)


def test_a_run_that_has_only_measured_is_measured_anew(loup):
    soft = "stage.1.pair={style='soft',cutoff=1}"
    Run(loup, "same-path", "stage.1.steps=0")
    resumed = Run(loup, "same-path", soft, options=["--resume"])
    assert (resumed.thermo["pressure"] == Run(loup, "same-path", soft).thermo["pressure"]).all()
