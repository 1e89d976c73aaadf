"""A small system as a deck, and the plain sums that its forces are held against."""
import itertools

import numpy as np

from runs import Run

TOLERANCES = {"double": 1e-9, "mixed": 5e-5}
OUTPUT = 'output = { frame_fields = ["force", "energy", "stress"], frame_precision = "double" }\n'


def simd_targets(loup):
    choices = loup("bench", "--simd", "?", status=2).stderr.split("the choices are auto, ")[1]
    return choices.strip().split(", ")


def slope(energy, x, step=1e-3):
    """By central differences of eighth order."""
    weights = 4 / 5, -1 / 5, 4 / 105, -1 / 280
    return sum(weight * (energy(x + k * step) - energy(x - k * step))
               for k, weight in enumerate(weights, 1)) / step


class Fluid:
    """A shaken cubic lattice in a periodic box."""

    def __init__(self, types=1, cells=7, spacing=1.08, shake=0.09, seed=3):
        random = np.random.default_rng(seed)
        sites = np.array(list(itertools.product(range(cells), repeat=3)))
        self.position = spacing * (sites + 0.5 + random.uniform(-shake, shake, sites.shape))
        self.edge = spacing * cells
        self.type = random.integers(types, size=len(sites))
        self.diameter = random.uniform(0.75, 1.05, len(sites))

    def deck(self, tables, system=""):
        return (f"{OUTPUT}stage = [{{ steps = 0 }}]\n[system]\nbox = {[self.edge] * 3}\n"
                f"positions = {self.position.tolist()}\ntypes = {(self.type + 1).tolist()}\n"
                f"{system}\n{tables}\n")

    def pairs(self):
        first, second = np.triu_indices(len(self.position), 1)
        apart = self.position[first] - self.position[second]
        return first, second, apart - self.edge * np.round(apart / self.edge)

    def plain_sum(self, energy, cutoff, truncation="cut", stretch=None, weight=1, step=1e-4):
        """`energy` and `cutoff` are functions of the two types; the first gives one of r.

        The force is the energy's finite difference, so it owes nothing to loup's derivative.
        """
        first, second, apart = self.pairs()
        scale = 1 if stretch is None else stretch(self.diameter[first], self.diameter[second])
        r = np.linalg.norm(apart, axis=1)
        x, u, push = r / scale, np.zeros_like(r), np.zeros_like(r)
        for a, b in itertools.product(range(self.type.max() + 1), repeat=2):
            of, end = energy(a, b), cutoff(a, b)
            near = (self.type[first] == a) & (self.type[second] == b) & (x < end)
            end_force = -slope(of, end) if truncation == "force-shift" else 0
            u[near] = of(x[near]) + (x[near] - end) * end_force - (truncation != "cut") * of(end)
            push[near] = -slope(of, x[near], step) - end_force
        along = (weight * push / scale / r)[:, None] * apart
        forces = np.zeros_like(self.position)
        np.add.at(forces, first, along)
        np.add.at(forces, second, -along)
        return forces, (weight * u).sum(), (along * apart).sum()


def assert_matches(loup, deck, expected, precisions=TOLERANCES, targets=("auto",), floor=0):
    """The RMS error of the forces, and the errors of the energy and of the virial."""
    forces, energy, virial = expected
    typical = np.sqrt((forces**2).mean())
    for precision, target in itertools.product(precisions, targets):
        run = Run(loup, deck, f"precision={precision}", options=("--threads=1", "--simd", target))
        tolerance, where = max(TOLERANCES[precision], floor), f"{precision} on {target}"
        assert np.sqrt(((run.force[0] - forces)**2).mean()) < tolerance * typical, where
        scale = tolerance * typical * len(forces) / 4
        assert abs(run.thermo["potential_energy"][0] * len(forces) - energy) < scale, where
        assert abs(3 * run.thermo["pressure"][0] * run.thermo["volume"][0] - virial) < scale, where
    return run
