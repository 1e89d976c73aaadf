"""Swap Monte Carlo of diameters and of types."""
import itertools
from collections import Counter
from pathlib import Path

import ase.io
import gsd.hoomd
import MDAnalysis
import numpy as np
import pytest
from scipy.stats import chisquare

from runs import Run
from studies import (EVERY_FRAME, MIXTURE, SPHERES, analysis, assert_same_on_threads_and_resumed,
                     info, refusal, results, stage)
from support import read

DIAMETERS, TYPES = 'swap = { what = "diameters" }', 'swap = { what = "types" }'
SITES = np.array([[0.2, 1, 1], [1.3, 1, 1], [0.8, 2, 1.1], [3.1, 1.4, 1.2], [0.7, 1.4, 2.05]])


def of_frames(run, name):
    return read(run.file, f"particles/trajectory/{name}/value")


def assert_boltzmann(loup, tables, swap, field, states, energy, temperature):
    """Five particles stay in place, since no time passes to speak of, so the states can be listed.

    A round of one attempt is one move of the Markov chain. Its flows between any two states must
    balance, and after long rounds the states must have Boltzmann's weights.
    """
    deck = (f"[system]\nbox = [4, 6, 6]\npositions = {SITES.tolist()}\n{tables}\n"
            + stage(4000, dt=1e-20)
            + f"swap = {{ {swap}, every = 1, temperature = {temperature} }}")
    apart = SITES[:, None] - SITES
    r = np.linalg.norm(apart - [4, 6, 6] * np.round(apart / [4, 6, 6]), axis=2) + 9 * np.eye(5)
    energies = np.array([energy(r, np.array(state)).sum() / 2 for state in states])
    weights = np.exp(-energies / temperature) / np.exp(-energies / temperature).sum()
    assert weights.max() > 8 * weights.min() > 8 * 5 / 4000

    every_step = "precision=double", "output.frames_every=1", "output.thermo_every=1"
    run = Run(loup, deck, *every_step, "stage.1.swap.attempts=100")
    visited = [states.index(tuple(row)) for row in of_frames(run, field)]
    np.testing.assert_allclose(5 * run.thermo["potential_energy"], energies[visited], atol=1e-8)
    assert chisquare(np.bincount(visited[1:]), 4000 * weights).pvalue > 1e-3

    run = Run(loup, deck, *every_step, "stage.1.swap.attempts=1")
    visited = [states.index(tuple(row)) for row in of_frames(run, field)]
    flows = Counter(zip(visited, visited[1:]))
    pairs = {tuple(sorted(move)) for move in flows if move[0] != move[1]}
    imbalance = sum((flows[a, b] - flows[b, a])**2 / (flows[a, b] + flows[b, a]) for a, b in pairs)
    assert len(pairs) > 20 and imbalance < len(pairs) + 4 * np.sqrt(2 * len(pairs))


def test_swaps_of_diameters_obey_detailed_balance(loup):
    sizes = 0.9, 0.9, 1.0, 1.15, 1.15

    def energy(r, d):
        x = r / ((d[:, None] + d) / 2 * (1 - 0.2 * abs(d[:, None] - d)))
        return (x**-12 - 1.25**-12) * (x < 1.25)

    assert_boltzmann(loup, f'diameters = {list(sizes)}\n[pair]\nstyle = "formula"\n'
                     'energy = "r^-12"\ncutoff = 1.25\ntruncation = "shift"\nnonadditivity = 0.2',
                     'what = "diameters"', "diameter", sorted(set(itertools.permutations(sizes))),
                     energy, 0.8)


def test_swaps_of_three_types_obey_detailed_balance_beside_weighted_bonds(loup):
    types, epsilon, sigma = (1, 1, 1, 2, 3), np.array([1, 3, 0.3]), np.array([1, 0.9, 1.1])
    weights = np.ones((5, 5))
    weights[0, 1] = weights[1, 0] = weights[1, 2] = weights[2, 1] = 0
    weights[0, 2] = weights[2, 0] = 0.5

    def energy(r, t):
        x = (sigma[t - 1, None] + sigma[t - 1]) / 2 / r
        return 4 * np.sqrt(np.outer(epsilon[t - 1], epsilon[t - 1])) * (x**12 - x**6) * weights \
            * (r < 1.9)

    coeffs = ", ".join(f"{{ types = [{k + 1}, {k + 1}], epsilon = {epsilon[k]}, "
                       f"sigma = {sigma[k]} }}" for k in range(3))
    assert_boltzmann(loup, f"types = {list(types)}\nbonds = [[1, 2], [2, 3]]\n[pair]\n"
                     f"cutoff = 1.9\ncoeff = [{coeffs}]\n[bonds]\nk = 1e-20\nlength = 1\n"
                     "pair_weights = [0, 0.5, 1]", 'what = "types"', "species",
                     sorted(set(itertools.permutations(types))), energy, 0.7)


@pytest.mark.parametrize("deck, swap, temperature", [(SPHERES, DIAMETERS, 0.25),
                                                     (MIXTURE + stage(0), TYPES, 1.5)])
def test_a_liquid_has_the_same_energy_with_and_without_swaps(loup, deck, swap, temperature):
    Run(loup, deck + stage(3000, temperature, swap) + stage(20_000, temperature, swap)
        + stage(40_000, temperature), "output.thermo_every=20")
    swapped, plain = (one["averages"] for one in info(loup)["stages"][2:])
    for name in "potential_energy", "pressure":
        error = np.hypot(swapped[name]["error"], plain[name]["error"])
        assert abs(swapped[name]["value"] - plain[name]["value"]) < 4 * error
        assert error < 0.01 * abs(plain[name]["value"])
    assert 0.1 < swapped["swap_acceptance"]["value"] < 0.7
    assert plain["swap_acceptance"]["value"] == 0


def test_the_conserved_energy_counts_what_swaps_bring(loup):
    """Particles of very different sizes have lists of their own, which a swap must renew."""
    deck = MIXTURE.replace("epsilon = 0.8, sigma = 0.9", "sigma = 0.5, cutoff = 1.25")
    run = Run(loup, deck + stage(1000, dt=0.001, keys='swap = { what = "types", temperature = 5 }'),
              "system.density=0.4", "output.thermo_every=10")
    assert np.ptp(run.thermo["total_energy"]) > 0.1 > 100 * np.ptp(run.thermo["conserved_energy"])


def test_only_the_chosen_and_moving_particles_swap(loup):
    groups = ('[[group]]\nname = "some"\nids = [[1, 150]]\n'
              '[[group]]\nname = "ice"\nids = [[1, 50]]\n')
    run = Run(loup, MIXTURE.replace("0.7, 0.3", "0.4, 0.3, 0.3") + groups
              + stage(100, 3, 'frozen = "ice"\nswap = { what = "types", group = "some", '
                              "types = [1, 3] }"))
    first, last = of_frames(run, "species")
    changed = np.flatnonzero(first != last)
    assert len(changed) > 10 and changed.min() >= 50 and changed.max() < 150
    assert 2 not in first[changed] and sorted(first) == sorted(last)


def test_frames_exports_and_new_starts_have_the_swapped_kinds(loup):
    deck = SPHERES.replace("[pair]", "fractions = [0.5, 0.5]\n[pair]")
    run = Run(loup, EVERY_FRAME + deck + stage(30, 0.25, TYPES) + stage(30, 0.25, DIAMETERS),
              "output.also=['run.gsd','run.extxyz']")
    types, diameters = of_frames(run, "species"), of_frames(run, "diameter")
    assert (types[0] != types[-4]).any() and (types[-4] == types[-1]).all()
    assert (diameters[-4] != diameters[-1]).any()
    assert sorted(zip(types[0], diameters[0])) == sorted(zip(types[-1], diameters[-1]))
    universe = MDAnalysis.Universe(run.file, n_atoms=256, convert_units=False)
    np.testing.assert_allclose(universe.trajectory[-1].positions, run.position[-1], atol=1e-6)
    universe.trajectory.close()

    loup("export", run.file, "later.gsd")
    loup("export", run.file, "later.lammpstrj")
    for name in "run.gsd", "later.gsd":
        with gsd.hoomd.open(name) as frames:
            np.testing.assert_array_equal(frames[-1].particles.typeid + 1, types[-1])
            np.testing.assert_allclose(frames[-1].particles.diameter, diameters[-1], rtol=1e-6)
    np.testing.assert_allclose(2 * ase.io.read("run.extxyz", -1).arrays["radius"], diameters[-1])
    rows = np.loadtxt(Path("later.lammpstrj").read_text().splitlines()[-256:])
    np.testing.assert_allclose(rows[:, [1, -1]].T, [types[-1], diameters[-1]])

    pair = deck[deck.index("[pair]"):deck.index("[[stage]]")]
    again = Run(loup, f'[system]\nfile = "{run.file}"\n{pair}{stage(0)}', name="again")
    assert again.thermo["potential_energy"][0] == pytest.approx(run.thermo["potential_energy"][-1],
                                                                rel=1e-5)


def test_analyses_by_type_follow_the_swaps(loup):
    Run(loup, EVERY_FRAME + MIXTURE + stage(50, 1.5) + stage(100, 1.5, TYPES) + analysis("rdf")
        + analysis("msd"))
    assert list(results(loup)["msd"].columns) == ["time", "msd"]
    assert (loup("analyze", "run.h5md", "--csv", "rdf").stdout
            == loup("info", "run.h5md", "--csv", "rdf").stdout)


def test_displacements_by_type_after_swaps_take_the_types_as_they_are_then(loup):
    run = Run(loup, EVERY_FRAME + MIXTURE + stage(200, 1.5, TYPES) + stage(100, 1.5)
              + analysis("msd", "remove_drift = false"))
    squares = (np.diff(run.unwrapped[21:], axis=0)**2).sum(axis=2)
    expected = squares[:, of_frames(run, "species")[-1] == 2].mean()
    assert results(loup)["msd"].columns["msd_2"][1] == pytest.approx(expected)
    assert (loup("analyze", run.file, "--csv", "msd").stdout.split("\n")[0]
            == loup("info", run.file, "--csv", "msd").stdout.split("\n")[0])
    Path("more.toml").write_text('group = [{ name = "b", types = [2] }]\n'
                                 + analysis("msd", 'group = "b"'))
    assert "swap their types, or none" in loup("analyze", run.file, "more.toml", status=2).stderr


@pytest.mark.parametrize("deck, swap, temperature", [(SPHERES, DIAMETERS, 0.25),
                                                     (MIXTURE + stage(0), TYPES, 1.5)])
def test_threads_and_restarts_change_no_bit(loup, deck, swap, temperature):
    swap = swap.replace(" }", ", every = 7 }")
    deck = deck.replace("4, 4, 4", "7, 7, 7") + stage(90, temperature, swap)
    settings = "output.frames_every=10", "output.thermo_every=10"
    for short in 30, 50:  # in one of the decks, the second ends with a round of swaps
        whole = assert_same_on_threads_and_resumed(loup, deck, "stage.2.steps", short, *settings)
    watched = Run(loup, deck, "output.thermo_every=1", name="watched")
    assert watched.position[-1].tobytes() == whole.position[-1].tobytes()


def test_a_resumed_run_can_add_swaps_only_if_its_frames_have_room(loup):
    first, both = SPHERES + stage(20, 0.25), SPHERES + stage(20, 0.25) + stage(20, 0.25, DIAMETERS)
    Run(loup, first)
    Path("run.toml").write_text(both)
    assert "frame_fields" in loup("run", "run.toml", "--resume", status=2).stderr
    Run(loup, first, "output.frame_fields=['diameter']")
    run = Run(loup, both, "output.frame_fields=['diameter']", options=("--resume",))
    diameters = of_frames(run, "diameter")
    assert (diameters[0] == diameters[1]).all() and (diameters[1] != diameters[2]).any()


@pytest.mark.parametrize("deck, words", [
    (MIXTURE + stage(9, 1, "swap = {}"), "swap.what: is missing"),
    (MIXTURE + stage(9, 1, 'swap = { what = "type" }'), "did you mean types"),
    (MIXTURE + stage(9, 1, TYPES) + "[output]\nframe_types = [1]", "cannot follow swaps"),
    (MIXTURE + stage(9, 1, DIAMETERS), "uses diameters"),
    (MIXTURE + stage(9, None, TYPES), "temperature: is missing"),
    (MIXTURE + stage(9, 1, 'swap = { what = "types", types = [2] }'), "two types or more"),
    (MIXTURE.replace("[pair]", "masses = [1, 2]\n[pair]") + stage(9, 1, TYPES), "of one mass"),
    (MIXTURE + stage(9, None, 'minimize = true\nswap = { what = "types", temperature = 1 }'),
     "cannot be combined with minimize"),
    (MIXTURE + '[[group]]\nname = "a"\ntypes = [1]\n' + stage(90, 1, TYPES)
     + analysis("rdf", 'every = 10\ngroup = "a"'), "all particles that swap their types, or none")])
def test_bad_swaps_are_refused(loup, deck, words):
    assert words in refusal(loup, deck)
