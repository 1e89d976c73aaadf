import numpy as np
import pytest

from runs import FULL, Run, assert_keeps_its_bits

VERLETS = "velocity-verlet", "stormer", "fixed-point"


def both_stages(*settings):
    return [f"stage.{name}.{setting}" for name in ("out", "back") for setting in settings]


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer"])
def test_verlet_draws_the_exact_parabola(loup, integrator):
    run = Run(loup, "parabola", f"stage.1.integrator={integrator}", *FULL)
    np.testing.assert_allclose(run.position[1:, 0, 0], [0.05, 0.2, 0.45, 0.8, 1.25], 0, 1e-12)
    np.testing.assert_allclose(run.velocity[:, 0, 0], range(6), 0, 1e-12)
    np.testing.assert_allclose(run.thermo["total_energy"], 0, 0, 1e-11)


def test_euler_moves_first_and_the_log_calls_it_a_failure(loup):
    run = Run(loup, "parabola", "stage.1.integrator=euler")
    np.testing.assert_allclose(run.position[1:, 0, 0], [0, 0.1, 0.3, 0.6, 1.0], 0, 1e-12)
    assert "baseline that fails" in run.log
    first = Run(loup, "orbit", "stage.1.integrator=euler", "stage.1.steps=1", *FULL)
    np.testing.assert_allclose(first.velocity[1, 0], [-0.01 / 0.4**2, 2, 0], 1e-14)


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer"])
def test_the_orbit_keeps_its_energy_for_ten_million_steps(loup, integrator):
    run = Run(loup, "orbit", f"stage.1.integrator={integrator}")
    assert run.steps[-1] == 10**7
    error = abs(run.thermo["total_energy"] + 0.5)
    assert 0 < error.max() < 1e-3
    assert error[-1000:].max() == pytest.approx(error[:1000].max(), rel=0.01)
    radius = np.linalg.norm(run.position[:, 0], axis=1)
    assert np.ptp(radius) / (radius.max() + radius.min()) == pytest.approx(0.6, abs=1e-3)
    if integrator == "velocity-verlet":
        np.testing.assert_allclose(run.thermo["angular_momentum_z"], 0.8, 0, 1e-10)


def test_with_euler_the_orbit_spirals_outward(loup):
    run = Run(loup, "orbit", "stage.1.integrator=euler", "stage.1.steps=50000",
              "output.frames_every=100")
    assert (np.diff(run.thermo["angular_momentum_z"]) > 0).all()
    assert np.linalg.norm(run.position[:, 0], axis=1).max() > 5 * 1.6


def test_position_and_velocity_verlet_take_the_same_path(loup):
    stormer = Run(loup, "same-path")
    velocity = Run(loup, "same-path", "stage.1.integrator=velocity-verlet")
    assert (stormer.position[-1] != velocity.position[-1]).any()
    assert (stormer.position[-1] != stormer.unwrapped[-1]).any()
    np.testing.assert_allclose(stormer.unwrapped, velocity.unwrapped, 0, 1e-9)
    np.testing.assert_allclose(stormer.velocity, velocity.velocity, 0, 1e-9)
    fixed = Run(loup, "same-path", "stage.1.integrator=fixed-point")
    np.testing.assert_allclose(fixed.unwrapped, velocity.unwrapped, 0, 1e-7)
    np.testing.assert_allclose(fixed.thermo["pressure"], velocity.thermo["pressure"], 0, 1e-6)


def test_stages_may_change_the_integrator_and_the_time_step(loup):
    def run(*names):
        stages = [f"{{steps=40,dt={dt},integrator='{name}'}}"
                  for name, dt in zip(names, (0.005, 0.002, 0.004, 0.003))]
        return Run(loup, "same-path", f"stage=[{','.join(stages)}]").unwrapped
    np.testing.assert_allclose(run("stormer", "stormer", "fixed-point", "stormer"),
                               run(*4 * ["velocity-verlet"]), 0, 1e-8)


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer"])
def test_500_steps_out_and_back_return(loup, integrator):
    run = Run(loup, "reversal", *both_stages(f"integrator={integrator}", "steps=500"))
    assert abs(run.unwrapped[5] - run.unwrapped[0]).max() > 1
    np.testing.assert_allclose(run.unwrapped[-1], run.unwrapped[0], 0, 1e-8)
    np.testing.assert_allclose(run.velocity[-1], -run.velocity[0], 0, 1e-8)


def test_euler_turns_round_but_does_not_return(loup):
    run = Run(loup, "parabola", "stage=[{steps=5,dt=0.1,integrator='euler'},"
              "{steps=5,dt=0.1,integrator='euler',reverse=true}]")
    assert run.position[-1, 0, 0] == pytest.approx(1 - 1.5)


def assert_returned_exactly(run):
    assert run.position[-1].tobytes() == run.position[0].tobytes()
    np.testing.assert_array_equal(run.unwrapped[-1], run.unwrapped[0])
    np.testing.assert_array_equal(run.velocity[-1], -run.velocity[0])


def test_in_fixed_point_a_melted_liquid_returns_to_its_lattice(loup):
    run = Run(loup, "reversal")
    assert ((run.unwrapped[100] - run.unwrapped[0])**2).sum(axis=1).mean() > 5
    assert_returned_exactly(run)
    floating = Run(loup, "reversal", *both_stages("integrator=velocity-verlet", "steps=4000"))
    assert abs(floating.unwrapped[-1] - floating.unwrapped[0]).max() > 1


@pytest.mark.parametrize("settings", [
    ["precision=mixed", "pair.truncation=cut", "system.fractions=[0.5,0.5]", "system.masses=[1,3]",
     "neighbors.block_size=30", "system.origin=[-3.3,0.1,7]"],
    ["system.boundary=['periodic','open','open']", "system.pinned=[7]",
     "field=[{style='uniform',acceleration=[0.1,-1,0]},{style='central',gm=2,centre=[1,-3,1]}]",
     "wall=[{style='reflect',axis='y',low=-0.3,high=7},"
     "{style='lj93',axis='z',low=-1,high=7,cutoff=2}]"],
    ["system={chains={count=4,length=16,density=0.7,layout='lattice'},temperature=1}",
     "bonds={style='fene',k=30,length=1.5,epsilon=1,pair_forces=false}"],
    ["system.cells=[1,1,2]"],
])
def test_fixed_point_is_exact_with_every_reversible_force(loup, settings):
    assert_returned_exactly(Run(loup, "reversal", *both_stages("steps=1500"), *settings))


def test_fixed_point_forces_do_not_depend_on_the_lists(loup):
    short = both_stages("steps=300")
    first = Run(loup, "reversal", *short)
    second = Run(loup, "reversal", *short, "neighbors.skin=0.9", "neighbors.block_size=20")
    assert first.position.tobytes() == second.position.tobytes()


def test_fixed_point_names_the_particle_that_leaves_its_range(loup):
    with pytest.raises(AssertionError, match="particle 1 has left the range"):
        Run(loup, "parabola", "stage.1.integrator=fixed-point", "stage.1.steps=1000")


@pytest.mark.parametrize("integrator", ["stormer", "euler", "fixed-point"])
def test_every_integrator_keeps_its_bits(loup, integrator):
    assert_keeps_its_bits(loup, "reversal", *both_stages(f"integrator={integrator}", "dt=0.002"),
                          "system.cells=[5,5,5]", "stage.out.steps=40", stage=2)


@pytest.mark.parametrize("integrator", VERLETS)
def test_two_stages_of_100_steps_equal_one_of_200(loup, integrator):
    stage = f"{{steps=100,dt=0.005,integrator='{integrator}'}}"
    two = Run(loup, "same-path", f"stage=[{stage},{{steps=0}},{stage}]")
    one = Run(loup, "same-path", f"stage.1.integrator={integrator}")
    assert two.velocity.tobytes() == one.velocity.tobytes()
