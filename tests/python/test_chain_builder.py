"""The kinds of chain that [system.chains] builds."""
from pathlib import Path

import numpy as np
import pytest

from runs import Run
from support import read


def deck(keys, tables=""):
    return (f"system.chains = {{ {keys} }}\nbonds.k = 1\nstage = [{{ steps = 0 }}]\n"
            f"output.frame_precision = 'double'\n{tables}")


def built(loup, keys, tables=""):
    run = Run(loup, deck(keys, tables))
    links = run.unwrapped[0, run.bonds[:, 0]] - run.unwrapped[0, run.bonds[:, 1]]
    np.testing.assert_allclose(np.linalg.norm(links, axis=1), 0.97, rtol=1e-12)
    run.type = read(run.file, "particles/trajectory/species/value")[0]
    run.molecule = read(run.file, "particles/trajectory/molecule")
    return run


@pytest.mark.parametrize("layout", ["random", "lattice"])
def test_mixed_lengths_of_block_copolymers(loup, layout):
    run = built(loup, f"count = [3, 2], length = [4, 7], blocks = [[2, 2], [1, 3]], density = 0.1, "
                f"angles = true, layout = '{layout}'", "angles = { style = 'cosine', k = 1 }\n")
    assert run.type.tolist() == 3 * [2, 2, 1, 1] + 2 * [2, 2, 1, 1, 1, 2, 2]
    assert np.bincount(run.molecule).tolist() == [0, 4, 4, 4, 7, 7]
    angles = read(run.file, "connectivity/angles") - 1
    assert len(angles) == 3 * 2 + 2 * 5 and (np.ptp(run.molecule[angles], axis=1) == 0).all()


@pytest.mark.parametrize("length", [3, 4, 5, 100, 101])
def test_rings_close(loup, length):
    run = built(loup, f"count = 60, length = {length}, density = 0.2, rings = true, angles = true",
                "angles = { style = 'cosine', k = 1 }\n")
    assert len(run.bonds) == len(read(run.file, "connectivity/angles")) == 60 * length
    if length >= 100:  # an ideal ring has half the squared radius of an open chain
        radius2 = run.unwrapped[0].reshape(60, length, 3).var(axis=1).sum(axis=1).mean()
        assert 1 < radius2 / (length * 0.97**2 / 12) < 2


@pytest.mark.parametrize("rings", ["false", "true"])
def test_chains_stay_between_walls(loup, rings):
    run = built(loup,
                f"count = 30, length = 60, box = [30, 9, 7], walls = ['y', 'z'], rings = {rings}")
    across = run.position[0, :, 1:]
    assert across.min(axis=0) == pytest.approx([1.05, 1.05], abs=0.05)
    assert across.max(axis=0) == pytest.approx([7.95, 5.95], abs=0.05)


def test_grafted_chains_begin_on_an_even_grid(loup):
    run = built(loup, "count = 12, length = 20, box = [12, 9, 25], graft = 'z', margin = 0.5")
    anchors = run.position[0, run.type == 2]
    assert (np.flatnonzero(run.type == 2) == 20 * np.arange(12)).all()
    np.testing.assert_allclose(anchors, [[1.5 + 3 * x, 1.5 + 3 * y, 0.5] for y in range(3)
                                         for x in range(4)])
    assert run.position[0, :, 2].min() == 0.5


@pytest.mark.parametrize("keys, message", [
    ("count = [1, 2, 3], length = [4, 5], density = 1", "one for each of the 2 lengths"),
    ("count = 1, length = 2, density = 1, rings = true",
     "length: must be a whole number of at least 3"),
    ("count = 1, length = 9, box = [9, 9, 2], walls = ['z']", "margin: leaves no room"),
    ("count = 1, length = 9, box = [2.1, 2.1, 2.1], walls = ['x', 'y', 'z']",
     "chain 1 finds no room"),
    ("count = 1, length = 9, density = 0.1, rings = true, layout = 'lattice'",
     'goes with layout = "random"'),
])
def test_refusals(loup, keys, message):
    Path("bad.toml").write_text(deck(keys))
    assert message in loup("check", "bad.toml", status=2).stderr
