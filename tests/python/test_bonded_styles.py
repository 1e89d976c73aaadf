"""Bonds, angles and dihedrals, against the finite differences of a plain sum of their energies."""
import re
import tomllib
from pathlib import Path

import gsd.hoomd
import numpy as np
import pytest
from numpy import cos, exp, pi, radians, sin

from models import OUTPUT, Fluid, assert_matches, simd_targets, slope
from runs import Run, assert_keeps_its_bits
from support import read

MEMBERS = {"bonds": 2, "angles": 3, "dihedrals": 4}
STYLES = {
    ("bonds", "harmonic"): ("k=30\nlength=0.9", lambda r: 15 * (r - 0.9)**2),
    ("bonds", "fene"): ("k=30\nlength=1.9", lambda r: -15 * 3.61 * np.log(1 - r**2 / 3.61)),
    ("bonds", "morse"): ("depth=4\na=2\nlength=1.1", lambda r: 4 * (1 - exp(2.2 - 2 * r))**2),
    ("bonds", "formula"): ("energy='k*r^4'\nparameters={k=2}", lambda r: 2 * r**4),
    ("bonds", "table"): ("file='bonds.table'", lambda r: r**3 - r),
    ("angles", "harmonic"): ("k=8\ntheta0=110", lambda t: 4 * (t - radians(110))**2),
    ("angles", "cosine"): ("k=1.5", lambda t: 1.5 * (1 + cos(t))),
    ("angles", "cosine-squared"): ("k=6\ntheta0=120", lambda t: 3 * (cos(t) + 0.5)**2),
    ("angles", "cosine-delta"): ("k=3\ntheta0=150", lambda t: 3 * (1 - cos(t - radians(150)))),
    ("angles", "formula"): ("energy='sin(n*theta)'\nparameters={n=3}", lambda t: sin(3 * t)),
    ("angles", "table"): ("file='angles.table'", lambda t: (pi - t)**3),
    ("dihedrals", "harmonic"): ("k=2\nd=-1\nn=3", lambda p: 2 * (1 - cos(3 * p))),
    ("dihedrals", "opls"): ("k1=1\nk2=-2\nk3=3\nk4=0.5", lambda p: (
        1 + cos(p) - 2 * (1 - cos(2 * p)) + 3 * (1 + cos(3 * p)) + 0.5 * (1 - cos(4 * p))) / 2),
    ("dihedrals", "multi-harmonic"): ("a1=1\na2=2\na3=-3\na4=4\na5=-1",
                                      lambda p: np.polyval([-1, 4, -3, 2, 1], cos(p))),
    ("dihedrals", "formula"): ("energy='sin(phi) + cos(2*phi - 1)'", lambda p: sin(p)
                               + cos(2 * p - 1)),
}
MELT = """system = { chains = { count = 40, length = 30, density = 0.5, layout = "lattice", \
angles = true, dihedrals = true }, temperature = 1 }
pair = { cutoff = 2.0, sigma = 0.9 }
bonds = { style = "morse", depth = 40, a = 1.5, length = 1, pair_weights = [0, 0.25, 0.5] }
angles = { style = "cosine", k = 1.5 }
dihedrals = { style = "opls", k1 = 1e-4, k3 = 2e-4 }
stage = [{ steps = 20, dt = 0.002 }]
neighbors.block_size = 100
"""


def coordinate(links):
    """The length, the angle or the dihedral of each term, from its links in order."""
    if links.shape[1] == 1:
        return np.linalg.norm(links[:, 0], axis=1)
    a, b = links[:, 0], links[:, 1]
    if links.shape[1] == 2:
        return np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), -(a * b).sum(1))
    near, far = np.cross(a, b), np.cross(b, links[:, 2])
    return np.arctan2((np.cross(near, far) * b).sum(1) / np.linalg.norm(b, axis=1),
                      (near * far).sum(1))


def plain_sum(fluid, terms, energy):
    def links_of(position):
        links = np.diff(position[terms], axis=1)
        return links - fluid.edge * np.round(links / fluid.edge)
    forces = np.zeros_like(fluid.position)
    for index in np.ndindex(forces.shape):
        nudge = np.zeros_like(forces)
        nudge[index] = 1
        forces[index] = -slope(lambda x: energy(coordinate(links_of(fluid.position
                                                                    + x * nudge))).sum(), 0)
    links = links_of(fluid.position)
    virial = -slope(lambda x: energy(coordinate(x * links)).sum(), 1)
    return forces, energy(coordinate(links)).sum(), virial


def staircase(members):
    """Runs of a path that turns at each site, and crosses the periodic faces."""
    steps = np.cumsum(np.tile(np.eye(3, dtype=int), (4, 1))[:11], axis=0) + 2
    path = np.ravel_multi_index((steps % 4).T, (4, 4, 4))
    return np.array([path[k:k + members] for k in range(len(path) - members + 1)])


@pytest.mark.parametrize("kind, style", STYLES)
def test_equals_finite_differences_on_every_target(loup, kind, style):
    keys, energy = STYLES[kind, style]
    fluid, terms = Fluid(cells=4, shake=0.2), staircase(MEMBERS[kind])
    points = np.linspace(0, 180, 400) if kind == "angles" else np.linspace(0.3, 2, 400)
    of_point = (lambda x: energy(radians(x))) if kind == "angles" else energy
    if style == "table":
        np.savetxt(f"{kind}.table", np.c_[points, of_point(points), -slope(of_point, points)])
    deck = fluid.deck(f"[{kind}]\nstyle='{style}'\n{keys}", f"{kind} = {(terms + 1).tolist()}")
    run = assert_matches(loup, deck, plain_sum(fluid, terms, energy), ["double"],
                         simd_targets(loup))
    shares = read(run.file, "particles/trajectory/energy/value")[0]
    assert shares.mean() == pytest.approx(run.thermo[kind[:-1] + "_energy"][0], rel=1e-12)


def test_every_style_is_tested(loup):
    for kind, table in zip(MEMBERS, loup("styles").stdout.split("\n\n")[1:]):
        assert {(kind, name) for name in re.findall(r"^\| `(\S+)` \|", table, re.M)} <= set(STYLES)


def test_types_may_differ_in_style(loup):
    fluid, terms = Fluid(cells=4, shake=0.2), staircase(3)
    listed = np.c_[terms, np.arange(len(terms)) % 2] + 1
    deck = fluid.deck("[angles]\nk=8\ntheta0=110\ncoeff=[{type=2,style='cosine',k=1.5}]",
                      f"angles = {listed.tolist()}")
    parts = [plain_sum(fluid, terms[k::2], STYLES["angles", style][1])
             for k, style in enumerate(["harmonic", "cosine"])]
    assert_matches(loup, deck, [x + y for x, y in zip(*parts)], ["double"])


def forces_of(loup, positions, tables):
    ids = list(range(1, len(positions) + 1))
    kind = "angles" if len(ids) == 3 else "dihedrals"
    return Run(loup,
               f"system = {{ positions = {positions}, boundary = 'open', {kind} = [{ids}] }}\n"
               f"stage = [{{ steps = 0 }}]\n{OUTPUT}[{kind}]\n{tables}").force[0]


@pytest.mark.parametrize("bend", [0, 1e-12, 1e-7, 1e-3])
@pytest.mark.parametrize("keys, torque", [
    ("k=8\ntheta0=180", lambda bend: 8 * bend), ("style='cosine'\nk=8", lambda bend: 8 * sin(bend)),
    ("k=8\ntheta0=120", lambda bend: (bend > 0) * 8 * (bend - pi / 3))])
def test_a_straight_angle(loup, bend, keys, torque):
    forces = forces_of(loup, [[-2.0, 0, 0], [0, 0, 0], [float(cos(bend)), float(sin(bend)), 0]],
                       keys)
    expected = np.array([-0.5, 0.5 + cos(bend), -cos(bend)]) * torque(bend)
    assert forces[:, 1] == pytest.approx(expected, rel=1e-9, abs=1e-14)


@pytest.mark.parametrize("last, push", [([1, 0, 1], -1), ([-1, 0, 1], -1), ([0, 0, 2], 0)],
                         ids=["cis", "trans", "in line"])
def test_a_flat_dihedral(loup, last, push):
    forces = forces_of(loup, [[1, 0, 0], [0, 0, 0], [0, 0, 1], last],
                       "style='formula'\nenergy='sin(phi)'")
    assert np.isfinite(forces).all() and forces[3] == pytest.approx([0, push, 0], abs=1e-14)


def test_bonded_pairs_keep_a_part_of_their_pair_force(loup):
    fluid, terms = Fluid(types=2, cells=4, spacing=1.2), staircase(2)
    linked = np.eye(64)
    linked[tuple(terms.T)] = linked[tuple(terms.T[::-1])] = 1
    weight = np.ones((64, 64))
    for power, part in (3, 0.5), (2, 1), (1, 0.25):
        weight[np.linalg.matrix_power(linked, power) > 0] = part
    deck = fluid.deck("[pair]\nstyle='lj96'\ncutoff=2.2\ntruncation='shift'\n"
                      "coeff=[{types=[2,2],epsilon=4}]\n"
                      "[bonds]\nk=1e-30\npair_weights=[0.25,1,0.5]",
                      f"bonds = {(terms + 1).tolist()}\ndiameters = {fluid.diameter.tolist()}")
    assert_matches(loup, deck, fluid.plain_sum(
        lambda a, b: lambda r: 2**(a + b) * 4 * (r**-9 - r**-6), lambda a, b: 2.2, "shift",
        lambda a, b: (a + b) / 2, weight[np.triu_indices(64, 1)]))


def test_an_ideal_semiflexible_chain_has_the_mean_cosine_of_its_stiffness(loup):
    run = Run(loup, """bonds = { k = 400, length = 1 }
        system.chains = { count = 300, length = 12, density = 0.1, angles = true }
        system.temperature = 1
        angles = { style = "cosine", k = 1.5 }
        [[stage]]
        steps = 12000
        dt = 0.01
        thermostat = { style = "langevin", temperature = 1, tau = 1 }
        """)
    langevin_function = 1 / np.tanh(1.5) - 1 / 1.5  # 0.438125
    cosine = 1 - run.thermo["angle_energy"][20:].mean() * 12 / 10 / 1.5
    assert cosine == pytest.approx(langevin_function, abs=0.005)


@pytest.mark.parametrize("extension", ["h5md", "data", "gsd"])
def test_they_pass_through_files_and_copies(loup, extension):
    first = Run(loup, MELT, "output.frame_precision=double", "stage.1.steps=300")
    (model,) = tomllib.loads(read("run.h5md", "parameters/models").decode())["model"]
    assert model["angles"][0]["parameters"] == {"k": 1.5}
    if extension != "h5md":
        loup("export", "run.h5md", f"run.{extension}")
    tables = MELT.split("\n", 1)[1] if extension == "gsd" else (
        "pair = { cutoff = 2.0, sigma = 0.9 }\nbonds.pair_weights = [0, 0.25, 0.5]\nangles = {}\n"
        "dihedrals = {}\nstage = [{ steps = 0 }]\n")
    if extension == "gsd":
        with gsd.hoomd.open("run.gsd") as frames:
            assert frames[0].angles.N == 40 * 28 and list(frames[0].dihedrals.group[27]) == [30, 31,
                                                                                             32, 33]
    again = Run(loup, f"system = {{ file = 'run.{extension}', replicate = [2, 1, 3] }}\n{tables}",
                "stage.1.steps=0", name="again")
    for name in "pair_energy", "bond_energy", "angle_energy", "dihedral_energy":
        assert again.thermo[name][0] == pytest.approx(first.thermo[name][-1], rel=1e-4), name


def test_the_fixed_point_integrator_retraces_its_steps(loup):
    stages = ",".join(f"{{{keys},dt=0.004,integrator='fixed-point'}}"
                      for keys in ("steps=1", "steps=300", "steps=300,reverse=true"))
    run = Run(loup, MELT, f"stage=[{stages}]",
              "output.frames_every=1", "output.frame_precision=double")
    np.testing.assert_array_equal(run.position[-1], run.position[1])


def test_the_same_bits(loup):
    assert_keeps_its_bits(loup, MELT)


@pytest.mark.parametrize("change, message", [
    ("angles={style='cosine',k=1,theta0=90}", 'angles.theta0: goes with style = "harmonic"'),
    ("angles={k=1}", "angles.theta0: is missing"),
    ("angles={style='formula',energy='sqrt(theta - 1)'}", "is not finite at theta = 0.99"),
    ("dihedrals={k=1,d=0,n=2}", "needs abs(d) == 1"),
    ("system.angles=[[1,2,1]]", "entry 1 names a particle twice"),
    ("system.chains.angles=false", "[angles] has no angles to act on"),
])
def test_refusals(loup, change, message):
    Path("bad.toml").write_text(MELT)
    assert message in loup("check", "bad.toml", "--set", change, status=2).stderr
