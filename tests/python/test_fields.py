import numpy as np
import pytest

from runs import FULL, Run, assert_keeps_its_bits

BOUNCE = ("system.positions=[[1,0,0]]", "field.1.acceleration=[-10,0,0]", "stage.1.steps=4000",
          "stage.1.dt=0.001", "output.frames_every=5", "output.thermo_every=5")


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer"])
def test_drag_is_second_order(loup, integrator):
    def error(steps):
        run = Run(loup, "parabola", "system.masses=[3]", f"stage=[{{steps={steps},dt={1 / steps},"
                  f"integrator='{integrator}',field=[{{style='drag',rate=2}}]}}]")
        return abs(run.position[-1, 0, 0] - 5 * (1 - (1 - np.exp(-2)) / 2))
    assert error(100) < 1e-3
    assert error(100) / error(200) == pytest.approx(4, rel=0.02)


def test_a_viscous_force_gives_a_terminal_speed_that_depends_on_mass(loup):
    run = Run(loup, "parabola", "system.masses=[3]", "stage.1.steps=500", *FULL,
              "stage.1.field=[{style='viscous',gamma=6}]")
    assert run.velocity[-1, 0, 0] == pytest.approx(5)


def test_fields_act_in_order_on_their_groups_and_count_in_the_energy(loup):
    run = Run(loup, """units = "real"
        field = [{ style = "uniform", acceleration = [1e-3, 2e-3, 0] },
                 { style = "central", gm = 0.5, centre = [0, 0, 5], group = "last" },
                 { style = "average-force", force = [1, 0, 0], axes = ["x"], group = "first" },
                 { style = "set-force", axes = ["y"], group = "last" },
                 { style = "force", force = [0, 0, 7], group = "first" }]
        group = [{ name = "first", ids = [[1, 2]] },
                 { name = "last", region = { shape = "sphere", centre = [0, 0, 3], radius = 1 } }]
        stage = [{ steps = 0 }]
        [system]
        positions = [[1, 0, 0], [0, 2, 0], [0, 0, 3]]
        types = [1, 2, 2]
        masses = [2, 4]
        boundary = "open"
        """, *FULL)
    unit = 48.88821291**2
    expected = [[3e-3 * unit + 1, 4e-3 * unit, 7], [3e-3 * unit + 1, 8e-3 * unit, 7],
                [4e-3 * unit, 0, 0.5 * unit]]
    np.testing.assert_allclose(run.force[0], expected, 1e-12)
    assert 3 * run.thermo["potential_energy"][0] == pytest.approx(-(2e-3 + 16e-3 + 1) * unit)


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer", "fixed-point"])
def test_a_ball_bounces_off_a_mirror(loup, integrator):
    run = Run(loup, "parabola", *BOUNCE, "wall=[{style='reflect',axis='x',low=0}]",
              f"stage.1.integrator={integrator}")
    fall = np.sqrt(0.2)
    phase = (run.time + fall) % (2 * fall) - fall
    np.testing.assert_allclose(run.position[:, 0, 0], 1 - 5 * phase**2, 0, 0.02)
    assert run.position[:, 0, 0].min() >= 0


@pytest.mark.parametrize("style, energy", [("lj93", lambda s: 2 / 15 * s**9 - s**3),
                                           ("lj126", lambda s: 4 * (s**12 - s**6))])
def test_a_ball_bounces_off_a_lennard_jones_wall(loup, style, energy):
    run = Run(loup, "parabola", *BOUNCE, "stage.1.dt=0.00025",
              f"wall=[{{style='{style}',axis='x',low=-1,high=3,epsilon=2,sigma=0.8,cutoff=2.5}}]")
    x = run.position[:, 0, 0]
    walls = sum(2 * (energy(0.8 / np.minimum(d, 2.5)) - energy(0.8 / 2.5)) for d in (x + 1, 3 - x))
    np.testing.assert_allclose(run.thermo["potential_energy"], walls + 10 * x, 0, 1e-12)
    assert x.min() < 0 and np.ptp(run.thermo["total_energy"]) < 0.001


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer", "euler", "fixed-point"])
def test_pinned_particles_stay_or_move_as_told(loup, integrator):
    run = Run(loup, "same-path", "system.pinned=[1,5]", "move=[{ids=[9],velocity=[0.5,0,0]}]",
              f"stage.1.integrator={integrator}", "stage.1.dt=0.002")
    moved = run.unwrapped - run.unwrapped[0]
    assert (moved[:, [0, 4]] == 0).all() and abs(moved[-1, 1]).max() > 0
    np.testing.assert_allclose(moved[:, 8], np.outer(run.time, [0.5, 0, 0]), 0, 1e-9)
    assert run.thermo["temperature"][0] == pytest.approx(1.44)
    free = np.delete(run.velocity[-1], [0, 4, 8], axis=0)
    assert run.thermo["temperature"][-1] == pytest.approx((free**2).mean())


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer"])
def test_fields_and_walls_keep_their_bits(loup, integrator):
    assert_keeps_its_bits(
        loup, "same-path", "system.boundary=['periodic','periodic','open']", "system.pinned=[3]",
        "field=[{style='drag',rate=0.3},{style='average-force',axes=['x'],group='top'}]",
        "group=[{name='top',region={shape='slab',axis='z',low=6}}]",
        "wall=[{style='reflect',axis='z',low=-0.05},{style='lj93',axis='z',high=9,cutoff=3}]",
        f"stage.1.integrator={integrator}")


@pytest.mark.parametrize("integrator", ["velocity-verlet", "stormer"])
def test_two_stages_with_equal_fields_equal_one(loup, integrator):
    def run(*steps):
        stages = [f"{{steps={count},dt=0.01,integrator='{integrator}',"
                  "field=[{style='viscous',gamma=0.3}]}" for count in steps]
        return Run(loup, "orbit", f"stage=[{','.join(stages)}]").position.tobytes()
    assert run(100, 100) == run(200)


def test_recentring_holds_a_falling_group_in_place_and_leaves_its_velocity(loup):
    settings = ("stage.1.integrator=velocity-verlet", "group=[{name='few',ids=[[1,40]]}]",
                "field=[{style='uniform',acceleration=[1,1,0]}]",
                "stage.1.recenter={group='few',position=[1,2,3],axes=['x','z']}")
    held = Run(loup, "same-path", *settings, *FULL, "stage.1.steps=50")
    free = Run(loup, "same-path", *settings[:-1], *FULL, "stage.1.steps=50")
    centre = free.unwrapped[-1, :40].mean(0)
    shift = [1 - centre[0], 0, 3 - centre[2]]
    np.testing.assert_allclose(held.unwrapped[-1], free.unwrapped[-1] + shift, atol=1e-9)
    np.testing.assert_allclose(held.velocity[-1], free.velocity[-1], atol=1e-9)
    assert_keeps_its_bits(loup, "same-path", *settings)


def test_a_later_stage_refuses_a_wall_with_a_particle_behind_it(loup):
    with pytest.raises(AssertionError, match="step 5: particle 1 is at x = 1.25"):
        Run(loup, "parabola", "stage.2.steps=5", "stage.2.dt=0.1",
            "stage.2.wall=[{style='reflect',axis='x',high=1}]")


def test_a_ball_too_fast_for_two_mirrors_stops_the_run(loup):
    with pytest.raises(AssertionError, match="particle 1 is at x = .* the wall"):
        Run(loup, "parabola", "system.velocities=[[35,0,0]]",
            "wall=[{style='reflect',axis='x',low=-0.5,high=0.5}]")


def test_a_stage_with_its_own_field_may_be_given_no_steps(loup):
    assert "field: has no effect" in Run(loup, "bridge", "stage.loaded.steps=0").log
