import numpy as np
import pytest

from runs import FULL, Run, assert_keeps_its_bits

CANONICAL = "bussi", "langevin", "nose-hoover"
LIQUID = """system = { lattice = "fcc", density = 0.7, cells = [3, 3, 3], temperature = 1.2 }
    pair = { cutoff = 2.0, truncation = "force-shift" }
    stage = [{ steps = 2000, dt = 0.004 }]
    output = { thermo_every = 20 }
    """
GAS = """system = { lattice = "fcc", density = 0.5, cells = [1, 1, 1], temperature = 1.5 }
    stage = [{ steps = 400_000, dt = 0.02 }]
    output = { thermo_every = 20 }
    """


def thermostat(style, temperature=1.5, tau=0.2, more=""):
    return f"stage.1.thermostat={{style='{style}',temperature={temperature},tau={tau}{more}}}"


def assert_mean(series, expected, precision):
    """Within four standard errors of 25 blocks, which must themselves be below `precision`."""
    blocks = series[len(series) % 25:].reshape(25, -1).mean(axis=1)
    error = blocks.std(ddof=1) / 5
    assert error < precision * abs(expected)
    assert blocks.mean() == pytest.approx(expected, abs=4 * error)


def assert_canonical(run, freedom, particles):
    """The kinetic energy has the mean and the variance of a gamma distribution, at T = 1.5."""
    energy = run.thermo["kinetic_energy"][100:] * particles / 1.5
    np.testing.assert_allclose(2 * energy / run.thermo["temperature"][100:] * 1.5, freedom)
    assert_mean(energy, freedom / 2, 0.015)
    assert_mean((energy - freedom / 2)**2, freedom / 2, 0.04)


@pytest.mark.parametrize("style", CANONICAL)
def test_each_thermostat_gives_the_canonical_variance(loup, style):
    run = Run(loup, LIQUID, thermostat(style), "stage.1.steps=100000")
    assert_canonical(run, 3 * 108 - (0 if style == "langevin" else 3), 108)


@pytest.mark.parametrize("style", CANONICAL)
@pytest.mark.parametrize("settings, free, momentum", [
    ([], 12, 3),
    (["system.lattice=square", "system.cells=[2,2]"], 8, 2),
    (["group=[{name='ice',ids=[[2,2]]}]", "stage.1.frozen=ice"], 9, 0),
])
def test_four_particles_have_the_right_degrees_of_freedom(loup, style, settings, free, momentum):
    run = Run(loup, GAS, "pair={cutoff=1.5,truncation='force-shift'}", "stage.1.dt=0.005",
              "stage.1.steps=300000", thermostat(style, tau=0.1), *settings, *FULL)
    assert_canonical(run, free - (0 if style == "langevin" else momentum), 4)
    assert run.thermo["temperature"][0] == pytest.approx(1.5)
    assert (run.position[-1, 1] == run.position[0, 1]).all() == (momentum == 0)


@pytest.mark.parametrize("more, settings", [(",zero_net_noise=true", []),
                                            ("", ["stage.1.zero_momentum_every=1"])])
def test_langevin_may_keep_the_centre_of_mass_at_rest(loup, more, settings):
    assert_canonical(Run(loup, GAS, thermostat("langevin", more=more), *settings), 9, 4)


def test_langevin_has_a_friction_of_one_over_tau(loup):
    run = Run(loup, GAS, thermostat("langevin", 0, 0.7), "stage.1.steps=40")
    assert run.thermo["temperature"][-1] == pytest.approx(1.5 * np.exp(-2 * 0.8 / 0.7))


@pytest.mark.parametrize("style", [*CANONICAL, "berendsen"])
def test_a_ramp_is_followed_and_the_conserved_energy_is_conserved(loup, style):
    run = Run(loup, LIQUID, "system.cells=[5,5,5]", thermostat(style, [1.2, 3], 0.05))
    lag = run.thermo["temperature"][10:] - np.linspace(1.2, 3, 101)[10:]
    assert abs(lag.mean()) < 0.06 and abs(lag).max() < 0.35
    assert np.ptp(run.thermo["total_energy"]) > 3
    assert np.ptp(run.thermo["conserved_energy"][5:]) < 0.01


def test_rescale_sets_the_temperature_outside_its_window(loup):
    def last(more):
        setting = f"stage.1.thermostat={{style='rescale',temperature=2,every=20{more}}}"
        return Run(loup, GAS, setting, "stage.1.steps=40").thermo["temperature"][-1]
    assert [last(""), last(",fraction=0.5"), last(",window=0.6")] == pytest.approx([2, 1.875, 1.5])


def test_groups_have_their_own_thermostats(loup):
    run = Run(loup, GAS, "system.cells=[6,6,6]", "system.fractions=[0.5,0.5]", *FULL,
              "system.masses=[1,9]", "group=[{name='light',types=[1]},{name='heavy',types=[2]}]",
              "stage.1.steps=300", "output.frames_every=10",
              "stage.1.thermostat=[{style='bussi',temperature=1,tau=0.1,group='light'},"
              "{style='langevin',temperature=3,tau=0.1,group='heavy',axes=['x','z']}]")
    heat = run.mass[:, None] * run.velocity[5:]**2
    assert heat[:, run.mass == 1].mean() == pytest.approx(1, rel=0.03)
    assert heat[:, run.mass == 9, ::2].mean() == pytest.approx(3, rel=0.03)
    assert (run.velocity[-1, run.mass == 9, 1] == run.velocity[0, run.mass == 9, 1]).all()


def test_seeds_and_stages_give_unrelated_noise_at_every_lag(loup):
    def noise(seed):
        stage = "{steps=100,dt=1,thermostat={style='langevin',temperature=1,tau=1e-3}}"
        run = Run(loup, GAS, f"seed={seed}", f"stage=[{stage},{stage}]", "system.cells=[2,2,2]",
                  "output.frames_every=1", *FULL)
        return np.fft.fftn(run.velocity[1:])

    def correlation(a, b):  # at every shift of step, particle and axis
        return abs(np.fft.ifftn(a * b.conj()).real.ravel()) / np.sqrt(a.size)
    first, second = noise(42), noise(43)
    assert correlation(first, second).max() < 5
    assert correlation(first, first)[1:].max() < 5
    assert correlation(first, first)[0] == pytest.approx(np.sqrt(first.size), rel=0.04)


@pytest.mark.parametrize("style", ["bussi", "nose-hoover", "berendsen"])
def test_a_thermostat_that_only_rescales_refuses_zero_velocities(loup, style):
    with pytest.raises(AssertionError, match="only rescales velocities, and they are all zero"):
        Run(loup, LIQUID, "system.temperature=0", thermostat(style))


def test_the_momentum_that_langevin_leaves_is_not_counted_as_heat(loup):
    run = Run(loup, GAS,
              "stage=[{steps=40,dt=0.1,thermostat={style='langevin',temperature=1,tau=1}},"
              "{steps=20,dt=0.1},{steps=40,dt=0.1,thermostat={style='bussi',temperature=1,tau=1}}]")
    assert abs(run.thermo["momentum_x"][2]) > 1e-3 > 1e9 * abs(run.thermo["momentum_x"][-1])
    assert np.ptp(run.thermo["conserved_energy"]) < 1e-12


@pytest.mark.parametrize("style, settings", [
    ("langevin", []), ("bussi", []), ("langevin", ["stage.1.barostat.axes=['y']"]),
    ("bussi", ["system.lattice=square", "system.cells=[2,2]"]),
])
def test_an_ideal_gas_has_its_exact_volume_distribution(loup, style, settings):
    run = Run(loup, GAS, thermostat(style), "stage.1.barostat={pressure=0.6,tau=0.5}", *settings)
    volume = run.thermo["volume"][100:] * 0.6 / 1.5  # distributed as V^4 exp(-V)
    assert_mean(volume, 5, 0.01)
    assert_mean((volume - 5)**2, 5, 0.04)
    assert_mean(1 / volume, 1 / 4, 0.01)


@pytest.mark.parametrize("style", CANONICAL)
@pytest.mark.parametrize("barostat", ["pressure=2", "pressure=2,coupled=false", "pressure_z=2"])
def test_the_barostat_holds_the_pressure_and_conserves_its_energy(loup, style, barostat):
    run = Run(loup, LIQUID, thermostat(style), f"stage.1.barostat={{{barostat},tau=1}}",
              "system.cells=[4,4,4]", "stage.1.steps=5000", "stage.1.dt=0.002",
              "system.density=0.5")
    assert run.thermo["pressure_zz"][75:].mean() == pytest.approx(2, abs=0.1)
    assert run.thermo["volume"][-1] < 0.9 * run.thermo["volume"][0]
    assert np.ptp(run.thermo["conserved_energy"]) < 3e-3
    assert len(set(run.edges[-1])) == {"pressure=2": 1, "pressure_z=2": 2}.get(barostat, 3)


def test_nose_hoover_with_a_barostat_is_reversible(loup):
    stage = ("steps=200,dt=0.004,thermostat={style='nose-hoover',temperature=2,tau=0.2},"
             "barostat={pressure=3,tau=1}")
    run = Run(loup, LIQUID, "precision=double", f"stage=[{{{stage}}},{{{stage},reverse=true}}]",
              *FULL)
    assert np.ptp(run.thermo["volume"]) > 10
    np.testing.assert_allclose(run.unwrapped[-1], run.unwrapped[0], 0, 1e-9)


@pytest.mark.parametrize("units, energy, time, pressure", [
    ("real", 0.0019872067 * 120, 48.88821291, 68568.415),
    ("metal", 8.617343e-5 * 120, 1.0364269e-4**0.5, 1.6021765e6)])
@pytest.mark.parametrize("style", CANONICAL)
def test_argon_in_real_units_is_the_reduced_liquid(loup, units, energy, time, pressure, style):
    def run(length, energy, time, temperature, pressure, *settings):
        return Run(loup, LIQUID, "precision=double", f"system.density={0.7 / length**3}",
                   f"system.temperature={1.2 * temperature}", f"pair.cutoff={2 * length}",
                   f"pair.sigma={length}", f"pair.epsilon={energy}", "stage.1.steps=100",
                   f"stage.1.dt={0.004 * time}", thermostat(style, 1.5 * temperature, 0.2 * time),
                   f"stage.1.barostat={{pressure={2 * pressure},tau={time}}}", *settings).thermo
    reduced = run(1, 1, 1, 1, 1)
    argon = run(3.4, energy, 3.4 * time * (40 / energy)**0.5, 120, pressure * energy / 3.4**3,
                f"units={units}", "system.masses=[40]")
    for name, unit in ("temperature", 120), ("volume", 3.4**3), ("conserved_energy", energy):
        np.testing.assert_allclose(argon[name] / unit, reduced[name], 1e-8)


@pytest.mark.parametrize("style", CANONICAL)
def test_two_stages_of_100_steps_equal_one_of_200(loup, style):
    def run(*steps):
        stages = [f"{{steps={count},dt=0.004,barostat={{pressure=2,tau=1}},"
                  f"thermostat={{style='{style}',temperature=2,tau=0.2}}}}" for count in steps]
        return Run(loup, LIQUID, f"stage=[{','.join(stages)}]", *FULL)
    assert run(100, 100).velocity.tobytes() == run(200).velocity.tobytes()


@pytest.mark.parametrize("style", CANONICAL)
def test_thermostats_and_the_barostat_keep_their_bits(loup, style):
    assert_keeps_its_bits(loup, LIQUID, "system.cells=[6,6,6]", thermostat(style),
                          "stage.1.barostat={pressure=9,tau=0.3,coupled=false}", steps=100)


def test_a_ramp_cannot_be_extended(loup):
    Run(loup, GAS, thermostat("bussi", [1, 2]), "stage.1.steps=10")
    with pytest.raises(AssertionError, match="stage.1.ramp_steps was 10 and is now 20"):
        Run(loup, GAS, thermostat("bussi", [1, 2]), "stage.1.steps=20", options=["--resume"])


def test_noise_without_a_net_force_is_canonical_for_unequal_masses(loup):
    run = Run(loup, GAS, thermostat("langevin", more=",zero_net_noise=true"),
              "system.fractions=[0.75,0.25]", "system.masses=[1,20]")
    assert_canonical(run, 9, 4)


def test_drag_brings_a_ringing_gas_to_rest_at_its_targets(loup):
    def last_rows(drag):
        run = Run(loup, GAS, "system.cells=[4,4,4]", "stage.1.steps=10000", "stage.1.dt=0.005",
                  thermostat("nose-hoover", 2, 0.2, f",chain=1,drag={drag}"),
                  f"stage.1.barostat={{pressure=1.2,tau=1,chain=1,drag={drag}}}")
        assert np.ptp(run.thermo["conserved_energy"]) < 1e-3
        return np.array([run.thermo[name][-100:] for name in ("temperature", "pressure")]).T
    assert abs(last_rows(0) - [2, 1.2]).max() > 0.1
    assert abs(last_rows(1) - [2, 1.2]).max() < 0.02
