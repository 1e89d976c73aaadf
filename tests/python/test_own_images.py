"""In a box thinner than the range, every compute and analysis sees all periodic images.

The reference is a plain sum over the images. Of an excluded partner it leaves out the nearest.
"""

import itertools
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from lammps_support import run_in

CUTOFF, RANGE, BINS = 2.6, 3.7, 10
SPACING, SPRING, REST = 1.15, 40.0, 1.1
UPPER = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]


class Crystal:
    """A shaken cubic lattice of unit masses. With `links`, each row along x is a chain, and
    particles up to that many bonds apart are excluded."""

    def __init__(self, cells, links=0):
        random = np.random.default_rng(5)
        self.dimension = d = len(cells)
        self.links = links
        self.sites = np.indices(cells[::-1]).reshape(d, -1).T[:, ::-1]
        padding = ((0, 0), (0, 3 - d))
        shaken = self.sites + 0.5 + random.uniform(-0.04, 0.04, self.sites.shape)
        self.x = np.pad(SPACING * shaken, padding)
        self.v = np.pad(random.normal(0, 1, self.sites.shape), padding)
        self.edges = np.pad(SPACING * np.array(cells), padding[1], constant_values=1)
        self.bonds = [(k - 1, k) for k in range(len(self.x)) if links and self.sites[k, 0] > 0]

    def write(self):
        lines = ["crystal", "", f"{len(self.x)} atoms", "1 atom types"]
        lines += [f"{len(self.bonds)} bonds", "1 bond types"] if self.bonds else []
        for k, axis in enumerate("xyz"):
            low = 0 if k < self.dimension else -0.5
            lines.append(f"{low} {low + self.edges[k]} {axis}lo {axis}hi")
        lines += ["", "Masses", "", "1 1", "", "Atoms # bond", ""]
        lines += [f"{k + 1} 1 1 {x} {y} {z}" for k, (x, y, z) in enumerate(self.x)]
        lines += ["", "Velocities", ""]
        lines += [f"{k + 1} {x} {y} {z}" for k, (x, y, z) in enumerate(self.v)]
        if self.bonds:
            lines += ["", "Bonds", ""]
            lines += [f"{n + 1} 1 {a + 1} {b + 1}" for n, (a, b) in enumerate(self.bonds)]
        Path("start.data").write_text("\n".join(lines) + "\n")

    def nearest(self, a, b):
        apart = self.x[b] - self.x[a]
        return apart - self.edges * np.round(apart / self.edges)

    def neighbors(self, a, reach, excludes=True):
        """The vectors from particle a to all that it sees."""
        steps = [range(-5, 6) if k < self.dimension else [0] for k in range(3)]
        shifts = np.array(list(itertools.product(*steps))) * self.edges
        found = []
        for b in range(len(self.x)):
            offset = self.sites[b] - self.sites[a]
            is_excluded = excludes and not offset[1:].any() and abs(offset[0]) <= self.links
            kept = shifts[shifts.any(1)] if a == b or is_excluded else shifts
            found.extend(self.nearest(a, b) + kept)
        return np.array(found)[np.linalg.norm(found, axis=1) < reach]

    def distances(self, reach, excludes=True):
        return [np.linalg.norm(self.neighbors(a, reach, excludes), axis=1)
                for a in range(len(self.x))]

    def rdf(self, excludes):
        """g(r) and the running number of neighbours."""
        counts, edges = np.histogram(np.concatenate(self.distances(RANGE, excludes)), BINS,
                                     (0, RANGE))
        n, d = len(self.x), self.dimension
        shells = np.diff(edges ** d) * np.pi * (4 / 3 if d == 3 else 1)
        return counts * self.edges.prod() / shells / (n * (n - 1)), counts.cumsum() / n

    def shares(self):
        """Each particle's energy and virial tensor."""
        energy, virial = np.zeros(len(self.x)), np.zeros((len(self.x), 3, 3))
        for a in range(len(self.x)):
            apart = self.neighbors(a, CUTOFF)
            r = np.linalg.norm(apart, axis=1)
            energy[a] = (2 * (r ** -12 - r ** -6)).sum()
            virial[a] = np.einsum("n,ni,nj->ij", 24 * r ** -14 - 12 * r ** -8, apart, apart)
        for ends in self.bonds:
            apart = self.nearest(*ends)
            r = np.linalg.norm(apart)
            energy[list(ends)] += SPRING * (r - REST) ** 2 / 4
            virial[list(ends)] -= SPRING * (r - REST) / r * np.outer(apart, apart) / 2
        return energy, virial

    def stress(self, virial):
        return -(virial + self.v[:, :, None] * self.v[:, None, :])[:, UPPER[0], UPPER[1]]

    def flux(self, energy, virial):
        total = energy + (self.v ** 2).sum(1) / 2
        return total @ self.v + np.einsum("nij,nj->i", virial, self.v)


# A box must be more than two bonds long. Along y, those with bonds are still thinner than the
# cutoff, and along x the far image of a bonded partner lies inside it.
CRYSTALS = pytest.mark.parametrize("cells, links", [
    ((3, 2, 1), 0), ((2, 1, 1), 0), ((4, 1), 0), ((3, 2, 2), 1), ((3, 2, 2), 2), ((5, 2), 3)])


@CRYSTALS
def test_computes(loup, cells, links):
    crystal = Crystal(cells, links)
    crystal.write()
    weights = " ".join("0" if k < links else "1" for k in range(3))
    bonds = f"bond_style harmonic\nbond_coeff 1 {SPRING / 2} {REST}" if links else ""
    run_in("loup", f"""
        dimension {len(cells)}
        atom_style bond
        read_data ../start.data
        {bonds}
        special_bonds lj {weights}
        pair_style lj/cut {CUTOFF}
        pair_coeff 1 1 1 1
        compute g all rdf {BINS} cutoff {RANGE}
        compute n all coord/atom cutoff {RANGE}
        compute k all ke/atom
        compute e all pe/atom
        compute s all stress/atom NULL
        compute w all stress/atom NULL virial
        compute j all heat/flux k e w
        fix g all ave/time 1 1 1 c_g[2*3] mode vector file rdf format " %.14g"
        fix j all ave/time 1 1 1 c_j[1*3] file flux format " %.14g"
        dump 1 all custom 1 atoms c_n c_e c_s[*]
        dump_modify 1 format float %.14g
        run 0
        """)
    atoms = np.loadtxt("loup/atoms", skiprows=9)
    energy, virial = crystal.shares()
    assert_allclose(np.loadtxt("loup/rdf", skiprows=4).T[1:], crystal.rdf(excludes=True))
    assert list(atoms[:, 0]) == list(map(len, crystal.distances(RANGE)))
    assert_allclose(atoms[:, 1], energy)
    assert_allclose(atoms[:, 2:], crystal.stress(virial), atol=1e-10)
    assert_allclose(np.loadtxt("loup/flux")[1:], crystal.flux(energy, virial), atol=1e-10)


@CRYSTALS
def test_analyses(loup, cells, links):
    crystal = Crystal(cells, links)
    crystal.write()
    bonds = (f"bonds = {{ k = {SPRING}, length = {REST}, pair_forces = false, "
             f"excluded_bonds = {links} }}") if links else ""
    Path("run.toml").write_text(f"""
        precision = "double"
        system.dimension = {len(cells)}
        system.file = "start.data"
        pair.cutoff = {CUTOFF}
        {bonds}
        stage = [{{ steps = 1, dt = 1e-12 }}]
        analysis = [{{ style = "rdf", every = 1, range = {RANGE}, bins = {BINS} }},
                    {{ style = "steinhardt", every = 1, degrees = [4], cutoff = {RANGE} }},
                    {{ style = "per-particle", every = 1 }},
                    {{ style = "conductivity", every = 1 }}]
        """)
    loup("run", "run.toml", "--threads", 1)
    with h5py.File("run.h5md") as file:
        found = {name: {key: item[()] for key, item in group.items()}
                 for name, group in file["analysis"].items()}
        temperature = file["thermo/temperature/value"][-1]

    # The analyses of structure count bonded pairs too.
    assert_allclose([found["rdf"]["g"], found["rdf"]["coordination"]], crystal.rdf(excludes=False))
    order = []
    for a in range(len(crystal.x)):
        bonds = crystal.neighbors(a, RANGE, excludes=False)
        bonds /= np.linalg.norm(bonds, axis=1, keepdims=True)
        # By the addition theorem, q squared is the mean of a polynomial of the angles' cosines.
        polynomial = np.polynomial.Legendre if len(cells) == 3 else np.polynomial.Chebyshev
        order.append(np.sqrt(polynomial.basis(4)(bonds @ bonds.T).mean()))
    assert_allclose(found["steinhardt"]["q4"], np.mean(order))
    assert_allclose(found["steinhardt"]["neighbors"], found["rdf"]["coordination"][-1])

    energy, virial = crystal.shares()
    stress = crystal.stress(virial)
    assert_allclose(found["per-particle"]["potential_energy"], energy)
    for k, axes in enumerate(["xx", "yy", "zz", "xy", "xz", "yz"]):
        assert_allclose(found["per-particle"]["stress_" + axes], stress[:, k], atol=1e-8)
    enthalpy = energy + (crystal.v ** 2).sum(1) / 2 - stress[:, :3].sum(1) / len(cells)
    flux = crystal.flux(energy, virial) - enthalpy.mean() * crystal.v.sum(0)
    assert_allclose(found["conductivity"]["correlation"][0],
                    flux @ flux / len(cells) / crystal.edges.prod() / temperature ** 2)


@pytest.mark.parametrize("lattice, cells, cutoff, shells", [
    ("fcc 0.8442", "6 0 6", 2.5, [12, 6, 24, 12]), ("fcc 0.8442", "1 0 1", 2.5, [12, 6, 24, 12]),
    ("sc 1", "1 0 1", 1.8, [6, 12, 8])])
def test_a_crystal_one_cell_thick_has_its_whole_shells(loup, lattice, cells, cutoff, shells):
    log = run_in("loup", f"""
        lattice {lattice}
        region box block 0 {cells} 0 1
        create_box 1 box
        create_atoms 1 box
        mass 1 1
        compute g all rdf 5 cutoff {cutoff}
        compute n all coord/atom cutoff {cutoff}
        compute least all reduce min c_n
        print "found $(c_g[5][3]:%g) $(c_least)"
        """)
    assert f"found {sum(shells)} {sum(shells)}\n" in log


def test_an_excluded_pair_on_the_edge_of_a_bin_leaves_no_trace(loup):
    """Whichever way its distance is rounded, it must be in no bin and no coordination number."""
    for length, first in itertools.product([0.3, 0.6, 0.7, 1.1, 1.2], [1, 4.9]):
        Path("start.data").write_text(
            "pair\n\n2 atoms\n1 atom types\n1 bonds\n1 bond types\n0 5 xlo xhi\n0 5 ylo yhi\n"
            f"0 5 zlo zhi\n\nMasses\n\n1 1\n\nAtoms # bond\n\n1 1 1 {first} 1 1\n"
            f"2 1 1 {(first + length) % 5:.1f} 1 1\n\nBonds\n\n1 1 1 2\n")
        log = run_in("loup", f"""
            atom_style bond
            read_data ../start.data
            compute g all rdf 30 cutoff 3
            compute n all coord/atom cutoff {length}
            compute all all reduce sumsq c_n
            print "found $(min(c_g[2])) $(max(c_g[2])) $(c_all)"
            """)
        assert "found 0 0 0\n" in log
