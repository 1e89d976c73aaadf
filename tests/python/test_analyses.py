"""Each analysis against numpy on the saved frames, or against what is known exactly."""
import itertools
import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import read

EVERY_FRAME = 'frames_every = 5\nthermo_every = 5\nframe_precision = "double"\n' \
              'frame_fields = ["velocity"]'
MIXTURE = """
precision = "double"
[system]
lattice = "fcc"
density = 0.8
cells = [3, 3, 4]
fractions = [0.7, 0.3]
masses = [1, 3]
temperature = 2
[pair]
cutoff = 2.2
"""
DISKS = MIXTURE.replace("fcc", "hexagonal").replace("[3, 3, 4]", "[10, 6]")
NPT = 'thermostat = { style = "bussi", temperature = 1.5, tau = 0.5 }\n' \
      'barostat = { pressure = 1.0, tau = 1.0 }'
LANGEVIN = 'thermostat = { style = "langevin", temperature = 1.5, tau = 0.5 }'
GAS = '[system]\nlattice = "sc"\ndensity = 0.5\ncells = [8, 8, 8]\ntemperature = 1.5\n'


def analysis(style, every=5, **keys):
    lines = [f"{key} = {json.dumps(value)}" for key, value in {"every": every, **keys}.items()]
    return "\n".join(["[[analysis]]", f'style = "{style}"', *lines, ""])


class Run:
    """Runs a deck whose last stage is measured, and holds that stage's frames and results."""

    def __init__(self, loup, system, analyses, steps=100, stage="", dt=0.004, before=50,
                 output=EVERY_FRAME, prepare=None):
        Path("run.toml").write_text(
            f"{system}\n[[stage]]\nsteps = {before}\ndt = {dt}\n{prepare or stage}\n"
            f"[[stage]]\nsteps = {steps}\ndt = {dt}\n{stage}\n[output]\n{output}\n{analyses}")
        loup("run", "run.toml", "--overwrite", "--threads", 1)
        self.info = json.loads(loup("info", "run.h5md", "--json").stdout)
        self.dimension = d = self.info["dimension"]
        with h5py.File("run.h5md") as file:
            frames = file["particles/trajectory"]
            late = frames["position/step"][:] > before
            self.x, self.image = (frames[f"{name}/value"][:][late, :, :d]
                                  for name in ("position", "image"))
            if "velocity" in frames:
                self.v = frames["velocity/value"][:][late, :, :d]
            self.edges = frames["box/lengths/value"][:][late, :d]
            self.origin = frames["box/origin/value"][:][late, :d]
            self.type, self.mass = frames["species/value"][0], frames["mass"][:]
            self.thermo = {name: series["value"][:][late]
                           for name, series in file["observables"].items()}
            self.results = {name: {key: item[()] for key, item in group.items()}
                            for name, group in file["analysis"].items()}

    def __getitem__(self, name):
        return self.results[name]

    def separations(self, frame):
        apart = self.x[frame][:, None] - self.x[frame][None]
        return apart - self.edges[frame] * np.round(apart / self.edges[frame])

    def shares(self, frame):
        """Each particle's half of the Lennard-Jones energy and virial."""
        apart = self.separations(frame)
        r2 = (apart ** 2).sum(-1)
        r2[(r2 == 0) | (r2 >= 2.2 ** 2)] = np.inf
        pull = (48 / r2 ** 6 - 24 / r2 ** 3) / r2
        return ((2 / r2 ** 6 - 2 / r2 ** 3).sum(1),
                np.einsum("ij,ija,ijb->iab", pull, apart, apart) / 2)


def correlation(series, lags=16):
    """The mean over origins of the product, summed over all but the first axis."""
    flat = series.reshape(len(series), -1)
    return np.array([(flat[lag:] * flat[:len(flat) - lag]).sum(1).mean() for lag in range(lags)])


@pytest.mark.parametrize("system, stage", [(MIXTURE, ""), (MIXTURE, NPT), (DISKS, "")])
def test_rdf(loup, system, stage):
    run = Run(loup, system, analysis("rdf", range=2.5, bins=25), stage=stage)
    edges = np.linspace(0, 2.5, 26)
    shells = np.diff(np.pi * edges ** 2 if run.dimension == 2 else 4 * np.pi / 3 * edges ** 3)
    distances = [np.linalg.norm(run.separations(k), axis=-1) for k in range(len(run.x))]
    one, two = run.type == 1, run.type == 2
    for name, a, b in ("", one | two, one | two), ("_1_2", one, two), ("_2_2", two, two):
        pairs = np.outer(a, b) & ~np.eye(len(a), dtype=bool)
        counts = np.array([np.histogram(r[pairs], edges)[0] for r in distances])
        g = counts * run.edges.prod(1)[:, None] / shells / pairs.sum()
        assert_allclose(run["rdf"]["g" + name], g.mean(0), atol=1e-10)
        assert_allclose(run["rdf"]["coordination" + name], counts.mean(0).cumsum() / a.sum())
        plain = g.std(0, ddof=1) / np.sqrt(len(g))
        error = run["rdf"][f"g{name}_error"]
        assert np.all(error >= plain - 1e-10) and np.all(error <= np.sqrt(3) * plain + 1e-10)
    assert_allclose(run["rdf"]["r"], edges[1:] - 0.05)


def test_an_ideal_gas_has_no_structure_even_beyond_half_the_box(loup):
    analyses = analysis("rdf", range=9, bins=30) + analysis("structure-factor", bins=30)
    run = Run(loup, GAS, analyses, steps=400, dt=1, output="")
    for result, name in (run["rdf"], "g"), (run["structure-factor"], "s"):
        deviation = (result[name] - 1) / result[name + "_error"]
        assert 0.6 < np.sqrt(np.mean(deviation ** 2)) < 1.5
    assert_allclose(run["rdf"]["g"][10:], 1, atol=0.005)


@pytest.mark.parametrize("system", [MIXTURE, DISKS])
def test_structure_factor(loup, system):
    run = Run(loup, system, analysis("structure-factor", range=8, bins=16, vectors=10000), steps=20)
    waves = np.array(list(itertools.product(range(-17, 18), repeat=run.dimension)))
    k = 2 * np.pi * waves / run.edges[0]
    length = np.linalg.norm(k, axis=1)
    k, length = k[(length > 0) & (length < 8)], length[(length > 0) & (length < 8)]
    phases = np.exp(1j * run.x @ k.T)
    one, two = phases[:, run.type == 1].sum(1), phases[:, run.type == 2].sum(1)
    shell = (length * 2).astype(int)
    for name, values in (("k", length), ("s", (abs(one + two) ** 2).mean(0) / len(run.type)),
                         ("s_1_2", (one * two.conj()).real.mean(0) / len(run.type))):
        expected = [values[shell == number].mean() for number in np.unique(shell)]
        assert_allclose(run["structure-factor"][name], expected, atol=1e-10)


@pytest.mark.parametrize("lattice, cells, keys, q4, q6", [
    ("fcc", [3, 3, 3], {}, 0.19094, 0.57452),
    ("fcc", [1, 1, 1], {"cutoff": 1.3}, 0.19094, 0.57452),
    ("hcp", [4, 2, 2], {}, 0.09722, 0.48476),
    ("bcc", [3, 3, 3], {"neighbors": 14}, 0.03637, 0.51069),
    ("sc", [4, 4, 4], {"neighbors": 6}, 0.76376, 0.35355),
    ("hexagonal", [6, 4], {}, 0, 1),
    ("square", [5, 5], {"neighbors": 4}, 1, 0),
])
def test_order_of_perfect_lattices(loup, lattice, cells, keys, q4, q6):
    system = f'[system]\nlattice = "{lattice}"\ndensity = 1\ncells = {cells}'
    found = Run(loup, system, analysis("steinhardt", **keys), steps=0, before=0)["steinhardt"]
    assert_allclose([found[name] for name in ("q4", "q6", "global_q4", "global_q6")],
                    [q4, q6, q4, q6], atol=1e-5)


def test_order_of_a_liquid_by_the_addition_theorem(loup):
    run = Run(loup, MIXTURE, analysis("steinhardt", degrees=[3, 6]), steps=5)
    apart = run.separations(0)
    nearest = np.argsort((apart ** 2).sum(-1), axis=1)[:, 1:13]
    bonds = np.take_along_axis(apart, nearest[:, :, None], axis=1)
    bonds /= np.linalg.norm(bonds, axis=-1, keepdims=True)
    for degree in 3, 6:
        legendre = np.polynomial.Legendre.basis(degree)
        local = np.sqrt(legendre(bonds @ bonds.transpose(0, 2, 1)).mean((1, 2)))
        whole = np.sqrt(legendre(np.inner(bonds, bonds)).mean())
        assert_allclose(run["steinhardt"][f"q{degree}"], local.mean())
        assert_allclose(run["steinhardt"][f"global_q{degree}"], whole)
        assert_allclose(run["steinhardt"][f"density_q{degree}"],
                        np.histogram(local, 100, (0, 1), density=True)[0])


def test_free_flight_at_every_lag(loup):
    analyses = analysis("msd") + analysis("vacf") + analysis("scattering", wave_number=0.3)
    run = Run(loup, GAS, analyses, steps=1500, dt=0.01,
              output='frame_fields = ["velocity"]\nframe_precision = "double"')
    time, v = run["msd"]["time"], run.v[0]
    assert time[-1] == pytest.approx(12.8) and len(time) == 16 + 4 * 8 + 1
    assert_allclose(run["msd"]["msd"], (v ** 2).sum(1).mean() * time ** 2, 1e-9)
    assert_allclose(run["vacf"]["integral"], (v ** 2).mean() * time, 1e-9)
    assert_allclose(run["scattering"]["f"], np.cos(0.3 * v[..., None] * time).mean((0, 1)),
                    atol=1e-9)
    assert run["scattering"]["relaxation_time"] == pytest.approx(np.sqrt(2 / 1.5) / 0.3, 0.05)
    for name, note in ("msd", "not diffusive"), ("vacf", "no plateau"):
        found = run.info["analyses"][name]
        assert note in found["note"] and not found["values"]["diffusion"]["settled"]


@pytest.mark.parametrize("stage", [NPT, LANGEVIN])
def test_motion_of_a_group_without_the_drift_of_the_box_or_the_system(loup, stage):
    heavy = '[[group]]\nname = "heavy"\ntypes = [2]\n'
    analyses = analysis("msd", group="heavy") + analysis("vacf", group="heavy")
    run = Run(loup, MIXTURE + heavy, analyses, steps=200, stage=stage)
    scaled = (run.x - run.origin[:, None]) / run.edges[:, None] + run.image
    moved = np.cumsum(np.diff(scaled, axis=0, prepend=scaled[:1]) * run.edges[:, None], axis=0)
    moved, v = ((a - np.average(a, 1, run.mass)[:, None])[:, run.type == 2] for a in (moved, run.v))
    expected = [((moved[lag:] - moved[:-lag]) ** 2).sum(-1).mean() for lag in range(1, 16)]
    assert_allclose(run["msd"]["msd"][1:16], expected)
    assert_allclose(run["vacf"]["correlation"][:16], correlation(v) / v[0].size)


def test_both_routes_give_the_diffusion_of_langevin_particles(loup):
    run = Run(loup, GAS, analysis("msd") + analysis("vacf", every=2), steps=8000, dt=0.025,
              stage=LANGEVIN, output="")
    expected = 1.5 * 0.5 * (1 - 1 / 512)  # the centre of mass has its share
    for name in "msd", "vacf":
        found = run[name]
        assert found["diffusion_error"] < 0.02 and not run.info["analyses"][name]["note"]
        assert abs(found["diffusion"] - expected) < 3 * found["diffusion_error"]


@pytest.mark.parametrize("system", [MIXTURE, DISKS])
def test_what_comes_from_the_pressure_tensor(loup, system):
    run = Run(loup, system, analysis("viscosity") + analysis("surface-tension", axis="y"),
              steps=200)
    d = run.dimension
    pressure = np.array([[run.thermo["pressure_" + "".join(sorted(a + b))] for a in "xyz"[:d]]
                         for b in "xyz"[:d]]).T
    traceless = pressure - run.thermo["pressure"][:, None, None] * np.eye(d)
    modulus = (correlation(traceless) / (d * d + d - 2) * run.edges[0].prod()
               / run.thermo["temperature"].mean())
    assert_allclose(run["viscosity"]["correlation"][:16], modulus)
    assert_allclose(run["viscosity"]["integral"][15], (modulus[1:] + modulus[:-1]).sum() * 0.01)
    assert_allclose(run["surface-tension"]["surface_tension"],
                    traceless[:, 1, 1].mean() * d / (d - 1) * run.edges[0, 1] / 2)


def test_what_comes_from_the_shares_of_each_particle(loup):
    run = Run(loup, MIXTURE, analysis("conductivity") + analysis("per-particle"),
              output=EVERY_FRAME.replace('"velocity"', '"velocity", "energy", "stress"'))
    energy, virial = map(np.array, zip(*map(run.shares, range(len(run.x)))))
    kinetic = run.mass[:, None, None] * run.v[..., None] * run.v[..., None, :]
    stress = -(kinetic + virial)
    assert_allclose(read("run.h5md", "particles/trajectory/energy/value")[11:], energy)
    assert_allclose(read("run.h5md", "particles/trajectory/stress/value")[11:],
                    stress[..., [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]], atol=1e-10)
    assert_allclose(run["per-particle"]["potential_energy"], energy.mean(0))
    assert_allclose(run["per-particle"]["stress_xz"], stress[..., 0, 2].mean(0))
    assert_allclose(run["per-particle"]["stress_yy"].sum(),
                    -run.thermo["pressure_yy"].mean() * run.edges[0].prod())

    energy += np.trace(kinetic, axis1=2, axis2=3) / 2
    enthalpy = energy - np.trace(stress, axis1=2, axis2=3) / 3
    for kind in 1, 2:
        energy[:, run.type == kind] -= enthalpy[:, run.type == kind].mean(1, keepdims=True)
    flux = (energy[..., None] * run.v).sum(1) + np.einsum("tiab,tib->ta", virial, run.v)
    assert_allclose(run["conductivity"]["correlation"][:16], correlation(flux) / 3
                    / run.edges[0].prod() / run.thermo["temperature"].mean() ** 2)


@pytest.mark.parametrize("system, stage", [(MIXTURE, NPT), (DISKS, "")])
def test_profile(loup, system, stage):
    run = Run(loup, system, analysis("profile", axis="x", bins=7), stage=stage)
    layer = ((run.x[..., 0] - run.origin[:, :1]) / run.edges[:, :1] * 7).astype(int)
    mass = np.broadcast_to(run.mass, layer.shape)
    for number in range(7):
        inside = layer == number
        density = (inside & (run.type == 2)).sum(1) * 7 / run.edges.prod(1)
        flow = np.average(run.v[inside], 0, mass[inside])
        heat = (mass[inside][:, None] * (run.v[inside] - flow) ** 2).sum()
        names = "density_2", "velocity_y", "temperature"
        assert_allclose([run["profile"][name][number] for name in names],
                        [density.mean(), flow[1], heat / run.dimension / (inside.sum() - 1)])


def test_a_slab_is_followed_as_it_drifts_through_the_boundary(loup):
    liquid = [[0.5, y + 0.5, 10.025 + z / 20] for y in range(2) for z in range(200)]
    vapour = [[0.5, 0.5, (20.25 + z / 2) % 40] for z in range(60)]
    system = (f"[system]\nbox = [2, 2, 40]\npositions = {liquid + vapour}\n"
              f"velocities = {[[0, 0, 3.7]] * 460}")
    found = Run(loup, system, analysis("profile", slab=True, bins=40), dt=0.1)["profile"]
    assert_allclose([found[name] for name in ("liquid_density", "vapour_density", "thickness")],
                    [10, 0.5, 10])
    assert_allclose(found["density"], np.where(abs(found["position"]) < 5, 10, 0.5))


@pytest.mark.parametrize("units, epsilon, joules, seconds, boltzmann", [
    ("real", 0.238, 4184 / 6.02214076e23, 1e-15, 0.0019872067),
    ("metal", 0.0103, 1.602176634e-19, 1e-12, 8.617343e-5),
])
def test_argon_scales_to_the_reduced_results(loup, units, epsilon, joules, seconds, boltzmann):
    analyses = "".join(analysis(style, **keys) for style, keys in [
        ("rdf", {}), ("structure-factor", {}), ("profile", {}), ("surface-tension", {}),
        ("per-particle", {}), ("scattering", {}), ("msd", {}), ("vacf", {}), ("viscosity", {}),
        ("conductivity", {})])
    reduced = Run(loup, MIXTURE, analyses, steps=150)
    energy, length, kelvin = epsilon * joules, 3.4e-10, epsilon / boltzmann
    tau = length * np.sqrt(0.04 / 6.02214076e23 / energy)
    system = (MIXTURE.replace("0.8", repr(0.8 / 3.4 ** 3)).replace("[1, 3]", "[40, 120]")
              .replace("temperature = 2", f"temperature = {2 * kelvin}")
              .replace("2.2", f"7.48\nsigma = 3.4\nepsilon = {epsilon}"))
    argon = Run(loup, f'units = "{units}"' + system, analyses, steps=150, dt=0.004 * tau / seconds)
    for name, key, factor in [
            ("rdf", "r", 3.4), ("structure-factor", "k", 1 / 3.4), ("scattering", "f", 1),
            ("profile", "temperature", kelvin), ("per-particle", "stress_xx", epsilon),
            ("surface-tension", "surface_tension_si", energy / length ** 2),
            ("msd", "diffusion_si", length ** 2 / tau), ("vacf", "diffusion_si", length ** 2 / tau),
            ("viscosity", "viscosity_si", energy * tau / length ** 3),
            ("conductivity", "conductivity_si", energy / kelvin / length / tau)]:
        assert_allclose(argon[name][key] / factor, reduced[name][key.removesuffix("_si")],
                        1e-3, 1e-5)
    labels = {name: value["units"] for found in argon.info["analyses"].values()
              for name, value in found["values"].items()}
    assert labels["diffusion"] == {"real": "Å²/fs", "metal": "Å²/ps"}[units]
    assert [labels[name + "_si"] for name in ("viscosity", "conductivity", "surface_tension")] == [
        "Pa s", "W/(m K)", "N/m"]
    assert argon.info["stages"][1]["derived"]["heat_capacity_v"]["value"] == pytest.approx(
        reduced.info["stages"][1]["derived"]["heat_capacity_v"]["value"], 1e-3)


def assert_within_error(found, expected, most_error):
    assert abs(found["value"] - expected) < 3 * found["error"] < 3 * most_error


@pytest.mark.parametrize("ensemble", ["nve", "nvt"])
def test_heat_capacity_is_the_slope_of_the_energy(loup, ensemble):
    system = ('[system]\nlattice = "fcc"\ndensity = 0.8\ncells = [3, 3, 3]\ntemperature = 3\n'
              '[pair]\ncutoff = 1.122462\ntruncation = "shift"')
    stages = []
    for temperature in 1.5, 2.5:
        bath = f'thermostat = {{ style = "bussi", temperature = {temperature}, tau = 0.05 }}'
        run = Run(loup, system, "", steps=40000, before=2000, dt=0.003, prepare=bath,
                  stage=bath if ensemble == "nvt" else "", output="thermo_every = 10")
        stages.append(run.info["stages"][1])
        assert stages[-1]["ensemble"] == ensemble
    energy, temperature = (np.diff([stage["averages"][name]["value"] for stage in stages])[0]
                           for name in ("total_energy", "temperature"))
    value, error = (np.array([stage["derived"]["heat_capacity_v"][name] for stage in stages])
                    for name in ("value", "error"))
    assert_within_error({"value": value.mean(), "error": np.hypot(*error) / 2},
                        energy / temperature, 0.03)


def test_an_ideal_gas_at_constant_pressure(loup):
    stage = ('thermostat = { style = "langevin", temperature = 1.5, tau = 1 }\n'
             'barostat = { pressure = 0.75, tau = 1 }')
    run = Run(loup, GAS.replace("8, 8, 8", "4, 4, 4"), "", steps=60000, before=1000, dt=0.02,
              stage=stage, output="thermo_every = 10")
    derived = run.info["stages"][1]["derived"]
    assert_within_error(derived["heat_capacity_p"], 2.5, 0.1)
    assert_within_error(derived["compressibility"], 1 / 0.75, 0.1)
    assert_within_error(derived["thermal_expansion"], 1 / 1.5, 0.05)
