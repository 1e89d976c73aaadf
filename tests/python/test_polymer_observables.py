"""The sizes, shapes and motion of chains."""
import json

import numpy as np
import pytest

from runs import Run
from studies import (EVERY_FRAME, FENE, MIXTURE, Found, analysis,
                     assert_same_on_threads_and_resumed, refusal, results, stage)
from support import read

STYLES = "chain-size", "internal-distances", "bond-correlation", "chain-msd"
POLYMER = "".join(analysis(style) for style in STYLES)


def melt(count):
    return (f"{EVERY_FRAME}[system]\ntemperature = 1\nmasses = [1, 3]\n"
            f"chains = {{ count = {count}, length = [6, 21], density = 0.3, "
            f"blocks = [[1, 2], [2, 3]] }}\n{FENE}"
            "[[stage]]\nsteps = 300\nminimize = { tolerance = 20 }\n")


def test_each_result_is_the_plain_mean_over_the_chains_of_each_length(loup):
    run = Run(loup, melt([9, 5]) + stage(300, 1) + POLYMER)
    found = results(loup)
    molecule = read(run.file, "particles/trajectory/molecule")
    path = run.unwrapped[-30:]
    path = path - np.average(path, axis=1, weights=run.mass)[:, None]
    radii = []
    for row, length in enumerate([6, 21]):
        chosen = np.bincount(molecule)[molecule] == length
        beads = path[:, chosen].reshape(30, -1, length, 3)
        weights = run.mass[chosen][:length] / run.mass[chosen][:length].sum()
        centres = np.einsum("fcbx,b->fcx", beads, weights)
        inner = beads - centres[:, :, None]

        def mean_square(vectors):
            return (vectors**2).sum(axis=-1).mean()

        radii.append(np.sqrt(((inner**2).sum(axis=-1) @ weights).mean()))
        size = found["chain-size"].columns
        assert size["length"][row] == length
        assert size["gyration"][row] == pytest.approx(radii[-1])
        assert size["end_to_end"][row] == pytest.approx(
            np.sqrt(mean_square(beads[:, :, -1] - beads[:, :, 0])))

        distances = found["internal-distances"].columns
        for n, value in zip(distances["separation"].astype(int),
                            distances[f"squared_distance_per_bond_{length}"]):
            expected = mean_square(beads[:, :, n:] - beads[:, :, :-n]) / n if n < length else np.nan
            assert value == pytest.approx(expected, nan_ok=True)

        bonds = np.diff(beads, axis=2)
        tangents = bonds / np.linalg.norm(bonds, axis=-1, keepdims=True)
        assert found["bond-correlation"].columns[f"correlation_{length}"][2] == pytest.approx(
            (tangents[:, :, 3:] * tangents[:, :, :-3]).sum(axis=-1).mean())
        assert found["bond-correlation"][f"bond_length_{length}"] == pytest.approx(
            np.linalg.norm(bonds, axis=-1).mean())

        middle = beads[:, :, [(length - 1) // 2, length // 2]]
        for name, of in {"beads": beads, "chains": centres, "beads_in_chain": inner,
                         "middle_beads": middle}.items():
            assert found["chain-msd"].columns[f"{name}_{length}"][9] == pytest.approx(
                mean_square(of[9:] - of[:-9]))
    assert found["chain-size"]["radius_of_gyration"] == pytest.approx(
        np.sqrt(np.average(np.square(radii), weights=[9, 5])))
    assert found["chain-size"]["exponent"] == pytest.approx(
        np.log(radii[1] / radii[0]) / np.log(21 / 6))

    again = json.loads(loup("analyze", run.file, "--json").stdout)["analyses"]
    for name in STYLES:
        for column, values in Found(again[name]).columns.items():
            np.testing.assert_allclose(values, found[name].columns[column], atol=1e-9)
    loup("export", run.file, "run.gsd")
    exported = loup("analyze", "run.gsd", "chain-size", "--first", len(run.time) - 30, "--json",
                    "--output", "sizes.h5md")
    np.testing.assert_allclose(Found(json.loads(exported.stdout)["analyses"]["chain-size"])
                               .columns["gyration"], radii, rtol=1e-6)


def test_an_ideal_chain_with_a_bending_energy_has_the_analytic_persistence_length(loup):
    kappa, beads = 3, 12
    Run(loup, f"""[system]
        chains = {{ count = 60, length = {beads}, density = 0.1, angles = true, bond_length = 1 }}
        temperature = 1
        [bonds]
        style = "harmonic"
        k = 1000
        length = 1
        [angles]
        style = "cosine"
        k = {kappa}
        """ + stage(5000, 1) + stage(40_000, 1)
        + analysis("bond-correlation", "") + analysis("chain-size", "") + analysis("chain-msd", ""),
        "stage.1.thermostat.tau=2", "stage.2.thermostat.tau=2")
    found = results(loup)
    bending, size, motion = found["bond-correlation"], found["chain-size"], found["chain-msd"]
    cosine, bond = 1 / np.tanh(kappa) - 1 / kappa, bending["bond_length"]
    assert abs(bending["mean_cosine"] - cosine) < 4 * bending.error("mean_cosine") < 0.01
    assert bending["persistence_length"] == pytest.approx(-bond / np.log(cosine), rel=0.03)
    apart = abs(np.subtract.outer(*2 * [np.arange(beads - 1)]))
    assert size["end_to_end_distance"] == pytest.approx(bond * np.sqrt((cosine**apart).sum()), 0.02)
    # Each bead has a friction of m / tau, and the drift of the whole takes away one chain's share.
    assert motion["diffusion"] == pytest.approx(2 / beads * 59 / 60, rel=0.2)


def shapes(bonds, tables):
    """Beads 1 to 4 lie on a unit square across a face of the box, and 5 to 7 in a row."""
    positions = [[9.5, 1, 1], [0.5, 1, 1], [0.5, 2, 1], [9.5, 2, 1],
                 [3, 5, 5], [5, 5, 5], [4, 5, 5]]
    return (f"stage = [{{ steps = 0 }}]\n[system]\nbox = [10, 10, 10]\npositions = {positions}\n"
            f'bonds = {bonds}\n[bonds]\nstyle = "harmonic"\nk = 1\nlength = 1\n{tables}')


def test_rings_stars_and_chains_in_any_order_of_ids(loup):
    row = [[7, 6], [5, 7]]
    tables = analysis("chain-size", "") + analysis("bond-correlation", "")
    Run(loup, shapes([[1, 2], [3, 4], [2, 3], [4, 1], *row], tables))
    size, bending = results(loup)["chain-size"], results(loup)["bond-correlation"]
    np.testing.assert_allclose(size.columns["gyration"], np.sqrt([2 / 3, 1 / 2]))
    np.testing.assert_allclose(size.columns["end_to_end"], [2, np.nan])
    np.testing.assert_allclose(bending.columns["correlation_4"], [0, -1], atol=1e-12)
    assert bending["mean_cosine_3"] == 1 and np.isnan(bending["persistence_length_3"])

    Run(loup, shapes([[1, 2], [1, 3], [1, 4], *row], tables))
    assert results(loup)["chain-size"].columns["gyration"][1] == pytest.approx(0.5**0.5)
    assert results(loup)["bond-correlation"].note == "branched molecules are left out"

    Run(loup, shapes([[1, 2], [2, 3], [3, 4], *row], '[[group]]\nname = "part"\nids = [[1, 3]]\n'
                     + analysis("chain-size", 'group = "part"')))
    assert results(loup)["chain-size"]["end_to_end_distance"] == pytest.approx(2**0.5)


def test_what_has_no_chains_is_refused(loup):
    assert "finds no bonds" in refusal(loup, MIXTURE + stage(0) + analysis("chain-size"))
    assert "all molecules are branched" in refusal(
        loup, shapes([[1, 2], [1, 3], [1, 4]], analysis("internal-distances")))
    assert "three beads or more" in refusal(loup, shapes([[1, 2]], analysis("bond-correlation")))


def test_threads_and_restarts_change_no_bit(loup):
    assert_same_on_threads_and_resumed(loup, melt([90, 50]) + stage(100, 1) + POLYMER,
                                       "stage.2.steps", 50)
