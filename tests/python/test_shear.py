"""Stages that shear or deform the box, and the analyses of them."""
import json
import signal
from pathlib import Path

import numpy as np
import pytest

from runs import FULL, Run, assert_keeps_its_bits
from support import assert_same_run, read, start, wait_until

LIQUID = """precision = "double"
system = { lattice = "fcc", density = 0.8442, cells = [4, 4, 4], temperature = 1.5 }
pair = { cutoff = 2.5, truncation = "force-shift" }
[[stage]]
steps = 400
dt = 0.002
"""
GAS = """precision = "double"
system = { box = [5, 6, 7], origin = [-1, 2, 0], fill = [{ count = 40 }], temperature = 1 }
[[stage]]
steps = 300
dt = 0.01
"""
CRYSTAL = """precision = "double"
system = { lattice = "fcc", density = 1.05, cells = [3, 3, 3] }
pair = { cutoff = 2.5 }
[[stage]]
steps = 2000
minimize = { style = "lbfgs", pressure = 0, tolerance = 1e-10 }
"""
GLASS = """precision = "double"
pair = { cutoff = 2.5, truncation = "force-shift", coeff = [{ types = [2, 2], sigma = 0.8 }] }
[system]
lattice = "hexagonal"
density = 1.0
cells = [12, 7]
fractions = [0.6, 0.4]
temperature = 6
[[stage]]
steps = 1000
dt = 0.002
[[stage]]
steps = 5000
minimize = { style = "lbfgs", tolerance = 1e-10 }
"""
BATH = "stage.1.thermostat={style='%s',temperature=1,tau=0.1}"


def values(loup, analysis, file="run.h5md"):
    found = json.loads(loup("info", file, "--json").stdout)["analyses"][analysis]["values"]
    return {name: (entry["value"], entry["error"]) for name, entry in found.items()}


def flow_of(run, frame):
    gradient = read(run.file, "particles/trajectory/box/flow/value")[frame, :3]
    origin = read(run.file, "particles/trajectory/box/origin/value")[frame]
    return (run.position[frame] - origin) @ gradient.T


def test_free_particles_fly_straight_through_a_steady_shear_and_its_flips(loup):
    run = Run(loup, GAS, *FULL, "output.frames_every=10", "stage.1.shear={rate=0.9}")
    velocity = run.velocity[0].copy()
    velocity[:, 0] += 0.9 * (run.position[0, :, 1] - 2)
    expected = run.position[0] + run.time[:, None, None] * velocity
    np.testing.assert_allclose(run.unwrapped, expected, atol=1e-10)
    assert abs(run.cell[:, 1, 0]).max() <= 2.5
    assert run.thermo["strain_xy"][-1] == pytest.approx(2.7, abs=1e-12)

    # An image that lies higher by one box moves faster by the rate times that height.
    velocity[:, 0] -= 0.9 * (run.unwrapped[-1] - run.position[-1])[:, 1]
    np.testing.assert_allclose(run.velocity[-1], velocity, atol=1e-10)
    relative = run.velocity[-1] - flow_of(run, -1)
    assert run.thermo["temperature"][-1] == pytest.approx((relative**2).sum() / (3 * 39))
    assert run.thermo["pressure_xy"][-1] == pytest.approx(relative[:, 0] @ relative[:, 1] / 210)


def test_free_particles_cool_along_an_edge_that_grows(loup):
    run = Run(loup, GAS, *FULL, "stage.1.deform={y={true_rate=0.2},z={keep_volume=true}}")
    stretch = np.exp(0.6 * np.array([0, 1, -1]))
    np.testing.assert_allclose(run.edges[-1], run.edges[0] * stretch, rtol=1e-12)
    np.testing.assert_allclose(run.velocity[-1] - flow_of(run, -1), run.velocity[0] / stretch,
                               atol=1e-12)


@pytest.mark.parametrize("path, series, expected", [
    ("x={rate=0.1}", "length_x", lambda t: 5 * (1 + 0.1 * t)),
    ("z={final=4}", "length_z", lambda t: 7 - t),
    ("y={strain=0.3}", "length_y", lambda t: 6 * (1 + 0.1 * t)),
    ("y={amplitude=0.2,period=2}", "length_y", lambda t: 6 * (1 + 0.2 * np.sin(np.pi * t))),
    ("xz={final=21}", "strain_xz", lambda t: t),
    ("yz={strain='time^2/4'}", "strain_yz", lambda t: t**2 / 4),
    ("xy={final=-9},x={rate=0.1}", "strain_xy", lambda t: -t / 2),
])
def test_an_edge_or_a_tilt_follows_its_path(loup, path, series, expected):
    run = Run(loup, GAS, f"stage.1.deform={{{path}}}", "output.thermo_every=10")
    np.testing.assert_allclose(run.thermo[series], expected(0.01 * run.steps), atol=1e-11)


@pytest.mark.parametrize("settings", [
    ["stage.1.shear={rate=1}"],
    ["stage.1.shear={amplitude=0.2,period=0.6,plane='yz'}", "system.tilt=[1.6796,0,0]"],
    ["stage.1.deform={x={rate=-0.2},y={keep_volume=true},xz={rate=0.5}}"],
    *(["stage.1.shear={rate=1}", BATH % style] for style in ("bussi", "langevin", "nose-hoover")),
    ["stage.1.shear={rate=1}", BATH % "nose-hoover", "stage.1.barostat={pressure=3,tau=1}"],
    [BATH % "langevin", "stage.1.barostat={pressure=3,pressure_xy=-1,pressure_yz=0,tau=0.5}"],
], ids=lambda settings: " ".join(settings))
def test_work_and_heat_balance_to_second_order_in_the_time_step(loup, settings):
    errors = []
    for steps in 400, 1600:
        run = Run(loup, LIQUID, *settings, f"stage.1.steps={steps}", f"stage.1.dt={0.8 / steps}",
                  "output.thermo_every=20")
        errors.append(np.ptp(run.thermo["conserved_energy"]))
        assert np.ptp(run.thermo["total_energy"]) > 0.1
    assert errors[0] < 3e-3 and errors[1] < errors[0] / 6


@pytest.mark.parametrize("style", ["bussi", "langevin", "nose-hoover", "berendsen"])
def test_a_thermostat_leaves_the_flow_alone(loup, style):
    run = Run(loup, LIQUID + "[[analysis]]\nstyle = 'profile'\naxis = 'y'\nbins = 6", *FULL,
              "stage.1.steps=10000", "stage.1.shear={rate=0.5}", BATH % style,
              "output.thermo_every=10", "precision=mixed")
    # Friction and Berendsen's coupling need a higher temperature to carry the heat away.
    assert run.thermo["temperature"][100:].mean() == pytest.approx(1.02, abs=0.05)
    heights, flow = (read("run.h5md", f"analysis/profile/{name}")
                     for name in ("position", "velocity_x"))
    np.testing.assert_allclose(flow, 0.5 * heights, atol=0.08)
    np.testing.assert_allclose(read("run.h5md", "analysis/profile/temperature"), 1, atol=0.1)


def test_only_some_thermostats_hold_the_temperature_under_strong_heating(loup):
    settings = "stage.1.steps=6000", "stage.1.shear={rate=1}", "output.thermo_every=10"
    run = Run(loup, LIQUID, *settings, BATH % "nose-hoover")
    assert run.thermo["temperature"][200:].mean() == pytest.approx(1, abs=0.005)
    assert "the flow has held" not in run.log
    assert "the flow has held" in Run(loup, LIQUID, *settings, BATH % "bussi").log


def test_a_tensile_test_holds_the_pressure_across_it(loup):
    run = Run(loup, LIQUID, "system.density=1.06", "system.temperature=0.1", "stage.1.steps=4000",
              "stage.1.dt=0.005", "stage.1.deform={x={strain=0.04}}", "output.thermo_every=10",
              "stage.1.thermostat={style='langevin',temperature=0.05,tau=0.5}",
              "stage.1.barostat={pressure=0,tau=2}")
    assert run.edges[-1, 0] / run.edges[0, 0] == pytest.approx(1.04)
    assert abs(run.thermo["pressure_yy"][200:].mean()) < 0.03
    assert run.thermo["pressure_xx"][-20:].mean() < run.thermo["pressure_xx"][180:220].mean() - 0.4


def test_a_shear_stress_strains_a_crystal_by_its_modulus(loup):
    """Both for the minimiser and for the barostat. C44 is 55.62663."""
    for style in "fire", "cg", "lbfgs":
        run = Run(loup, CRYSTAL, "stage.1.minimize.pressure_xz=-0.05", "stage.1.steps=20000",
                  f"stage.1.minimize.style={style}")
        assert run.thermo["pressure_xz"][-1] == pytest.approx(-0.05, abs=1e-8)
        assert run.thermo["strain_xz"][-1] == pytest.approx(0.05 / 55.62663, rel=1e-3)
    run = Run(loup, CRYSTAL + """[[stage]]
        steps = 6000
        dt = 0.005
        thermostat = { style = "langevin", temperature = 0.001, tau = 0.5 }
        barostat = { pressure = 0, pressure_xz = -0.2, tau = 10, drag = 30 }""",
              "output.thermo_every=10")
    assert run.thermo["strain_xz"][-300:].mean() == pytest.approx(0.2 / 55.62663, rel=0.03)


def test_bonds_angles_and_displacements_carry_through_flips(loup):
    deck = """precision = "double"
        system.temperature = 1
        system.chains = { count = 12, length = 12, density = 0.2, angles = true, dihedrals = true }
        bonds = { k = 200, length = 1 }
        angles = { k = 5, theta0 = 110 }
        dihedrals = { style = "opls", k1 = 0.1 }
        [[stage]]
        steps = 2000
        dt = 0.002
        thermostat = { style = "langevin", temperature = 1, tau = 0.2 }
        deform = { xy = { rate = 0.6 }, xz = { rate = -0.4 }, yz = { rate = 0.5 } }
        """
    settings = *FULL, "output.frames_every=100", "output.thermo_every=100"
    run = Run(loup, deck, *settings)
    assert abs(read("run.h5md", "particles/trajectory/box/flips/value")[-1]).min() >= 1
    lengths = np.linalg.norm(np.diff(run.unwrapped[:, run.bonds], axis=2)[:, :, 0], axis=-1)
    assert lengths.max() < 1.4
    np.testing.assert_allclose(run.thermo["bond_energy"],
                               100 * ((lengths - 1)**2).sum(axis=1) / 144, atol=1e-10)
    assert np.ptp(run.thermo["conserved_energy"]) < 0.02


def test_constraints_hold_under_shear(loup):
    run = Run(loup, """precision = "double"
        system = { chains = { count = 10, length = 5, density = 0.1 }, temperature = 1 }
        constraints = { bond_types = [1] }
        stage = [{ steps = 500, dt = 0.005, shear = { rate = 0.8 } }]
        """, *FULL, "output.frames_every=50")
    links = np.diff(run.unwrapped[:, run.bonds], axis=2)[:, :, 0]
    np.testing.assert_allclose(np.linalg.norm(links, axis=-1), 0.97, rtol=1e-7)
    relative = np.diff((run.velocity[-1] - flow_of(run, -1))[run.bonds], axis=1)[:, 0]
    relative[:, 0] += 0.8 * links[-1, :, 1]
    assert abs((relative * links[-1]).sum(axis=1)).max() < 1e-5


def test_displacements_leave_the_flow_out_in_a_run_and_in_its_frames(loup):
    """Free Brownian particles diffuse with kT / gamma, whatever the shear."""
    Run(loup, GAS + "brownian = { temperature = 1, gamma = 2 }\nshear = { rate = 1 }\n"
        "[[analysis]]\nstyle = 'msd'\nevery = 5\nstage = 1", "system.fill=[{count=2000}]",
        "stage.1.steps=1000", "output.frames_every=5", *FULL)
    found, error = values(loup, "msd")["diffusion"]
    assert found == pytest.approx(0.5, rel=0.04)
    loup("export", "run.h5md", "run.lammpstrj")
    curve = read("run.h5md", "analysis/msd/msd")
    loup("analyze", "run.h5md", "--output=own.h5md")
    np.testing.assert_allclose(read("own.h5md", "analysis/msd/msd"), curve, rtol=1e-9)
    loup("analyze", "run.lammpstrj", "msd", "--dt=0.01", "--first=1", "--output=dump.h5md")
    np.testing.assert_allclose(read("dump.h5md", "analysis/msd/msd")[:10], curve[:10], rtol=1e-6)


def test_the_viscosity_and_normal_stresses_are_those_of_the_rows(loup):
    run = Run(loup, LIQUID + "[[analysis]]\nstyle = 'viscosity'\nstage = 1",
              "stage.1.shear={rate=0.5,plane='xz'}", BATH % "bussi", "output.thermo_every=5")
    mean = {name: series[1:].mean() for name, series in run.thermo.items()}
    found = values(loup, "viscosity")
    assert found["viscosity"][0] == pytest.approx(-mean["pressure_xz"] / 0.5)
    assert found["n1"][0] == pytest.approx(mean["pressure_zz"] - mean["pressure_xx"])
    assert found["n2"][0] == pytest.approx(mean["pressure_yy"] - mean["pressure_zz"])
    assert all(found[name][1] > 0 for name in ("viscosity", "n1", "n2"))


def test_the_moduli_of_a_langevin_gas_are_those_of_a_maxwell_fluid(loup):
    """Its stress has the modulus rho kT, and relaxes in half of tau."""
    Run(loup, GAS + """thermostat = { style = "langevin", temperature = 1, tau = 0.5 }
        shear = { amplitude = 0.15, period = 1.3 }
        [[analysis]]
        style = "moduli"
        stage = 1""", "system.fill=[{count=2100}]", "stage.1.steps=20000")
    turn = 2 * np.pi / 1.3 * 0.25
    expected = 10 * 1j * turn / (1 + 1j * turn)
    found = values(loup, "moduli")
    for name, part in ("storage_modulus", expected.real), ("loss_modulus", expected.imag):
        value, error = found[name]
        assert abs(value - part) < 4 * error + 0.01 * part < 0.1 * part
    assert found["amplitude"][0] == pytest.approx(0.15)


@pytest.mark.parametrize("precision", ["double", "mixed"])
def test_the_elastic_constants_of_fcc(loup, precision):
    tolerance = 1e-10 if precision == "double" else 1e-4
    Run(loup, CRYSTAL + "[[analysis]]\nstyle = 'elastic-constants'", f"precision={precision}",
        f"stage.1.minimize.tolerance={tolerance}")
    found = {name: value for name, (value, _) in values(loup, "elastic-constants").items()}
    for i in range(1, 7):
        for j in range(i, 7):
            expected = 97.71206 if i == j <= 3 else 55.62663 if i == j or j <= 3 else 0
            assert found[f"c{i}{j}"] == pytest.approx(expected, rel=1e-4, abs=1e-4)
    assert found["bulk_modulus"] == pytest.approx((97.71206 + 2 * 55.62663) / 3, rel=1e-4)
    assert found["shear_modulus"] == pytest.approx((97.71206 + 2 * 55.62663) / 5, rel=1e-4)


@pytest.mark.parametrize("style", ["fire", "lbfgs"])
def test_a_quasistatic_shear_starts_with_the_relaxed_modulus_and_can_be_undone(loup, style):
    stage = "[[stage]]\nsteps = 4\nminimize = { style = '%s', tolerance = 1e-10 }\nshear = { %s }\n"
    run = Run(loup, GLASS + stage % (style, "strain = 4e-6") + stage % (style, "final = 0") + """
        [[analysis]]
        style = "elastic-constants"
        stage = 2
        [[analysis]]
        style = "stress-strain"
        stage = 3""")
    assert list(run.steps[-9:]) == list(range(6000, 6009))
    assert run.thermo["residual_force"][-8:].max() <= 1e-10
    assert not run.thermo["temperature"][-8:].any()
    stress = -run.thermo["pressure_xy"][-8:]
    np.testing.assert_allclose(stress[:3], stress[6:3:-1], atol=1e-9)
    np.testing.assert_allclose(read("run.h5md", "analysis/stress-strain/stress"), stress[:4])
    np.testing.assert_allclose(read("run.h5md", "analysis/stress-strain/strain"),
                               [1e-6, 2e-6, 3e-6, 4e-6])

    # A tilt also turns the stress that the glass had, by half of the strain.
    found = values(loup, "elastic-constants")
    turned = (run.thermo["pressure_xx"][-1] - run.thermo["pressure_yy"][-1]) / 2
    modulus, error = found["c66"]  # the error is how much the slope to one side differs
    assert abs((stress[0] - stress[-1]) / 1e-6 - turned - modulus) < error + 1e-3 < abs(turned) / 5
    assert found["shear_modulus"][0] < 0.8 * found["affine_shear_modulus"][0]


def test_a_quasistatic_step_that_ends_early_is_reported(loup):
    run = Run(loup, GLASS + "[[stage]]\nsteps = 3\nminimize.max_steps = 2\nshear.strain = 0.03")
    assert run.log.count("has not reached a minimum") == 1


@pytest.mark.parametrize("settings", [
    ["stage.1.shear={rate=9}", BATH % "nose-hoover"],
    ["stage.1.deform={x={rate=0.2},yz={amplitude=0.7,period=0.5}}", BATH % "langevin",
     "stage.1.barostat={pressure=1,pressure_xy=0,tau=0.5}"],
    ["stage.1.shear={strain='step/100'}", "stage.1.minimize={max_steps=5,style='cg'}"],
    ["stage.1.minimize={pressure=0,pressure_xy=-0.5}"],
    ["stage.1.minimize={pressure=0,pressure_xy=-0.5,style='lbfgs',tolerance=0}"],
], ids=["steady", "barostat", "quasistatic", "fire", "lbfgs"])
def test_the_same_bits_on_any_threads_and_after_a_resume(loup, settings):
    assert_keeps_its_bits(loup, LIQUID, "system.cells=[7,7,7]", "precision=mixed", *settings)


def test_the_same_bits_after_a_kill_in_the_middle_of_a_shear(loup):
    deck = LIQUID + """shear = { rate = 0.7 }
        thermostat = { style = "bussi", temperature = 1, tau = 0.1 }
        [[analysis]]
        style = "viscosity"
        [[analysis]]
        style = "msd"
        [[analysis]]
        style = "structure-factor"
        [[analysis]]
        style = "stress-strain"
        every = 100
        [output]
        checkpoint_every = 777
        frames_every = 500
        frame_fields = ["velocity"]
        """
    Run(loup, deck, "stage.1.steps=8000", name="whole")
    process = start("run", "whole.toml", "--set=stage.1.steps=8000", "--set=output.file=cut.h5md")
    wait_until(Path("cut.h5md.checkpoint").exists)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    loup("run", "whole.toml", "--set=stage.1.steps=8000", "--set=output.file=cut.h5md", "--resume")
    assert_same_run("whole.h5md", "cut.h5md")


def test_a_run_from_a_sheared_frame_goes_on_with_the_same_flow(loup):
    settings = *FULL, "stage.1.shear={rate=2}"
    whole = Run(loup, LIQUID, *settings, "stage.1.steps=300", "output.frames_every=200",
                name="whole")
    lines = [line for line in LIQUID.splitlines() if not line.startswith("system")]
    rest = Run(loup, "\n".join(["system = { file = 'whole.h5md', frame = 1 }", *lines]), *settings,
               "stage.1.steps=100")
    assert "flow of its deformation has been taken out" in rest.log
    np.testing.assert_allclose(rest.velocity[-1], whole.velocity[-1], atol=1e-9)


@pytest.mark.parametrize("settings, message", [
    (["stage.1.shear={}"], "shear.rate: is missing"),
    (["stage.1.shear={rate=1,strain=1}"], "cannot be combined with rate"),
    (["stage.1.shear={amplitude=1}"], "period: is missing"),
    (["stage.1.shear={rate=500}"], "in one step"),
    (["stage.1.shear={rate=1}", "stage.1.steps=0"], "at least one step"),
    (["stage.1.shear={rate=1}", "stage.1.integrator=stormer"], "needs integrator"),
    (["stage.1.shear={rate=1}", "stage.1.minimize=true"], "needs time to pass"),
    (["stage.1.shear={rate=1}", "system.boundary=['periodic','open','periodic']"], "y to be"),
    (["stage.1.shear={rate=1}", "stage.1.deform={xy={rate=1}}"], "deform changes xy too"),
    (["stage.1.deform={x={rate=-2}}"], "leaves the edge no length"),
    (["stage.1.deform={x={keep_volume=true}}"], "changes no edge or tilt"),
    (["stage.1.deform={x={rate=1}}", BATH % "bussi", "stage.1.barostat={pressure_x=1,tau=1}"],
     "x cannot follow both"),
    (["analysis=[{style='moduli'}]"], "a shear that oscillates"),
    (["analysis=[{style='moduli'}]", "stage.1.shear={strain='sin(time)'}"], "period: is missing"),
    (["analysis=[{style='viscosity'}]", "stage.1.deform={x={rate=1}}"], "at a constant rate"),
    (["analysis=[{style='viscosity',max_lag=1}]", "stage.1.shear={rate=1}"], "fluid at rest"),
    (["analysis=[{style='stress-strain'}]"], "shear or deform"),
    (["analysis=[{style='elastic-constants'}]"], "a stage that minimises"),
])
def test_a_deformation_that_makes_no_sense_is_refused(loup, settings, message):
    Path("run.toml").write_text(LIQUID)
    done = loup("run", "run.toml", *(f"--set={text}" for text in settings), status=2)
    assert message in done.stderr and not Path("run.h5md").exists()
