"""Clusters, crystalline clusters, and the width of an interface."""
import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from runs import Run
from studies import (EVERY_FRAME, MIXTURE, analysis, assert_same_on_threads_and_resumed, results,
                     stage)


def at_rest(positions, edges, tables):
    return (f"stage = [{{ steps = 0 }}]\n[system]\nbox = {list(edges)}\n"
            f"positions = {positions.tolist()}\n{tables}")


def separations(positions, edge):
    apart = positions[None] - positions[:, None]
    return apart - edge * np.round(apart / edge)


def cluster_sizes(links):
    return np.bincount(connected_components(links, directed=False)[1])


@pytest.mark.parametrize("dimension, edge", [(3, 12), (2, 26)])
def test_cluster_sizes_are_those_of_the_graph_of_near_pairs(loup, dimension, edge):
    positions = np.random.default_rng(5).uniform(0, edge, (900, dimension))
    Run(loup, at_rest(positions, [edge] * dimension,
                      f"dimension = {dimension}\n" + analysis("clusters", "cutoff = 1")))
    found = results(loup)["clusters"]
    sizes = cluster_sizes(np.linalg.norm(separations(positions, edge), axis=2) < 1)
    assert found["clusters"] == len(sizes) and found["largest"] == sizes.max() > 32
    assert found["mean_size"] == pytest.approx(sizes.mean())
    assert found["weighted_size"] == pytest.approx((sizes**2).sum() / 900)
    np.testing.assert_array_equal(found.columns["count"][:15], np.bincount(sizes)[1:16])
    assert found.columns["size"][15] == 16.5
    assert found.columns["count"][15] == np.isin(sizes, [16, 17]).sum() / 2


def test_the_largest_crystalline_cluster_is_that_of_the_addition_theorem(loup):
    """Two slabs of a warm fcc crystal, of unequal thickness, lie between layers of disorder."""
    random = np.random.default_rng(2)
    cells = np.array(list(itertools.product(range(4), range(4), range(12))))
    basis = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]) / 2
    sites = 1.6 * (cells[:, None] + basis).reshape(-1, 3)
    is_molten = np.isin(sites[:, 2] // 1.6, [4, 5, 9, 10, 11])
    positions = sites + random.normal(size=sites.shape) * np.where(is_molten, 0.5, 0.07)[:, None]
    edges = 1.6 * np.array([4, 4, 12])
    Run(loup, at_rest(positions, edges, analysis("crystallinity", "neighbors = 12\ncutoff = 3")))
    found = results(loup)["crystallinity"]

    apart = separations(positions, edges)
    nearest = np.argsort(np.linalg.norm(apart, axis=2), axis=1)[:, 1:13]
    bonds = np.take_along_axis(apart, nearest[..., None], axis=1)
    bonds /= np.linalg.norm(bonds, axis=2, keepdims=True)

    def product(a, b):
        """Of two particles' harmonics: the sum of P6 over the angles between their bonds."""
        return np.polynomial.Legendre.basis(6)(np.einsum("...ax,...bx->...ab", a, b)).sum((-1, -2))

    norms = np.sqrt(product(bonds, bonds))
    alike = product(bonds[:, None], bonds[nearest]) / (norms[:, None] * norms[nearest])
    is_solid = (alike > 0.7).sum(axis=1) >= 7
    links = np.zeros((len(bonds), len(bonds)), bool)
    np.put_along_axis(links, nearest, True, axis=1)
    sizes = cluster_sizes(links[is_solid][:, is_solid])
    assert found["mean_crystalline"] == is_solid.sum() > found["mean_largest"] == sizes.max() > 200
    assert found["mean_fraction"] == pytest.approx(is_solid.mean())


@pytest.mark.parametrize("lattice, cells", [("fcc", [4, 4, 4]), ("hexagonal", [12, 8])])
def test_a_crystal_is_one_cluster_until_it_melts(loup, lattice, cells):
    Run(loup, f"""[system]
        dimension = {len(cells)}
        lattice = "{lattice}"
        density = 0.75
        cells = {cells}
        temperature = 2
        [pair]
        cutoff = 2.5
        """ + stage(5, 2) + stage(2000, 2) + analysis("crystallinity", "every = 5\nstage = [1, 2]"))
    found = results(loup)["crystallinity"].columns
    assert found["fraction"][0] == 1 and found["largest"][0] == found["crystalline"][0]
    assert found["fraction"][-100:].mean() < (0.01 if lattice == "fcc" else 0.25)


@pytest.mark.parametrize("width", [1.5, 3])
def test_the_width_of_an_interface_is_from_10_to_90_percent(loup, width):
    """Bins of 0.25 smear a profile, and widen the narrower one by about 3%."""
    z = np.linspace(0, 50, 50_001)
    density = 0.05 + 0.35 * (1 - np.tanh(2 * (abs(z - 25) - 12) / width))
    heights = np.interp((np.arange(6000) + 0.5) / 6000, np.cumsum(density) / density.sum(), z)
    positions = np.column_stack([np.full((6000, 2), 1), (heights + 17) % 50])
    Run(loup, at_rest(positions, [10, 10, 50], analysis("profile", "slab = true\nbins = 200")))
    assert results(loup)["profile"]["interface_width"] == pytest.approx(np.log(3) * width, rel=0.06)


def test_threads_and_restarts_change_no_bit(loup):
    deck = (EVERY_FRAME + MIXTURE.replace("4, 4, 4", "7, 7, 7") + stage(20) + stage(100)
            + analysis("clusters", "every = 10\ncutoff = 1") + analysis("crystallinity"))
    assert_same_on_threads_and_resumed(loup, deck, "stage.2.steps", 50)
