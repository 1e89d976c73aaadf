"""The chemical potential by insertion. tools/validate holds it against an equation of state."""
import itertools

import numpy as np
import pytest

from runs import Run
from studies import (EVERY_FRAME, MIXTURE, SPHERES, analysis, assert_same_on_threads_and_resumed,
                     refusal, results, stage)

MU = "excess_chemical_potential"
EDGE = 6.0
SITES = np.array([[1, 1, 1], [5.8, 3, 0.2], [3, 3.2, 3], [4.1, 3, 3.3]])


def lennard_jones(r, epsilon=1, sigma=1):
    return 4 * epsilon * ((sigma / r)**12 - (sigma / r)**6)


def four_particles(pair, keys="", system=""):
    return (f"stage = [{{ steps = 0 }}]\n[system]\nbox = {[EDGE] * 3}\n"
            f"positions = {SITES.tolist()}\n{system}\n[pair]\n{pair}\n"
            + analysis("widom", f"temperature = 0.8\ninsertions = 300_000\n{keys}"))


def by_quadrature(energy, tail=0):
    """`energy` takes the distances from a place to the four particles."""
    line = (np.arange(90) + 0.5) * EDGE / 90
    apart = np.array(list(itertools.product(line, repeat=3)))[:, None] - SITES
    r = np.linalg.norm(apart - EDGE * np.round(apart / EDGE), axis=2)
    return tail - 0.8 * np.log(np.exp(-energy(r).sum(axis=1) / 0.8).mean())


def test_each_type_has_the_integral_of_its_boltzmann_factor_and_its_tail(loup):
    Run(loup, four_particles("cutoff = 2.5\ntail = true\ncoeff = ["
                             "{ types = [1, 2], epsilon = 1.5, sigma = 0.8, cutoff = 2.5 },"
                             "{ types = [2, 2], epsilon = 0.5, sigma = 1.2, cutoff = 2.5 }]",
                             system="types = [1, 1, 1, 2]"))
    found = results(loup)["widom"]
    for own, epsilon, sigma in [(1, [1, 1, 1, 1.5], [1, 1, 1, 0.8]),
                                (2, [1.5, 1.5, 1.5, 0.5], [0.8, 0.8, 0.8, 1.2])]:
        epsilon, sigma = np.array(epsilon), np.array(sigma)
        tails = 16 * np.pi * epsilon * sigma**3 * ((sigma / 2.5)**9 / 9 - (sigma / 2.5)**3 / 3)
        expected = by_quadrature(lambda r: lennard_jones(r, epsilon, sigma) * (r < 2.5),
                                 (tails.sum() + tails[0 if own == 1 else 3] / 2) / EDGE**3)
        assert abs(tails.sum() / EDGE**3) > 0.01
        assert found[f"{MU}_{own}"] == pytest.approx(expected, abs=0.004)
    assert found[MU] == pytest.approx(0.75 * found[MU + "_1"] + 0.25 * found[MU + "_2"])


def morse(r):
    return np.exp(-8 * (r - 1.1)) - 2 * np.exp(-4 * (r - 1.1))


def test_a_formula_with_diameters_and_a_shifted_force(loup):
    sizes = np.array([0.8, 1, 1.2, 1.4])
    Run(loup, four_particles('style = "formula"\nenergy = "exp(-8*(r-1.1)) - 2*exp(-4*(r-1.1))"\n'
                             'cutoff = 1.6\ntruncation = "force-shift"\nnonadditivity = 0.2',
                             "diameter = 1.5", f"diameters = {sizes.tolist()}"))
    stretch = (sizes + 1.5) / 2 * (1 - 0.2 * abs(sizes - 1.5))
    slope = (morse(1.6 + 1e-6) - morse(1.6 - 1e-6)) / 2e-6
    expected = by_quadrature(lambda r: (morse(r / stretch) - morse(1.6)
                                        - slope * (r / stretch - 1.6)) * (r / stretch < 1.6))
    assert results(loup)["widom"][MU] == pytest.approx(expected, abs=0.002)


def test_the_pit_behind_buckinghams_barrier_counts_as_a_core(loup):
    Run(loup, four_particles('style = "formula"\nenergy = "4e5*exp(-r/0.08) - 2/r^6"\n'
                             "cutoff = 2.5"))
    expected = by_quadrature(lambda r: np.where(r < 0.5, 1e9, 4e5 * np.exp(-r / 0.08) - 2 / r**6)
                             * (r < 2.5))
    assert results(loup)["widom"][MU] == pytest.approx(expected, abs=0.003)


def test_an_ideal_solution_has_the_same_value_at_constant_pressure_and_in_a_tilted_plane(loup):
    """Soft disks at low density, against the second virial coefficient."""
    deck = """[system]
        dimension = 2
        lattice = "square"
        density = 0.02
        cells = [14, 14]
        tilt = [20, 0, 0]
        temperature = 1
        [pair]
        style = "formula"
        energy = "3 * (1 - r)^2"
        cutoff = 1
        """ + stage(1000, 1, dt=0.02) + stage(4000, 1, dt=0.02) + analysis("widom", "every = 20")
    r = (np.arange(1000) + 0.5) / 1000
    b2 = -np.pi * ((np.exp(-3 * (1 - r)**2) - 1) * r).mean()
    Run(loup, deck)
    assert results(loup)["widom"][MU] == pytest.approx(2 * b2 * 0.02, rel=0.04)
    run = Run(loup, deck, "stage.2.barostat={pressure=0.0202,tau=20}")
    assert results(loup)["widom"][MU] == pytest.approx(2 * b2 * run.thermo["density"][11:].mean(),
                                                       rel=0.05)


def test_a_few_insertions_that_dominate_bring_a_caution(loup):
    deck = MIXTURE + 2 * stage(500, 1.5) + analysis("widom", "every = 10\ntypes = [1]")
    Run(loup, deck, "system.density=1.05")
    found = results(loup)["widom"]
    assert "a few insertions dominate" in found.note and not found.values[MU]["settled"]
    assert found["effective_insertions"] < 20
    Run(loup, deck, "system.density=0.4")
    found = results(loup)["widom"]
    assert found.note == "" and found["effective_insertions"] > 1000


def test_threads_and_restarts_change_no_bit(loup):
    deck = (EVERY_FRAME + MIXTURE.replace("4, 4, 4", "7, 7, 7") + stage(20) + stage(60)
            + analysis("widom", "every = 10\ninsertions = 9000"))
    assert_same_on_threads_and_resumed(loup, deck, "stage.2.steps", 30)


@pytest.mark.parametrize("deck, keys, words", [
    (MIXTURE, "types = [3]", "types"),
    (MIXTURE, "types = [1, 1]", "different types"),
    (MIXTURE, "diameter = 1", "needs a pair potential that uses diameters"),
    (MIXTURE.replace("2.5", "7"), "", "wider than the cutoff"),
    (SPHERES, "", "diameter: is missing"),
    (MIXTURE.split("[pair]")[0], "", "needs pair forces"),
    (MIXTURE.replace("[pair]", 'boundary = "open"\n[pair]'), "", "periodic along all"),
    (MIXTURE + '[[field]]\nstyle = "force"\nforce = [1, 0, 0]\n', "", "without fields or walls")])
def test_what_it_cannot_measure_is_refused(loup, deck, keys, words):
    assert words in refusal(loup, deck + stage(10) + stage(100) + analysis("widom", keys))
