"""A diameter for each particle."""
from pathlib import Path

import gsd.hoomd
import numpy as np
import pytest

from models import Fluid, assert_matches, simd_targets
from runs import Run, assert_keeps_its_bits
from support import read

MEANS = {"diameters='additive'": lambda a, b: (a + b) / 2,
         "diameters='geometric'": lambda a, b: np.sqrt(a * b),
         "nonadditivity=0.2": lambda a, b: (a + b) / 2 * (1 - 0.2 * abs(a - b)),
         "nonadditivity=-0.5": lambda a, b: (a + b) / 2 * (1 + 0.5 * abs(a - b))}
LIQUID = """system = { lattice = "fcc", density = 0.8, cells = [6, 6, 6], temperature = 1, \
diameters = { distribution = "uniform", low = 0.8, high = 1.2 } }
pair = { cutoff = 2.5, truncation = "shift" }
stage = [{ steps = 20, dt = 0.004 }]
neighbors.block_size = 200
"""


def diameters_in(file):
    return read(file, "particles/trajectory/diameter")


@pytest.mark.parametrize("mean", MEANS)
@pytest.mark.parametrize("keys, cutoff, energy", [
    ("", 2.5, lambda r: 4 * (r**-12 - r**-6)),
    ("style='formula'\nenergy='r^-12'", 1.4, lambda r: r**-12),
    ("style='lj96'", 2.8, lambda r: 4 * (r**-9 - r**-6))], ids=["lj", "singles", "fitted rows"])
def test_equals_the_plain_sum_on_every_target(loup, mean, keys, cutoff, energy):
    fluid = Fluid(types=2)
    deck = fluid.deck(f"[pair]\n{keys}\n{mean}\ncutoff={cutoff}\ntruncation='force-shift'",
                      f"diameters = {fluid.diameter.tolist()}")
    assert_matches(loup, deck, fluid.plain_sum(lambda a, b: energy, lambda a, b: cutoff,
                                               "force-shift", MEANS[mean]),
                   targets=simd_targets(loup))


def test_the_tail_sums_over_all_pairs_of_diameters(loup):
    fluid = Fluid(cells=5)
    deck = fluid.deck("[pair]\nnonadditivity=0.2\ncutoff=2",
                      f"diameters = {fluid.diameter.tolist()}")
    cut, whole = (Run(loup, deck, f"pair.tail={tail}").thermo["potential_energy"][0]
                  for tail in ("false", "true"))
    volume = (MEANS["nonadditivity=0.2"](fluid.diameter[:, None], fluid.diameter)**3).mean()
    assert whole - cut == pytest.approx(8 * np.pi / 1.08**3 * (2**-9 / 9 - 2**-3 / 3) * volume,
                                        rel=1e-5)


@pytest.mark.parametrize("table, low, high, below", [
    ("distribution='uniform',low=0.8,high=1.2", 0.8, 1.2, {0.9: 0.25, 1.1: 0.75}),
    ("distribution='normal',deviation=0.05", 0.85, 1.15, {0.95: 0.1577, 1: 0.5}),
    ("distribution='power-law',exponent=-3,low=0.6,high=1.2", 0.6, 1.2, {0.8: 7 / 12, 1: 0.8533}),
    ("distribution='power-law',exponent=-1,low=0.3,high=1.2", 0.3, 1.2, {0.6: 0.5})])
def test_distributions(loup, table, low, high, below):
    run = Run(loup, LIQUID, f"system.diameters={{{table}}}", "system.cells=[14,14,14]",
              "stage.1.steps=0")
    diameters = diameters_in(run.file)
    assert low <= diameters.min() < low + 0.01 and high - 0.01 < diameters.max() <= high
    for value, fraction in below.items():
        assert (diameters < value).mean() == pytest.approx(fraction, abs=2e-4)


def test_the_polydisperse_glass_former_has_its_known_energy(loup):
    """0.734 +- 0.02 is from the repository edwinb-ai/SwapMonteCarlo.jl."""
    run = Run(loup, "polydisperse", "stage.measure.steps=10000")
    assert run.thermo["potential_energy"][-20:].mean() == pytest.approx(0.734, abs=0.02)


def test_a_file_of_diameters(loup):
    fluid = Fluid(cells=3)
    np.savetxt("plain", fluid.diameter)
    np.savetxt("by id", np.c_[np.arange(1, 28), fluid.diameter][::-1], header="id diameter")
    for name in "plain", "by id":
        run = Run(loup, fluid.deck("[pair]\ncutoff=1.5", f"diameters = '{name}'"))
        np.testing.assert_array_equal(diameters_in(run.file), fluid.diameter)
    np.savetxt("by id", fluid.diameter[1:])
    assert "has 26 diameters for 27 particles" in loup("check", "run.toml", status=2).stderr


@pytest.mark.parametrize("extension", ["h5md", "gsd", "lammpstrj", "extxyz", "data"])
def test_they_pass_through_every_format(loup, extension):
    first = Run(loup, LIQUID, "output.frame_precision=double")
    if extension != "h5md":
        loup("export", "run.h5md", f"run.{extension}")
    if extension == "gsd":
        with gsd.hoomd.open("run.gsd") as frames:
            np.testing.assert_allclose(frames[-1].particles.diameter, diameters_in("run.h5md"),
                                       rtol=1e-7)
    deck = (f"system.file = 'run.{extension}'\nstage = [{{ steps = 0 }}]\n"
            "pair = { cutoff = 2.5, truncation = 'shift' }\n")
    again = Run(loup, deck, "pair.diameters=additive", name="again")
    energy = first.thermo["potential_energy"][-1]
    assert again.thermo["potential_energy"][0] == pytest.approx(energy, rel=1e-5)
    if extension != "data":
        assert "differ in diameter, which is left out" in Run(loup, deck, name="again").log


def test_a_potential_that_needs_them_says_so(loup):
    Path("bad.toml").write_text(Fluid(cells=3).deck("[pair]\ncutoff=2\ndiameters='additive'"))
    assert "pair.diameters: the particles have none" in loup("check", "bad.toml", status=2).stderr


def test_the_same_bits(loup):
    assert_keeps_its_bits(loup, LIQUID)
